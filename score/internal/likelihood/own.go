package likelihood

import (
	"math"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// leftToFeatures is the most that the features take away from a lone rating. It orders the items that were rated alike.
const leftToFeatures = 0.2

// normal90 is half the width of a normal 90% interval.
const normal90 = 1.645

// sampling describes the errors of the items' mean ratings. Its lists are nil if no repeats measure them.
type sampling struct {
	variances []float64
	limits    []float64 // how far a score may lie from the mean
}

// newSampling takes the variance of one rating, and each item's number of them.
func newSampling(within float64, truths []Truth, counts []float64) sampling {
	const many, inside = 10, 0.9
	variances := seq.Map(counts, func(count float64) float64 { return within / count })
	return sampling{variances, seq.Tabulate(len(counts), func(i int) float64 {
		if counts[i] >= many {
			return inside * math.Sqrt(min(within, stats.Square(truths[i].Spread))/counts[i])
		}
		return inside * math.Sqrt(variances[i])
	})}
}

// ownScores estimates f + u at the rated items: what the features explain, and
// the item's own deviation. Doubt about a rating limits what it does to others, not to its item.
func (fit Fit) ownScores() (means matrix.F64, margins []float64) {
	residuals, noise := stats.Minus(fit.Given, fit.Predicted), fit.Discounted().Noise
	means, margins = matrix.New[float64](len(residuals), 1), make([]float64, len(residuals))
	sd, unexplained := stats.TrimmedSD(residuals)+math.SmallestNonzeroFloat32, stats.Square(stats.RMS(residuals))+math.SmallestNonzeroFloat32
	if fit.sampling.variances != nil {
		// Shared raters make the means' errors alike, so only half of them is taken out.
		unexplained = max(unexplained-stats.Mean(fit.sampling.variances)/2, unexplained/10)
	}
	for i, residual := range residuals {
		// Deviations have long tails, so a large one is believed the more.
		own := fit.Posterior.Noise * noise[i]
		pull := leftToFeatures * own / (own + fit.Posterior.Variance[i]) * residual / (1 + stats.Square(residual/sd)/4)
		if s := fit.sampling; s.variances != nil {
			share := s.variances[i] / (s.variances[i] + unexplained)
			pull, margins[i] = stats.Clamp(share*residual, -s.limits[i], s.limits[i]), normal90*math.Sqrt(share*unexplained)
		}
		means.Data[i] = fit.Warp.Apply(fit.Given[i] - pull)
	}
	if fit.extra.Rows > 0 {
		means = matrix.Beside(means, ownRows(fit.extra, fit.Posterior.HeldOut.Columns(1, 1+fit.extra.Cols)))
	}
	return means, margins
}

// ownRows mixes rows of shares with a little of what the others predict.
func ownRows(given, heldOut matrix.F64) matrix.F64 {
	mixed := given.Clone()
	for at, predicted := range heldOut.Data {
		mixed.Data[at] += leftToFeatures * (stats.Clamp(predicted, 0, 1) - mixed.Data[at])
	}
	return mixed
}
