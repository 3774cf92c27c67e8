package siglip

import (
	"fmt"
	"image"
	"runtime"
	"slices"
	"sync/atomic"

	"facefold/encoder/internal/quantized"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

const patchSide, patchValues = 16, 3 * 16 * 16

func (s Config) patchCount() int { return s.Side / patchSide * s.Side / patchSide }

// ViewNames names the rows that [Vision.Views] returns.
func (s Config) ViewNames() []string {
	return append([]string{"pooled"}, seq.Map(s.ViewBlocks, func(block int) string { return fmt.Sprint("block", block) })...)
}

// Vision is the vision tower. It is safe for concurrent use.
type Vision struct {
	Config
	patches   dense
	positions []float32
	blocks    []block
	norm      layerNorm
	head      poolingHead
	running   atomic.Int32
}

// NewVision returns the float32 tower for the tensors named vision_model.* in the published file.
func (s Config) NewVision(weights []byte) *Vision { return s.readVision(cut(weights, s.readVision)) }

// NewQuantizedVision returns the 8-bit tower, which reads its weights in place.
func (s Config) NewQuantizedVision(weights []byte) *Vision {
	return s.readVision(&packed{memory: weights})
}

// Quantize turns the weights of [Config.NewVision] into those of [Config.NewQuantizedVision].
func (s Config) Quantize(weights []byte) []byte {
	into := packed{memory: make([]byte, len(weights)/2), fill: cut(weights, s.readVision)}
	s.readVision(&into)
	return into.memory[:into.used]
}

func (s Config) readVision(from source) *Vision {
	return &Vision{
		Config:    s,
		patches:   s.readPatchLayer(from),
		positions: from.vector("embeddings.position_embedding.weight", s.patchCount()*s.Width),
		blocks:    s.readBlocks(from),
		norm:      newLayerNorm(from, "post_layernorm.", s.Width),
		head: poolingHead{
			probe:   from.vector("head.probe", s.Width),
			project: from.dense(3*s.Width, s.Width, "head.attention.in_proj_"),
			output:  from.dense(s.Width, s.Width, "head.attention.out_proj."),
			mlp:     s.readMLP(from, "head.layernorm.", "head.mlp."),
		},
	}
}

// readPatchLayer keeps to float32 whatever the source. Fine texture is a small
// part of a patch, and rounding it away does ten times the harm of all other layers.
func (s Config) readPatchLayer(from source) dense {
	const prefix = "embeddings.patch_embedding."
	weights := matrix.F32{Rows: s.Width, Cols: patchValues, Data: from.vector(prefix+"weight", s.Width*patchValues)}
	bias := from.vector(prefix+"bias", s.Width)
	return &floatDense{load: func() (matrix.F32, []float32) { return weights, bias }}
}

// Views returns the pooled output and the mean tokens of the last blocks, one
// a row, for an image of Side by Side pixels.
func (v *Vision) Views(img *image.RGBA, shortcuts Shortcuts) matrix.F32 {
	v.running.Add(1)
	defer v.running.Add(-1)
	p := v.startPass(v.coresEach(), shortcuts)
	defer p.end()

	views := matrix.New[float32](1+len(v.ViewBlocks), v.Width)
	x := v.embedPatches(p, img)
	addAttention, addMLP := block.addAttention, mlp.add
	if p.Fused {
		addAttention, addMLP = block.addAttentionFused, mlp.addFused
	}
	for i, block := range v.blocks {
		p.parts = v.coresEach()
		addAttention(block, p, x)
		if p.MergesByKeys {
			x = p.merge(x, p.keyJoins(x.Rows))
		} else if count := p.Merges[i+1]; count > 0 {
			gram := linalg.Gram(x)
			if p.beforeJoining != nil {
				p.beforeJoining(gram)
			}
			x = p.merge(x, p.wardJoins(gram, count))
		}
		addMLP(block.mlp, p, x)
		if view := 1 + slices.Index(v.ViewBlocks, i+1); view > 0 {
			for token := range x.Rows {
				linalg.Axpy(p.sizes[token]/float32(v.patchCount()), x.Row(token), views.Row(view))
			}
		}
	}
	v.norm.apply(x, x)
	v.head.pool(p, views.Slice(0, 1), x)
	return views
}

// coresEach shares the cores among the photos in progress, so that a lone one gets them all.
func (v *Vision) coresEach() int { return max(1, runtime.GOMAXPROCS(0)/int(v.running.Load())) }

// embedPatches returns the first tokens [patches, width]. Pixels go from -1 to 1.
func (v *Vision) embedPatches(p *pass, img *image.RGBA) matrix.F32 {
	patchCount, patchesWide := v.patchCount(), v.Side/patchSide
	patches := reuse(&p.inner, patchCount, patchValues) // each by channel, row and column
	for y := range v.Side {
		pixels := img.Pix[y*img.Stride:][:4*v.Side]
		for x := range v.Side {
			patch := patches.Row(y/patchSide*patchesWide + x/patchSide)[y%patchSide*patchSide+x%patchSide:]
			for channel := range 3 {
				patch[channel*patchSide*patchSide] = float32(pixels[4*x+channel])*(2./255) - 1
			}
		}
	}
	x := reuse(&p.tokens, patchCount, v.Width)
	p.tokenSet = v.patchTokens()
	copy(x.Data, v.positions)
	v.patches.Apply(x, patches, quantized.Add, p.parts)
	return x
}
