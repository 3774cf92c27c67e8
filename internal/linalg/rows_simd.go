//go:build goexperiment.simd && (amd64 || arm64)

package linalg

import "facefold/internal/lanes"

// These kernels make one pass over a row. Each gives the same numbers as its plain twin.

func widen(dst []float64, x []float32) {
	done := 0
	if lanes.Available {
		out, in := lanes.F64s(dst), lanes.Halves(x)
		for i := range out[:len(in)] {
			out[i] = lanes.Widen(&in[i])
		}
		lanes.Leave()
		done = len(in) * lanes.Width64
	}
	plainWiden(dst[done:], x[done:])
}

func narrow(dst []float32, x []float64) {
	done := 0
	if lanes.Available {
		out, in := lanes.Halves(dst), lanes.F64s(x)
		for i := range out[:len(in)] {
			lanes.Narrow(&out[i], in[i])
		}
		lanes.Leave()
		done = len(in) * lanes.Width64
	}
	plainNarrow(dst[done:], x[done:])
}

func scale64(alpha float64, x []float64) {
	done := 0
	if lanes.Available {
		factor, vectors := lanes.AllF64(alpha), lanes.F64s(x)
		for i := range vectors {
			vectors[i] = vectors[i].Mul(factor)
		}
		lanes.Leave()
		done = len(vectors) * lanes.Width64
	}
	plainScale(alpha, x[done:])
}

func subtract(x, y []float64, c float64) {
	done := 0
	if lanes.Available {
		constant, u := lanes.AllF64(c), lanes.F64s(x)
		v := lanes.F64s(y)[:len(u)]
		for i := range u {
			u[i] = u[i].Sub(v[i]).Sub(constant)
		}
		lanes.Leave()
		done = len(u) * lanes.Width64
	}
	plainSubtract(x[done:], y[done:], c)
}

func standardize(dst []float32, x, center, scale []float64, limit float64) {
	done := 0
	if lanes.Available {
		in := lanes.F64s(x)
		out, centers, scales := lanes.Halves(dst)[:len(in)], lanes.F64s(center)[:len(in)], lanes.F64s(scale)[:len(in)]
		lowest, highest := lanes.AllF64(-limit), lanes.AllF64(limit)
		for i := range in {
			lanes.Narrow(&out[i], in[i].Sub(centers[i]).Mul(scales[i]).Max(lowest).Min(highest))
		}
		lanes.Leave()
		done = len(in) * lanes.Width64
	}
	plainStandardize(dst[done:], x[done:], center[done:], scale[done:], limit)
}

func standardize32(dst []float32, factor float32, x, center, scale []float32, limit float32) {
	done := 0
	if lanes.Available {
		in := lanes.F32s(x)
		out, centers, scales := lanes.F32s(dst)[:len(in)], lanes.F32s(center)[:len(in)], lanes.F32s(scale)[:len(in)]
		factors, lowest, highest := lanes.AllF32(factor), lanes.AllF32(-limit), lanes.AllF32(limit)
		for i := range in {
			out[i] = in[i].Mul(factors).Sub(centers[i]).Mul(scales[i]).Max(lowest).Min(highest)
		}
		lanes.Leave()
		done = len(in) * lanes.Width32
	}
	plainStandardize32(dst[done:], factor, x[done:], center[done:], scale[done:], limit)
}

func tally(t *Tally, factor float64, x []float64) {
	done := 0
	if lanes.Available {
		in := lanes.F64s(x)
		origin, factors := lanes.F64s(t.Origin)[:len(in)], lanes.AllF64(factor)
		sums, squares := lanes.F64s(t.Sums)[:len(in)], lanes.F64s(t.Squares)[:len(in)]
		low, high := lanes.F64s(t.Low)[:len(in)], lanes.F64s(t.High)[:len(in)]
		for i := range in {
			value := in[i].Mul(factors)
			offset := value.Sub(origin[i])
			sums[i] = sums[i].Add(offset)
			squares[i] = squares[i].Add(offset.Mul(offset))
			low[i] = low[i].Min(value)
			high[i] = high[i].Max(value)
		}
		lanes.Leave()
		done = len(in) * lanes.Width64
	}
	t.addFrom(done, factor, x)
}

func highest(x []float32) float32 {
	in := lanes.F32s(x)
	if !lanes.Available || len(in) == 0 {
		return plainHighest(x)
	}
	most := lanes.F32s(x[len(x)-lanes.Width32:])[0] // it covers what fills no whole vector
	for _, v := range in {
		most = most.Max(v)
	}
	var result [lanes.Width32]float32
	lanes.F32s(result[:])[0] = lanes.HighestF32(most)
	lanes.Leave()
	return result[0]
}
