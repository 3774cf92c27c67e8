package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/seq"
	"facefold/score/internal/stats"
)

// A posterior allows for rated items that are more varied than the rest, as suggested ones are.
// It cannot allow for a part of the rest that they hardly reach, so that is all that is checked.

// The thirds of the rest, along a direction or by score.
const lowest, middle, highest = 0, 1, 2

// missesAPart tells whether the rated items avoid one end of the rest along a main direction,
// as when one group was rated.
func (f *Fit) missesAPart(r rest) bool {
	const directions = 8
	x := f.items.collection.PCAScores
	return slices.ContainsFunc(seq.UpTo(min(directions, x.Cols)), func(j int) bool {
		place := func(item int) float64 { return float64(x.At(item, j)) }
		return f.avoids(seq.Map(f.fit.Seen.Items, place), seq.Map(r.items, place), lowest, highest)
	})
}

// missesSomeScores tells whether the rated items avoid the rest's low,
// middle or high scores, as when the best were rated.
// Scores without any signal show nothing.
// Weak ones hardly vary, and held-out ones then avoid their middle whatever was rated.
func (f *Fit) missesSomeScores(r rest, a *Accuracy) bool {
	if a.ExpectedPC == 0 {
		return false
	}
	informed := f.informed()
	plain := seq.Where(len(r.items), func(i int) bool { _, has := informed[r.items[i]]; return !has })
	others := seq.At(r.scores(), plain)
	return f.avoids(f.fit.Predicted, others, lowest, highest) || a.Useful && f.avoids(f.fit.Predicted, others, middle)
}

// avoids tells whether one of some thirds of the others holds far fewer of the rated values than its share,
// and not by chance.
func (f *Fit) avoids(rated, others []float64, thirds ...int) bool {
	const fewest, mostShare, chance = 20, 0.3, 1e-4
	if len(others) < fewest {
		return false
	}
	slices.Sort(others)
	groups := min(float64(len(seq.Distinct(f.fit.Seen.Groups))), float64(len(rated)))
	// If the rated items come in groups, so may the others.
	independent := 1 / (1/groups + float64(len(rated))/groups/float64(len(others)))
	return slices.ContainsFunc(thirds, func(third int) bool {
		isIn := func(value float64) float64 {
			return stats.Indicator(min(int(3*seq.MidRank(others, value)), highest) == third)
		}
		share, fair := stats.Mean(seq.Map(rated, isIn)), stats.Mean(seq.Map(others, isIn))
		return share < mostShare*fair &&
			(distuv.Binomial{N: independent, P: fair}).CDF(math.Round(share*independent)) < chance
	})
}
