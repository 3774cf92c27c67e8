package siglip

import (
	"fmt"
	"image"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/nn"

	"facefold/internal/must"
	"facefold/matrix"
)

// Batched is the vision tower as one GoMLX graph, which suits a GPU. It is safe for concurrent use.
type Batched struct {
	Config
	size int
	exec *model.ExecOneOutput
}

// Batched puts a float32 tower on a backend, for batches of one size. Its
// products are of the given type; the tokens between them stay in float32.
func (v *Vision) Batched(backend compute.Backend, products dtypes.DType, size int) (_ *Batched, err error) {
	defer must.Recover(&err)
	convert := graph.MustNewExec1(backend, func(x *graph.Node) *graph.Node { return graph.ConvertDType(x, products) })
	exec, err := model.NewExec1(backend, model.NewStore(), func(scope *model.Scope, pixels *graph.Node) *graph.Node {
		return (&builder{Vision: v, scope: scope, graph: pixels.Graph(), products: products, convert: convert}).views(pixels)
	})
	return &Batched{v.Config, size, exec}, err
}

// Views is [Vision.Views] for any number of images. A short batch is padded, so that no result depends on its length.
func (b *Batched) Views(images []*image.RGBA) (views []matrix.F32, err error) {
	defer must.Recover(&err)
	rowBytes, rows := 4*b.Side, 1+len(b.ViewBlocks)
	for batch := range slices.Chunk(images, b.size) {
		pixels := make([]uint8, b.size*b.Side*rowBytes)
		for i, img := range batch {
			for y := range b.Side {
				copy(pixels[(i*b.Side+y)*rowBytes:], img.Pix[y*img.Stride:][:rowBytes])
			}
		}
		input := tensors.FromFlatDataAndDimensions(pixels, b.size, b.Side, b.Side, 4)
		output := must.Get(b.exec.Call(input))
		all := matrix.F32{Rows: b.size * rows, Cols: b.Width, Data: tensors.MustCopyFlatData[float32](output)}
		input.MustFinalizeAll()
		output.MustFinalizeAll()
		for i := range batch {
			views = append(views, all.Slice(i*rows, (i+1)*rows))
		}
	}
	return views, nil
}

// builder writes the tower's graph. Tokens are [batch, tokens, width].
type builder struct {
	*Vision
	scope     *model.Scope
	graph     *graph.Graph
	products  dtypes.DType
	convert   *graph.ExecOneOutput
	variables int
}

// views takes pixels [batch, side, side, 4] and returns [batch, views, width].
func (b *builder) views(pixels *graph.Node) *graph.Node {
	batch, across := pixels.Shape().Dimensions[0], b.Side/patchSide
	x := graph.SliceAxis(graph.ConvertDType(pixels, dtypes.Float32), 3, graph.AxisRange(0, 3))
	x = graph.Reshape(graph.AddScalar(graph.MulScalar(x, 2./255), -1), batch, across, patchSide, across, patchSide, 3)
	x = graph.Reshape(graph.TransposeAllAxes(x, 0, 1, 3, 5, 2, 4), batch, b.patchCount(), patchValues)
	x = b.add(b.floats(b.positions, 1, b.patchCount(), b.Width), b.dense(b.patches, x))

	var means []*graph.Node
	for i, block := range b.blocks {
		normalised := b.normalise(block.norm, x)
		x = b.add(x, b.dense(block.output, b.attend(block.project, normalised, normalised)))
		x = b.addMLP(block.mlp, x)
		if slices.Contains(b.ViewBlocks, i+1) {
			means = append(means, graph.Reshape(graph.ReduceMean(x, 1), batch, 1, b.Width))
		}
	}
	probe := graph.BroadcastToDims(b.floats(b.head.probe, 1, 1, b.Width), batch, 1, b.Width)
	pooled := b.dense(b.head.output, b.attend(b.head.project, probe, b.normalise(b.norm, x)))
	pooled = b.addMLP(b.head.mlp, graph.ConvertDType(pooled, dtypes.Float32))
	return graph.Concatenate(append([]*graph.Node{pooled}, means...), 1)
}

func (b *builder) add(x, change *graph.Node) *graph.Node {
	return graph.Add(x, graph.ConvertDType(change, dtypes.Float32))
}

func (b *builder) addMLP(m mlp, x *graph.Node) *graph.Node {
	return b.add(x, b.dense(m.narrow, b.dense(m.widen, b.normalise(m.norm, x), activation.TypeGeluApprox)))
}

func (b *builder) normalise(norm layerNorm, x *graph.Node) *graph.Node {
	return graph.ConvertDType(nn.LayerNorm(x, []int{2}, normEpsilon, b.floats(norm.scale, b.Width), b.floats(norm.shift, b.Width), nil), b.products)
}

// attend takes the layer that stacks those of the queries, the keys and the values.
func (b *builder) attend(project dense, queries, tokens *graph.Node) *graph.Node {
	weights, bias := project.(*floatDense).load()
	heads := func(part int, x *graph.Node) *graph.Node {
		from, to, dims := part*b.Width, (part+1)*b.Width, x.Shape().Dimensions
		return graph.Reshape(b.affine(weights.Slice(from, to), bias[from:to], x), dims[0], dims[1], b.Width/headWidth, headWidth)
	}
	attended := nn.FusedScaledDotProductAttention(heads(0, queries), heads(1, tokens), heads(2, tokens), compute.AttentionAxesLayoutBSHD)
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
	return nn.Dense(graph.ConvertDType(x, b.products), converted(weights.Data, weights.Rows, weights.Cols), converted(bias, len(bias)), compute.DenseLayoutOutputsInput, then...)
}

func (b *builder) floats(values []float32, dims ...int) *graph.Node {
	return b.variable(tensors.FromFlatDataAndDimensions(values, dims...))
}

// variable keeps weights on the device, as inputs of the graph.
func (b *builder) variable(value *tensors.Tensor) *graph.Node {
	b.variables++
	return b.scope.VariableWithValue(fmt.Sprint("w", b.variables), value).NodeValue(b.graph)
}
