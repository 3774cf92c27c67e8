// Package likelihood has one file for each kind of rating. A [Likelihood]
// states its ratings as Gaussian observations, and gives the link back to them.
// One that is not Gaussian approximates itself, and trains as often as it needs.
package likelihood

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/lazy"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
	"facefold/score/internal/prior"
	"facefold/score/internal/stats"
)

// Likelihood is some ratings of one kind.
type Likelihood interface {
	// Target tells the methods what the ratings are.
	Target() prior.Target
	// Truths sums up the records by item, in the items' order.
	Truths() []Truth
	// Train tunes the problem's method, and conditions it on the ratings.
	Train(context.Context, Problem) (Trained, error)
}

// Trained is a likelihood whose posterior is not calibrated yet.
type Trained struct {
	Training
	// Calibrate takes that training, or one that [Problem.Together] made of it.
	Calibrate func(context.Context, Training) (Fit, error)
	// Reliability is the share of the observations' variance that is not the raters' error, or 0 if that is unknown.
	Reliability float64
	// NotGaussian is set if the observations only stand in for comparisons, so that related columns cannot help.
	NotGaussian bool
}

// Truth is what the records say about one item.
type Truth struct {
	Item    int
	Value   float64 // the mean rating, or a strength on a logit scale
	Spread  float64 // the standard deviation of the item's ratings
	Count   int     // of the item's ratings; 0 where only their shares are known
	Class   string  // the one given most often
	Records []int
}

// byItem returns a truth for each item, which complete fills in from its records.
func byItem(items []int, complete func(*Truth)) []Truth {
	_, records := seq.Group(items)
	truths := make([]Truth, len(records))
	for i := range truths {
		truths[i] = Truth{Item: items[records[i][0]], Count: len(records[i]), Records: records[i]}
		complete(&truths[i])
	}
	slices.SortFunc(truths, func(a, b Truth) int { return a.Item - b.Item })
	return truths
}

// Problem is what a likelihood is fitted in.
type Problem struct {
	*prior.Collection
	Method prior.Method
	// Rated has the truths' items, their groups, and any factors of their noise. The likelihood supplies the rest.
	Rated gp.Observations
	// OnlyCompared has the items that have comparisons and no truth, beside ratings, and their groups.
	OnlyCompared gp.Observations
	// GroupsGoOn is set if many unrated items are in the rated items' groups.
	GroupsGoOn bool
	Scale      stats.Range
	// The refinements that are switched on.
	Warp, Robust, LearnedGraph, Own, Extremes bool
}

func (p Problem) observe(y matrix.F64, noise []float64) gp.Observations {
	if p.Rated.Noise != nil {
		noise = floats.MulTo(make([]float64, len(noise)), noise, p.Rated.Noise)
	}
	return gp.Observations{Items: p.Rated.Items, Groups: p.Rated.Groups, Y: y, Noise: noise}
}

// Fit is a likelihood's result. Its lists have an entry for each truth.
type Fit struct {
	Training
	Link       calibrate.Link
	Correction *calibrate.Correction
	Own        *calibrate.OwnRatings
	// Seen has every item that anything was said of, and its group.
	Seen gp.Observations
	// HeldOut is each latent score without its group's ratings, and Predicted is that on the ratings' scale.
	// Both are nil for classes.
	HeldOut, Predicted []float64
	// NewReviewer is nil if the records cannot be audited. It does the work that only an audit needs.
	NewReviewer func(context.Context) (Reviewer, error)
	// Fidelity is the correlation between the scores and those that a random share of the answers would give.
	Fidelity func(ctx context.Context, share float64, random *rand.Rand) (float64, error)

	// What only some kinds of rating have.
	Panel     *Panel
	Agreement *Agreement
	Alpha     *Alpha
	Classes   *ClassAccuracy
	Check     *Check
	absorbed  float64 // see raterEffects
	sampling  sampling
}

// Reviewer compares one record of a truth with what the others expect.
type Reviewer func(truth, record int) Review

// Review is a record and what was expected in its place.
type Review struct {
	Rating, Expected     float64
	Class, ExpectedClass string
	Surprise             float64 // in standard deviations
	// Doubt is the probability that a class was given by mistake. It is 0 unless another was expected.
	Doubt float64
}

