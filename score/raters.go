package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/pick"
)

// panel splits each single rating into its item's value, its rater's bias, and an error.
type panel struct {
	raters   []int   // each record's rater
	byRater  [][]int // each rater's records
	bias     []float64
	values   []float64 // each truth's mean rating, less its raters' biases
	variance struct{ item, rater, error float64 }
	// repeated is set if items have enough ratings in common to measure the error.
	repeated bool
}

// Agreement says how far raters agree, as intraclass correlations of absolute agreement.
type Agreement struct {
	Raters int `json:"raters"`
	// Single is ICC(2,1), for one rater's rating; Mean is ICC(2,k), for an item's mean rating.
	Single float64 `json:"icc_single"`
	Mean   float64 `json:"icc_mean"`
}

func (r Ratings) splitByRater() (own, others Ratings) {
	rater := r.Rater
	r.Rater = ""
	return r.records(func(record int) bool { return r.Raters[record] == rater }), r.records(func(record int) bool { return r.Raters[record] != rater })
}

func newPanel(r Ratings, truths []Truth) *panel {
	p := &panel{}
	if r.Raters == nil {
		r.Raters = make([]string, len(r.Items))
	}
	p.raters, p.byRater = number(r.Raters)
	p.fitBiases(r.Values, truths)
	squares, share := 0.0, 0.0
	for i, truth := range truths {
		share += 1 / float64(len(truth.records)*len(truths))
		for _, record := range truth.records {
			squares += square(r.Values[record] - p.bias[p.raters[record]] - p.values[i])
		}
	}
	const fewestRepeats = 5
	between, freedom := stat.Variance(p.values, nil), len(r.Values)-len(truths)-len(p.byRater)+1
	if p.variance.error, p.repeated = between/2, freedom >= fewestRepeats; p.repeated {
		p.variance.error = squares / float64(freedom)
	}
	p.variance.item = max(between-p.variance.error*share, 0)
	if len(p.byRater) > 1 {
		p.variance.rater = max(stat.Variance(p.bias, nil)-p.variance.error*float64(len(p.byRater))/float64(len(r.Values)), 0)
	}
	return p
}

// fitBiases alternates between items and raters. Both are shrunk a little, so
// that raters with no item in common are still compared, through their means.
func (p *panel) fitBiases(ratings []float64, truths []Truth) {
	const rounds, itemShrinkage, raterShrinkage = 50, 0.5, 2
	center, effect := mean(ratings), make([]float64, len(ratings))
	p.bias = make([]float64, len(p.byRater))
	unbiased := func(truth Truth) (total float64) {
		for _, record := range truth.records {
			total += ratings[record] - p.bias[p.raters[record]]
		}
		return total
	}
	for round := 0; round < rounds && len(p.byRater) > 1; round++ {
		for _, truth := range truths {
			count := float64(len(truth.records))
			value := center + (unbiased(truth)-count*center)/(count+itemShrinkage)
			for _, record := range truth.records {
				effect[record] = value
			}
		}
		for rater, records := range p.byRater {
			p.bias[rater] = sum(minus(pick.At(ratings, records), pick.At(effect, records))) / (float64(len(records)) + raterShrinkage)
		}
	}
	usual := mean(pick.At(p.bias, p.raters))
	p.bias = tabulate(len(p.bias), func(rater int) float64 { return p.bias[rater] - usual })
	p.values = tabulate(len(truths), func(i int) float64 { return unbiased(truths[i]) / float64(len(truths[i].records)) })
}

// noise returns the relative variance of each item's mean, given its number of ratings.
func (p *panel) noise(truths []Truth) []float64 {
	counts := tabulate(len(truths), func(i int) float64 { return float64(len(truths[i].records)) })
	return noiseOfMeans(p.variance.item, p.variance.error, counts)
}

// noiseOfMeans leaves a floor: the features never explain all of an item's true value, however many rate it.
func noiseOfMeans(between, within float64, counts []float64) []float64 {
	const unexplained = 0.15
	noise := tabulate(len(counts), func(i int) float64 { return unexplained*between + within/counts[i] + math.SmallestNonzeroFloat32 })
	if slices.Min(noise) == slices.Max(noise) {
		return ones(len(counts)).Data
	}
	linalg.Scale(1/mean(noise), noise)
	return noise
}

func (p *panel) agreement(truths []Truth) *Agreement {
	if !p.repeated || len(p.byRater) < 2 {
		return nil
	}
	v, each := p.variance, float64(len(p.raters))/float64(len(truths))
	return &Agreement{len(p.byRater), v.item / (v.item + v.rater + v.error), v.item / (v.item + (v.rater+v.error)/each)}
}
