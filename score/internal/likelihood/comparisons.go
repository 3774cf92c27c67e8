package likelihood

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
	"facefold/score/internal/prior"
	"facefold/score/internal/stats"
)

// Comparisons follow the Bradley–Terry model: i beats j with probability 1/(1 + exp(fⱼ − fᵢ)).
type Comparisons struct {
	items []int
	pairs []pair
}

type pair struct {
	winner, loser int // places in items
	weight        float64
	tied          bool
}

// strengthVariance is the prior's, before the features have a say.
const strengthVariance = 4

// NewComparisons pairs each place in a ranking with those 1, 2, 4, … below it,
// weighted so that a ranking of n counts for no more than about n·log(n)/2 comparisons.
// A tie is half a win for each.
func NewComparisons(rankings [][]int, ties [][2]int) Comparisons {
	c := Comparisons{items: seq.Distinct(Compared(rankings, ties))}
	placeOf := func(item int) int { place, _ := slices.BinarySearch(c.items, item); return place }
	for _, tie := range ties {
		a, b := placeOf(tie[0]), placeOf(tie[1])
		c.pairs = append(c.pairs, pair{a, b, 0.5, true}, pair{b, a, 0.5, true})
	}
	for _, ranking := range rankings {
		places := seq.Map(ranking, placeOf)
		for gap := 1; gap < len(places); gap *= 2 {
			for i, winner := range places[:len(places)-gap] {
				if loser := places[i+gap]; loser != winner {
					c.pairs = append(c.pairs, pair{winner, loser, min(1, 2*float64(gap)/float64(len(places))), false})
				}
			}
		}
	}
	return c
}

// Compared lists the items of rankings and ties, as often as they occur.
func Compared(rankings [][]int, ties [][2]int) []int {
	return slices.Concat(append(seq.Map(ties, func(tie [2]int) []int { return tie[:] }), rankings...)...)
}

// Target implements [Likelihood].
func (Comparisons) Target() prior.Target { return prior.AnyTarget }

// Truths gives the strengths that the comparisons alone imply.
func (c Comparisons) Truths() []Truth {
	strengths, _ := c.strengths()
	return seq.Tabulate(len(c.items), func(i int) Truth { return Truth{Item: c.items[i], Value: strengths[i]} })
}

// strengths returns the most probable strengths under independent normal
// priors, and the precision that the comparisons add to each.
func (c Comparisons) strengths() (strengths, precision []float64) {
	const rounds = 200
	n := len(c.items)
	strengths, precision = make([]float64, n), make([]float64, n)
	gradient, bound := make([]float64, n), make([]float64, n)
	for range rounds {
		clear(gradient)
		clear(precision)
		clear(bound)
		for _, p := range c.pairs {
			upset := 1 / (1 + math.Exp(strengths[p.winner]-strengths[p.loser]))
			gradient[p.winner] += p.weight * upset
			gradient[p.loser] -= p.weight * upset
			for _, side := range []int{p.winner, p.loser} {
				precision[side] += p.weight * max(upset*(1-upset), 0.05)
				bound[side] += p.weight / 2 // on the curvature, so that all can move at once
			}
		}
		for i := range strengths {
			strengths[i] += (gradient[i] - strengths[i]/strengthVariance) / (bound[i] + 1.0/strengthVariance)
		}
	}
	return strengths, precision
}

// trainAlone takes each item's results for one rating of it, whoever its opponents were.
func (c Comparisons) trainAlone(ctx context.Context, p Problem) (Training, error) {
	const leastPrecision = 0.01
	strengths, precision := c.strengths()
	noise := seq.Map(precision, func(precision float64) float64 { return 1 / max(precision, leastPrecision) })
	y := seq.Tabulate(len(noise), func(i int) float64 { return strengths[i] * (1 + noise[i]/strengthVariance) })
	linalg.Scale(1/stats.Mean(noise), noise)
	return p.train(ctx, Training{Observations: p.observe(matrix.Column(y), noise)})
}

