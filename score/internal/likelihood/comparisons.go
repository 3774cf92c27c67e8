package likelihood

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/prior"
	"facefold/score/internal/stats"
)

// Comparisons follow the Bradley–Terry model: i beats j with probability 1/(1 + exp(fⱼ − fᵢ)).
// Each item's comparisons are approximated by one Gaussian observation.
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
	strengths, _ := c.strengths(make([]float64, len(c.items)), strengthVariance)
	return seq.Tabulate(len(c.items), func(i int) Truth { return Truth{Item: c.items[i], Value: strengths[i]} })
}

// strengths returns the most probable strengths under independent normal
// priors, and the precision that the comparisons add to each.
func (c Comparisons) strengths(means []float64, variance float64) (strengths, precision []float64) {
	const rounds = 200
	strengths, precision = slices.Clone(means), make([]float64, len(means))
	gradient, bound := make([]float64, len(means)), make([]float64, len(means))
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
			strengths[i] += (gradient[i] - (strengths[i]-means[i])/variance) / (bound[i] + 1/variance)
		}
	}
	return strengths, precision
}

// train observes the values that would move these priors to the same strengths.
func (c Comparisons) train(ctx context.Context, p Problem, means []float64, variance float64) (Training, error) {
	const leastPrecision = 0.01
	strengths, precision := c.strengths(means, variance)
	noise := seq.Map(precision, func(precision float64) float64 { return 1 / max(precision, leastPrecision) })
	y := seq.Tabulate(len(means), func(i int) float64 { return strengths[i] + (strengths[i]-means[i])*noise[i]/variance })
	linalg.Scale(1/stats.Mean(noise), noise)
	return p.train(ctx, Training{Observations: p.observe(matrix.Column(y), noise)})
}

// Fit makes two passes. The first knows nothing of an item's opponents but
// their own results; the second also knows what they look like.
func (c Comparisons) Fit(ctx context.Context, p Problem) (Fit, error) {
	first, err := c.train(ctx, p, make([]float64, len(c.items)), strengthVariance)
	if err != nil {
		return Fit{}, err
	}
	// Only these are free of the item's own results, so they give the accuracy.
	heldOut, right, total := first.Posterior.HeldOut.Col(0), 0.0, 0.0
	for _, pair := range seq.Filter(c.pairs, func(p pair) bool { return !p.tied }) {
		right, total = right+pair.weight*stats.Indicator(heldOut[pair.winner] > heldOut[pair.loser]), total+pair.weight
	}
	t, err := c.train(ctx, p, heldOut, max(stat.Variance(heldOut, nil), 1))
	if err != nil {
		return Fit{}, err
	}
	// No rating exists to check an interval against, so it is the posterior's own, for the strength.
	const normal90 = 1.645
	link := p.interval(t, nil, normal90*stats.RMS(t.standardized(t.Posterior.HeldOut.Col(0))))
	if t.Posterior.Gain != nil {
		link.Noise = 0
	}
	return Fit{Training: t, Link: link, HeldOut: heldOut, Given: first.Observations.Y.Data, Predicted: heldOut, PairsRight: new(right / cmp.Or(total, 1))}, nil
}
