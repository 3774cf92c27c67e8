package siglip

import (
	"github.com/gomlx/compute"

	"facefold/encoder/internal/quantized"
	"facefold/internal/linalg"
	"facefold/internal/must"
	"facefold/internal/parallel"
	"facefold/matrix"
)

const (
	headWidth  = 64
	scoreScale = 1. / 8 // one over the root of headWidth
)

// attend stores softmax(Q·Kᵀ/8)·V of each head in dst [queries, width]. The rows
// of queries and tokens hold a query, a key and a value, each of that width.
// A merged token counts as often as the patches that it stands for.
func (p *pass) attend(dst, queries, tokens matrix.F32) {
	width := dst.Cols
	parallel.Parts(width/headWidth, p.parts, func(from, to int) {
		for first := from * headWidth; first < to*headWidth; first += headWidth {
			inputs := []linalg.Window{head(queries, first), head(tokens, width+first), head(tokens, 2*width+first)}
			if len(p.logSizes) > 0 {
				inputs = append(inputs, linalg.Whole(matrix.F32{Rows: 1, Cols: tokens.Rows, Data: p.logSizes}))
			}
			attentionHead.run(head(dst, first), quantized.Store, inputs...)
		}
	})
}

func head(m matrix.F32, first int) linalg.Window {
	return linalg.Window{F32: m, First: first, Width: headWidth}
}

var attentionHead = program{build: func(f compute.Function, in []compute.Value) compute.Value {
	var config compute.ScaledDotProductAttentionConfig
	if len(in) > 3 {
		config.Bias = in[3]
	}
	output, _, err := f.FusedScaledDotProductAttention(in[0], in[1], in[2], compute.AttentionAxesLayoutBSHD, &config)
	return must.Get(output, err)
}}
