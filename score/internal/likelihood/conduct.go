package likelihood

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// Conduct compares one rater's answers y with the x that the features and the other raters give the same items.
type Conduct struct {
	Rater   string
	Answers int
	// XX, XY and YY are the sums of squares and products, about the rater's means.
	XX, XY, YY float64
	// Bias is how much higher this rater rates, and Spread is their ratings' standard deviation.
	// Both are NaN without a scale.
	Bias, Spread float64
}

// Correlation is 0 if either side does not vary.
func (c Conduct) Correlation() float64 {
	if r := c.XY / math.Sqrt(c.XX*c.YY); stats.Finite(r) {
		return stats.Clamp(r, -1, 1)
	}
	return 0
}

// Panelled is a likelihood whose records may name their raters.
type Panelled interface {
	// Conducts takes a training on the trusted raters' answers. Only those count as others.
	Conducts(ctx context.Context, p Problem, t Training, trusted map[string]bool) ([]Conduct, error)
}

// featuresWorth is how many other raters the features' prediction of an item counts for.
const featuresWorth = 2

// Predictions returns each item's outputs as they are without its own ratings.
func (t Training) Predictions(ctx context.Context, p Problem, items []int) (matrix.F64, error) {
	return t.orMeans(ctx, p.Inputs, t.Posterior.HeldOut, items)
}

// othersMean returns, for each record,
// the mean of the features' prediction of its item and the other trusted raters' values.
func othersMean(items, raters []int, values, predicted []float64, trusted []bool) []float64 {
	means := make([]float64, len(items))
	ownSums, ownCounts := make([]float64, len(trusted)), make([]float64, len(trusted))
	_, byItem := seq.Group(items)
	for _, records := range byItem {
		sum, count := featuresWorth*predicted[records[0]], float64(featuresWorth)
		for _, record := range records {
			if rater := raters[record]; trusted[rater] {
				sum += values[record]
				count++
				ownSums[rater] += values[record]
				ownCounts[rater]++
			}
		}
		for _, record := range records {
			means[record] = (sum - ownSums[raters[record]]) / (count - ownCounts[raters[record]])
		}
		for _, record := range records {
			ownSums[raters[record]], ownCounts[raters[record]] = 0, 0
		}
	}
	return means
}

// numberRaters returns each record's rater, each rater's records, and whether each rater is trusted.
func numberRaters(names []string, trusted map[string]bool) (raters []int, byRater [][]int, isTrusted []bool) {
	raters, byRater = seq.Group(names)
	return raters, byRater, seq.Map(byRater, func(records []int) bool { return trusted[names[records[0]]] })
}

// Conducts implements [Panelled].
func (s Scores) Conducts(ctx context.Context, p Problem, t Training, trusted map[string]bool) ([]Conduct, error) {
	const usualWorth = 3 // ratings without bias, beside a rater's own
	places, items := seq.Index(s.Items)
	latent, err := t.Predictions(ctx, p, items)
	if err != nil {
		return nil, err
	}
	predicted := seq.At(seq.Map(latent.Data, t.Warp.Inverse), places)
	raters, byRater, isTrusted := numberRaters(s.Raters, trusted)
	unbiased := slices.Clone(s.Values)
	for _, records := range byRater {
		bias := floats.Sum(
			stats.Minus(seq.At(s.Values, records), seq.At(predicted, records)),
		) / float64(
			len(records)+usualWorth,
		)
		for _, record := range records {
			unbiased[record] -= bias
		}
	}
	expected := othersMean(places, raters, unbiased, predicted, isTrusted)
	return seq.Map(byRater, func(records []int) Conduct {
		x, y := seq.At(expected, records), seq.At(s.Values, records)
		c := Conduct{Rater: s.Raters[records[0]], Answers: len(records), Spread: stat.StdDev(y, nil)}
		meanX, _ := stats.MeanSD(x, nil)
		meanY, _ := stats.MeanSD(y, nil)
		floats.AddConst(-meanX, x)
		floats.AddConst(-meanY, y)
		c.XX, c.XY, c.YY, c.Bias = linalg.Dot(x, x), linalg.Dot(x, y), linalg.Dot(y, y), meanY-meanX
		return c
	}), nil
}

// Conducts implements [Panelled]. Its sums are over one-hot rows, so that the correlation is close to Cohen's kappa.
func (c Classes) Conducts(ctx context.Context, p Problem, t Training, trusted map[string]bool) ([]Conduct, error) {
	places, items := seq.Index(c.Items)
	outputs, err := t.Predictions(ctx, p, items)
	if err != nil {
		return nil, err
	}
	raters, byRater, isTrusted := numberRaters(c.Raters, trusted)
	known := seq.Distinct(
		seq.At(c.Labels, seq.Where(len(raters), func(record int) bool { return isTrusted[raters[record]] })),
	)
	expected, best := make([]string, len(c.Items)), slices.Repeat([]float64{math.Inf(-1)}, len(c.Items))
	for k, class := range known {
		given := seq.Map(c.Labels, func(label string) float64 { return stats.Indicator(label == class) })
		for record, share := range othersMean(places, raters, given, seq.At(outputs.Col(k), places), isTrusted) {
			if share > best[record] {
				expected[record], best[record] = class, share
			}
		}
	}
	return seq.Map(byRater, func(records []int) Conduct {
		x, y := seq.At(expected, records), seq.At(c.Labels, records)
		return Conduct{
			c.Raters[records[0]],
			len(records),
			oneHotProduct(x, x),
			oneHotProduct(x, y),
			oneHotProduct(y, y),
			math.NaN(),
			math.NaN(),
		}
	}), nil
}

// oneHotProduct sums the products of two lists' one-hot rows, each about its mean.
func oneHotProduct(a, b []string) (sum float64) {
	counts := map[string]float64{}
	for _, class := range a {
		counts[class]++
	}
	for i, class := range b {
		sum += stats.Indicator(a[i] == class) - counts[class]/float64(len(a))
	}
	return sum
}

// Conducts implements [Panelled]. A win is 1, and is compared with the lead that the others give the winner.
func (c Comparisons) Conducts(ctx context.Context, p Problem, t Training, trusted map[string]bool) ([]Conduct, error) {
	win := stat.StdDev(t.Observations.Y.Data, nil) // about what a win against an equal says of an item's value
	strengths, err := t.Predictions(ctx, p, c.items)
	if err != nil {
		return nil, err
	}
	// Each pair is a record for its winner, and then one for its loser.
	var places []int
	var names []string
	var results []float64
	for _, pair := range c.pairs {
		places = append(places, pair.winner, pair.loser)
		names = append(names, c.raters[pair.answer], c.raters[pair.answer])
		results = append(results, strengths.Data[pair.loser]+win, strengths.Data[pair.winner]-win)
	}
	raters, byRater, isTrusted := numberRaters(names, trusted)
	expected := othersMean(places, raters, results, seq.At(strengths.Data, places), isTrusted)
	return seq.Map(byRater, func(records []int) Conduct {
		conduct := Conduct{Rater: names[records[0]], Bias: math.NaN(), Spread: math.NaN()}
		answers := map[int]bool{}
		for sides := range slices.Chunk(records, 2) {
			pair, lead := c.pairs[sides[0]/2], expected[sides[0]]-expected[sides[1]]
			answers[pair.answer] = true
			conduct.XX += pair.weight * lead * lead
			conduct.XY += pair.weight * lead
			conduct.YY += pair.weight * stats.Indicator(!pair.tied)
		}
		conduct.Answers = len(answers)
		return conduct
	}), nil
}
