package calibrate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/seq"
	"facefold/score/internal/stats"
)

// Widening is a factor on the intervals, by latent score. One without points is 1.
type Widening stats.Curve

// At returns the factor.
func (w Widening) At(score float64) float64 {
	if len(w.X) == 0 {
		return 1
	}
	return stats.Curve(w).At(score)
}

// NewWidening gives each band of scores a conformal quantile of its own, if the misses clearly
// gather in some. They do where most ratings are 0, and all the errors fall among the top scores.
func NewWidening(scores, z []float64) (w Widening) {
	const fewest, chance = 10, 0.01
	n := len(z)
	if n < 3*fewest {
		return w
	}
	order := seq.Order(n, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
	sizes, overall := seq.Map(seq.At(z, order), math.Abs), ConformalQuantile(z, Tuned)+math.SmallestNonzeroFloat32
	// The bands double in size from each end, where people look.
	edges := []int{0, n}
	for width, from := max(fewest, n/20), 0; 2*(from+width)+fewest <= n; width *= 2 {
		from += width
		edges = append(edges, from, n-from)
	}
	slices.Sort(edges)
	sorted := slices.Sorted(slices.Values(sizes))
	trend := stats.Correlation(seq.Map(sizes, func(size float64) float64 { return seq.MidRank(sorted, size) }), seq.Tabulate(n, func(i int) float64 { return float64(i) }))
	uneven := math.Abs(trend) > max(2.8/math.Sqrt(float64(n)), 0.15)
	for band, from := range edges[:len(edges)-1] {
		own := sizes[from:edges[band+1]]
		misses := len(seq.Filter(own, func(size float64) bool { return size > overall }))
		uneven = uneven || 5*misses > len(own) && distuv.Binomial{N: float64(len(own)), P: 0.1}.Survival(float64(misses-1)) < chance
		w.X, w.Y = append(w.X, scores[order[from+len(own)/2]]), append(w.Y, max(conformalSize(own)/overall, 1))
	}
	if !uneven {
		return Widening{}
	}
	return w
}
