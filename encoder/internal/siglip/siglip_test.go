package siglip

import (
	"image"
	"runtime"
	"slices"
	"sync"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
)

// noise returns an image that repeats every period pixels, across and down.
func noise(period int) *image.RGBA {
	img, random := image.NewRGBA(image.Rect(0, 0, small.Side, small.Side)), testkit.Random(2)
	for i := range img.Pix {
		img.Pix[i] = byte(random.Uint32())
		img.Pix[i] = img.Pix[img.PixOffset(i/4%small.Side%period, i/4/small.Side%period)+i%4]
	}
	return img
}

func closeViews(t *testing.T, what string, got matrix.F32, want rows, tolerance float64) {
	t.Helper()
	for view := range want {
		testkit.Close(t, what, matrix.Convert[float64](got).Row(view), want[view], tolerance)
	}
}

func TestVisionMatchesTheReference(t *testing.T) {
	data, network := randomWeights(small.readVision)
	img := noise(small.Side)
	want := network.views(img)
	closeViews(t, "float32", small.readVision(cut(data, small.readVision)).Views(img, Shortcuts{}), want, 1e-4)
	closeViews(t, "8 bits", small.readVision(&packed{memory: small.Quantize(data)}).Views(img, Shortcuts{}), want, 0.05)
	closeViews(t, "fused", small.readVision(&packed{memory: small.Quantize(data)}).Views(img, Shortcuts{Fused: true}), want, 0.05)
	closeViews(t, "folded", small.NewVision(data).Views(img, Shortcuts{Folded: true}), want, 1e-3)
	inIntegers := small.NewQuantizedVision(small.Quantize(data))
	closeViews(t, "folded, 8 bits", inIntegers.Views(img, Shortcuts{Folded: true}), want, 0.05)
}

func TestTextMatchesTheReference(t *testing.T) {
	data, network := randomWeights(small.readText)
	tokens := testkit.Normal[float32](testkit.Random(3), TextLength, small.Width)
	got, x := small.readText(cut(data, small.readText)).Embed(tokens), widened(tokens.Data, small.Width)
	for i := range small.Blocks {
		network.block(i, x)
	}
	want := network.dense("head.", network.norm("final_layer_norm.", x[TextLength-1:]))
	closeViews(t, "text", matrix.F32{Rows: 1, Cols: len(got), Data: got}, want, 1e-4)
}

func TestMergingEqualTokensChangesNothing(t *testing.T) {
	data, network := randomWeights(small.readVision)
	clear(network["embeddings.position_embedding.weight"])
	img := noise(3 * patchSide) // nine kinds of patch, in unequal numbers
	want := network.views(img)
	for _, shortcuts := range []Shortcuts{{MergesByKeys: true}, {Merges: Merges{1: 90, 3: 60}, Folded: true}} {
		closeViews(t, "merged", small.NewVision(data).Views(img, shortcuts), want, 1e-3)
		shortcuts.Fused = true
		closeViews(t, "fused", small.NewQuantizedVision(small.Quantize(data)).Views(img, shortcuts), want, 0.05)
	}
}

func TestViewsDependOnNeitherThreadsNorOtherPhotos(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	data, _ := randomWeights(small.readVision)
	img := noise(small.Side)
	for _, from := range []source{cut(data, small.readVision), &packed{memory: small.Quantize(data)}} {
		vision := small.readVision(from)
		_, fused := from.(*packed)
		all := []Shortcuts{
			{Fused: fused, MergesByKeys: true},
			{Fused: fused},
			{Fused: fused, Folded: true, Merges: Merges{2: 50, 3: 40}},
		}
		runtime.GOMAXPROCS(1)
		want := seq.Map(all, func(shortcuts Shortcuts) matrix.F32 { return vision.Views(img, shortcuts) })
		runtime.GOMAXPROCS(7)
		var passes sync.WaitGroup
		for i, shortcuts := range all {
			passes.Go(func() {
				if !slices.Equal(vision.Views(img, shortcuts).Data, want[i].Data) {
					t.Errorf("%T, %+v: the views differ", from, shortcuts)
				}
			})
		}
		passes.Wait()
	}
}
