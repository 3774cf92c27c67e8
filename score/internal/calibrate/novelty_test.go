package calibrate

import (
	"slices"
	"testing"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/score/internal/preprocess"
)

// The oracle sorts every distance.
func TestNovelRowsAreThoseThatAFullSearchFinds(t *testing.T) {
	const rows, columns, components = 400, 12, 10
	random := testkit.Random(1)
	x := testkit.Normal[float32](random, rows, columns)
	f := preprocess.Features{PCAScores: x.Columns(0, components)}.With(preprocess.ScaledView, x)
	for _, rated := range []int{3, 130, 1100} {
		for _, limit := range []float64{0.1, 6, 12, 1000} {
			d := &NoveltyDetector{
				Rated:     testkit.Normal[float32](random, rated, components),
				Neighbors: 3, Limit: limit, Low: []float64{-2}, High: []float64{2},
			}
			copy(d.Rated.Row(0), x.Row(0))
			for i, got := range testkit.Must(d.Detect(t.Context(), f)) {
				distances := seq.Tabulate(rated, func(j int) float32 {
					return linalg.SquaredDistance(d.Rated.Row(j), x.Row(i))
				})
				slices.Sort(distances)
				rest := x.Row(i)[components:]
				distance := linalg.Dot(rest, rest) + (distances[0]+distances[1]+distances[2])/3
				far := float64(distance) > limit || x.At(i, 0) < -2 || x.At(i, 0) > 2
				if want := far && distances[0] > 0; got != want {
					t.Fatalf("%d rated, limit %v: row %d is novel: %t", rated, limit, i, got)
				}
			}
		}
	}
}
