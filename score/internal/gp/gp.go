// Package gp conditions a Gaussian process on ratings.
//
// The process is a prior with covariance C plus an unknown constant, and the
// ratings y have independent noise N. With A = C + N over the rated items, the
// constant is 1ᵀA⁻¹y / 1ᵀA⁻¹1, and Ã = A⁻¹ − A⁻¹11ᵀA⁻¹/1ᵀA⁻¹1 gives the posterior
// and the held-out predictions. [Exact] factorises that over the ratings, and
// [LowRankPrior] over the weights (Rasmussen and Williams 2006, chapters 2 and 5).
package gp

import (
	"context"
	"fmt"
	"math"
	"slices"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// Inputs are the items that the process is over.
type Inputs struct {
	preprocess.Features
	stats.Sampler
}

// Observations are Gaussian: a row of targets for each of some different items.
type Observations struct {
	Items  []int
	Y      matrix.F64
	Noise  []float64 // each row's variance, relative to a usual rating's
	Groups []int     // rows that are held out together share a number
	OneHot bool      // Y holds classes
}

// Len returns the number of rows.
func (o Observations) Len() int { return len(o.Items) }

// SharedSD scales the part of a row's noise that other rows can share. Noise past the usual is its alone.
func (o Observations) SharedSD(i int) float64 { return math.Sqrt(min(o.Noise[i], 1)) }

// Subset returns a copy of the listed rows.
func (o Observations) Subset(at []int) Observations {
	return Observations{seq.At(o.Items, at), o.Y.Gather(at), seq.At(o.Noise, at), seq.At(o.Groups, at), o.OneHot}
}

// With returns the observations with other targets.
func (o Observations) With(y matrix.F64) Observations {
	o.Y = y
	return o
}

// Prior is a method with all its hyperparameters set.
type Prior interface {
	// Solve leaves HeldOut empty if it has no formula for it.
	Solve(context.Context, Inputs, Observations) (Posterior, error)
}

// Posterior is a regressor, and its predictions of each observation without that one's group.
type Posterior struct {
	*Regressor
	HeldOut matrix.F64
	// Variance is that of the held-out predictions, without the noise.
	// It is negative where a family that was not held out tells a part of that noise.
	Variance []float64
	// Informed lists the items without a rating that a related task has rated, or whose family any task has.
	Informed []Informed
	// Smoother is set by a prior that can reuse its factorisation, or else by [Inputs.Condition].
	Smoother Smoother
}

// Smoother returns what a posterior's held-out predictions would be for other targets.
type Smoother func(ctx context.Context, y matrix.F64) (matrix.F64, error)

// ShuffledGroups returns the rows of each group, the groups in random order.
func (in Inputs) ShuffledGroups(o Observations) [][]int {
	_, groups := seq.Group(o.Groups)
	return seq.At(groups, in.Random("groups").Perm(len(groups)))
}

// TuningSetSize bounds a set of [Inputs.TuningSets].
const TuningSetSize = 450

// TuningSets returns a few small subsets whose marginal likelihoods add up, so
// that tuning costs the same however many ratings there are.
func (in Inputs) TuningSets(o Observations) []Observations { return in.Subsets(o, 4, TuningSetSize) }

// Subsets returns disjoint random subsets. None holds two rows of one group, whose agreement would pass for accuracy.
func (in Inputs) Subsets(o Observations, mostSets, largestSet int) (sets []Observations) {
	groups := in.ShuffledGroups(o)
	count := min(mostSets, (len(groups)+largestSet-1)/largestSet)
	for round := 0; len(sets)+count <= mostSets; round++ {
		left := seq.Filter(groups, func(members []int) bool { return len(members) > round })
		if 2*len(left) < len(groups) {
			break
		}
		for share := range count {
			var at []int
			for g := share; g < len(left) && len(at) < largestSet; g += count {
				at = append(at, left[g][round])
			}
			sets = append(sets, o.Subset(at))
		}
	}
	return sets
}

// Limits on the size of the work.
const (
	MostExactRatings = 6000 // above it, landmarks lose little and save much
	MostLandmarks    = 2000
	MostNodes        = 20_000 // of a graph that is multiplied by a basis
)

// Landmarks returns up to count items: the rated ones, then random others.
func (in Inputs) Landmarks(o Observations, count int) []int {
	chosen := seq.At(o.Items, in.Random("landmarks").Perm(o.Len())[:min(count, o.Len())])
	chosen = append(chosen, in.SampleExcept(o.Items, count-len(chosen))...)
	if in.Discrete { // equal rows add nothing
		_, equal := seq.Group(seq.Map(chosen, func(item int) string { return fmt.Sprint(in.PCAScores.Row(item)) }))
		chosen = seq.Map(equal, func(members []int) int { return chosen[members[0]] })
	}
	return slices.Sorted(slices.Values(chosen))
}
