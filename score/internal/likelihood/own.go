package likelihood

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// leftToFeatures is the most that the features take away from a lone rating. It orders the items that were rated alike.
const leftToFeatures = 0.2

// Normal90 is half the width of a normal 90% interval.
const Normal90 = 1.645

// sampling describes the errors of the items' mean ratings. Its lists are nil for one person's lone ratings.
type sampling struct {
	variances []float64
	freedom   float64   // with which they were measured, or 0 if they are assumed
	limits    []float64 // how far a score may lie from the mean
}

// manyRatings is the number from which an item's mean is what people expect to see, and its own spread is known.
const manyRatings = 10

// newSampling takes the variance of one rating, and each item's number of them.
func newSampling(within, freedom float64, truths []Truth, counts []float64) sampling {
	const inside = 0.9
	variances := seq.Map(counts, func(count float64) float64 { return within / count })
	return sampling{variances, freedom, seq.Tabulate(len(counts), func(i int) float64 {
		if counts[i] >= manyRatings {
			return inside * math.Sqrt(min(within, stats.Square(truths[i].Spread))/counts[i])
		}
		return inside * math.Sqrt(variances[i])
	})}
}

// Unseen returns the ratings as they would be, had their raters' biases been fitted without them.
func (fit Fit) Unseen() []float64 {
	if fit.absorbed == 0 {
		return fit.Given
	}
	residuals := stats.Minus(fit.Given, fit.Predicted)
	return floats.AddScaledTo(residuals, fit.Predicted, 1/(1-fit.absorbed), residuals)
}

// missed is the mean squared held-out error.
func (fit Fit) missed() float64 {
	return stats.Square(stats.RMS(stats.Minus(fit.Unseen(), fit.Predicted))) + math.SmallestNonzeroFloat32
}

// unexplained is what the held-out scores would miss of means without any sampling error.
// That is a difference of two estimates, so it is their posterior mean, given that it cannot be negative.
func (fit Fit) unexplained() float64 {
	const leastShare, rounds = 0.15, 3
	missed, s := fit.missed(), fit.sampling
	if s.freedom == 0 {
		return max(missed-stats.Mean(s.variances), leastShare*missed)
	}
	squares := seq.Map(stats.Minus(fit.Unseen(), fit.Predicted), stats.Square)
	unexplained := missed / 2
	for range rounds {
		// The means of many ratings show it best, and rest least on all raters being equally steady.
		weights := seq.Map(s.variances, func(variance float64) float64 { return 1 / stats.Square(1+variance/unexplained) })
		sampled := stat.Mean(s.variances, weights)
		se := math.Sqrt(2*stats.Square(unexplained)/floats.Sum(weights) + 2*stats.Square(sampled)/s.freedom)
		unexplained = min(se*meanAboveZero((stat.Mean(squares, weights)-sampled)/se), missed)
		unexplained = max(unexplained, missed/1000)
	}
	return unexplained
}

// meanAboveZero is that of a normal variable with this mean and a variance of 1, given that it is positive.
func meanAboveZero(mean float64) float64 { return mean + inverseMills(mean) }

// inverseMills is φ(z)/Φ(z).
func inverseMills(z float64) float64 {
	const farOut = -25
	if z < farOut {
		return -z - 1/z
	}
	return distuv.UnitNormal.Prob(z) / distuv.UnitNormal.CDF(z)
}

// ownScores estimates f + u at the rated items: what the features explain, and
// the item's own deviation. Doubt about a rating limits what it does to others, not to its item.
func (fit Fit) ownScores() (means matrix.F64, margins []float64) {
	residuals := stats.Minus(fit.Given, fit.Predicted)
	var pulls []float64
	if fit.sampling.variances == nil {
		pulls, margins = fit.lonePulls(residuals), make([]float64, len(residuals))
	} else {
		pulls, margins = fit.sampledPulls(residuals)
	}
	means = matrix.Column(seq.Map(stats.Minus(fit.Given, pulls), fit.Warp.Apply))
	if fit.extra.Rows > 0 {
		means = matrix.Beside(means, ownRows(fit.extra, fit.Posterior.HeldOut.Columns(1, 1+fit.extra.Cols)))
	}
	return means, margins
}

// lonePulls returns how far the features move each of one person's ratings.
func (fit Fit) lonePulls(residuals []float64) []float64 {
	sd, noise := stats.TrimmedSD(residuals)+math.SmallestNonzeroFloat32, fit.Discounted().Noise
	return seq.Tabulate(len(residuals), func(i int) float64 {
		own := fit.Posterior.Noise * noise[i]
		pull := leftToFeatures * own / (own + fit.Posterior.Variance[i]) * residuals[i]
		// Deviations have long tails, so a large one is believed the more.
		return pull / (1 + stats.Square(residuals[i]/sd)/4)
	})
}

// sampledPulls weighs each mean against the features by their precisions.
// It also returns the intervals' margins, which are 0 unless repeats have measured the errors.
func (fit Fit) sampledPulls(residuals []float64) (pulls, margins []float64) {
	s, unexplained := fit.sampling, fit.unexplained()
	pulls, margins = make([]float64, len(residuals)), make([]float64, len(residuals))
	for i, residual := range residuals {
		share := s.variances[i] / (s.variances[i] + unexplained)
		pulls[i] = stats.Clamp(share*residual, -s.limits[i], s.limits[i])
		if s.freedom > 0 {
			margins[i] = Normal90 * math.Sqrt(share*unexplained)
		}
	}
	return pulls, margins
}

// ownRows mixes rows of shares with a little of what the others predict.
func ownRows(given, heldOut matrix.F64) matrix.F64 {
	mixed := given.Clone()
	for at, predicted := range heldOut.Data {
		mixed.Data[at] += leftToFeatures * (stats.Clamp(predicted, 0, 1) - mixed.Data[at])
	}
	return mixed
}
