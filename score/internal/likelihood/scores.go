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

// Train observes each item's mean rating, less its raters' biases.
func (s Scores) Train(ctx context.Context, p Problem) (Trained, error) {
	effects, err := newRaterEffects(ctx, s, s.Truths())
	if err != nil {
		return Trained{}, err
	}
	t, err := p.trainUnbiased(ctx, effects)
	calibrate := func(ctx context.Context, t Training) (Fit, error) { return s.calibrate(ctx, p, t, effects) }
	return Trained{Training: t, Calibrate: calibrate, Reliability: effects.reliability()}, err
}

// trainUnbiased trains on the items' means, and again while its predictions move the raters' biases.
func (p Problem) trainUnbiased(ctx context.Context, effects *raterEffects) (Training, error) {
	const rounds = 3
	noise := noiseOfMeans(effects.variance.item, effects.variance.error, effects.counts())
	for round := 1; ; round++ {
		t, err := p.trainGaussian(ctx, Training{Observations: p.observe(matrix.Column(effects.means), noise)})
		if err != nil || round == rounds {
			return t, err
		}
		predicted := seq.Map(t.Posterior.HeldOut.Col(0), t.Warp.Inverse)
		if moved, err := effects.refine(ctx, predicted); err != nil || !moved {
			return t, err
		}
	}
}

func (s Scores) calibrate(ctx context.Context, p Problem, t Training, effects *raterEffects) (fit Fit, err error) {
	fit.Training, fit.absorbed = t, effects.absorbed
	if len(effects.byRater) > 1 {
		if err := fit.describePanel(ctx, s, effects); err != nil {
			return fit, err
		}
	} else if counts := effects.counts(); effects.repeated && stats.Mean(counts) >= 1.5 {
		// One person's few repeats say how steady they are, and not that their other ratings may be overruled.
		fit.sampling = newSampling(effects.variance.error, effects.freedom, effects.truths, counts)
	}
	if err := p.calibrateGaussian(ctx, &fit); err != nil {
		return fit, err
	}
	fit.NewReviewer = func(context.Context) (Reviewer, error) { return s.reviewer(fit, effects, p.Scale), nil }
	return fit, nil
}

// reviewer judges a record by the model, and by the other ratings of its item.
func (s Scores) reviewer(fit Fit, effects *raterEffects, scale stats.Range) Reviewer {
	byModel := fit.meanReviewer(scale)
	given := stats.RangeOf(s.Values)
	modelVariance := stats.Square(stats.RMS(stats.Minus(fit.Given, fit.Predicted))) + math.SmallestNonzeroFloat32
	within := max(effects.variance.error, modelVariance/100)
	return func(i, record int) Review {
		review := byModel(i, record)
		review.Rating = s.Values[record]
		bias := effects.bias[effects.raters[record]]
		if others := float64(effects.truths[i].Count - 1); others > 0 {
			// The two are weighed by their precisions.
			theirs := (effects.means[i]*(others+1) - (review.Rating - bias)) / others
			precision := others / within
			variance := 1 / (1/modelVariance + precision)
			review.Expected += variance * precision * (theirs - review.Expected)
			review.Surprise = math.Abs(review.Rating-bias-review.Expected) / math.Sqrt(variance+within)
		}
		review.Expected = given.Clamp(review.Expected + bias)
		return review
	}
}

// trainGaussian learns one number an item. It warps skewed ratings, and discounts outliers.
func (p Problem) trainGaussian(ctx context.Context, t Training) (_ Training, err error) {
	t.Given = t.Observations.Y.Col(0)
	if t, err = p.trainWarped(ctx, t); err != nil {
		return t, err
	}
	return p.discountOutliers(ctx, t)
}

// calibrateGaussian corrects the scores of a fit that has its training, and calibrates their intervals.
func (p Problem) calibrateGaussian(ctx context.Context, fit *Fit) (err error) {
	t := fit.Training
	discounted := t.Discounted()
	fit.Correction, fit.HeldOut, err = calibrate.NewCorrection(ctx, p.Inputs, discounted, t.Posterior, calibrate.CorrectionOptions{
		// The learned graph is fitted by taking each rating out of its nodes, which takes noise that is independent.
		LearnedGraph: p.LearnedGraph && t.Prior.Method == prior.Named("kernel") && !t.IsShared(),
		Extremes:     p.Extremes,
		Weights: seq.Tabulate(discounted.Len(), func(i int) float64 {
			if p.Rated.Noise != nil {
				return 1 / p.Rated.Noise[i]
			}
			return t.Observations.Noise[i] / discounted.Noise[i]
		}),
	})
	if err != nil {
		return err
	}
	fit.Seen, fit.Fidelity = t.Observations, p.fidelity(t)
	p.calibrateScores(fit)
	if p.Own {
		means, margins := fit.ownScores()
		fit.Own = calibrate.NewOwnRatings(p.Features, t.Observations.Items, means, margins)
	}
	fit.NewReviewer = func(context.Context) (Reviewer, error) { return fit.meanReviewer(p.Scale), nil }
	return nil
}

// meanReviewer judges an item's mean rating by its held-out score.
func (fit Fit) meanReviewer(scale stats.Range) Reviewer {
	given, predicted := fit.Given, fit.Predicted
	surprises, inRank := fit.surprises(fit.HeldOut), rankSurprises(given, predicted)
	return func(i, _ int) Review {
		return Review{Rating: given[i], Expected: scale.Clamp(predicted[i]), Surprise: min(surprises[i], inRank[i])}
	}
}

// calibrateScores fits the intervals to the held-out scores.
func (p Problem) calibrateScores(fit *Fit) {
	fit.Predicted = seq.Map(fit.HeldOut, fit.Warp.Inverse)
	z := fit.standardized(fit.HeldOut)
	// Firm hyperpriors leave tuning too little room to flatter the residuals.
	tuned := calibrate.Tuned * stats.Indicator(!p.Hyperpriors().Firm)
	quantile := max(calibrate.ConformalQuantile(z, tuned), fit.leastQuantile())
	quantile *= allowanceForGroups(z, fit.Observations.Groups)
	link := p.interval(fit.Training, quantile*math.Sqrt(fit.EstimandShare())/(1-fit.absorbed))
	link.Widening = calibrate.NewWidening(fit.HeldOut, z)
	fit.Link = link
}

// leastQuantile keeps a handful of ratings that were predicted well by luck from giving narrow intervals.
// It is what one more rating would add to the others' errors, if it missed by the ratings' standard deviation.
func (t Training) leastQuantile() float64 {
	const handful = 12
	n := t.Observations.Len()
	if n > handful {
		return 0
	}
	miss := stat.StdDev(t.Observations.Y.Col(0), nil) / math.Sqrt(float64(n))
	return Normal90 * miss / stats.Mean(seq.Tabulate(n, t.predictiveSD))
}

// trainWarped trains on the ratings, or on a warp of them if that predicts better.
func (p Problem) trainWarped(ctx context.Context, t Training) (_ Training, err error) {
	if t.Prior, err = p.Tune(ctx, p.Method, t.Observations); err != nil {
		return t, err
	}
	if t.Warp, err = p.chooseWarp(ctx, t); err != nil {
		return t, err
	}
	if t.Warp != nil {
		t.Observations.Y = matrix.Column(seq.Map(t.Observations.Y.Data, t.Warp.Apply))
		if t.Prior, err = p.Tune(ctx, p.Method, t.Observations); err != nil {
			return t, err
		}
	}
	if t.designEffects, err = p.designEffects(ctx, t); err != nil {
		return t, err
	}
	return p.condition(ctx, t)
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
