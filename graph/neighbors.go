package graph

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// MeanSquaredDistance returns the mean of ‖xᵢ − xⱼ‖² over all pairs i ≠ j,
// which is twice the summed variances of the columns.
func MeanSquaredDistance(x matrix.F32) float64 {
	if x.Rows < 2 {
		return 0
	}
	sums, squares, first := make([]float64, x.Cols), 0.0, x.Row(0)
	for i := range x.Rows {
		for j, value := range x.Row(i) {
			offset := float64(value) - float64(first[j])
			sums[j] += offset
			squares += offset * offset
		}
	}
	for _, total := range sums {
		squares -= total * total / float64(x.Rows)
	}
	return 2 * squares / float64(x.Rows-1)
}

// Gaussian joins i and j when either lists the other, with weight
// exp(−‖xᵢ − xⱼ‖²/t). The usual t is [MeanSquaredDistance].
func Gaussian(lists neighbors.Lists, t float64) *Graph {
	const faintest = 1e-12 // keeps an outlier's degree above zero
	return fromLists(lists, slices.Max, func(distances []float32, weights []float64) {
		for r, distance := range distances {
			weights[r] = max(decay(distance, t), faintest)
		}
	})
}

// Mutual joins the same pairs as [Gaussian], but follows a manifold more
// closely. Each item spreads one unit of weight over its neighbours, at a
// bandwidth set by the furthest, and a pair takes the geometric mean of what
// the two give each other. A one-sided edge, the usual kind of short cut
// between two folds or classes, keeps only enough to hold the graph together.
func Mutual(lists neighbors.Lists) *Graph {
	const oneSided = 0.02
	combine := func(weights []float64) float64 {
		if len(weights) == 1 {
			return oneSided * weights[0]
		}
		return math.Sqrt(weights[0]*weights[1]) + oneSided*floats.Sum(weights)
	}
	return fromLists(lists, combine, func(distances []float32, weights []float64) {
		for r, distance := range distances {
			weights[r] = decay(distance, float64(distances[len(distances)-1])/4)
		}
		total := floats.Sum(weights)
		for r := range weights {
			weights[r] /= total
		}
	})
}

// decay is exp(−distance/bandwidth), and 1 between identical items.
func decay(distance float32, bandwidth float64) float64 {
	if distance == 0 {
		return 1
	}
	return math.Exp(-float64(distance) / bandwidth)
}

func fromLists(lists neighbors.Lists, combine func([]float64) float64, weigh func(distances []float32, weights []float64)) *Graph {
	n, weights := len(lists.Index)/lists.K, make([]float64, lists.K)
	return assemble(n, func(yield func(Edge) bool) {
		for i := range n {
			indices, distances := lists.Row(i)
			weigh(distances, weights)
			for r, j := range indices {
				yield(Edge{i, int(j), weights[r]})
			}
		}
	}, combine)
}

// Dimension estimates the intrinsic dimension of the items from the ratio of
// the distances to their last and their middle neighbour. It is rough, but
// duplicates and outliers do not move it. It is +Inf if there is nothing to go by.
func Dimension(lists neighbors.Lists) float64 {
	middle := (lists.K + 1) / 2
	ratio := medianOver(lists, func(distances []float32) float64 {
		return float64(distances[lists.K-1]) / float64(distances[middle-1])
	})
	if ratio <= 1 {
		return math.Inf(1)
	}
	return 2 * math.Log(float64(lists.K)/float64(middle)) / math.Log(ratio)
}

// medianOver returns the median of the measures that are positive and finite, or 0.
func medianOver(lists neighbors.Lists, measure func(distances []float32) float64) float64 {
	values := seq.Map(slices.Collect(slices.Chunk(lists.SquaredDistance, lists.K)), measure)
	values = seq.Filter(values, func(value float64) bool { return value > 0 && !math.IsInf(value, 1) })
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}
