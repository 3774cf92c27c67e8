package likelihood

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/seq"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
	"facefold/score/internal/prior"
	"facefold/score/internal/stats"
)

// Mixed is scores and comparisons of one quantity. The scores give it its scale.
type Mixed struct {
	Scores
	Comparisons Comparisons
}

// Target implements [Likelihood].
func (Mixed) Target() prior.Target { return prior.Mixed }

// Train tunes on the scores. Calibrating then conditions on both kinds.
func (m Mixed) Train(ctx context.Context, p Problem) (Trained, error) {
	if len(m.Comparisons.pairs) == 0 {
		return m.Scores.Train(ctx, p)
	}
	p.LearnedGraph, p.Extremes = false, false // they correct a posterior that is about to be replaced
	scores, err := m.Scores.Train(ctx, p)
	return Trained{
		Training:    scores.Training,
		NotGaussian: true,
		Calibrate: func(ctx context.Context, t Training) (Fit, error) {
			fit, err := scores.Calibrate(ctx, t)
			if err != nil {
				return fit, err
			}
			return m.withComparisons(ctx, p, fit)
		},
	}, err
}

// withComparisons takes the fit of the scores alone.
func (m Mixed) withComparisons(ctx context.Context, p Problem, fit Fit) (Fit, error) {
	rated, n := fit.Discounted(), p.Rated.Len()
	items, groups := slices.Concat(rated.Items, p.OnlyCompared.Items), slices.Concat(rated.Groups, p.OnlyCompared.Groups)
	placeOf := seq.Places(items)
	places := seq.Map(m.Comparisons.items, func(item int) int { return placeOf[item] })
	moments, err := p.Moments(ctx, fit.Prior.Prior, items)
	if err != nil {
		return fit, err
	} else if moments == nil {
		return fit, errors.New("with these parameters the method cannot learn from ratings and comparisons together: use auto")
	}
	// Half of what the features miss is taken for the item's own, which its comparisons show too.
	noise := fit.Posterior.Noise
	l := laplace{Moments: moments, signal: stats.Square(stats.RMS(fit.standardized(fit.HeldOut))) + 1e-200, nugget: noise / 2}
	floats.AddConst(stats.Mean(stats.Minus(rated.Y.Data, l.Mean[:n])), l.Mean)
	for i, y := range rated.Y.Data {
		l.terms = append(
			l.terms,
			term{pair{winner: i, loser: -1, answer: -1 - i}, y, l.signal * max(noise*rated.Noise[i]/2, 1e-4)},
		)
	}
	for _, c := range m.Comparisons.pairs {
		l.terms = append(l.terms, term{pair: pair{places[c.winner], places[c.loser], c.weight, c.tied, c.answer}})
	}
	l.level, l.groups = 10, groups
	e := l.newEvidence(p.Random("evidence"))
	l.tuneSlope(e)
	joint, g, _, err := p.conditionOn(ctx, l, e, noise, gp.Observations{Items: items, Groups: groups}, fit.Prior)
	if err != nil {
		return fit, err
	}
	fit.Seen, fit.Posterior = joint.Observations, gp.Posterior{Regressor: joint.Posterior.Regressor, HeldOut: joint.Posterior.HeldOut.Slice(0, n), Variance: joint.Posterior.Variance[:n]}
	fit.HeldOut = fit.Posterior.HeldOut.Col(0)
	fit.Check, fit.Fidelity = &Check{}, l.fidelity()
	if fit.Check.HeldOut, err = l.crossValidate(ctx, p.Random("folds"), fit.Seen); err != nil {
		return fit, err
	}
	p.calibrateScores(&fit)
	if p.Own {
		means, own := fit.ownScores()
		means.Rows, means.Data = len(items), append(means.Data, g[n:]...)
		fit.Own = calibrate.NewOwnRatings(p.Features, items, means, append(own, make([]float64, len(items)-n)...))
	}
	return fit, nil
}

// tuneSlope sets by the evidence how sharply a difference in score decides a comparison, under a log-normal prior.
func (l *laplace) tuneSlope(e evidence) {
	const logSD = 0.8
	usual := 2 / math.Sqrt(l.signal*(e.spread+l.nugget))
	best, _ := stats.Minimize(func(offset float64) float64 {
		l.slope = usual * math.Exp(offset*logSD)
		return stats.Square(offset)/2 - l.logEvidence(e)
	}, -3, 3, 3, 2)
	l.slope = usual * math.Exp(best*logSD)
}
