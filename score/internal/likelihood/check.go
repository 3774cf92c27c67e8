package likelihood

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"facefold/internal/seq"
	"facefold/score/internal/gp"
	"facefold/score/internal/stats"
)

// Check is what comparisons show of the scores' worth.
type Check struct {
	HeldOut []HeldOutPair
	// noSignal is the probability, by the evidence, that the features tell nothing.
	noSignal float64
	// variances weighs those that the strengths may have. It is nil beside ratings, and for a method with no covariance.
	variances []weighted
}

// HeldOutPair is a comparison, with the lead that the answers about other items give its winner.
type HeldOutPair struct {
	Winner, Loser int // items
	Lead, Weight  float64
	Tied          bool
}

func heldOutPairs(terms []term, scores []float64, items []int) []HeldOutPair {
	return seq.Map(terms, func(t term) HeldOutPair {
		return HeldOutPair{items[t.winner], items[t.loser], t.of(scores), t.weight, t.tied}
	})
}

// crossValidate leaves out a tenth of the items at a time, each with its group,
// until it has checked enough comparisons.
func (l laplace) crossValidate(
	ctx context.Context,
	random *rand.Rand,
	o gp.Observations,
) (all []HeldOutPair, err error) {
	const folds, enough = 10, 400
	foldOf := l.assignFolds(random, o.Groups, folds)
	for fold := 0; fold < folds && len(all) < enough; fold++ {
		isOut := func(place int) bool { return place >= 0 && foldOf[place] == fold }
		test := seq.Filter(l.terms, func(t term) bool { return isOut(t.winner) && isOut(t.loser) })
		train := seq.Filter(l.terms, func(t term) bool { return !isOut(t.winner) && !isOut(t.loser) })
		if len(test) == 0 || len(train) == 0 {
			continue
		}
		scores, err := l.explained(ctx, train)
		if err != nil {
			return nil, err
		}
		all = append(all, heldOutPairs(test, scores, o.Items)...)
	}
	return all, nil
}

// assignFolds returns each item's fold, or −1.
// Only a comparison within one fold can be checked, so it keeps many together.
func (l laplace) assignFolds(random *rand.Rand, groups []int, folds int) []int {
	foldOf, next := slices.Repeat([]int{-1}, slices.Max(groups)+1), 0
	for _, t := range seq.At(l.terms, random.Perm(len(l.terms))) {
		if t.isRating() {
			continue
		}
		a, b := groups[t.winner], groups[t.loser]
		switch {
		case foldOf[a] < 0 && foldOf[b] < 0:
			foldOf[a], foldOf[b] = next%folds, next%folds
			next++
		case foldOf[a] < 0:
			foldOf[a] = foldOf[b]
		case foldOf[b] < 0:
			foldOf[b] = foldOf[a]
		}
	}
	return seq.At(foldOf, groups)
}

// Right is the share of the held-out comparisons that come out in the right order.
func (c Check) Right() float64 {
	right, total := 0.0, 0.0
	for _, pair := range c.HeldOut {
		if !pair.Tied {
			right += pair.Weight * stats.Indicator(pair.Lead > 0)
			total += pair.Weight
		}
	}
	return right / cmp.Or(total, 1)
}

// Significance is the held-out winners' mean lead, in standard errors.
func (c Check) Significance() float64 {
	sum, squares := 0.0, math.SmallestNonzeroFloat32
	for _, pair := range c.HeldOut {
		sum += pair.Weight * pair.Lead
		squares += pair.Weight * stats.Square(pair.Lead)
	}
	return sum / math.Sqrt(squares)
}

// Gain multiplies scores that have this spread and this correlation with what a person sees,
// so that the rest of it has a variance of 1.
func Gain(correlation, spread float64) float64 {
	return correlation / math.Sqrt(1-stats.Square(correlation)) / (spread + math.SmallestNonzeroFloat32)
}

func (c Check) logLikelihood(gain float64) (total float64) {
	for _, pair := range seq.Spaced(c.HeldOut, 2000) {
		total += pair.Weight * logNormalCDF(gain*pair.Lead/math.Sqrt2)
	}
	return total
}

// Residual returns what a comparison says of the two items' difference in what the scores miss, and its variance.
func (p HeldOutPair) Residual(gain float64) (residual, variance float64) {
	z := stats.Clamp(gain*p.Lead/math.Sqrt2, -3, 3)
	information := inverseMills(z) * inverseMills(-z)
	return math.Sqrt2 * inverseMills(z) / information, 2 / information / p.Weight
}
