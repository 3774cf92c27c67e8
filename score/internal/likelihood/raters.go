package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/score/internal/stats"
)

// raterEffects is a two-way model: a rating is its item's value, plus its rater's bias, plus an error.
type raterEffects struct {
	raters   []int   // each record's rater
	byRater  [][]int // each rater's records
	bias     []float64
	means    []float64 // each truth's mean rating, less its raters' biases
	variance struct{ item, rater, error float64 }
	repeated bool // enough items have several ratings to measure the error
}

// Agreement says how far raters agree, as intraclass correlations of absolute agreement.
type Agreement struct {
	Raters int     `json:"raters"`
	Single float64 `json:"icc_single"`
	Mean   float64 `json:"icc_mean"`
}

func newRaterEffects(s Scores, truths []Truth) *raterEffects {
	const fewestRepeats = 5
	if s.Raters == nil {
		s.Raters = make([]string, len(s.Items))
	}
	e := &raterEffects{}
	e.raters, e.byRater = seq.Group(s.Raters)
	e.fitBiases(s.Values, truths)
	squares, meanInverseCount := 0.0, 0.0
	for i, truth := range truths {
		meanInverseCount += 1 / float64(len(truth.Records)*len(truths))
		for _, record := range truth.Records {
			squares += stats.Square(s.Values[record] - e.bias[e.raters[record]] - e.means[i])
		}
	}
	between, freedom := stat.Variance(e.means, nil), len(s.Values)-len(truths)-len(e.byRater)+1
	e.variance.error, e.repeated = between/2, freedom >= fewestRepeats
	if e.repeated {
		e.variance.error = squares / float64(freedom)
	}
	e.variance.item = max(between-e.variance.error*meanInverseCount, 0)
	if len(e.byRater) > 1 {
		e.variance.rater = max(stat.Variance(e.bias, nil)-e.variance.error*float64(len(e.byRater))/float64(len(s.Values)), 0)
	}
	return e
}

// fitBiases is alternating least squares. Items and raters are shrunk a little, so
// that raters with no item in common are still compared, through their means.
func (e *raterEffects) fitBiases(ratings []float64, truths []Truth) {
	const rounds, itemShrinkage, raterShrinkage = 50, 0.5, 2
	center, effect := stats.Mean(ratings), make([]float64, len(ratings))
	e.bias = make([]float64, len(e.byRater))
	unbiased := func(truth Truth) (total float64) {
		for _, record := range truth.Records {
			total += ratings[record] - e.bias[e.raters[record]]
		}
		return total
	}
	for round := 0; round < rounds && len(e.byRater) > 1; round++ {
		for _, truth := range truths {
			count := float64(len(truth.Records))
			value := center + (unbiased(truth)-count*center)/(count+itemShrinkage)
			for _, record := range truth.Records {
				effect[record] = value
			}
		}
		for rater, records := range e.byRater {
			e.bias[rater] = floats.Sum(stats.Minus(seq.At(ratings, records), seq.At(effect, records))) / (float64(len(records)) + raterShrinkage)
		}
	}
	floats.AddConst(-stats.Mean(seq.At(e.bias, e.raters)), e.bias)
	e.means = seq.Map(truths, func(truth Truth) float64 { return unbiased(truth) / float64(len(truth.Records)) })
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

func (e *raterEffects) agreement() *Agreement {
	if !e.repeated || len(e.byRater) < 2 {
		return nil
	}
	v, each := e.variance, float64(len(e.raters))/float64(len(e.means))
	return &Agreement{len(e.byRater), v.item / (v.item + v.rater + v.error), v.item / (v.item + (v.rater+v.error)/each)}
}
