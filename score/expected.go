package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/score/internal/stats"
)

// This file carries what the held-out ratings show over to the unrated items.

// heldOutLine is the regression of the ratings on their held-out scores.
type heldOutLine struct {
	slope float64
	// missed is the variance about the line, of what the scores estimate, and scale is that over the posterior's.
	missed, scale float64
}

// heldOutLine starts from a posterior's slope of 1, and believes another only as far as the ratings show it.
func (f *Fit) heldOutLine() heldOutLine {
	const doubt = 4
	given, _ := f.fit.WithoutMistakes()
	predicted, posterior := f.fit.Predicted, f.fit.Posterior
	spread := stat.PopVariance(predicted, nil) + math.SmallestNonzeroFloat32
	missedAt := func(slope float64) float64 {
		return stat.PopVariance(floats.AddScaledTo(make([]float64, len(given)), given, -slope, predicted), nil)
	}
	n := float64(len(given))
	shown := stat.Covariance(given, predicted, nil) * (n - 1) / n / spread
	departure := stats.Square(shown-1) * spread * float64(f.groupCount())
	slope := max(1+(shown-1)*departure/(departure+doubt*missedAt(shown)+math.SmallestNonzeroFloat32), 0)
	missed := missedAt(slope) * f.fit.EstimandShare()
	foreseen := stats.Mean(posterior.Variance) + posterior.Noise*stats.Mean(f.fit.Observations.Noise)
	return heldOutLine{slope, missed, missed / foreseen}
}

// expectedCorrelation is √(s²/(s² + v)) over the rest, for the variance s² of their scores and v of their errors.
// The posterior gives v, scaled to fit the held-out errors.
// It also returns what would be left, from related ratings, if the features told nothing.
func (f *Fit) expectedCorrelation(r rest) (expected, withoutFeatures float64) {
	line := f.heldOutLine()
	if r.items == nil { // it is then about new items such as the rated ones
		explained := stats.Square(line.slope) * stat.PopVariance(f.fit.Predicted, nil)
		return math.Sqrt(explained / (explained + line.missed + math.SmallestNonzeroFloat32)), 0
	}
	scores, informed, ofInformed := r.scores(), f.informed(), f.likeTheRest().heldOutLine()
	floats.AddConst(-stats.Mean(scores), scores)
	claimed, related, missed := slices.Clone(scores), make([]float64, len(scores)), make([]float64, len(scores))
	for i, e := range r.estimates {
		one, isInformed := informed[r.items[i]]
		if !isInformed {
			claimed[i] *= line.slope
			missed[i] = line.scale * (e.Variance + f.fit.Posterior.Noise)
			continue
		}
		missed[i] = ofInformed.scale * one.Variance
		if f.heldOutHadToo(one) {
			claimed[i] *= ofInformed.slope
		} else { // help that the held-out scores lacked is worth what it is, whatever those show
			related[i] = scores[i]
		}
	}
	unit := math.Sqrt(stat.Variance(scores, nil)*(stat.Variance(claimed, nil)+stats.Mean(missed)) + 1e-300)
	correlation := func(truths []float64) float64 { return stats.Clamp(stat.Covariance(scores, truths, nil)/unit, 0, 1) }
	return correlation(claimed), correlation(related)
}
