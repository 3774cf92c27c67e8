package siglip

import (
	"sync"

	"facefold/encoder/internal/quantized"
	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// The halves of a block again, for 8-bit layers. What lies between two layers is made
// a chunk of columns at a time and quantised at once: whole, it would not fit the CPU's cache.

// strips is the memory for one chunk of columns.
type strips struct{ queries, keys, values, result, scores []float32 }

var stripPool = sync.Pool{New: func() any { return new(strips) }}

// between returns the input of the next layer, of which fill makes a chunk of columns.
func (p *pass) between(rows, cols int, fill func(s *strips, dst matrix.F32, first int)) quantized.Input {
	next := quantized.NewInput(rows, cols)
	parallel.Parts(cols/quantized.Chunk, p.parts, func(from, to int) {
		s := stripPool.Get().(*strips)
		defer stripPool.Put(s)
		result := reuse(&s.result, rows, quantized.Chunk)
		for first := from * quantized.Chunk; first < to*quantized.Chunk; first += quantized.Chunk {
			fill(s, result, first)
			for row := range rows {
				next.Set(row, first, result.Row(row))
			}
		}
	})
	return next
}

func (n layerNorm) quantize(p *pass, x matrix.F32) quantized.Input {
	in, row := quantized.NewInput(x.Rows, x.Cols), reuse(&p.scratch, 1, x.Cols).Data
	for i := range x.Rows {
		quantized.Normalise(row, x.Row(i), n.scale, n.shift, normEpsilon)
		in.Set(i, 0, row)
	}
	return in
}

func (m mlp) addFused(p *pass, x matrix.F32) {
	in := m.norm.quantize(p, x)
	defer in.Release()
	inner := p.between(x.Rows, p.Hidden, func(_ *strips, dst matrix.F32, first int) {
		m.widen.(quantized.Dense).ApplyTo(dst, first, in, quantized.GELU, 1)
	})
	defer inner.Release()
	m.narrow.(quantized.Dense).ApplyTo(x, 0, inner, quantized.Add, p.parts)
}

func (b block) addAttentionFused(p *pass, x matrix.F32) {
	in, projected := b.norm.quantize(p, x), reuse(&p.projected, x.Rows, 3*p.Width)
	defer in.Release()
	attended := p.between(x.Rows, p.Width, func(s *strips, dst matrix.F32, first int) {
		project := func(memory *[]float32, part int) matrix.F32 {
			strip := reuse(memory, x.Rows, quantized.Chunk)
			b.project.(quantized.Dense).ApplyTo(strip, part*p.Width+first, in, quantized.Store, 1)
			return strip
		}
		queries, keys, values := project(&s.queries, 0), project(&s.keys, 1), project(&s.values, 2)
		for row := 0; p.MergesByKeys && row < x.Rows; row++ {
			copy(projected.Row(row)[p.Width+first:], keys.Row(row))
		}
		clear(dst.Data)
		for at := 0; at < quantized.Chunk; at += headWidth {
			scores := p.startScores(&s.scores, x.Rows, x.Rows)
			scores.AddMulT(scoreScale, head(queries, at), head(keys, at))
			quantized.Softmax(scores.F32)
			head(dst, at).AddMul(1, scores, head(values, at))
		}
	})
	defer attended.Release()
	b.output.(quantized.Dense).ApplyTo(x, 0, attended, quantized.Add, p.parts)
}

// startScores gives each key the logarithm of its size, and pads the rows with keys that get no attention.
func (p *pass) startScores(memory *[]float32, queries, tokens int) linalg.Window {
	scores := reuse(memory, queries, (tokens+quantized.SoftmaxStep-1)&^(quantized.SoftmaxStep-1))
	start := scores.Row(0)
	clear(start[copy(start, p.logSizes):])
	for padding := tokens; padding < len(start); padding++ {
		start[padding] = -1e30
	}
	for row := 1; row < queries; row++ {
		copy(scores.Row(row), start)
	}
	return linalg.Window{F32: scores, Width: tokens}
}
