package quantized

import (
	"math"
	"slices"

	"facefold/matrix"
)

// portable is the reference for the vector kernels. It is far slower than float32 on GoMLX.
var portable = kernels{quantizePortable, multiplyPortable, finishPortable, softmaxPortable, normalisePortable}

func quantizePortable(dst []inputChunk, stride int, row []float32) {
	for c := range len(row) / Chunk {
		values, out := (*[Chunk]float32)(row[c*Chunk:]), &dst[c*stride]
		scale := scaleOf(values)
		for i := range out.scale {
			out.scale[i] = scale
		}
		for i, value := range values {
			out.values[i%steps][i/steps] = uint8(128 + math.RoundToEven(float64(value)*float64(1/scale)))
		}
	}
}

// multiplyPortable sums in 32 bits, so it shows up any overflow of the vector kernels.
func multiplyPortable(sums [][Panel]float32, x []inputChunk, t *tile) {
	for row := range x {
		for column := range Panel {
			var sum int32
			for step, values := range &x[row].values {
				for i, value := range values {
					sum += (int32(value) - 128) * int32(t.weights[step][column][i])
				}
			}
			sums[row][column] += float32(sum) * t.scale[column] * x[row].scale[0]
		}
	}
}

// GELU(x) = x / (1 + exp(-x·(geluLinear + geluCubic·x²))).
const (
	geluLinear = 2 * math.Sqrt2 / math.SqrtPi
	geluCubic  = 0.044715 * geluLinear
)

func finishPortable(dst []float32, stride int, sums [][Panel]float32, bias *[Panel]float32, how Finish) {
	for row := range sums {
		out := dst[row*stride:][:Panel]
		for column, sum := range &sums[row] {
			switch x := sum + bias[column]; how {
			case Store:
				out[column] = x
			case Add:
				out[column] += x
			case GELU:
				out[column] = x / float32(1+math.Exp(float64(-x*(geluLinear+geluCubic*x*x))))
			}
		}
		sums[row] = [Panel]float32{}
	}
}

func softmaxPortable(rows matrix.F32) {
	for i := range rows.Rows {
		row, highest, total := rows.Row(i), slices.Max(rows.Row(i)), float32(0)
		for j, x := range row {
			row[j] = float32(math.Exp(float64(x - highest)))
			total += row[j]
		}
		for j := range row {
			row[j] /= total
		}
	}
}

func normalisePortable(dst, x, scale, shift []float32, epsilon float32) {
	var mean, variance float32
	for _, value := range x {
		mean += value / float32(len(x))
	}
	for _, value := range x {
		variance += (value - mean) * (value - mean) / float32(len(x))
	}
	for i, value := range x {
		dst[i] = (value-mean)/float32(math.Sqrt(float64(variance+epsilon)))*scale[i] + shift[i]
	}
}
