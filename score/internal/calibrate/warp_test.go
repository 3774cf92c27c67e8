package calibrate

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/score/internal/stats"
)

func TestWarpsRiseAndAreUndone(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		warp := &Warp{rapid.SampledFrom([]float64{0, 0.5}).Draw(r, "power"), 3, rapid.SampledFrom([]float64{-2, 2}).Draw(r, "unit"), stats.Range{Min: 0.1, Max: 4}}
		low := rapid.Float64Range(-50, 50).Draw(r, "rating")
		there := seq.Map([]float64{low, low + 0.01}, warp.Apply)
		if !slices.IsSorted(there) {
			r.Fatalf("the warp falls: %v", there)
		}
		testkit.Close(t, "back", []float64{100 + warp.Inverse(there[0])}, []float64{100 + low}, 1e-12)
	})
}
