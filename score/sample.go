package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/seq"
	"facefold/score/internal/stats"
)

// A posterior allows for rated items that are more varied than the rest, as suggested ones are.
// It cannot allow for a part of the rest that they hardly reach, nor for their gathering on one side of it.

// The thirds of the rest, along a direction or by score.
const lowest, middle, highest = 0, 1, 2

// directions is the number of principal components along which the rated items are compared with the rest.
const directions = 8

// A sample is called unlike the rest only on what a fair one would show with this chance, among so many others.
const byChance, fewestOthers = 1e-4, 20

// missesAPart tells whether the rated items avoid one end of the rest along a main direction,
// as when one group was rated.
func (f *Fit) missesAPart(r rest) bool {
	x := f.items.collection.PCAScores
	return slices.ContainsFunc(seq.UpTo(min(directions, x.Cols)), func(j int) bool {
		place := func(item int) float64 { return float64(x.At(item, j)) }
		return f.avoids(seq.Map(f.fit.Seen.Items, place), seq.Map(r.items, place), lowest, highest)
	})
}

// isOffCentre tells whether the rated items' centre lies far from the rest's, and not by chance.
// That shows a search for the best sooner than the thirds do, and even if the scores have since changed.
func (f *Fit) isOffCentre(r rest) bool {
	const furthest = 0.75 // in the rest's standard deviations
	if len(r.items) < fewestOthers {
		return false
	}
	x := f.items.collection.PCAScores
	columns := min(directions, x.Cols)
	var squares, restVariance, ratedVariance float64
	for j := range columns {
		place := func(item int) float64 { return float64(x.At(item, j)) }
		centre, sd := stats.MeanSD(seq.Map(r.items, place), nil)
		ratedCentre, ratedSD := stats.MeanSD(seq.Map(f.fit.Seen.Items, place), nil)
		if sd > 0 {
			squares += stats.Square((ratedCentre - centre) / sd)
		}
		restVariance += sd * sd
		ratedVariance += ratedSD * ratedSD
	}
	independent := f.independentCount(f.fit.Seen.Len(), len(r.items))
	chance := distuv.ChiSquared{K: float64(columns)}.Survival(squares * independent)
	distance := math.Sqrt(squares)
	// What suggestions leave of a small collection is a tight cluster, which may lie anywhere among the rated items.
	// They are then measured from the whole collection's centre.
	if restVariance < ratedVariance {
		distance *= r.share
	}
	return distance > furthest && chance < byChance
}

// independentCount is the size of one sample whose mean is as uncertain as the difference between
// the means of so many rated items and so many others.
func (f *Fit) independentCount(rated, others int) float64 {
	groups := float64(min(len(seq.Distinct(f.fit.Seen.Groups)), rated))
	// If the rated items come in groups, so may the others.
	return 1 / (1/groups + float64(rated)/groups/float64(others))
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
	plain := r.among(func(item int) bool { _, has := informed[item]; return !has })
	return f.avoidsScores(plain.scores(), a)
}

// missesSomeMembers makes the same checks among the unrated members of rated groups.
// There each rated item counts, however few the groups are.
func (f *Fit) missesSomeMembers(r rest, a *Accuracy) bool {
	informed := f.informed()
	r = r.among(func(item int) bool { return f.heldOutHadToo(informed[item]) })
	judged := f.likeTheRest()
	return judged.missesAPart(r) || judged.isOffCentre(r) || a.ExpectedPC > 0 && judged.avoidsScores(r.scores(), a)
}

func (f *Fit) avoidsScores(others []float64, a *Accuracy) bool {
	return f.avoids(f.fit.Predicted, others, lowest, highest) || a.Useful && f.avoids(f.fit.Predicted, others, middle)
}

// avoids tells whether one of some thirds of the others holds far fewer of the rated values than its share,
// and not by chance.
func (f *Fit) avoids(rated, others []float64, thirds ...int) bool {
	const mostShare = 0.3
	if len(others) < fewestOthers {
		return false
	}
	slices.Sort(others)
	independent := f.independentCount(len(rated), len(others))
	return slices.ContainsFunc(thirds, func(third int) bool {
		isIn := func(value float64) float64 {
			return stats.Indicator(min(int(3*seq.MidRank(others, value)), highest) == third)
		}
		share, fair := stats.Mean(seq.Map(rated, isIn)), stats.Mean(seq.Map(others, isIn))
		return share < mostShare*fair &&
			(distuv.Binomial{N: independent, P: fair}).CDF(math.Round(share*independent)) < byChance
	})
}
