package likelihood

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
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
	// raters, unless nil, names who gave each answer.
	raters []string
}

type pair struct {
	winner, loser int // places in items
	weight        float64
	tied          bool
	answer        int // its place among the rankings and then the ties
}

// NewComparisons pairs each place in a ranking with those 1, 2, 4, … below it,
// weighted so that a ranking of n counts for no more than about n·log(n)/2 comparisons.
// A tie is half a win for each. raters, unless nil, names who gave each ranking, and then each tie.
func NewComparisons(rankings [][]int, ties [][2]int, raters []string) Comparisons {
	c := Comparisons{items: seq.Distinct(Compared(rankings, ties)), raters: raters}
	placeOf := func(item int) int { place, _ := slices.BinarySearch(c.items, item); return place }
	for at, tie := range ties {
		a, b, answer := placeOf(tie[0]), placeOf(tie[1]), len(rankings)+at
		c.pairs = append(c.pairs, pair{a, b, 0.5, true, answer}, pair{b, a, 0.5, true, answer})
	}
	for answer, ranking := range rankings {
		places := seq.Map(ranking, placeOf)
		for gap := 1; gap < len(places); gap *= 2 {
			weight := min(1, 2*float64(gap)/float64(len(places)))
			for i, winner := range places[:len(places)-gap] {
				if loser := places[i+gap]; loser != winner {
					c.pairs = append(c.pairs, pair{winner, loser, weight, false, answer})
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
	return p.train(ctx, Training{Observations: p.observe(matrix.Column(y), noise), Given: y})
}

// Train tunes the prior on the items' results alone, and then conditions it on the comparisons themselves.
func (c Comparisons) Train(ctx context.Context, p Problem) (Trained, error) {
	if p.Scale != stats.Unbounded {
		return Trained{}, errors.New(
			"Settings.Scale does not go with comparisons alone, whose scores are log odds: " +
				"leave it out, or add some ratings on that scale",
		)
	}
	alone, err := c.trainAlone(ctx, p)
	if err != nil {
		return Trained{}, err
	}
	fit, err := c.fit(ctx, p, alone)
	fit.Seen, fit.Alpha = fit.Observations, c.agreement(p.Random("alpha"))
	calibrate := func(context.Context, Training) (Fit, error) { return fit, nil }
	return Trained{Training: fit.Training, Calibrate: calibrate, NotGaussian: true}, err
}

func (c Comparisons) fit(ctx context.Context, p Problem, alone Training) (Fit, error) {
	best, err := c.choosePrior(ctx, p, alone.Prior)
	if err != nil {
		return Fit{}, err
	}
	if best.Moments == nil {
		heldOut := alone.Posterior.HeldOut.Col(0)
		link := p.interval(alone, Normal90*stats.RMS(alone.standardized(heldOut)))
		check := &Check{HeldOut: heldOutPairs(c.terms(), heldOut, c.items)}
		return Fit{Training: alone, Link: link, HeldOut: heldOut, Predicted: heldOut, Check: check}, nil
	}

	l := best.laplace
	joint, strengths, margins, err := p.conditionOn(ctx, l, best.evidence, l.nugget, p.Rated, best.tuned)
	if err != nil {
		return Fit{}, err
	}
	joint.Given = joint.Observations.Y.Col(0)
	// No rating exists to check an interval against, so it is the posterior's own, for the strength.
	link := p.interval(joint, Normal90*math.Sqrt(l.signal))
	link.Mean, link.Given = stats.Mean(strengths), stats.RangeOf(strengths)
	heldOut := joint.Posterior.HeldOut.Col(0)
	check := &Check{noSignal: best.noSignal, variances: best.variances}
	if check.HeldOut, err = l.crossValidate(ctx, p.Random("folds"), p.Rated); err != nil {
		return Fit{}, err
	}
	fit := Fit{Training: joint, Link: link, HeldOut: heldOut, Predicted: heldOut, Fidelity: l.fidelity(), Check: check}
	if p.Own {
		fit.Own = calibrate.NewOwnRatings(p.Features, c.items, matrix.Column(strengths), margins)
	}
	return fit, nil
}

func (c Comparisons) terms() []term {
	return seq.Map(c.pairs, func(p pair) term { return term{pair: p} })
}

// candidate is a prior for the strengths. It has no Moments if the method has no covariance.
type candidate struct {
	laplace
	evidence evidence
	tuned    prior.Tuned
	// noSignal and variances are as in [Check].
	noSignal  float64
	variances []weighted
}

// choosePrior takes the prior that was tuned on the items' results, or the untuned kernel, and sets its variances.
func (c Comparisons) choosePrior(ctx context.Context, p Problem, tuned prior.Tuned) (candidate, error) {
	const few, clearly = 1000, 4
	own, err := c.newCandidate(ctx, p, tuned)
	if own.Moments == nil {
		return own, err
	}
	// A few results are so noisy that tuning on them does harm, unless the comparisons themselves bear it out.
	if _, described := tuned.Prior.(gp.Trended); p.Method == prior.Named("auto") && !described && len(c.pairs) <= few {
		plain, err := c.newCandidate(ctx, p, p.Untuned())
		if err != nil {
			return plain, err
		}
		explained, unexplained, logEvidence := plain.tuneVariances()
		own.setVariances(explained, unexplained)
		if own.logEvidence(own.evidence) < logEvidence+clearly {
			return plain, ctx.Err()
		}
	}
	own.tuneVariances()
	return own, ctx.Err()
}

func (c Comparisons) newCandidate(ctx context.Context, p Problem, tuned prior.Tuned) (k candidate, err error) {
	if k.Moments, err = p.Moments(ctx, tuned.Prior, c.items); k.Moments == nil {
		return k, err
	}
	k.tuned, k.terms, k.groups, k.slope = tuned, c.terms(), p.Rated.Groups, 1
	k.evidence = k.newEvidence(p.Random("evidence"))
	return k, nil
}

// agreement is nil unless several raters compared some of the same pairs.
func (c Comparisons) agreement(random *rand.Rand) *Alpha {
	if c.raters == nil {
		return nil
	}
	raters := seq.Map(c.pairs, func(p pair) string { return c.raters[p.answer] })
	_, byPair := seq.Group(seq.Map(c.pairs, func(p pair) [2]int {
		return [2]int{min(p.winner, p.loser), max(p.winner, p.loser)}
	}))
	const firstWon, secondWon, tied = 0, 1, 2
	units := seq.Map(byPair, func(members []int) []int {
		// Either item may count as the first. A fixed order could go with strength, and so pass for chance agreement.
		first := c.pairs[members[0]].winner
		if random.IntN(2) == 0 {
			first = c.pairs[members[0]].loser
		}
		return seq.Map(seq.At(c.pairs, oneOfEachRater(members, raters)), func(p pair) int {
			switch {
			case p.tied:
				return tied
			case p.winner == first:
				return firstWon
			}
			return secondWon
		})
	})
	return newAlpha(random, units, len(seq.Distinct(c.raters)))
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
		return Normal90 / math.Sqrt(1/variances[i]+1/(l.signal*(t.Posterior.Variance[i]+l.nugget)))
	}), nil
}
