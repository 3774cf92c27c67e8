package siglip

import (
	"image"
	"maps"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"facefold/internal/must"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Batched is the vision tower as GoMLX graphs, which suit a GPU. It is safe for concurrent use.
//
// The tower is cut into stages at each merge. The tokens stay on the device. Only their Gram matrix
// comes to the CPU, which chooses the joins as it does for [Vision.Views].
type Batched struct {
	vision *Vision
	merges Merges
	size   int
	stages []*model.Exec
	// counts has the number of tokens that go after each stage but the last.
	counts []int
}

// Batched puts a float32 tower on a backend, for batches of one size. Its
// products are of the given type; the tokens between them stay in float32.
func (v *Vision) Batched(
	backend compute.Backend, products dtypes.DType, size int, merges Merges,
) (_ *Batched, err error) {
	defer must.Recover(&err)
	convert := graph.MustNewExec1(backend, func(x *graph.Node) *graph.Node { return graph.ConvertDType(x, products) })
	cuts := slices.Sorted(maps.Keys(merges))
	b := &Batched{vision: v, merges: merges, size: size}
	b.counts = seq.Map(cuts, func(block int) int { return merges[block] })
	bounds := slices.Concat([]int{0}, cuts, []int{v.Blocks + 1})
	for i := range len(bounds) - 1 {
		build := func(scope *model.Scope, inputs []*graph.Node) []*graph.Node {
			stage := builder{Vision: v, scope: scope, graph: inputs[0].Graph(), products: products, convert: convert}
			return stage.stage(inputs, bounds[i], bounds[i+1])
		}
		b.stages = append(b.stages, model.MustNewExec(backend, model.NewStore(), build))
	}
	return b, nil
}

// Views is [Vision.Views] for any number of images. A short batch is padded, so that no result depends on its length.
func (b *Batched) Views(images []*image.RGBA) (views []matrix.F32, err error) {
	defer must.Recover(&err)
	for batch := range slices.Chunk(images, b.size) {
		views = append(views, b.run(batch, nil)...)
	}
	return views, nil
}

// Compare returns what the device and the CPU make of an image: the Gram matrix at each merge, and then each view.
// The CPU merges as the device did, since at a near tie rounding decides, and either choice is right.
func (b *Batched) Compare(img *image.RGBA) (onDevice, onCPU [][]float32, err error) {
	defer must.Recover(&err)
	note := func(gram matrix.F32) { onDevice = append(onDevice, slices.Clone(gram.Data)) }
	got := b.run([]*image.RGBA{img}, note)[0]
	follow := func(gram matrix.F32) {
		devices := onDevice[len(onCPU)]
		onCPU = append(onCPU, slices.Clone(gram.Data))
		copy(gram.Data, devices)
	}
	want := b.vision.Views(img, Shortcuts{Merges: b.merges, beforeJoining: follow})
	onDevice = append(onDevice, seq.Tabulate(got.Rows, got.Row)...)
	onCPU = append(onCPU, seq.Tabulate(want.Rows, want.Row)...)
	return onDevice, onCPU, nil
}

// run takes at most one batch. It shows the first image's Gram matrices to note, unless that is nil.
func (b *Batched) run(images []*image.RGBA, note func(gram matrix.F32)) []matrix.F32 {
	sets := seq.Tabulate(b.size, func(int) tokenSet { return b.vision.patchTokens() })
	inputs := []*tensors.Tensor{b.pixels(images)}
	var means []matrix.F32
	for i, count := range b.counts {
		outputs := runStage(b.stages[i], inputs)
		last := len(outputs) - 1
		means = append(means, seq.Map(outputs[:last-1], fetch)...)
		tokens, grams := outputs[last-1], fetch(outputs[last])
		if note != nil {
			note(grams.Slice(0, grams.Cols))
		}
		weights, sizes := mergeAll(sets, grams, count)
		inputs = []*tensors.Tensor{tokens, weights, sizes}
	}
	outputs := seq.Map(runStage(b.stages[len(b.counts)], inputs), fetch)
	last := len(outputs) - 1
	byView := slices.Concat(outputs[last:], means, outputs[:last])
	return seq.Tabulate(len(images), func(i int) matrix.F32 {
		views := matrix.New[float32](len(byView), b.vision.Width)
		for v, view := range byView {
			copy(views.Row(v), view.Row(i))
		}
		return views
	})
}

func (b *Batched) pixels(images []*image.RGBA) *tensors.Tensor {
	side := b.vision.Side
	rowBytes := 4 * side
	pixels := make([]uint8, b.size*side*rowBytes)
	for i, img := range images {
		for y := range side {
			copy(pixels[(i*side+y)*rowBytes:], img.Pix[y*img.Stride:][:rowBytes])
		}
	}
	return tensors.FromFlatDataAndDimensions(pixels, b.size, side, side, 4)
}

// runStage frees its inputs, since the garbage collector does not know how much of the device they fill.
func runStage(stage *model.Exec, inputs []*tensors.Tensor) []*tensors.Tensor {
	arguments := make([]any, len(inputs))
	for i, input := range inputs {
		defer input.MustFinalizeAll()
		arguments[i] = input
	}
	return stage.MustCall(arguments...)
}

// fetch moves a tensor from the device. Its last axis gives the columns.
func fetch(t *tensors.Tensor) matrix.F32 {
	defer t.MustFinalizeAll()
	columns := t.Shape().Dim(-1)
	return matrix.F32{Rows: t.Size() / columns, Cols: columns, Data: tensors.MustCopyFlatData[float32](t)}
}

// mergeAll takes the images' Gram matrices, one below the other, and overwrites them.
// It returns the weights [batch, kept, tokens] that average the tokens, and the sizes [batch, kept] of the means.
func mergeAll(sets []tokenSet, grams matrix.F32, count int) (weights, sizes *tensors.Tensor) {
	tokens := grams.Cols
	kept := tokens - count
	allWeights := make([]float32, 0, len(sets)*kept*tokens)
	var allSizes []float32
	for i := range sets {
		square := grams.Slice(i*tokens, (i+1)*tokens)
		joins := sets[i].wardJoins(square, count)
		if len(joins) < count { // the tokens are NaN, but the batch must keep its shape for the other images
			joins = seq.Tabulate(count, func(k int) join { return join{from: k + 1, into: 0} })
		}
		// Merging is linear, so it turns the identity into its own matrix.
		clear(square.Data)
		for token := range tokens {
			square.Set(token, token, 1)
		}
		allWeights = append(allWeights, sets[i].merge(square, joins).Data...)
		allSizes = append(allSizes, sets[i].sizes...)
	}
	weights = tensors.FromFlatDataAndDimensions(allWeights, len(sets), kept, tokens)
	return weights, tensors.FromFlatDataAndDimensions(allSizes, len(sets), kept)
}
