package siglip

import (
	"image"
	"runtime"
	"slices"
	"sync/atomic"

	"facefold/internal/linalg"
	"facefold/internal/quantized"
	"facefold/matrix"
)

const (
	// Side is the width and height of the vision tower's input.
	Side = 224

	patchSide   = 16
	patchesWide = Side / patchSide
	patchCount  = patchesWide * patchesWide
	patchValues = 3 * patchSide * patchSide

	// meanViews is the number of blocks, at the end, whose mean token is a view.
	meanViews = 3
)

// ViewNames names the rows that [Vision.Views] returns.
func ViewNames() []string { return []string{"pooled", "block10", "block11", "block12"} }

// Vision is the vision tower. It is safe for concurrent use.
type Vision struct {
	shape
	patches   dense
	positions []float32
	blocks    []block
	norm      layerNorm
	head      poolingHead
	running   atomic.Int32
}

// NewVision returns the float32 tower for the tensors named vision_model.* in the published file.
func NewVision(weights []byte) *Vision { return base.readVision(cut(weights, base.readVision)) }

// Quantize turns the weights of [NewVision] into those of [NewQuantizedVision].
func Quantize(weights []byte) []byte { return base.quantize(weights) }

// NewQuantizedVision returns the 8-bit tower, which reads its weights in place.
func NewQuantizedVision(weights []byte) *Vision { return base.readVision(&packed{memory: weights}) }

func (s shape) quantize(weights []byte) []byte {
	into := packed{memory: make([]byte, len(weights)/2), fill: cut(weights, s.readVision)}
	s.readVision(&into)
	return into.memory[:into.used]
}

func (s shape) readVision(from source) *Vision {
	return &Vision{
		shape:     s,
		patches:   s.readPatchLayer(from),
		positions: from.vector("embeddings.position_embedding.weight", patchCount*s.width),
		blocks:    s.readBlocks(from),
		norm:      newLayerNorm(from, "post_layernorm.", s.width),
		head: poolingHead{
			probe:   from.vector("head.probe", s.width),
			project: from.dense(3*s.width, s.width, "head.attention.in_proj_"),
			output:  from.dense(s.width, s.width, "head.attention.out_proj."),
			mlp:     s.readMLP(from, "head.layernorm.", "head.mlp."),
		},
	}
}

// readPatchLayer keeps to float32 whatever the source. Fine texture is a small
// part of a patch, and rounding it away does ten times the harm of all other layers.
func (s shape) readPatchLayer(from source) dense {
	const prefix = "embeddings.patch_embedding."
	weights := matrix.F32{Rows: s.width, Cols: patchValues, Data: from.vector(prefix+"weight", s.width*patchValues)}
	bias := from.vector(prefix+"bias", s.width)
	return &floatDense{load: func() (matrix.F32, []float32) { return weights, bias }}
}

// Views returns the pooled output and the mean tokens of the last blocks, one
// a row, for an image of [Side] by [Side] pixels. Merging alike tokens
// saves a third of the time, and costs some accuracy.
func (v *Vision) Views(img *image.RGBA, merging bool) matrix.F32 {
	v.running.Add(1)
	defer v.running.Add(-1)
	p := v.startPass(v.coresEach())
	defer p.end()

	views := matrix.New[float32](1+meanViews, v.width)
	x := v.embedPatches(p, img)
	for i, block := range v.blocks {
		p.parts = v.coresEach()
		block.addAttention(p, x)
		if merging {
			x = p.merge(x)
		}
		block.mlp.add(p, x)
		if view := i + views.Rows - len(v.blocks); view > 0 {
			for token := range x.Rows {
				linalg.Axpy(p.sizes[token]/patchCount, x.Row(token), views.Row(view))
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
	patches := reuse(&p.inner, patchCount, patchValues) // each by channel, row and column
	for y := range Side {
		pixels := img.Pix[y*img.Stride:][:4*Side]
		for x := range Side {
			patch := patches.Row(y/patchSide*patchesWide + x/patchSide)[y%patchSide*patchSide+x%patchSide:]
			for channel := range 3 {
				patch[channel*patchSide*patchSide] = float32(pixels[4*x+channel])*(2./255) - 1
			}
		}
	}
	x := reuse(&p.tokens, patchCount, v.width)
	p.sizes = slices.Repeat([]float32{1}, patchCount)
	copy(x.Data, v.positions)
	v.patches.Apply(x, patches, quantized.Add, p.parts)
	return x
}

// poolingHead lets one learned token, the probe, attend to all others.
type poolingHead struct {
	probe           []float32
	project, output dense
	mlp             mlp
}

// pool stores the summary of x [tokens, width] in dst [1, width].
func (h poolingHead) pool(p *pass, dst, x matrix.F32) {
	joined, projected := reuse(&p.scratch, 1+x.Rows, p.width), reuse(&p.projected, 1+x.Rows, 3*p.width)
	copy(joined.Data[copy(joined.Data, h.probe):], x.Data)
	h.project.Apply(projected, joined, quantized.Store, p.parts)
	attended := joined.Slice(0, 1)
	p.attend(attended, projected.Slice(0, 1), projected.Slice(1, projected.Rows))
	h.output.Apply(dst, attended, quantized.Store, 1)
	h.mlp.add(p, dst)
}
