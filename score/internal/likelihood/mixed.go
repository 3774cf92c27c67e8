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

// Fit tunes on the scores, and then conditions on both kinds.
func (m Mixed) Fit(ctx context.Context, p Problem) (Fit, error) {
	p.LearnedGraph, p.Extremes = false, false // they correct a posterior that is about to be replaced
	fit, err := m.Scores.Fit(ctx, p)
	if err != nil || len(m.Comparisons.pairs) == 0 {
		return fit, err
	}
	rated, n := fit.Discounted(), p.Rated.Len()
	places, items := seq.Index(slices.Concat(rated.Items, m.Comparisons.items))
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
		l.terms = append(l.terms, term{pair{winner: i, loser: -1}, y, l.signal * max(noise*rated.Noise[i]/2, 1e-4)})
	}
	for _, c := range m.Comparisons.pairs {
		l.terms = append(l.terms, term{pair: pair{places[n+c.winner], places[n+c.loser], c.weight, c.tied}})
	}
	l.level = 10
	e := l.newEvidence(p.Random("evidence"))
	l.tune(e, &l.slope, 2/math.Sqrt(l.signal*(e.spread+l.nugget)), 0.8)
	groups := seq.UpTo(len(items))[n:]
	joint, g, _, err := p.conditionOn(ctx, l, e, noise, gp.Observations{Items: items, Groups: slices.Concat(rated.Groups, groups)}, fit.Prior)
	if err != nil {
		return fit, err
	}
	fit.Seen, fit.Posterior = joint.Observations, gp.Posterior{Regressor: joint.Posterior.Regressor, HeldOut: joint.Posterior.HeldOut.Slice(0, n), Variance: joint.Posterior.Variance[:n]}
	fit.HeldOut = fit.Posterior.HeldOut.Col(0)
	fit.PairsRight, fit.MixedPairs = m.Comparisons.shareRight(seq.At(joint.Posterior.HeldOut.Col(0), places[n:])), len(m.Comparisons.pairs)
	p.calibrateScores(&fit)
	if p.Own {
		means, own := fit.ownScores()
		means.Rows, means.Data = len(items), append(means.Data, g[n:]...)
		fit.Own = calibrate.NewOwnRatings(p.Features, items, means, append(own, make([]float64, len(items)-n)...))
	}
	return fit, nil
}
