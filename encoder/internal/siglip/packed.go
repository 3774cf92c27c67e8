package siglip

import (
	"facefold/encoder/internal/cache"
	"facefold/encoder/internal/quantized"
)

// packed is the 8-bit source: weights end to end in the order that the tower
// asks for them, in the layout of the kernels, so that a file of them is used
// where it is mapped.
type packed struct {
	memory []byte
	used   int
	fill   tensors // if set, each weight is written as it is handed out
}

func (p *packed) take(size int) []byte {
	p.used += size
	return p.memory[p.used-size : p.used]
}

func (p *packed) vector(name string, length int) []float32 {
	values := cache.Floats(p.take(4 * length))
	copy(values, p.fill[name])
	return values
}

func (p *packed) dense(outputs, inputs int, prefixes ...string) dense {
	layer := quantized.In(p.take(quantized.Size(outputs, inputs)), outputs, inputs)
	if p.fill != nil {
		layer.Set(p.fill.stack(outputs, inputs, prefixes))
	}
	return layer
}