// Fit tunes the prior on the items' results alone, and then conditions it on the comparisons themselves.
func (c Comparisons) Fit(ctx context.Context, p Problem) (Fit, error) {
	if p.Scale != stats.Unbounded {
		return Fit{}, errors.New("Settings.Scale does not go with comparisons alone, whose scores are log odds: leave it out, or add some ratings on that scale")
	}
	t, err := c.trainAlone(ctx, p)
	if err != nil {
		return Fit{}, err
	}
	// Only these are free of the item's own results, so they give the accuracy.
	heldOut := t.Posterior.HeldOut.Col(0)
	fit := Fit{Training: t, Seen: t.Observations, HeldOut: heldOut, Given: t.Observations.Y.Data, Predicted: heldOut, PairsRight: c.shareRight(heldOut)}
	l, e, err := c.tuneScale(ctx, p, t.Prior)
	if l.Moments == nil {
		fit.Link = p.interval(t, nil, normal90*stats.RMS(t.standardized(heldOut)))
		return fit, err
	}
	// A few results are so noisy that tuning on them does harm, unless the comparisons themselves bear it out.
	const few, clearly = 1000, 4
	if _, described := t.Prior.Prior.(gp.Trended); p.Method == prior.Named("auto") && !described && len(c.pairs) <= few {
		untuned := p.Untuned()
		plain, theirs, err := c.tuneScale(ctx, p, untuned)
		if err != nil {
			return fit, err
		} else if plain.logEvidence(theirs) > l.logEvidence(e)-clearly {
			l, e, t.Prior = plain, theirs, untuned
		}
	}
	l.tune(e, &l.nugget, l.nugget, 1)
	// Only an item's repeats tell its own deviation from the raters' noise. With few, the interval allows for more of it.
	games := 2 * float64(len(c.pairs)) / float64(len(c.items))
	joint, strengths, margins, err := p.conditionOn(ctx, l, e, l.nugget*(1+4/(1+games/10)), p.Rated, t.Prior)
	if err != nil {
		return fit, err
	}
	// No rating exists to check an interval against, so it is the posterior's own, for the strength.
	link := p.interval(joint, nil, normal90*math.Sqrt(l.signal))
	link.Mean, link.Given = stats.Mean(strengths), stats.RangeOf(strengths)
	if fit.Training, fit.Link = joint, link; p.Own {
		fit.Own = calibrate.NewOwnRatings(p.Features, c.items, matrix.Column(strengths), margins)
	}
	return fit, nil
}

// shareRight is the share of the comparisons that some scores of the items put in order.
func (c Comparisons) shareRight(scores []float64) *float64 {
	right, total := 0.0, 0.0
	for _, pair := range seq.Filter(c.pairs, func(p pair) bool { return !p.tied }) {
		right, total = right+pair.weight*stats.Indicator(scores[pair.winner] > scores[pair.loser]), total+pair.weight
	}
	return new(right / cmp.Or(total, 1))
}

// tuneScale sets the prior's variance. The result has no Moments if the prior has none.
func (c Comparisons) tuneScale(ctx context.Context, p Problem, tuned prior.Tuned) (l laplace, e evidence, err error) {
	const usualVariance, usualNugget = 3, 0.5
	if l.Moments, err = p.Moments(ctx, tuned.Prior, c.items); l.Moments == nil {
		return l, e, err
	}
	l.terms, l.slope = seq.Map(c.pairs, func(p pair) term { return term{pair: p} }), 1
	e = l.newEvidence(p.Random("evidence"))
	l.nugget = usualNugget * e.spread
	l.tune(e, &l.signal, usualVariance/e.spread, 1.2)
	return l, e, nil
}

// conditionOn trains a tuned prior, at this noise, on the observations that stand for l's terms.
// It also returns the items' own values, and their intervals' margins.
func (p Problem) conditionOn(ctx context.Context, l laplace, e evidence, noise float64, o gp.Observations, tuned prior.Tuned) (t Training, values, margins []float64, err error) {
	y, variances, values, err := l.observations(ctx, e.spread)
	if err != nil {
		return t, nil, nil, err
	}
	if l.level == 0 { // comparisons alone leave it open
		floats.AddConst(-stats.Mean(values), y)
		floats.AddConst(-stats.Mean(values), values)
	}
	o.Y, o.Noise = matrix.Column(y), seq.Map(variances, func(variance float64) float64 { return (variance/l.signal + l.nugget) / noise })
	tuned.Prior = l.WithNoise(noise)
	if t, err = p.condition(ctx, Training{Observations: o, Prior: tuned}); err != nil {
		return t, nil, nil, err
	}
	return t, values, seq.Tabulate(len(y), func(i int) float64 {
		return normal90 / math.Sqrt(1/variances[i]+1/(l.signal*(t.Posterior.Variance[i]+l.nugget)))
	}), nil
}
