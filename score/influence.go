package score

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/score/internal/likelihood"
)

// Effect is how far one rated item moves another's score from the mean.
type Effect struct {
	Truth
	Effect float64
}

// ErrNoEffects is returned for a method that has no posterior covariance.
var ErrNoEffects = errors.New("this method cannot trace a score to the ratings: " +
	"use the default method, with at least 3 ratings, and not only favourites")

// Effects splits an item's score among the other rated items. A posterior mean is a weighted sum of the ratings,
// each weight being the posterior covariance over that rating's noise. For classes, it splits the given output.
func (f *Fit) Effects(ctx context.Context, item, output int) ([]Effect, error) {
	t := f.fit.Training
	if t.IsShared() { // related columns and families are a part of their own
		t = f.trained.Training
	}
	in, r, o := f.items.collection.Inputs, t.Posterior.Regressor, t.Discounted()
	if r == nil || r.Gain == nil {
		return nil, ErrNoEffects
	}
	own, err := r.At(ctx, in, []int{item})
	if err != nil {
		return nil, err
	}
	rated, err := r.At(ctx, in, o.Items)
	if err != nil {
		return nil, err
	}
	y, unit, truths := in.Detrended(o, r.Trend).Y.Col(output), 1.0, map[int]Truth{}
	if f.fit.Warp != nil {
		unit = stat.StdDev(f.fit.Given, nil) / stat.StdDev(o.Y.Col(0), nil)
	}
	for _, truth := range f.truths {
		truths[truth.Item] = truth
	}
	mean, covariances := stat.Mean(y, nil), r.Covariance(own, rated).Data
	ofGroup := f.groupShifts(item)
	return seq.Map(seq.Where(o.Len(), func(i int) bool { return o.Items[i] != item }), func(i int) Effect {
		truth, known := truths[o.Items[i]]
		if !known { // it was only compared
			truth = Truth{Item: o.Items[i], Value: math.NaN()}
		}
		return Effect{truth, unit * (covariances[i]/(r.Noise*o.Noise[i])*(y[i]-mean) + ofGroup[i])}
	}), nil
}

// groupShifts has what each observation adds to an item's latent score for being in its group.
func (f *Fit) groupShifts(item int) []float64 {
	if _, isMember := f.informed()[item]; isMember && f.summary.UsesGroups() {
		return f.fit.FamilyShifts(item)
	}
	return make([]float64, f.fit.Observations.Len())
}

// Parts splits an item's score by what set it. They add up to the score less the mean rating.
type Parts struct {
	// Others is from the other items' ratings, which [Fit.Effects] splits further, together with Group.
	Others float64
	// Description is from the words that named the ends of the scale.
	Description float64
	// Related is from other columns' ratings, or other raters'.
	Related float64
	// Group is from what the ratings in an unrated item's group have in common. Beside Related, it is a part of that.
	Group float64
	// Own is from the item's own ratings or comparisons.
	Own float64
	// Rated is set if it has any.
	Rated bool
}

// Parts says what set an item's score. For classes, it tells only whether the item has a label.
func (f *Fit) Parts(ctx context.Context, item int) (Parts, error) {
	estimates, err := f.EstimatesOf(ctx, []int{item})
	if err != nil {
		return Parts{}, err
	}
	score, parts := estimates[0].Score, Parts{Rated: slices.Contains(f.fit.Seen.Items, item)}
	if f.summary.Method == Description {
		return Parts{Description: score}, nil
	}
	if f.fit.Predicted == nil {
		return parts, nil
	}
	if parts.Rated {
		var without float64
		if at := slices.Index(f.fit.Observations.Items, item); at >= 0 {
			without = f.fit.Predicted[at]
		} else if without, err = f.regressed(ctx, f.fit.Training, item); err != nil { // it was only compared
			return parts, err
		}
		parts.Own = score - f.items.settings.scale().Clamp(without)
	}
	if shift := floats.Sum(f.groupShifts(item)); shift != 0 {
		parts.Group = score - f.fit.Warp.Inverse(f.fit.Warp.Apply(score)-shift)
	}
	if f.summary.Helped {
		alone, err := f.regressed(ctx, f.trained.Training, item)
		if err != nil {
			return parts, err
		}
		parts.Related = score - parts.Own - f.items.settings.scale().Clamp(alone)
	}
	if trend := f.predictor.Regressor.Trend; trend != nil {
		in := f.items.collection.Inputs
		parts.Description = trend.At(in.Gather([]int{item}))[0] - stat.Mean(
			trend.At(in.Gather(f.fit.Observations.Items)),
			nil,
		)
	}
	parts.Others = score - stat.Mean(f.fit.Given, nil) - parts.Own - parts.Related - parts.Group - parts.Description
	return parts, nil
}

// regressed returns what a training's regressor gives an item, without any rating of its own.
func (f *Fit) regressed(ctx context.Context, t likelihood.Training, item int) (float64, error) {
	outputs, err := t.Predictions(ctx, f.problem, []int{item})
	return t.Warp.Inverse(outputs.At(0, 0)), err
}
