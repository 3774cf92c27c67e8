package graph

import (
	"math"
	"slices"

	"facefold/neighbors"
)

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

// Duplicates names each item's set of exact and near copies by its lowest item.
// Two items are copies if they lie so much closer than neighbours usually do
// that chance, at the items' dimension, would not put one item in 500 there.
func Duplicates(lists neighbors.Lists) []int {
	const chance, loosest = 0.002, 0.3
	usual := medianOver(lists, func(distances []float32) float64 { return float64(distances[lists.K-1]) })
	ratio := 0.0
	if dimension := Dimension(lists); !math.IsInf(dimension, 1) {
		ratio = min(loosest, math.Pow(chance/float64(lists.K), 1/dimension))
	}
	return fromLists(lists, slices.Max, func(distances []float32, weights []float64) {
		clear(weights)
		for r, distance := range distances {
			if float64(distance) <= ratio*ratio*usual {
				weights[r] = 1
			}
		}
	}).Components()
}

// medianOver returns the median of the measures that are positive and finite, or 0.
func medianOver(lists neighbors.Lists, measure func(distances []float32) float64) float64 {
	var values []float64
	for distances := range slices.Chunk(lists.SquaredDistance, lists.K) {
		if value := measure(distances); value > 0 && !math.IsInf(value, 1) {
			values = append(values, value)
		}
	}
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}
