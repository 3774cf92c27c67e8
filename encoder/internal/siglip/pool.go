package siglip

import (
	"sync"

	"facefold/encoder/internal/quantized"
	"facefold/internal/linalg"
	"facefold/matrix"
)

// poolingHead lets one learned token, the probe, attend to all others.
type poolingHead struct {
	probe           []float32
	project, output dense
	mlp             mlp

	fold   sync.Once
	folded matrix.F32 // [heads, width]: a token's product with a row is that head's score for it
}

// pool stores the summary of x [tokens, width] in dst [1, width].
func (h *poolingHead) pool(p *pass, dst, x matrix.F32) {
	attend := h.attend
	if p.Folded {
		attend = h.attendFolded
	}
	h.output.Apply(dst, attend(p, x), quantized.Store, 1)
	h.mlp.add(p, dst)
}

// attend returns what the probe reads from the tokens.
func (h *poolingHead) attend(p *pass, x matrix.F32) matrix.F32 {
	joined, projected := reuse(&p.scratch, 1+x.Rows, p.Width), reuse(&p.projected, 1+x.Rows, 3*p.Width)
	copy(joined.Data[copy(joined.Data, h.probe):], x.Data)
	h.project.Apply(projected, joined, quantized.Store, p.parts)
	attended := joined.Slice(0, 1)
	p.attend(attended, projected.Slice(0, 1), projected.Slice(1, projected.Rows))
	return attended
}

// attendFolded is attend without a key or a value for each token. The one query is folded into the weights
// of the keys. The values are linear in the tokens, so each head projects only its weighted mean of them.
func (h *poolingHead) attendFolded(p *pass, x matrix.F32) matrix.F32 {
	h.fold.Do(h.foldQuery)
	heads := h.folded.Rows
	weights := p.startScores(&p.inner, heads, x.Rows)
	weights.AddMulT(1, linalg.Whole(h.folded), linalg.Whole(x))
	quantized.Softmax(weights.F32)

	means, projected := reuse(&p.scratch, heads, p.Width), reuse(&p.projected, heads, 3*p.Width)
	clear(means.Data)
	linalg.Whole(means).AddMul(1, weights, linalg.Whole(x))
	h.project.Apply(projected, means, quantized.Store, p.parts)

	attended := means.Slice(0, 1)
	for i := range heads {
		first := i * headWidth
		copy(attended.Data[first:first+headWidth], projected.Row(i)[2*p.Width+first:])
	}
	return attended
}

// foldQuery leaves out the keys' bias, which adds the same to all of a head's scores.
func (h *poolingHead) foldQuery() {
	width := len(h.probe)
	projected := matrix.New[float32](1, 3*width)
	h.project.Apply(projected, matrix.F32{Rows: 1, Cols: width, Data: h.probe}, quantized.Store, 1)
	h.folded = matrix.New[float32](width/headWidth, width)
	for i, query := range projected.Data[:width] {
		linalg.Axpy(query*scoreScale, h.project.Weights(width+i), h.folded.Row(i/headWidth))
	}
}
