package siglip

import (
	"maps"
	"slices"

	"facefold/encoder/internal/quantized"
	"facefold/internal/cache"
	"facefold/matrix"
)

// source hands a tower its weights by their names in the published file.
type source interface {
	vector(name string, length int) []float32
	// dense stacks the layers whose tensors are each prefix plus "weight" and "bias".
	dense(outputs, inputs int, prefixes ...string) dense
}

// lengths is a source that gives nothing, and notes how long each tensor is.
type lengths map[string]int

func (l lengths) vector(name string, length int) []float32 {
	l[name] = length
	return nil
}

func (l lengths) dense(outputs, inputs int, prefixes ...string) dense {
	for _, prefix := range prefixes {
		l[prefix+"weight"], l[prefix+"bias"] = outputs/len(prefixes)*inputs, outputs/len(prefixes)
	}
	return nil
}

// published is the float32 source.
type published map[string][]float32

// cut finds the tensors that read asks for in a stretch of the published file,
// where they lie end to end in the order of their names. The stretch is pinned
// by its hash, so the file's index is not needed.
func cut[Tower any](data []byte, read func(source) Tower) published {
	wanted, found, values := lengths{}, published{}, cache.Floats(data)
	read(wanted)
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		found[name], values = values[:wanted[name]], values[wanted[name]:]
	}
	return found
}

func (t published) vector(name string, _ int) []float32 { return t[name] }

func (t published) dense(outputs, inputs int, prefixes ...string) dense {
	return &floatDense{load: func() (matrix.F32, []float32) { return t.stack(outputs, inputs, prefixes) }}
}

func (t published) stack(outputs, inputs int, prefixes []string) (matrix.F32, []float32) {
	weights, bias := slices.Clip(t[prefixes[0]+"weight"]), slices.Clip(t[prefixes[0]+"bias"])
	for _, prefix := range prefixes[1:] {
		weights, bias = append(weights, t[prefix+"weight"]...), append(bias, t[prefix+"bias"]...)
	}
	return matrix.F32{Rows: outputs, Cols: inputs, Data: weights}, bias
}

// packed is the 8-bit source: weights end to end in the order that the tower
// asks for them, in the layout of the kernels, so that a file of them is used
// where it is mapped.
type packed struct {
	memory []byte
	used   int
	fill   published // if set, each weight is written as it is handed out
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
