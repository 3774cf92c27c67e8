package likelihood

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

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

// Worth is the posterior of the correlation between the scores and the strengths.
type Worth struct {
	PC, Low, High float64
	// NoSignal is the probability that the features tell nothing.
	NoSignal float64
	// Reliability is the strengths' share of the variance in what a person sees at one moment.
	Reliability float64
	// Margin is the distance from its score within which 90% of the items have their strength.
	Margin float64
}

// Worth takes the standard deviation of the scores that it is asked about. It is nil if the check cannot tell.
//
// The share of the pairs that come out right depends on how close the pairs were. How fast the chance of a win
// rises with the lead does not. With the scores' spread, that gives their correlation with what a person sees
// at one moment, and the person's reliability then gives that with the strengths.
func (c Check) Worth(spread float64) *Worth {
	const steps, most, rise = 48, 0.94, 3
	if c.variances == nil {
		return nil
	}
	// The evidence counts only as far as the held-out comparisons bear it out.
	const borneOut = 1.5 // standard errors
	c.noSignal = 1 - (1-c.noSignal)*stats.Clamp(c.Significance()/borneOut, 0, 1)
	seen := stats.Curve{X: seq.Tabulate(steps+1, func(step int) float64 { return most * float64(step) / steps })}
	seen.Y = seq.Map(seen.X, func(correlation float64) float64 { return c.logLikelihood(Gain(correlation, spread)) })
	var logWeights, correlations, variances []float64
	for _, correlation := range seen.X[1:] {
		for _, v := range c.variances {
			reliability := reliabilityOf(v.variance)
			// Features that tell anything of a taste usually tell much, so the prior rises with the correlation.
			logPrior := rise*math.Log(correlation) + v.logWeight
			logWeights = append(logWeights, logPrior+seen.At(correlation*math.Sqrt(reliability)))
			correlations, variances = append(correlations, correlation), append(variances, v.variance)
		}
	}
	weights := normalized(logWeights)
	quantile := func(p float64) float64 {
		if p <= c.noSignal {
			return 0
		}
		return stat.Quantile((p-c.noSignal)/(1-c.noSignal), stat.Empirical, correlations, weights)
	}
	w := &Worth{NoSignal: c.noSignal, PC: (1 - c.noSignal) * stat.Mean(correlations, weights)}
	w.Low, w.High = min(quantile(0.025), w.PC), max(quantile(0.975), w.PC)
	w.Reliability = stat.Mean(seq.Map(variances, reliabilityOf), weights)
	// The posterior has a long tail toward 0, which would make every interval too wide, so this takes its median.
	// Near 1 it rests mostly on the usual reliability, and is not trusted.
	const mostTrusted = 0.88
	trusted := min(quantile(0.5), mostTrusted)
	errorSDs := seq.Map(c.variances, func(v weighted) float64 {
		return math.Sqrt(v.variance - 2*trusted*spread*math.Sqrt(v.variance) + stats.Square(spread))
	})
	// The weights have a row for each correlation, and a column for each variance.
	chances := make([]float64, len(c.variances))
	for row := range slices.Chunk(weights, len(chances)) {
		floats.Add(chances, row)
	}
	w.Margin = mixtureMargin(errorSDs, chances)
	return w
}

// mixtureMargin is the size that 90% of some errors stay within, if they are normal
// and have each of these standard deviations with its chance.
// Such errors have long tails, so a normal margin from their mean square would be too wide.
func mixtureMargin(sds, chances []float64) float64 {
	const coverage, steps, halvings = 0.9, 8, 24
	margin, _ := stats.Minimize(func(margin float64) float64 {
		within := seq.Map(sds, func(sd float64) float64 { return math.Erf(margin / sd / math.Sqrt2) })
		return math.Abs(floats.Dot(within, chances) - coverage)
	}, 0, Normal90*slices.Max(sds), steps, halvings)
	return margin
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
