package siglip

import (
	"sync"

	"github.com/gomlx/compute"

	"facefold/encoder/internal/quantized"
	"facefold/internal/linalg"
	"facefold/internal/must"
	"facefold/internal/parallel"
	"facefold/matrix"
)

const headWidth = 64

// attend stores softmax(Q·Kᵀ/8)·V of each head in dst [queries, width]. The rows
// of queries and tokens hold a query, a key and a value, each of that width.
// A merged token counts as often as the patches that it stands for.
func (p *pass) attend(dst, queries, tokens matrix.F32) {
	width, heads, attendHead := dst.Cols, dst.Cols/headWidth, p.exactHead
	if p.QuickAttention {
		attendHead = p.quickHead
	}
	parallel.Range(heads, (heads+p.parts-1)/p.parts, func(from, to int) {
		for first := from * headWidth; first < to*headWidth; first += headWidth {
			head := func(m matrix.F32, part int) linalg.Window {
				return linalg.Window{F32: m, First: part*width + first, Width: headWidth}
			}
			attendHead(head(dst, 0), head(queries, 0), head(tokens, 1), head(tokens, 2))
		}
	})
}

var attentionHead = program{build: func(f compute.Function, in []compute.Value) compute.Value {
	var config compute.ScaledDotProductAttentionConfig
	if len(in) > 3 {
		config.Bias = in[3]
	}
	output, _, err := f.FusedScaledDotProductAttention(in[0], in[1], in[2], compute.AttentionAxesLayoutBSHD, &config)
	return must.Get(output, err)
}}

func (p *pass) exactHead(dst, queries, keys, values linalg.Window) {
	inputs := []linalg.Window{queries, keys, values}
	if len(p.logSizes) > 0 {
		inputs = append(inputs, linalg.Whole(matrix.F32{Rows: 1, Cols: keys.Rows, Data: p.logSizes}))
	}
	attentionHead.run(dst, quantized.Store, inputs...)
}

var scorePool = sync.Pool{New: func() any { return new([]float32) }}

// quickHead works where the operands lie, which GoMLX cannot.
func (p *pass) quickHead(dst, queries, keys, values linalg.Window) {
	memory := scorePool.Get().(*[]float32)
	defer scorePool.Put(memory)
	scores := linalg.Window{F32: reuse(memory, queries.Rows, (keys.Rows+quantized.Panel-1)&^(quantized.Panel-1)), Width: keys.Rows}
	start := scores.F32.Row(0)
	clear(start[copy(start, p.logSizes):])
	for padding := keys.Rows; padding < len(start); padding++ {
		start[padding] = -1e30
	}
	for row := range queries.Rows {
		copy(scores.F32.Row(row), start)
		clear(dst.Row(row))
	}
	scores.AddMulT(1./8, queries, keys)
	quantized.Softmax(scores.F32)
	dst.AddMul(1, scores, values)
}
