package evaluate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/score"
)

// fewestPerSplit is the smallest test set whose own correlation means something.
const fewestPerSplit = 10

// overSplits gives each metric's mean and standard deviation over the splits.
func overSplits(splits [][]outcome, ratings score.Ratings) map[Metric]Spread {
	spreads := map[Metric]Spread{}
	for metric, values := range measureEach(splits, ratings) {
		if mean, sd := stat.MeanStdDev(values, nil); len(values) > 1 {
			spreads[metric] = Spread{Mean: mean, SD: sd}
		} else {
			spreads[metric] = Spread{Mean: mean}
		}
	}
	return spreads
}

// pooled measures all the splits' outcomes at once, with a bootstrap over the items.
func pooled(splits [][]outcome, ratings score.Ratings, seed uint64) map[Metric]Spread {
	const resamples, mostItems = 200, 2000
	all, random := slices.Concat(splits...), rand.New(rand.NewPCG(seed, 0))
	_, byItem := seq.Group(seq.Map(all, func(o outcome) int { return o.truth.Item }))
	size := min(len(byItem), mostItems)
	resampled := measureEach(seq.Tabulate(resamples, func(int) []outcome {
		return seq.Tabulate(size, func(int) outcome {
			repeats := byItem[random.IntN(len(byItem))]
			return all[repeats[random.IntN(len(repeats))]]
		})
	}), ratings)
	spreads, shrink := map[Metric]Spread{}, math.Sqrt(float64(size)/float64(len(byItem)))
	for metric, whole := range measureEach([][]outcome{all}, ratings) {
		spread := Spread{Mean: whole[0]}
		if values := slices.Sorted(slices.Values(resampled[metric])); len(values) > resamples/2 && size > 3 {
			end := func(p float64) *float64 {
				return new(spread.Mean + shrink*(stat.Quantile(p, stat.Empirical, values, nil)-spread.Mean))
			}
			spread.SD, spread.Low, spread.High = shrink*stat.StdDev(values, nil), end(0.025), end(0.975)
		}
		spreads[metric] = spread
	}
	return spreads
}

// measureEach leaves out the figures that a set cannot give.
func measureEach(sets [][]outcome, ratings score.Ratings) map[Metric][]float64 {
	values := map[Metric][]float64{}
	for _, set := range sets {
		for metric, value := range measure(set, ratings) {
			if !math.IsNaN(value) {
				values[metric] = append(values[metric], value)
			}
		}
	}
	return values
}
