package score

import (
	"context"
	"math"
	"slices"
)

// CurvePoint is the correlation to expect from so many ratings or comparisons.
type CurvePoint struct {
	Ratings int     `json:"ratings"`
	PC      float64 `json:"pc"`
}

// LearningCurve shows whether more answers still help. It ends at the summary's figure, and is nil where that has none.
//
// It solves with random shares of the answers, at the parameters tuned on all. The scores from all are the posterior
// mean of the truth, so those from a share correlate with the truth by their correlation with them, times that figure.
func (f *Fit) LearningCurve(ctx context.Context) ([]CurvePoint, error) {
	const fewest, mostPoints, manyRatings, shrink = 5, 8, 1000, 0.6
	if f.summary.Accuracy == nil {
		return nil, nil
	}
	f = f.likeTheRest()
	repeats, random := 6, f.items.collection.Random("curve")
	if max(f.fit.Posterior.Weights.Cols, f.fit.Observations.Len()) > manyRatings {
		repeats = 1
	}
	answers, expected := f.summary.Ratings+f.summary.Comparisons, f.summary.Accuracy.ExpectedPC
	units := float64(min(f.groupCount(), answers))
	if f.summary.Comparisons > 0 {
		units = float64(answers)
	}
	curve := []CurvePoint{{answers, expected}}
	for share := shrink; share*units >= fewest && len(curve) < mostPoints; share *= shrink {
		point := CurvePoint{Ratings: int(math.Round(share * float64(answers)))}
		for range repeats {
			fidelity, err := f.fit.Fidelity(ctx, share, random)
			if err != nil {
				return nil, err
			}
			point.PC += fidelity * expected / float64(repeats)
		}
		curve = append(curve, point)
	}
	slices.Reverse(curve)
	return curve, nil
}
