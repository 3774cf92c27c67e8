package score

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"pgregory.net/rapid"

	"facefold/internal/testkit"
	"facefold/matrix"
)

func TestKernelSlopesMatchFiniteDifferences(t *testing.T) {
	random := testkit.Random(1)
	views := []matrix.View{{X: testkit.Normal[float32](random, 25, 3)}, {X: testkit.Normal[float32](random, 25, 5)}}
	items := testkit.Must(Prepare(t.Context(), views, Settings{}))
	noise := tabulate(25, func(int) float64 { return 0.5 + random.Float64() })
	search := items.newKernelSearch([]observations{{items: upTo(25), y: testkit.Normal[float64](random, 25, 2), noise: noise}})
	offsets, slopes := []float64{2, -1, 0.5, -0.3}, make([]float64, 4)
	search.cost(offsets, slopes)
	want := fd.Gradient(nil, func(offsets []float64) float64 { return search.cost(offsets, nil) }, offsets, &fd.Settings{Formula: fd.Central})
	testkit.Close(t, "slopes", slopes, want, 1e-5)
}

func TestTransformsRiseAndAreUndone(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		bend := &transform{rapid.SampledFrom([]float64{0, 0.5}).Draw(r, "power"), 3, rapid.SampledFrom([]float64{-2, 2}).Draw(r, "unit"), Range{0.1, 4}}
		low := rapid.Float64Range(-50, 50).Draw(r, "rating")
		there := each([]float64{low, low + 0.01}, bend.forward)
		if !slices.IsSorted(there) {
			r.Fatalf("the transform falls: %v", there)
		}
		testkit.Close(t, "back", []float64{100 + bend.back(there[0])}, []float64{100 + low}, 1e-12)
	})
}
