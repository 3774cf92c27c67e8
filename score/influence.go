package score

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/matrix"
)

// Effect is how far one rated item moves another's score from the mean.
type Effect struct {
	Truth
	Effect float64
}

// ErrNoEffects is returned for a method that has no posterior covariance.
var ErrNoEffects = errors.New("this method cannot trace a score to the ratings: use the default method, with at least 3 ratings")

// Effects splits an item's score among the other rated items. A posterior mean is a weighted sum of the ratings,
// each weight being the posterior covariance over that rating's noise. For classes, it splits the given output.
func (f *Fit) Effects(ctx context.Context, item, output int) ([]Effect, error) {
	in, r, o := f.items.collection.Inputs, f.predictor.Regressor, f.fit.Discounted()
	if r.Gain == nil || o.Len() == 0 {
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
	return seq.Map(seq.Where(o.Len(), func(i int) bool { return o.Items[i] != item }), func(i int) Effect {
		truth, known := truths[o.Items[i]]
		if !known { // it was only compared
			truth = Truth{Item: o.Items[i], Value: math.NaN()}
		}
		return Effect{truth, unit * covariances[i] / (r.Noise * o.Noise[i]) * (y[i] - mean)}
	}), nil
}

// Resample shows how the scores of some items depend on which ones were rated. It returns their latent scores from several
// random halves of the ratings, and what to multiply a statistic's variance among those by, to get that of the whole fit.
func (f *Fit) Resample(ctx context.Context, items []int) (halves []matrix.F64, factor float64, err error) {
	const count, mostGroups = 24, 300
	in, o := f.items.collection.Inputs, f.fit.Discounted()
	_, groups := seq.Group(o.Groups)
	size, random := min((len(groups)+1)/2, max(mostGroups*len(groups)/max(o.Len(), 1), 10)), in.Random("halves")
	if size < 2 {
		return nil, 0, nil
	}
	for range count {
		posterior, err := in.Condition(ctx, f.fit.Prior, o.Subset(slices.Concat(seq.At(groups, random.Perm(len(groups))[:size])...)))
		if err != nil {
			return nil, 0, err
		}
		means, err := posterior.Means(ctx, in.Features, items)
		if err != nil {
			return nil, 0, err
		}
		halves = append(halves, means)
	}
	return halves, float64(size) / float64(len(groups)-size), nil
}
