// Package classify measures class probabilities against the true classes, each class counting the same.
// A class is a place in the probabilities.
package classify

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
)

// BalancedAccuracy is the mean over the classes of the share of their items that were put right.
func BalancedAccuracy(classes []int, probabilities [][]float64) float64 {
	_, members := seq.Group(classes)
	return stat.Mean(seq.Map(members, func(items []int) float64 {
		return float64(len(seq.Filter(items, func(i int) bool { return floats.MaxIdx(probabilities[i]) == classes[i] }))) / float64(len(items))
	}), nil)
}

// AUC is the mean over the classes of the chance that one of its items gets a higher probability of it than another item does.
// It is NaN for a single class.
func AUC(classes []int, probabilities [][]float64) float64 {
	_, members := seq.Group(classes)
	return stat.Mean(seq.Map(members, func(items []int) float64 {
		class, pairs := classes[items[0]], 0.0
		own := slices.Sorted(slices.Values(seq.Map(items, func(i int) float64 { return probabilities[i][class] })))
		for i, row := range probabilities {
			if classes[i] != class {
				pairs += 1 - seq.MidRank(own, row[class])
			}
		}
		return pairs / float64(len(classes)-len(items))
	}), nil)
}
