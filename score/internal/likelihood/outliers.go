package likelihood

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/seq"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/stats"
)

// OutlierSurprise is the surprise past which a rating is probably wrong.
const OutlierSurprise = 3

// surprises returns the size of each held-out residual, in robust standard
// deviations. On a coarse scale, a miss by one step is never an outlier.
func (t Training) surprises(heldOut []float64) []float64 {
	z, levels := t.standardized(heldOut), seq.Distinct(t.Observations.Y.Col(0))
	step := 0.0
	if len(levels) > 1 && 2*len(levels) < len(z) {
		step = slices.Min(stats.Minus(levels[1:], levels[:len(levels)-1]))
	}
	meanSD := stats.Mean(seq.Tabulate(len(z), t.predictiveSD))
	sd := max(stats.TrimmedSD(z), 1.25*step/(OutlierSurprise*meanSD), math.SmallestNonzeroFloat32)
	// Where most ratings are one value, their small errors are no yardstick for the rest.
	y := t.Observations.Y.Col(0)
	commonest := stats.Quantile(0.5, y)
	if rare := seq.Where(len(y), func(i int) bool { return y[i] != commonest }); len(rare) > 2 && 2*len(rare) < len(y) {
		sd = max(sd, stats.TrimmedSD(seq.At(z, rare)))
	}
	widening := calibrate.NewWidening(heldOut, z)
	surprises := seq.Tabulate(len(z), func(i int) float64 { return math.Abs(z[i]) / (sd * widening.At(heldOut[i])) })

	// A gross error widens its own band of scores, and must not hide behind that.
	const mostChecked = 5
	largest := seq.Order(len(z), func(a, b int) int { return cmp.Compare(math.Abs(z[b]), math.Abs(z[a])) })
	for _, i := range largest[:min(mostChecked, len(z))] {
		if size := math.Abs(z[i]) / sd; size > OutlierSurprise && surprises[i] < size {
			others := slices.Clone(z)
			others[i] = 0
			surprises[i] = max(surprises[i], size/calibrate.NewWidening(heldOut, others).At(heldOut[i]))
		}
	}
	return surprises
}

// rankSurprises are those of the normal scores. In a long tail, a large miss is only a small step in rank.
// They are infinite for ratings without such a tail.
func rankSurprises(given, predicted []float64) []float64 {
	const leastSkew = 1
	sorted, trim := slices.Sorted(slices.Values(given)), (len(given)+19)/20
	if len(given) < 20 || !(math.Abs(stat.Skew(sorted[trim:len(sorted)-trim], nil)) > leastSkew) {
		return slices.Repeat([]float64{math.Inf(1)}, len(given))
	}
	normal := func(values []float64) []float64 {
		sorted := slices.Sorted(slices.Values(values))
		return seq.Map(values, func(value float64) float64 { return distuv.UnitNormal.Quantile(seq.MidRank(sorted, value)) })
	}
	misses := stats.Minus(normal(given), normal(predicted))
	sd := max(stats.RMS(misses), 0.3)
	return seq.Map(misses, func(miss float64) float64 { return math.Abs(miss) / sd })
}

// Outliers counts the discounted observations.
func (t Training) Outliers() int {
	return floats.Count(func(variance float64) bool { return variance > 0 }, t.OutlierVariance)
}

// WithoutMistakes returns [Fit.Unseen] with a usual miss in place of each gross error, and counts those.
// One typing error would otherwise outweigh all the other ratings in a correlation.
func (fit Fit) WithoutMistakes() (ratings []float64, mistakes int) {
	const gross = 2 * OutlierSurprise
	if fit.OutlierVariance == nil {
		return fit.Unseen(), 0
	}
	ratings = slices.Clone(fit.Unseen())
	misses := stats.Minus(ratings, fit.Predicted)
	usual := stats.TrimmedSD(misses)
	for i, surprise := range fit.surprises(fit.HeldOut) {
		if surprise > gross && fit.OutlierVariance[i] > 0 {
			ratings[i] = fit.Predicted[i] + math.Copysign(usual, misses[i])
			mistakes++
		}
	}
	return ratings, mistakes
}

// discountOutliers gives each outlier as much noise as would explain it, and
// trains again. That is kept only if the other ratings are then predicted
// better, so that true extremes and sharp edges stay as they are.
func (p Problem) discountOutliers(ctx context.Context, t Training) (Training, error) {
	const fewest, rounds, worthwhile = 15, 3, 0.2
	for round := 0; p.Robust && round < rounds && t.Observations.Len() >= fewest; round++ {
		surprises := t.surprises(t.Posterior.HeldOut.Col(0))
		next, outlierSquares := t, 0.0
		next.OutlierVariance = make([]float64, len(surprises))
		for i, surprise := range surprises {
			if surprise > OutlierSurprise*(1+8/float64(len(surprises))) { // the spread of a few is itself uncertain
				next.OutlierVariance[i] = 4 * (stats.Square(surprise) - stats.Square(OutlierSurprise) + 1) * stats.Square(t.predictiveSD(i)) / t.Posterior.Noise
				outlierSquares += stats.Square(surprise)
			}
		}
		settled := round > 0 && next.Outliers() <= t.Outliers() && slices.Max(next.OutlierVariance) < 2*slices.Max(t.OutlierVariance)
		if settled || outlierSquares <= worthwhile*floats.Dot(surprises, surprises) {
			break
		}
		next, err := p.train(ctx, next)
		if limit := OutlierSurprise * stats.TrimmedSD(t.residuals()); err != nil || next.winsorizedError(limit) >= t.winsorizedError(limit) {
			return t, err
		}
		t = next
	}
	return t, nil
}

func (t Training) residuals() []float64 {
	return stats.Minus(t.Observations.Y.Col(0), t.Posterior.HeldOut.Col(0))
}

func (t Training) winsorizedError(limit float64) float64 {
	return stats.RMS(seq.Map(t.residuals(), stats.Range{Min: -limit, Max: limit}.Clamp))
}
