package likelihood

import (
	"cmp"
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

// raterEffects is a two-way model: a rating is its item's value, plus its rater's bias, plus an error.
type raterEffects struct {
	ratings  []float64
	truths   []Truth
	raters   []int   // each record's rater
	byRater  [][]int // each rater's records
	bias     []float64
	means    []float64 // each truth's mean rating, less its raters' biases
	variance struct{ item, rater, error float64 }
	// absorbed is the share of a residual that the biases took up, once they are fitted to the residuals.
	absorbed float64
	freedom  float64 // of the error's variance
	repeated bool    // enough items have several ratings to measure the error
}

// newRaterEffects compares raters only where they rated the same items. Elsewhere, one may have seen better ones.
func newRaterEffects(ctx context.Context, s Scores, truths []Truth) (*raterEffects, error) {
	const fewestRepeats = 5
	if s.Raters == nil {
		s.Raters = make([]string, len(s.Items))
	}
	e := &raterEffects{ratings: s.Values, truths: truths}
	e.raters, e.byRater = seq.Group(s.Raters)
	e.bias = make([]float64, len(e.byRater))
	squares, freedom, err := e.fitBiases(ctx, make([]float64, len(truths)), 0)
	between := stat.Variance(e.means, nil)
	e.freedom, e.repeated = freedom, freedom >= fewestRepeats
	e.variance.error = between / 2
	if e.repeated {
		e.variance.error = squares / freedom
	}
	e.variance.item = max(between-e.variance.error*e.meanInverseCount(), 0)
	return e, err
}

// counts returns each item's number of ratings.
func (e *raterEffects) counts() []float64 {
	return seq.Map(e.truths, func(t Truth) float64 { return float64(len(t.Records)) })
}

func (e *raterEffects) meanInverseCount() float64 {
	return stats.Mean(seq.Map(e.truths, func(t Truth) float64 { return 1 / float64(len(t.Records)) }))
}

// reliability is that of the items' means, or 0 if no repeats have measured it.
func (e *raterEffects) reliability() float64 {
	if !e.repeated || e.variance.item == 0 {
		return 0
	}
	return e.variance.item / (e.variance.item + e.variance.error*e.meanInverseCount())
}

// withinItems returns, for each rater, the sum of values less their items' own. It also returns
// the sum of their squares. An item's own value is its mean, with so many more values of 0.
func (e *raterEffects) withinItems(value func(item, record int) float64, zeros float64, sums []float64) (squares float64) {
	clear(sums)
	for i, truth := range e.truths {
		own := 0.0
		for _, record := range truth.Records {
			own += value(i, record)
		}
		own /= float64(len(truth.Records)) + zeros
		squares += zeros * own * own
		for _, record := range truth.Records {
			deviation := value(i, record) - own
			sums[e.raters[record]], squares = sums[e.raters[record]]+deviation, squares+deviation*deviation
		}
	}
	return squares
}

// fitBiases fits random effects, with their variance by MacKay's iteration. Each item's expected
// value counts as so many ratings of it. It returns the errors' sum of squares, and its degrees of freedom.
func (e *raterEffects) fitBiases(ctx context.Context, expected []float64, trust float64) (squares, freedom float64, err error) {
	const rounds = 20
	count := float64(len(e.byRater))
	moments, information, scratch := make([]float64, len(e.bias)), make([]float64, len(e.bias)), make([]float64, len(e.bias))
	e.withinItems(func(i, record int) float64 { return e.ratings[record] - expected[i] }, trust, moments)
	floats.AddConst(-stats.Mean(moments), moments)
	for _, truth := range e.truths {
		for _, record := range truth.Records {
			information[e.raters[record]] += (1 - 1/(float64(len(truth.Records))+trust)) * count / max(count-1, 1)
		}
	}
	for round, penalty := 0, 1.0; ; round++ {
		measured := 0.0 // how many biases the ratings determine
		if count > 1 {
			bias, err := linalg.SolveCG(ctx, func(dst, src matrix.F64) {
				e.withinItems(func(_, record int) float64 { return src.Data[e.raters[record]] }, trust, dst.Data)
				linalg.Axpy(penalty, src.Data, dst.Data)
			}, matrix.Column(moments), linalg.CGSettings{Tolerance: 1e-5, Precondition: func(dst, src matrix.F64) {
				for r, value := range src.Data {
					dst.Data[r] = value / (information[r] + penalty)
				}
			}})
			if err != nil {
				return 0, 0, err
			}
			e.bias, measured = bias.Data, (count-1)*stats.Mean(seq.Map(information, func(own float64) float64 { return own / (own + penalty) }))
		}
		squares = e.withinItems(func(i, record int) float64 { return e.ratings[record] - expected[i] - e.bias[e.raters[record]] }, trust, scratch)
		freedom = float64(len(e.ratings)) - measured - float64(len(e.truths))*stats.Indicator(trust == 0)
		e.absorbed = measured / float64(
			len(e.ratings),
		) * trust / (trust + float64(len(e.ratings))/float64(len(e.truths)) - 1 + 1e-9)
		e.variance.rater = linalg.Dot(e.bias, e.bias) / max(measured, 1e-9)
		next := stats.Clamp(squares/max(freedom, 1)/(e.variance.rater+math.SmallestNonzeroFloat32), 0.01, 1e6)
		if measured == 0 || round == rounds || math.Abs(next-penalty) < 0.005*(penalty+stats.Mean(information)) {
			break
		}
		penalty = next
	}
	floats.AddConst(-stats.Mean(seq.At(e.bias, e.raters)), e.bias)
	e.means = seq.Map(e.truths, func(t Truth) float64 { return t.Value - stats.Mean(seq.At(e.bias, seq.At(e.raters, t.Records))) })
	return squares, freedom, nil
}

// refine also compares raters through what the features predict for their items. It tells whether that moved the means much.
func (e *raterEffects) refine(ctx context.Context, predicted []float64) (moved bool, err error) {
	if len(e.byRater) < 2 || len(e.ratings) < 4*len(e.byRater) { // with fewer, a bias would only absorb its own ratings' errors
		return false, nil
	}
	before, residuals := *e, stats.Minus(e.means, predicted)
	missed, trust := stats.Square(stats.RMS(residuals)), 1.0
	if e.repeated {
		trust = stats.Clamp(e.variance.error/max(missed-e.variance.error*e.meanInverseCount(), missed/4, math.SmallestNonzeroFloat32), 0.01, 4)
	}
	expected := slices.Clone(predicted)
	floats.AddConst(stats.Mean(residuals), expected)
	floats.Add(expected, e.selection(predicted, residuals))
	if _, _, err = e.fitBiases(ctx, expected, trust); stats.Square(stats.RMS(stats.Minus(e.means, before.means))) < missed/50 {
		*e = before
		return false, err
	}
	return true, err
}

// selection returns the part of each residual that goes with who rated the item, and is no bias.
// Items that were chosen for being better look better, and are better still than they look.
func (e *raterEffects) selection(predicted, residuals []float64) []float64 {
	itemOf, explained := make([]int, len(e.ratings)), make([]float64, len(e.byRater))
	for i, truth := range e.truths {
		for _, record := range truth.Records {
			itemOf[record] = i
		}
	}
	center, sd := stat.MeanStdDev(predicted, nil)
	sd = cmp.Or(sd, 1)
	items := seq.Map(e.byRater, func(records []int) []int { return seq.Distinct(seq.At(itemOf, records)) })
	shifts := seq.Map(items, func(items []int) float64 { return stats.Mean(seq.At(predicted, items)) - center })
	// The raters' items must differ by more than chance would have them.
	chiSquare, freedom := 0.0, float64(len(shifts)-1)
	for r, shift := range shifts {
		chiSquare += float64(len(items[r])) * stats.Square(shift/sd)
	}
	if chiSquare < freedom+3*math.Sqrt(2*freedom)+2 {
		return make([]float64, len(predicted))
	}
	for r, shift := range shifts {
		most := 2 * shift * stat.Variance(residuals, nil) / (sd * sd)
		explained[r] = stats.Clamp(stats.Mean(seq.At(residuals, items[r]))-stats.Mean(residuals), min(most, 0), max(most, 0))
	}
	return seq.Map(e.truths, func(t Truth) float64 { return stats.Mean(seq.At(explained, seq.At(e.raters, t.Records))) })
}

// noiseOfMeans returns the relative variance of means of so many ratings. It has
// a floor: the features never explain all of an item's value, however many rate it.
func noiseOfMeans(between, within float64, counts []float64) []float64 {
	const unexplained = 0.15
	noise := seq.Map(counts, func(count float64) float64 { return unexplained*between + within/count + math.SmallestNonzeroFloat32 })
	if slices.Min(noise) == slices.Max(noise) {
		return linalg.Ones(len(counts)).Data
	}
	linalg.Scale(1/stats.Mean(noise), noise)
	return noise
}
