package likelihood

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/seq"
	"facefold/score/internal/stats"
)

// Agreement says how far raters agree. Each figure has a 95% interval.
type Agreement struct {
	Raters int `json:"raters"`
	// Ratings on a scale get intraclass correlations of absolute agreement, for one rating and for a mean of K.
	// K is the harmonic mean of the items' numbers of raters.
	Single     float64 `json:"icc_single"`
	SingleLow  float64 `json:"icc_single_low"`
	SingleHigh float64 `json:"icc_single_high"`
	Mean       float64 `json:"icc_mean"`
	MeanLow    float64 `json:"icc_mean_low"`
	MeanHigh   float64 `json:"icc_mean_high"`
	K          float64 `json:"k,omitzero"`
}

// Alpha is Krippendorff's, for classes or the winners of pairs, with its 95% interval.
type Alpha struct {
	Raters int `json:"raters"`
	// Units counts the items or pairs that several raters answered.
	Units int     `json:"units"`
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

func (e *raterEffects) agreement() *Agreement {
	v, k := e.variance, 1/e.meanInverseCount()
	ofMean := func(single float64) float64 { return k * single / (1 + (k-1)*single) }
	single := v.item / (v.item + v.rater + v.error + math.SmallestNonzeroFloat32)
	low, high := single, single
	if single < 1 {
		low, high = e.singleInterval(single, k)
	}
	return &Agreement{len(e.byRater), single, low, high, ofMean(single), ofMean(low), ofMean(high), k}
}

// singleInterval follows McGraw and Wong (1996), from the mean squares that the
// variances imply, and Satterthwaite's degrees of freedom.
func (e *raterEffects) singleInterval(single, k float64) (low, high float64) {
	v, n, raters := e.variance, float64(len(e.means)), float64(len(e.byRater))
	ofItems, ofRaters := k*v.item+v.error, n*v.rater+v.error
	a := k * single / (n * (1 - single))
	fromRaters, fromError := a*ofRaters, (1+a*(n-1))*v.error
	scatter := stats.Square(fromRaters)/(raters-1) + stats.Square(fromError)/e.freedom
	freedom := max(stats.Square(fromRaters+fromError)/(scatter+math.SmallestNonzeroFloat32), 1)
	end := func(quantile float64) float64 {
		items := ofItems / distuv.F{D1: n - 1, D2: freedom}.Quantile(quantile)
		total := k*ofRaters + (k*n-k-n)*v.error + n*items
		return stats.Clamp(n*(items-v.error)/(total+math.SmallestNonzeroFloat32), 0, 1)
	}
	return end(0.975), end(0.025)
}

// oneOfEachRater keeps each rater's first among some records.
func oneOfEachRater(records []int, raters []string) []int {
	_, byRater := seq.Group(seq.At(raters, records))
	return seq.Map(byRater, func(own []int) int { return records[own[0]] })
}

// unit sums up the answers to one question.
type unit struct {
	counts map[int]float64
	// disagreement is the number of ordered pairs of answers that differ, over one less than the answers.
	disagreement float64
}

// newAlpha takes the answers to each question, one from each rater. It is nil if few have several, or all are the same.
// Its interval is from a bootstrap over the questions.
func newAlpha(random *rand.Rand, answers [][]int, raters int) *Alpha {
	const fewest, draws, mostDrawn = 5, 400, 2000
	units := seq.Map(seq.Filter(answers, func(given []int) bool { return len(given) > 1 }), newUnit)
	value := alphaOf(units)
	if len(units) < fewest || !stats.Finite(value) {
		return nil
	}
	// A smaller resample spreads more, by a known factor.
	size := min(len(units), mostDrawn)
	narrowing := math.Sqrt(float64(size) / float64(len(units)))
	resampled := []float64{value}
	for range draws {
		drawn := alphaOf(seq.Tabulate(size, func(int) unit { return units[random.IntN(len(units))] }))
		if stats.Finite(drawn) {
			resampled = append(resampled, value+narrowing*(drawn-value))
		}
	}
	return &Alpha{raters, len(units), value, stats.Quantile(0.025, resampled), stats.Quantile(0.975, resampled)}
}

func newUnit(answers []int) unit {
	u, n := unit{counts: map[int]float64{}}, float64(len(answers))
	for _, answer := range answers {
		u.counts[answer]++
	}
	u.disagreement = differingPairs(u.counts) / (n - 1)
	return u
}

// differingPairs counts the ordered pairs of answers that differ.
func differingPairs(counts map[int]float64) float64 {
	total, same := 0.0, 0.0
	for _, count := range counts {
		total += count
		same += count * count
	}
	return total*total - same
}

func alphaOf(units []unit) float64 {
	counts, observed, total := map[int]float64{}, 0.0, 0.0
	for _, u := range units {
		observed += u.disagreement
		for answer, count := range u.counts {
			counts[answer] += count
			total += count
		}
	}
	return 1 - observed*(total-1)/differingPairs(counts)
}
