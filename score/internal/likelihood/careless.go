package likelihood

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/fisher"
	"facefold/internal/seq"
	"facefold/score/internal/stats"
)

// FewestJudged is the number of answers from which a rater can be found careless.
const FewestJudged = 8

// Careless marks the raters whose answers are better explained without the items, or with the scale reversed.
//
// A rater's gain and noise show in their correlation with the others, and in their spread. A careful rater's are drawn
// from around the panel's, a reversed one's correlation is the opposite, and a random or constant one has none.
func Careless(conducts []Conduct) []bool {
	const fewestRaters, rounds, leastUsual, mostShare = 3, 6, 0.2, 0.6
	careless := make([]bool, len(conducts))
	places := seq.Where(len(conducts), func(r int) bool {
		return conducts[r].Answers >= FewestJudged && conducts[r].XX > 0
	})
	if len(places) < fewestRaters { // of two who disagree, either may be right
		return careless
	}
	judged := seq.At(conducts, places)

	// It starts from those who agree most, so that several careless raters cannot hide each other.
	middle := stats.Quantile(0.5, seq.Map(judged, Conduct.Correlation))
	careful := seq.Map(judged, func(c Conduct) float64 { return stats.Indicator(c.Correlation() >= middle) })
	panel := newRaterMixture(judged, careful)
	panel.carelessOdds = usualCarelessOdds
	for range rounds {
		if panel.correlation < leastUsual {
			return careless
		}
		careful = seq.Map(judged, panel.chanceOfCareful)
		panel = newRaterMixture(judged, careful)
	}
	for at, c := range judged {
		careless[places[at]] = careful[at] < 0.5 && c.Correlation() < mostShare*panel.correlation
	}
	return careless
}

const usualCarelessOdds = 0.15

// raterMixture describes a panel's careful raters, and how common the others are.
type raterMixture struct {
	correlation, variance float64
	carelessOdds          float64
}

// newRaterMixture takes each rater's probability of being careful.
func newRaterMixture(conducts []Conduct, careful []float64) raterMixture {
	const worth = 6 // of the usual odds, in raters
	median := func(of func(Conduct) float64) float64 {
		values, weights := seq.Map(conducts, of), seq.Map(careful, func(weight float64) float64 { return weight + 1e-9 })
		stat.SortWeighted(values, weights)
		return stat.Quantile(0.5, stat.Empirical, values, weights)
	}
	count := floats.Sum(careful)
	return raterMixture{
		correlation:  median(Conduct.Correlation),
		variance:     median(func(c Conduct) float64 { return c.YY/float64(c.Answers-1) + math.SmallestNonzeroFloat32 }),
		carelessOdds: (float64(len(conducts)) - count + worth*usualCarelessOdds) / (count + worth),
	}
}

// chanceOfCareful takes the correlation's Fisher transform and the spread's logarithm for independent and normal.
func (m raterMixture) chanceOfCareful(c Conduct) float64 {
	// Careful raters differ by this share of the usual transform, and careless ones may have any spread.
	const amongCareful, usualSpread, anySpread, leastRatio = 0.25, 0.35, 1.0, 0.1
	const randomShare = 2.0 / 3
	n, z, usual := float64(c.Answers), fisher.Z(c.Correlation()), fisher.Z(min(m.correlation, 0.95))
	logRatio := math.Log(max(math.Sqrt(c.YY/(n-1)/m.variance), leastRatio))
	logDensity := func(mean, sd, spreadSD float64) float64 {
		ofCorrelation := distuv.Normal{Mu: mean, Sigma: math.Sqrt(sd*sd + 1/(n-3))}
		ofSpread := distuv.Normal{Sigma: math.Sqrt(spreadSD*spreadSD + 0.5/(n-1))}
		return ofCorrelation.LogProb(z) + ofSpread.LogProb(logRatio)
	}
	return normalized([]float64{
		logDensity(usual, amongCareful*usual, usualSpread),
		logDensity(0, 0, anySpread) + math.Log(m.carelessOdds*randomShare),
		logDensity(-usual, amongCareful*usual, usualSpread) + math.Log(m.carelessOdds*(1-randomShare)),
	})[0]
}
