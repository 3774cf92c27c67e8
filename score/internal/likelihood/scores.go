package likelihood

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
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
	effects, err := newRaterEffects(ctx, s, truths)
	if err != nil {
		return Fit{}, err
	}
	counts := seq.Map(truths, func(t Truth) float64 { return float64(t.Count) })
	noise := noiseOfMeans(effects.variance.item, effects.variance.error, counts)
	var repeats sampling
	// One person's few repeats say how steady they are, and not that their other ratings may be overruled.
	if effects.repeated && (len(effects.byRater) > 1 || stats.Mean(counts) >= 1.5) {
		repeats = newSampling(effects.variance.error, truths, counts)
	}
	fit, err := p.fitUnbiased(ctx, effects, noise, repeats)
	if err != nil {
		return fit, err
	}
	given := stats.RangeOf(s.Values)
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
		review.Expected = given.Clamp(review.Expected + bias)
		return review
	}
	return fit, nil
}

// fitUnbiased fits the items' means, and again while its predictions move the raters' biases.
func (p Problem) fitUnbiased(ctx context.Context, effects *raterEffects, noise []float64, repeats sampling) (Fit, error) {
	const rounds = 3
	for round := 1; ; round++ {
		fit, err := p.fitGaussian(ctx, Training{Observations: p.observe(matrix.Column(effects.means), noise)}, repeats)
		if err != nil || round == rounds {
			return fit, err
		}
		if moved, err := effects.refine(ctx, fit.Predicted); err != nil || !moved {
			return fit, err
		}
	}
}

// fitGaussian learns one number an item: it warps skewed ratings, discounts
// outliers, corrects the scores, and calibrates their intervals.
func (p Problem) fitGaussian(ctx context.Context, t Training, repeats sampling) (fit Fit, err error) {
	fit.Given, fit.sampling = t.Observations.Y.Col(0), repeats
	if t, fit.Warp, err = p.trainWarped(ctx, t); err != nil {
		return fit, err
	}
	if t, err = p.discountOutliers(ctx, t); err != nil {
		return fit, err
	}
	discounted := t.Discounted()
	fit.Correction, fit.HeldOut, err = calibrate.NewCorrection(ctx, p.Inputs, discounted, t.Posterior, calibrate.CorrectionOptions{
		LearnedGraph: p.LearnedGraph && t.Prior.Method == prior.Named("kernel"), Extremes: p.Extremes,
		Weights: seq.Tabulate(discounted.Len(), func(i int) float64 {
			if p.Rated.Noise != nil {
				return 1 / p.Rated.Noise[i]
			}
			return t.Observations.Noise[i] / discounted.Noise[i]
		}),
	})
	if err != nil {
		return fit, err
	}
	fit.Training, fit.Seen = t, t.Observations
	if p.calibrateScores(&fit); p.Own {
		means, margins := fit.ownScores()
		fit.Own = calibrate.NewOwnRatings(p.Features, t.Observations.Items, means, margins)
	}
	surprises, inRank := t.surprises(fit.HeldOut), rankSurprises(fit.Given, fit.Predicted)
	fit.Review = func(i, _ int) Review {
		return Review{Rating: fit.Given[i], Expected: p.Scale.Clamp(fit.Predicted[i]), Surprise: min(surprises[i], inRank[i])}
	}
	return fit, nil
}

// calibrateScores fits the intervals to the held-out scores.
func (p Problem) calibrateScores(fit *Fit) {
	z := fit.standardized(fit.HeldOut)
	tuned := calibrate.Tuned - stats.Indicator(p.KnowsWords())
	link := p.interval(fit.Training, fit.Warp, calibrate.ConformalQuantile(z, tuned))
	// The residuals of one group are alike, so they show less of what a new group will do.
	link.ConformalQuantile *= 1 + 7*(1/float64(len(seq.Distinct(fit.Observations.Groups)))-1/float64(len(z)))
	link.Widening = calibrate.NewWidening(fit.HeldOut, z)
	fit.Link, fit.Predicted = link, seq.Map(fit.HeldOut, fit.Warp.Inverse)
}

// trainWarped trains on the ratings, or on a warp of them if that predicts better.
func (p Problem) trainWarped(ctx context.Context, t Training) (_ Training, warp *calibrate.Warp, err error) {
	if t.Prior, err = p.Tune(ctx, p.Method, t.Observations); err != nil {
		return t, nil, err
	}
	if warp, err = p.chooseWarp(ctx, t); err != nil {
		return t, nil, err
	}
	if warp == nil {
		t, err = p.condition(ctx, t)
		return t, nil, err
	}
	t.Observations.Y = matrix.Column(seq.Map(t.Observations.Y.Data, warp.Apply))
	t, err = p.train(ctx, t)
	return t, warp, err
}

// chooseWarp returns the warp that cuts the held-out error, on the ratings' own
// scale, by clearly more than chance; or nil. It must not raise the squared
// error, or it would win by always giving the commonest rating.
func (p Problem) chooseWarp(ctx context.Context, t Training) (*calibrate.Warp, error) {
	const fewest, fewestLevels, leastSkew, leastGain, leastZ = 20, 8, 0.5, 0.02, 1.5
	sample := p.TuningSets(t.Observations)[0]
	y := sample.Y.Data
	skew := stat.Skew(y, nil)
	if !p.Warp || len(y) < fewest || len(seq.Distinct(y)) < fewestLevels || !(math.Abs(skew) > leastSkew) {
		return nil, nil
	}
	if trended, ok := t.Prior.Prior.(gp.Trended); ok { // its slope suits one column only
		t.Prior.Prior = trended.Prior
	}
	warps := candidateWarps(stats.RangeOf(t.Observations.Y.Data), math.Copysign(stat.StdDev(y, nil), skew))
	columns := seq.Map(warps, func(warp *calibrate.Warp) matrix.F64 { return matrix.Column(seq.Map(y, warp.Apply)) })
	posterior, err := p.Condition(ctx, t.Prior, sample.With(matrix.Beside(columns...)))
	if err != nil {
		return nil, err
	}
	errs := seq.Tabulate(len(warps), func(w int) []float64 {
		return seq.Map(stats.Minus(y, seq.Map(posterior.HeldOut.Col(w), warps[w].Inverse)), math.Abs)
	})
	best, bestGain := 0, leastGain*stats.Mean(errs[0])
	for w := 1; w < len(warps); w++ {
		gain, sd := stat.MeanStdDev(stats.Minus(errs[0], errs[w]), nil)
		if gain > bestGain && gain > leastZ*sd/math.Sqrt(float64(len(y))) && stats.RMS(errs[w]) < 1.02*stats.RMS(errs[0]) {
			best, bestGain = w, gain
		}
	}
	return warps[best], nil
}

// candidateWarps lists the identity first. unit is the standard deviation, with the sign of the skew.
func candidateWarps(given stats.Range, unit float64) []*calibrate.Warp {
	end, span := given.Min, (given.Max-given.Min)/math.Abs(unit)
	if unit < 0 {
		end = given.Max
	}
	warp := func(power, start float64) *calibrate.Warp {
		return &calibrate.Warp{Power: power, Origin: end - start*unit, Unit: unit, Domain: stats.Range{Min: start, Max: start + span}}
	}
	warps := []*calibrate.Warp{nil, warp(0.5, 0.1), warp(0, 0.3), warp(0, 0.1), warp(0, 0.02)}
	if fromZero := end / unit; fromZero > 0 && fromZero < 3 { // a true zero, as for ages and prices
		warps = append(warps, warp(0.5, fromZero), warp(0, fromZero))
	}
	return warps
}