// Training is a prior that has been tuned and conditioned on some observations.
type Training struct {
	Observations gp.Observations
	// OutlierVariance, unless nil, is added to the observations' noise.
	OutlierVariance []float64
	// designEffects, unless nil, multiply that noise, so that a group's ratings do not pass for independent ones.
	designEffects []float64
	// extra has more targets, which are predicted but not tuned on.
	extra matrix.F64
	// Given holds the observations before any Warp. It is nil for classes.
	Given     []float64
	Warp      *calibrate.Warp
	Prior     prior.Tuned
	Posterior gp.Posterior
	// multiTask is the prior, less any trend, if the posterior also rests on related columns or on families.
	multiTask *gp.MultiTask
}

// IsShared tells whether the posterior also rests on related columns, or on what families have in common.
func (t Training) IsShared() bool { return t.multiTask != nil }

// Discounted returns the observations with the noise that the posterior rests on.
func (t Training) Discounted() gp.Observations {
	o := t.withOutlierVariance()
	if t.designEffects != nil {
		o.Noise = floats.MulTo(make([]float64, o.Len()), o.Noise, t.designEffects)
	}
	return o
}

// withOutlierVariance returns the observations for what allows for groups in its own way, as tuning does.
func (t Training) withOutlierVariance() gp.Observations {
	o := t.Observations
	if t.OutlierVariance != nil {
		o.Noise = floats.AddTo(make([]float64, o.Len()), o.Noise, t.OutlierVariance)
	}
	return o
}

// train tunes the prior, and conditions it.
func (p Problem) train(ctx context.Context, t Training) (_ Training, err error) {
	if t.Prior, err = p.Tune(ctx, p.Method, t.withOutlierVariance()); err != nil {
		return t, err
	}
	return p.condition(ctx, t)
}

func (p Problem) condition(ctx context.Context, t Training) (_ Training, err error) {
	o := t.Discounted()
	if t.extra.Rows > 0 {
		o.Y = matrix.Beside(o.Y, t.extra)
	}
	t.Posterior, err = p.Condition(ctx, t.Prior, o)
	if err == nil && slices.ContainsFunc(t.Posterior.HeldOut.Data, func(value float64) bool { return !stats.Finite(value) }) {
		err = errors.New("the parameters are too extreme to solve with")
	}
	return t, err
}

// predictiveSD is the standard deviation of observation i about its held-out score, up to a common factor.
func (t Training) predictiveSD(i int) float64 {
	return math.Sqrt(t.Posterior.Variance[i] + t.Posterior.Noise*t.Observations.Noise[i])
}

// standardized returns the held-out residuals over their standard deviations.
func (t Training) standardized(heldOut []float64) []float64 {
	return seq.Tabulate(len(heldOut), func(i int) float64 { return (t.Observations.Y.At(i, 0) - heldOut[i]) / t.predictiveSD(i) })
}

// interval returns the link of scores, for a rating's interval.
func (p Problem) interval(t Training, quantile float64) calibrate.Interval {
	given := seq.Map(t.Observations.Y.Col(0), t.Warp.Inverse)
	return calibrate.Interval{
		Warp: t.Warp, ConformalQuantile: quantile, Noise: t.Posterior.Noise,
		Mean: stats.Mean(given), Given: stats.RangeOf(given), Scale: p.Scale,
	}
}

// fidelity returns [Fit.Fidelity] for Gaussian observations. It solves at the hyperparameters that were tuned on all.
func (p Problem) fidelity(t Training) func(context.Context, float64, *rand.Rand) (float64, error) {
	const probeCount = 300
	var whole lazy.Value[matrix.F64]
	return func(ctx context.Context, share float64, random *rand.Rand) (float64, error) {
		o := t.Discounted()
		// Rated items fill up the probes where few are unrated.
		probes := append(p.SampleExcept(o.Items, probeCount), o.Items...)
		probes = probes[:min(len(probes), probeCount)]
		all, err := whole.Get(func() (matrix.F64, error) { return t.Posterior.Means(ctx, p.Features, probes) })
		if err != nil {
			return 0, err
		}
		_, groups := seq.Group(o.Groups)
		chosen := random.Perm(len(groups))[:max(int(share*float64(len(groups))), 2)]
		posterior, err := t.Prior.Solve(ctx, p.Inputs, o.Subset(slices.Concat(seq.At(groups, chosen)...)))
		if err != nil {
			return 0, err
		}
		some, err := posterior.Means(ctx, p.Features, probes)
		return stats.Correlation(some.Col(0), all.Col(0)), err
	}
}
