package score

import (
	"context"
	"slices"

	"facefold/internal/pick"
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
	if f.heldOut == nil {
		return nil, nil
	}
	repeats, random := 6, f.items.random("curve")
	if f.seen.len() > manyRatings {
		repeats = 1
	}
	_, groups := number(f.seen.groups)
	y, a := firstColumn(f.seen.y), f.summary.Accuracy
	// The curve ends at the summary's figure, and its other points keep their distance from it.
	offset := a.ExpectedPC - correlation(y, firstColumn(f.solution.heldOut))
	curve := []CurvePoint{{f.seen.len(), a.ExpectedPC}}
	for count := int(shrink * float64(len(groups))); count >= fewest && len(curve) < 8; count = int(shrink * float64(count)) {
		point := CurvePoint{Ratings: count * f.seen.len() / len(groups)}
		for range repeats {
			used := slices.Concat(pick.At(groups, random.Perm(len(groups))[:count])...)
			s, err := f.items.learn(ctx, f.learner, f.trusted().subset(used))
			if err != nil {
				return nil, err
			}
			outputs, err := s.outputs(ctx, f.items.rows, f.seen.items)
			if err != nil {
				return nil, err
			}
			for i, at := range used {
				outputs.Set(at, 0, s.heldOut.At(i, 0))
			}
			point.PC += Range{-1, 1}.clamp(correlation(y, outputs.Data)+offset) / float64(repeats)
		}
		curve = append(curve, point)
	}
	slices.Reverse(curve)
	return curve, nil
}
