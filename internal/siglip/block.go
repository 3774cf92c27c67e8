package siglip

import (
	"fmt"
	"slices"
	"sync"

	"facefold/internal/quantized"
	"facefold/matrix"
)

// Width is the length of a token, and of every view.
const Width = 768

// shape is the size of a tower. Tests use a smaller one than base.
type shape struct{ width, hidden, blocks int }

var base = shape{width: Width, hidden: 4 * Width, blocks: 12}

// pass holds the memory of one run through a tower.
type pass struct {
	shape
	parts                             int // the cores that it may use
	tokens, scratch, projected, inner []float32
	sizes                             []float32 // how many patches each token stands for
	logSizes                          []float32 // empty until tokens have merged
}

var passes = sync.Pool{New: func() any { return new(pass) }}

func (s shape) startPass(parts int) *pass {
	p := passes.Get().(*pass)
	p.shape, p.parts, p.logSizes = s, parts, p.logSizes[:0]
	return p
}

func (p *pass) end() { passes.Put(p) }

// reuse returns a matrix in memory, which keeps its leading values and grows if it must.
func reuse(memory *[]float32, rows, cols int) matrix.F32 {
	*memory = slices.Grow(*memory, max(0, rows*cols-len(*memory)))[:rows*cols]
	return matrix.F32{Rows: rows, Cols: cols, Data: *memory}
}

// block is one transformer block, normalised before each of its halves.
type block struct {
	norm            layerNorm
	project, output dense
	mlp             mlp
}

func (s shape) readBlocks(from source) []block {
	blocks := make([]block, s.blocks)
	for i := range blocks {
		prefix := fmt.Sprintf("encoder.layers.%d.", i)
		attention := prefix + "self_attn."
		blocks[i] = block{
			norm:    newLayerNorm(from, prefix+"layer_norm1.", s.width),
			project: from.dense(3*s.width, s.width, attention+"q_proj.", attention+"k_proj.", attention+"v_proj."),
			output:  from.dense(s.width, s.width, attention+"out_proj."),
			mlp:     s.readMLP(from, prefix+"layer_norm2.", prefix+"mlp."),
		}
	}
	return blocks
}

// addAttention adds the block's self-attention to x [tokens, width].
func (b block) addAttention(p *pass, x matrix.F32) {
	scratch, projected := reuse(&p.scratch, x.Rows, p.width), reuse(&p.projected, x.Rows, 3*p.width)
	b.norm.apply(scratch, x)
	b.project.Apply(projected, scratch, quantized.Store, p.parts)
	p.attend(scratch, projected, projected)
	b.output.Apply(x, scratch, quantized.Add, p.parts)
}

// mlp is a layer norm and two dense layers with GELU between them.
type mlp struct {
	norm          layerNorm
	widen, narrow dense
}

func (s shape) readMLP(from source, normPrefix, prefix string) mlp {
	return mlp{
		norm:   newLayerNorm(from, normPrefix, s.width),
		widen:  from.dense(s.hidden, s.width, prefix+"fc1."),
		narrow: from.dense(s.width, s.hidden, prefix+"fc2."),
	}
}

// add adds the result for x [tokens, width] to x.
func (m mlp) add(p *pass, x matrix.F32) {
	normalised, inner := reuse(&p.scratch, x.Rows, p.width), reuse(&p.inner, x.Rows, p.hidden)
	m.norm.apply(normalised, x)
	m.widen.Apply(inner, normalised, quantized.GELU, p.parts)
	m.narrow.Apply(x, inner, quantized.Add, p.parts)
}
