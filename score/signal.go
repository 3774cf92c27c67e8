package score

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/fisher"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// This file asks whether the features tell anything of the ratings, or only seem to by chance.

// usefulZ is the held-out correlation, in its standard errors, that about one fit in 30 reaches on pure noise.
// It is above the normal quantile because the hyperparameters are tuned on the same ratings.
const usefulZ = 2.6

// significance is the correlation of the groups' mean ratings with their mean held-out scores, in standard errors.
// Any comparisons beside the ratings add theirs.
func (f *Fit) significance(given, predicted []float64) float64 {
	const pairWorth = 0.4 // in ratings
	ratings := float64(max(f.groupCount()-3, 0))
	z := fisher.Z(stats.Correlation(f.groupMeans(given), f.groupMeans(predicted))) * math.Sqrt(ratings)
	if f.fit.Check == nil || len(f.fit.Check.HeldOut) == 0 {
		return z
	}
	// The comparisons of one group are no more independent than its ratings.
	pairs := pairWorth * float64(len(f.fit.Check.HeldOut))
	seen := f.fit.Seen
	ofPairs := f.fit.Check.Significance() * math.Sqrt(float64(len(seq.Distinct(seen.Groups)))/float64(seen.Len()))
	return (z*math.Sqrt(ratings) + ofPairs*math.Sqrt(pairs)) / math.Sqrt(ratings+pairs)
}

// groupMeans takes a value for each rated item.
func (f *Fit) groupMeans(values []float64) []float64 {
	_, groups := seq.Group(f.fit.Observations.Groups)
	return seq.Map(groups, func(members []int) float64 { return stats.Mean(seq.At(values, members)) })
}

// believed returns as much of the correlation that the features seem to add as the evidence bears out.
// The limit is on the correlation itself, so pure noise averages little however few the ratings are.
// The simulation in docs/results.md weighs that against weak features.
//
// With a few dozen ratings, held-out scores often hide a weak signal, so a test that fits nothing has half the say.
func (f *Fit) believed(added, heldOutZ float64, given []float64) float64 {
	const leastZ, perZ, nearlyUseful = 1, 0.6, 1.8
	z := (heldOutZ + f.linearSignificance(given)) / 2
	borneOut := min(added, perZ*max(z-leastZ, 0))
	// All of it is believed from usefulZ on, and this leads there without a jump.
	return max(borneOut, added*max(heldOutZ-nearlyUseful, 0)/(usefulZ-nearlyUseful))
}

// showsWithinGroups tells whether the held-out outputs follow the ratings inside the groups, and not by chance.
// A few large groups, such as shoots, have too few means to show anything.
//
// It is a t-test on each group's covariance. Their variance is moderated (Smyth 2004)
// toward what it would be if the members were independent.
func (f *Fit) showsWithinGroups() bool {
	const priorFreedom, rounding = 4, 1e-9
	o := f.fit.Observations
	heldOut := f.fit.Posterior.HeldOut.Columns(0, o.Y.Cols)
	_, groups := seq.Group(o.Groups)
	var covariances, ifIndependent []float64
	for _, members := range seq.Filter(groups, func(members []int) bool { return len(members) > 1 }) {
		given, predicted := linalg.Centred(o.Y.Gather(members)), linalg.Centred(heldOut.Gather(members))
		products := seq.Tabulate(len(members), func(i int) float64 { return linalg.Dot(given.Row(i), predicted.Row(i)) })
		covariances = append(covariances, stats.Mean(products))
		ifIndependent = append(ifIndependent, stats.Square(stats.RMS(products))/float64(len(members)-1))
	}
	if len(covariances) < 2 {
		return false
	}
	mean, variance := stat.MeanVariance(covariances, nil)
	count := float64(len(covariances))
	freedom := count - 1 + priorFreedom
	variance = ((count-1)*variance + priorFreedom*stats.Mean(ifIndependent)) / freedom
	leastT := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(distuv.UnitNormal.CDF(usefulZ))
	return mean > leastT*math.Sqrt(variance/count)+rounding*stat.Variance(o.Y.Data, nil)
}

// linearSignificance tests the groups' mean ratings against their mean principal components.
func (f *Fit) linearSignificance(given []float64) float64 {
	rated := matrix.Convert[float64](f.items.collection.PCAScores.Gather(f.fit.Observations.Items))
	y := f.groupMeans(given)
	x := matrix.New[float64](len(y), rated.Cols)
	for j := range x.Cols {
		for group, mean := range f.groupMeans(rated.Col(j)) {
			x.Set(group, j, mean)
		}
	}
	return scoreTest(x, y)
}

// scoreTest tests whether y depends linearly on the columns of x, which may outnumber its rows.
// It returns the normal deviate that has the same chance, and centres both arguments in place.
//
// The statistic is yᵀXXᵀy/yᵀy, which is the score of the evidence at a signal variance of 0.
// Its distribution under noise is taken for a beta with the same mean and variance.
func scoreTest(x matrix.F64, y []float64) float64 {
	const leastChance = 1e-12
	linalg.AddToRows(x, -1, linalg.ColumnMeans(x))
	floats.AddConst(-stats.Mean(y), y)
	freedom := float64(len(y) - 1)
	trace := linalg.Dot(x.Data, x.Data)
	covariances := linalg.TMul(x, matrix.Column(y)).Data
	statistic := linalg.Dot(covariances, covariances) / linalg.Dot(y, y) / trace

	scatter := linalg.TMul(x, x).Data
	mean := 1 / freedom
	variance := 2 * (linalg.Dot(scatter, scatter)/stats.Square(trace) - mean) / (freedom * (freedom + 2))
	size := mean*(1-mean)/variance - 1
	if !stats.Finite(statistic) || !stats.Finite(size) || size <= 0 { // the rows are too few, or all alike
		return 0
	}
	chance := distuv.Beta{Alpha: mean * size, Beta: (1 - mean) * size}.Survival(statistic)
	return -distuv.UnitNormal.Quantile(stats.Clamp(chance, leastChance, 1-leastChance))
}
