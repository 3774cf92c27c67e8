package siglip

import (
	"sync"

	"github.com/gomlx/compute"

	"facefold/encoder/internal/quantized"
	"facefold/internal/must"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// dense is a layer x·Wᵀ + b. It may cut its work into parts that run side by side.
type dense interface {
	Apply(dst, x matrix.F32, how quantized.Finish, parts int)
}

// floatDense is a [dense] in float32. It is always applied in the same way.
type floatDense struct {
	load    func() (weights matrix.F32, bias []float32)
	once    sync.Once
	program program
}

func (d *floatDense) Apply(dst, x matrix.F32, how quantized.Finish, _ int) {
	d.once.Do(func() {
		config := compute.DenseConfig{WeightLayout: compute.DenseLayoutOutputsInput}
		if how == quantized.GELU {
			config.Activation.Type = compute.ActivationGeluApproximate
		}
		d.program.build = func(f compute.Function, in []compute.Value) compute.Value {
			weights, bias := d.load()
			return must.Get(f.FusedDense(in[0], must.Get(f.Constant(weights.Data, weights.Rows, weights.Cols)), must.Get(f.Constant(bias, len(bias))), config))
		}
	})
	d.program.run(whole(dst), how, whole(x))
}

// layerNorm gives each row mean 0 and variance 1, then a learned scale and shift.
type layerNorm struct{ *program }

func newLayerNorm(from source, prefix string, width int) layerNorm {
	scale, shift := from.vector(prefix+"weight", width), from.vector(prefix+"bias", width)
	return layerNorm{&program{build: func(f compute.Function, in []compute.Value) compute.Value {
		config := compute.FusedLayerNormConfig{Axes: []int{3}, Epsilon: 1e-6}
		return must.Get(f.FusedLayerNorm(in[0], must.Get(f.Constant(scale, width)), must.Get(f.Constant(shift, width)), config))
	}}}
}

func (n layerNorm) apply(dst, x matrix.F32) { n.run(whole(dst), quantized.Store, whole(x)) }

const headWidth = 64

var attentionHead = program{build: func(f compute.Function, in []compute.Value) compute.Value {
	var config compute.ScaledDotProductAttentionConfig
	if len(in) > 3 {
		config.Bias = in[3]
	}
	output, _, err := f.FusedScaledDotProductAttention(in[0], in[1], in[2], compute.AttentionAxesLayoutBSHD, &config)
	return must.Get(output, err)
}}

// attend stores softmax(Q·Kᵀ/8)·V of each head in dst [askers, width]. The rows
// of askers and tokens hold a query, a key and a value, each of that width.
func (p *pass) attend(dst, askers, tokens matrix.F32) {
	width, heads := dst.Cols, dst.Cols/headWidth
	parallel.Range(heads, (heads+p.parts-1)/p.parts, func(from, to int) {
		for first := from * headWidth; first < to*headWidth; first += headWidth {
			inputs := []window{{askers, first, headWidth}, {tokens, width + first, headWidth}, {tokens, 2*width + first, headWidth}}
			if len(p.logSizes) > 0 { // a merged token counts as often as the patches that it stands for
				inputs = append(inputs, whole(matrix.F32{Rows: 1, Cols: tokens.Rows, Data: p.logSizes}))
			}
			attentionHead.run(window{dst, first, headWidth}, quantized.Store, inputs...)
		}
	})
}
