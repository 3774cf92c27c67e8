package likelihood

import (
	"context"
	"math"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/prior"
	"facefold/score/internal/stats"
)

// Scores are numbers, any number of them for an item. Raters may be nil.
type Scores struct {
	Items  []int
	Values []float64
	Raters []string
}

// Target implements [Likelihood].
func (Scores) Target() prior.Target { return prior.PlainScores }

// Truths implements [Likelihood].
func (s Scores) Truths() []Truth {
	return byItem(s.Items, func(t *Truth) { t.Value, t.Spread = stats.MeanSD(seq.At(s.Values, t.Records), nil) })
}

// Fit observes each item's mean rating, less its raters' biases.
func (s Scores) Fit(ctx context.Context, p Problem) (Fit, error) {
	truths := s.Truths()
	effects := newRaterEffects(s, truths)
	counts := seq.Map(truths, func(t Truth) float64 { return float64(len(t.Records)) })
	noise := noiseOfMeans(effects.variance.item, effects.variance.error, counts)
	fit, err := p.fitGaussian(ctx, Training{Observations: p.observe(matrix.Column(effects.means), noise)})
	if err != nil {
		return fit, err
	}
	fit.Agreement, fit.RaterBias = effects.agreement(), map[string]float64{}
	for rater, records := range effects.byRater {
		if s.Raters != nil {
			fit.RaterBias[s.Raters[records[0]]] = effects.bias[rater]
		}
	}
	ofItem, modelVariance := fit.Review, stats.Square(stats.RMS(stats.Minus(fit.Given, fit.Predicted)))
	fit.Review = func(i, record int) Review {
		review, bias, others := ofItem(i, record), effects.bias[effects.raters[record]], counts[i]-1
		review.Rating = s.Values[record]
		if others > 0 {
			// Weigh the model against the item's other ratings, by their precisions.
			within := max(effects.variance.error, modelVariance/100, math.SmallestNonzeroFloat32)
			theirs, precision := (effects.means[i]*counts[i]-(review.Rating-bias))/others, others/within
			variance := 1 / (1/(modelVariance+math.SmallestNonzeroFloat32) + precision)
			review.Expected += variance * precision * (theirs - review.Expected)
			review.Surprise = math.Abs(review.Rating-bias-review.Expected) / math.Sqrt(variance+within)
		}
		review.Expected += bias
		return review
	}
	return fit, nil
}

// fitGaussian learns one number an item: it warps skewed ratings, discounts
// outliers, corrects the scores, and calibrates their intervals.
func (p Problem) fitGaussian(ctx context.Context, t Training) (fit Fit, err error) {
	fit.Given = t.Observations.Y.Col(0)
	if t, fit.Warp, err = p.trainWarped(ctx, t); err != nil {
		return fit, err
	}
	if t, err = p.discountOutliers(ctx, t); err != nil {
		return fit, err
	}
	discounted := t.Discounted()
	fit.Correction, fit.HeldOut, err = calibrate.NewCorrection(ctx, p.Inputs, discounted, t.Posterior, calibrate.CorrectionOptions{
		LearnedGraph: p.LearnedGraph && t.Prior.Method == prior.Named("kernel"), Extremes: p.Extremes,
		Weights: seq.Tabulate(discounted.Len(), func(i int) float64 { return t.Observations.Noise[i] / discounted.Noise[i] }),
	})
	if err != nil {
		return fit, err
	}
	fit.Training, fit.Predicted = t, seq.Map(fit.HeldOut, fit.Warp.Inverse)
	fit.Link = p.interval(t, fit.Warp, calibrate.ConformalQuantile(t.standardized(fit.HeldOut)))
	surprises := t.surprises(fit.HeldOut)
	fit.Review = func(i, _ int) Review {
		return Review{Rating: fit.Given[i], Expected: p.Scale.Clamp(fit.Predicted[i]), Surprise: surprises[i]}
	}
	return fit, nil
}
