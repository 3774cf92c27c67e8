package score

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// Under the Bradley–Terry model, i beats j with probability 1/(1 + exp(fⱼ − fᵢ)).
// Each item's comparisons are summed up as one rating and its noise, which the
// methods then spread like any other.

// strengthVariance is the prior's, before the features have a say.
const strengthVariance = 4

type duel struct {
	winner, loser int // places in items
	weight        float64
}

type comparisons struct {
	items []int
	duels []duel
}

// newComparisons pairs each place in a ranking with those 1, 2, 4, … below it,
// weighted so that a ranking of n counts for no more than about n·log(n)/2 comparisons.
func newComparisons(rankings [][]int) comparisons {
	c := comparisons{items: slices.Compact(slices.Sorted(slices.Values(slices.Concat(rankings...))))}
	for _, ranking := range rankings {
		places := tabulate(len(ranking), func(i int) int { place, _ := slices.BinarySearch(c.items, ranking[i]); return place })
		for gap := 1; gap < len(places); gap *= 2 {
			for i, winner := range places[:len(places)-gap] {
				if loser := places[i+gap]; loser != winner {
					c.duels = append(c.duels, duel{winner, loser, min(1, 2*float64(gap)/float64(len(places)))})
				}
			}
		}
	}
	return c
}

// strengths returns the most probable strengths under independent normal
// priors, and the precision that the comparisons add to each.
func (c comparisons) strengths(prior, variance []float64) (strengths, precision []float64) {
	const rounds = 200
	strengths, precision = slices.Clone(prior), make([]float64, len(prior))
	slope, bound := make([]float64, len(prior)), make([]float64, len(prior))
	for range rounds {
		clear(slope)
		clear(precision)
		clear(bound)
		for _, d := range c.duels {
			upset := 1 / (1 + math.Exp(strengths[d.winner]-strengths[d.loser]))
			slope[d.winner] += d.weight * upset
			slope[d.loser] -= d.weight * upset
			for _, side := range []int{d.winner, d.loser} {
				precision[side] += d.weight * max(upset*(1-upset), 0.05)
				bound[side] += d.weight / 2 // of the curvature, so that all can move at once
			}
		}
		for i := range strengths {
			strengths[i] += (slope[i] - (strengths[i]-prior[i])/variance[i]) / (bound[i] + 1/variance[i])
		}
	}
	return strengths, precision
}

// asRatings returns the ratings that would move the prior to the same strengths, and their relative noise.
func (c comparisons) asRatings(prior, variance []float64) (matrix.F64, []float64) {
	const least = 0.01
	strengths, precision := c.strengths(prior, variance)
	noise := tabulate(len(prior), func(i int) float64 { return 1 / max(precision[i], least) })
	y := tabulate(len(prior), func(i int) float64 { return strengths[i] + (strengths[i]-prior[i])*noise[i]/variance[i] })
	linalg.Scale(1/mean(noise), noise)
	return matrix.Column(y), noise
}

// fitComparisons makes two passes. The first knows nothing of an item's
// opponents but their own results; the second also knows what they look like.
func (f *Fit) fitComparisons(ctx context.Context) error {
	c, n := newComparisons(f.ratings.Rankings), len(f.truths)
	f.seen.y, f.seen.noise = c.asRatings(make([]float64, n), slices.Repeat([]float64{strengthVariance}, n))
	if err := f.train(ctx); err != nil {
		return err
	}
	// Only these are free of the item's own results, so they give the accuracy.
	first, right, total := firstColumn(f.solution.heldOut), 0.0, 0.0
	for _, d := range c.duels {
		right, total = right+d.weight*indicator(first[d.winner] > first[d.loser]), total+d.weight
	}
	f.heldOut, f.summary.Pairs = first, new(right/total)
	f.summary.Accuracy = f.newAccuracy(firstColumn(f.seen.y), first)
	f.seen.y, f.seen.noise = c.asRatings(first, slices.Repeat([]float64{max(stat.Variance(first, nil), 1)}, n))
	if err := f.train(ctx); err != nil {
		return err
	}
	// No rating was given that an interval could be checked against, so it is the posterior's own, for the strength.
	const normal90 = 1.645
	f.output.Reach = normal90 * rootMeanSquare(f.standardized(firstColumn(f.solution.heldOut)))
	f.output.Latent = f.solution.Gain != nil
	return nil
}
