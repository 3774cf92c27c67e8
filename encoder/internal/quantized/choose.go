package quantized

import (
	"math"
	"slices"
	"sync"

	"facefold/matrix"
)

// Accelerated tells whether this CPU has vector kernels. Without them, use float32.
func Accelerated() bool { return len(vectorKernels()) > 0 }

var best = sync.OnceValue(func() kernels { return choose(vectorKernels()) })

// choose returns the last kernels that give the same bits as the first. Few
// machines can test the wider ones, and a fault there must not spoil features.
func choose(all []kernels) kernels {
	if len(all) == 0 {
		return portable
	}
	for _, k := range slices.Backward(all[1:]) {
		if slices.Equal(k.sample(), all[0].sample()) {
			return k
		}
	}
	return all[0]
}

// sample applies a small fixed layer to its own weights.
func (k kernels) sample() []float32 {
	x, y := matrix.New[float32](Panel, 2*Chunk), matrix.New[float32](Panel, Panel)
	for i := range x.Data {
		x.Data[i] = float32(math.Sin(float64(i * i)))
	}
	layer := In(make([]byte, Size(x.Rows, x.Cols)), x.Rows, x.Cols)
	layer.Set(x, x.Data[:Panel])
	layer.apply(k, y, x, Store, 1)
	return y.Data
}
