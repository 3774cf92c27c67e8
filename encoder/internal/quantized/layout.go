package quantized

import (
	"math"
	"unsafe"

	"facefold/internal/parallel"
	"facefold/matrix"
)

const (
	// Chunk is the number of inputs that share a scale. A layer's inputs are a multiple of it.
	Chunk = 128
	// Panel is the number of outputs computed together. A layer's outputs are a multiple of it.
	Panel = 32

	// A step takes one value from each quarter of a chunk. The first two
	// quarters add into one lane and the last two into the next.
	steps = Chunk / 4

	maxLength = 181 - 4 // rounding 64 values lengthens them by at most 4
	maxValue  = 127
	// minSquaredScale keeps a chunk of zeros from dividing by zero.
	minSquaredScale = 1e-30
)

// tile holds the weights from one chunk to one panel.
type tile struct {
	start   [Panel][2]int16
	weights [steps][Panel][4]int8
	scale   [Panel]float32
}

// inputChunk holds one chunk of one row of the input.
type inputChunk struct {
	values [steps][4]uint8
	scale  [8]float32 // a vector ready to load: its lanes are equal
}

// Dense computes x·Wᵀ + b.
type Dense struct {
	tiles []tile // by panel, then by chunk
	bias  []float32
}

// Size returns the number of bytes that a layer of this shape occupies, a multiple of 64.
func Size(outputs, inputs int) int {
	return outputs/Panel*(inputs/Chunk)*int(unsafe.Sizeof(tile{})) + 4*outputs
}

// In returns the layer that lives in the first [Size] bytes of memory, which may be a mapped file.
func In(memory []byte, outputs, inputs int) Dense {
	memory = memory[:Size(outputs, inputs)]
	return Dense{
		tiles: unsafe.Slice((*tile)(unsafe.Pointer(&memory[0])), outputs/Panel*(inputs/Chunk)),
		bias:  unsafe.Slice((*float32)(unsafe.Pointer(&memory[len(memory)-4*outputs])), outputs),
	}
}

// Set fills the layer from weights that have a row for each output.
func (d Dense) Set(weights matrix.F32, bias []float32) {
	copy(d.bias, bias)
	chunks := weights.Cols / Chunk
	parallel.Range(weights.Rows, Panel, func(from, to int) {
		for output := from; output < to; output++ {
			for c := range chunks {
				d.tiles[output/Panel*chunks+c].set(output%Panel, (*[Chunk]float32)(weights.Row(output)[c*Chunk:]))
			}
		}
	})
}

// Weights returns those of one output, as they were rounded.
func (d Dense) Weights(output int) []float32 {
	chunks, column := len(d.tiles)/(len(d.bias)/Panel), output%Panel
	weights := make([]float32, chunks*Chunk)
	for c := range chunks {
		t := &d.tiles[output/Panel*chunks+c]
		for i := range Chunk {
			weights[c*Chunk+i] = float32(t.weights[i%steps][column][i/steps]) * t.scale[column]
		}
	}
	return weights
}

func (t *tile) set(column int, weights *[Chunk]float32) {
	scale := scaleOf(weights)
	// The instruction saturates if two neighbouring weights, times 255, pass 2¹⁵.
	for i := range steps {
		first, second := weights[i]+weights[steps+i], weights[2*steps+i]+weights[3*steps+i]
		scale = max(scale, max(first, -first, second, -second)/maxValue)
	}
	t.scale[column], t.start[column] = scale, [2]int16{}
	for i, weight := range weights {
		rounded := int8(math.RoundToEven(float64(weight / scale)))
		t.weights[i%steps][column][i/steps] = rounded
		t.start[column][i/(2*steps)] -= 128 * int16(rounded)
	}
}

// scaleOf returns the finest scale at which the values keep within maxValue, and each half within maxLength.
func scaleOf(values *[Chunk]float32) float32 {
	var halves [2]float32
	var peak float32
	for i, value := range values {
		halves[i/(2*steps)] += value * value
		if value*value > peak {
			peak = value * value
		}
	}
	squared := max(max(halves[0], halves[1])/(maxLength*maxLength), peak/(maxValue*maxValue), minSquaredScale)
	return float32(math.Sqrt(float64(squared)))
}
