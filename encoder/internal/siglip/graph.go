package siglip

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/nn"

	"facefold/matrix"
)

// builder writes the graph of one stage of a [Batched] tower. Tokens are [batch, tokens, width].
type builder struct {
	*Vision
	scope     *model.Scope
	graph     *graph.Graph
	products  dtypes.DType
	convert   *graph.ExecOneOutput
	variables int
	// sizes [batch, tokens] counts each token's patches. It is nil until tokens have merged.
	sizes *graph.Node
}

// stage runs from the merge in one block to that in another, counted from 1.
//
// If from is 0, it takes pixels [batch, side, side, 4]. Otherwise it takes the tokens, the weights
// [batch, kept, tokens] that average them, and the sizes of those that are kept.
// It returns the views [batch, width] of the blocks that it has finished, and then the tokens and their
// Gram matrix. If to is past the last block, the pooled view takes the place of those two.
func (b *builder) stage(inputs []*graph.Node, from, to int) (outputs []*graph.Node) {
	var x *graph.Node
	if from == 0 {
		x = b.embedPatches(inputs[0])
	} else {
		x = graph.Einsum("bkt,btw->bkw", inputs[1], inputs[0])
		b.sizes = inputs[2]
	}
	for number := max(from, 1); number <= b.Blocks; number++ {
		block := b.blocks[number-1]
		if number > from {
			normalised := b.normalise(block.norm, x)
			x = b.add(x, b.dense(block.output, b.attend(block.project, normalised, normalised)))
		}
		if number == to {
			return append(outputs, x, graph.Einsum("biw,bjw->bij", x, x))
		}
		x = b.addMLP(block.mlp, x)
		if slices.Contains(b.ViewBlocks, number) {
			outputs = append(outputs, b.meanOfPatches(x))
		}
	}
	return append(outputs, b.pool(x))
}

func (b *builder) embedPatches(pixels *graph.Node) *graph.Node {
	batch, across := pixels.Shape().Dimensions[0], b.Side/patchSide
	x := graph.SliceAxis(graph.ConvertDType(pixels, dtypes.Float32), 3, graph.AxisRange(0, 3))
	x = graph.AddScalar(graph.MulScalar(x, 2./255), -1)
	x = graph.Reshape(x, batch, across, patchSide, across, patchSide, 3)
	x = graph.Reshape(graph.TransposeAllAxes(x, 0, 1, 3, 5, 2, 4), batch, b.patchCount(), patchValues)
	return b.add(b.floats(b.positions, 1, b.patchCount(), b.Width), b.dense(b.patches, x))
}

func (b *builder) meanOfPatches(x *graph.Node) *graph.Node {
	if b.sizes == nil {
		return graph.ReduceMean(x, 1)
	}
	return graph.Einsum("bt,btw->bw", graph.DivScalar(b.sizes, b.patchCount()), x)
}

func (b *builder) pool(x *graph.Node) *graph.Node {
	batch := x.Shape().Dimensions[0]
	probe := graph.BroadcastToDims(b.floats(b.head.probe, 1, 1, b.Width), batch, 1, b.Width)
	pooled := b.dense(b.head.output, b.attend(b.head.project, probe, b.normalise(b.norm, x)))
	pooled = b.addMLP(b.head.mlp, graph.ConvertDType(pooled, dtypes.Float32))
	return graph.Reshape(pooled, batch, b.Width)
}

func (b *builder) add(x, change *graph.Node) *graph.Node {
	return graph.Add(x, graph.ConvertDType(change, dtypes.Float32))
}

func (b *builder) addMLP(m mlp, x *graph.Node) *graph.Node {
	return b.add(x, b.dense(m.narrow, b.dense(m.widen, b.normalise(m.norm, x), activation.TypeGeluApprox)))
}

func (b *builder) normalise(norm layerNorm, x *graph.Node) *graph.Node {
	scale, shift := b.floats(norm.scale, b.Width), b.floats(norm.shift, b.Width)
	return graph.ConvertDType(nn.LayerNorm(x, []int{2}, normEpsilon, scale, shift, nil), b.products)
}

// attend takes the layer that stacks those of the queries, the keys and the values.
func (b *builder) attend(project dense, queries, tokens *graph.Node) *graph.Node {
	weights, bias := project.(*floatDense).load()
	heads := func(part int, x *graph.Node) *graph.Node {
		from, to, dims := part*b.Width, (part+1)*b.Width, x.Shape().Dimensions
		projected := b.affine(weights.Slice(from, to), bias[from:to], x)
		return graph.Reshape(projected, dims[0], dims[1], b.Width/headWidth, headWidth)
	}
	var config nn.FusedSDPAConfig
	if b.sizes != nil {
		dims := b.sizes.Shape().Dimensions
		config.Bias = graph.Reshape(graph.ConvertDType(graph.Log(b.sizes), b.products), dims[0], 1, 1, dims[1])
	}
	q, k, v := heads(0, queries), heads(1, tokens), heads(2, tokens)
	attended := nn.FusedScaledDotProductAttention(q, k, v, compute.AttentionAxesLayoutBSHD, &config)
	return graph.Reshape(attended, queries.Shape().Dimensions...)
}

func (b *builder) dense(layer dense, x *graph.Node, then ...activation.Type) *graph.Node {
	weights, bias := layer.(*floatDense).load()
	return b.affine(weights, bias, x, then...)
}

func (b *builder) affine(weights matrix.F32, bias []float32, x *graph.Node, then ...activation.Type) *graph.Node {
	converted := func(values []float32, dims ...int) *graph.Node {
		wide := tensors.FromFlatDataAndDimensions(values, dims...)
		defer wide.MustFinalizeAll()
		return b.variable(b.convert.MustCall(wide))
	}
	w := converted(weights.Data, weights.Rows, weights.Cols)
	x = graph.ConvertDType(x, b.products)
	return nn.Dense(x, w, converted(bias, len(bias)), compute.DenseLayoutOutputsInput, then...)
}

func (b *builder) floats(values []float32, dims ...int) *graph.Node {
	return b.variable(tensors.FromFlatDataAndDimensions(values, dims...))
}

// variable keeps weights on the device, as inputs of the graph.
func (b *builder) variable(value *tensors.Tensor) *graph.Node {
	b.variables++
	return b.scope.VariableWithValue(fmt.Sprint("w", b.variables), value).NodeValue(b.graph)
}
