package score

import (
	"context"
	"slices"

	"facefold/internal/seq"
	"facefold/score/internal/stats"
)

// CurvePoint is the held-out correlation that so many of the ratings reach.
type CurvePoint struct {
	Ratings int     `json:"ratings"`
	PC      float64 `json:"pc"`
}

// LearningCurve shows whether more ratings still help. It solves with random
// shares of the ratings, at the parameters tuned on all, and judges each on
// every rated item. It is nil for classes.
func (f *Fit) LearningCurve(ctx context.Context) ([]CurvePoint, error) {
	const fewest, manyRatings, shrink = 5, 1000, 0.6
	if f.summary.Accuracy == nil {
		return nil, nil
	}
	in, o := f.items.collection.Inputs, f.fit.Discounted()
	repeats, random := 6, in.Random("curve")
	if o.Len() > manyRatings {
		repeats = 1
	}
	_, groups := seq.Group(o.Groups)
	y, expected := o.Y.Col(0), f.summary.Accuracy.ExpectedPC
	// The curve is shifted to end at the summary's figure.
	offset := expected - stats.Correlation(y, f.fit.Posterior.HeldOut.Col(0))
	curve := []CurvePoint{{o.Len(), expected}}
	for count := int(shrink * float64(len(groups))); count >= fewest && len(curve) < 8; count = int(shrink * float64(count)) {
		point := CurvePoint{Ratings: count * o.Len() / len(groups)}
		for range repeats {
			used := slices.Concat(seq.At(groups, random.Perm(len(groups))[:count])...)
			posterior, err := in.Condition(ctx, f.fit.Prior, o.Subset(used))
			if err != nil {
				return nil, err
			}
			means, err := posterior.Means(ctx, in.Features, o.Items)
			if err != nil {
				return nil, err
			}
			for i, at := range used {
				means.Set(at, 0, posterior.HeldOut.At(i, 0))
			}
			point.PC += stats.Clamp(stats.Correlation(y, means.Data)+offset, -1, 1) / float64(repeats)
		}
		curve = append(curve, point)
	}
	slices.Reverse(curve)
	return curve, nil
}
