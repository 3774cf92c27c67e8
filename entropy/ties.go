package entropy

import (
	"math"
	"slices"

	"facefold/internal/seq"
	"facefold/matrix"
)

// tieBreakFor returns 0 if equal rows must be copies of one item. If the features are coarse enough for different items
// to be equal by chance, as counts and answers on a scale are, it returns a length far below any step between values.
func tieBreakFor(x matrix.F32) float32 {
	const sampled, rare = 5000, 0.01
	rows := seq.Spaced(seq.UpTo(x.Rows), sampled)
	// This is how many others would equal a row if the columns were independent.
	equalByChance := float64(x.Rows)
	smallestStep := float32(math.MaxFloat32)
	for j := range x.Cols {
		values := seq.Map(rows, func(row int) float32 { return x.At(row, j) })
		slices.Sort(values)
		step, isCoarse := stepOf(values)
		equalByChance *= chanceOfEqual(values)
		if !isCoarse || equalByChance < rare {
			return 0
		}
		smallestStep = min(smallestStep, step)
	}
	return min(smallestStep, 1) / 100
}

// stepOf returns the smallest gap between sorted values, and tells whether they are few or lie on a grid of that step.
func stepOf(sorted []float32) (step float32, isCoarse bool) {
	const few = 16
	distinct := slices.Compact(slices.Clone(sorted))
	if len(distinct) < 2 {
		return math.MaxFloat32, true
	}
	gaps := seq.Tabulate(len(distinct)-1, func(i int) float32 { return distinct[i+1] - distinct[i] })
	slices.Sort(gaps)
	isOnGrid := gaps[len(gaps)/4] <= 1.01*gaps[0]
	return gaps[0], len(distinct) <= few || isOnGrid
}

// chanceOfEqual is the chance that two draws from some sorted values are equal.
func chanceOfEqual(sorted []float32) float64 {
	sum, start := 0.0, 0
	for end := 1; end <= len(sorted); end++ {
		if end == len(sorted) || sorted[end] != sorted[start] {
			share := float64(end-start) / float64(len(sorted))
			sum += share * share
			start = end
		}
	}
	return sum
}
