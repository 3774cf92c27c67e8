package siglip

import (
	"fmt"
	"slices"
	"sync"

	"facefold/encoder/internal/quantized"
	"facefold/matrix"
)

// Config is the size of a checkpoint's towers.
type Config struct {
	Side                  int // of the vision tower's input
	Width, Hidden, Blocks int
	// ViewBlocks are those whose mean token is a view, counted from 1.
	ViewBlocks []int
	// Registers are the patches, counted from 0, whose tokens the network takes over in every photo
	// for its own use (Darcet et al., 2024). Until it does they look like any other, but they must not merge.
	Registers []int
}

// Shortcuts trade accuracy for time. The zero value takes none.
type Shortcuts struct {
	// Fused, for the 8-bit tower, keeps each block's work in the CPU's cache. Its softmax has about four digits.
	Fused bool
	// Folded spares the pooling head a key and a value for each token. It changes only the rounding.
	Folded bool
	// Merges replaces alike tokens by their mean, so that later layers have fewer rows.
	Merges Merges
	// MergesByKeys takes the place of Merges in some stored models' features. It merges in every block.
	MergesByKeys bool

	// beforeJoining, unless nil, may change the Gram matrix that each of the Merges goes by.
	beforeJoining func(gram matrix.F32)
}

// pass holds the memory of one run through a tower.
type pass struct {
	Config
	Shortcuts
	tokenSet
	parts                             int // the cores that it may use
	tokens, scratch, projected, inner []float32
}

var passes = sync.Pool{New: func() any { return new(pass) }}

func (s Config) startPass(parts int, shortcuts Shortcuts) *pass {
	p := passes.Get().(*pass)
	p.Config, p.Shortcuts, p.parts, p.tokenSet = s, shortcuts, parts, tokenSet{}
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

func (s Config) readBlocks(from source) []block {
	blocks := make([]block, s.Blocks)
	for i := range blocks {
		prefix := fmt.Sprintf("encoder.layers.%d.", i)
		attention := prefix + "self_attn."
		blocks[i] = block{
			norm:    newLayerNorm(from, prefix+"layer_norm1.", s.Width),
			project: from.dense(3*s.Width, s.Width, attention+"q_proj.", attention+"k_proj.", attention+"v_proj."),
			output:  from.dense(s.Width, s.Width, attention+"out_proj."),
			mlp:     s.readMLP(from, prefix+"layer_norm2.", prefix+"mlp."),
		}
	}
	return blocks
}

// addAttention adds the block's self-attention to x [tokens, width].
func (b block) addAttention(p *pass, x matrix.F32) {
	scratch, projected := reuse(&p.scratch, x.Rows, p.Width), reuse(&p.projected, x.Rows, 3*p.Width)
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

func (s Config) readMLP(from source, normPrefix, prefix string) mlp {
	return mlp{
		norm:   newLayerNorm(from, normPrefix, s.Width),
		widen:  from.dense(s.Hidden, s.Width, prefix+"fc1."),
		narrow: from.dense(s.Width, s.Hidden, prefix+"fc2."),
	}
}

// add adds the result for x [tokens, width] to x.
func (m mlp) add(p *pass, x matrix.F32) {
	normalised, inner := reuse(&p.scratch, x.Rows, p.Width), reuse(&p.inner, x.Rows, p.Hidden)
	m.norm.apply(normalised, x)
	m.widen.Apply(inner, normalised, quantized.GELU, p.parts)
	m.narrow.Apply(x, inner, quantized.Add, p.parts)
}
