package score

import (
	"context"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// fitDistribution tunes on the mean level, and spreads each level's share with the same posterior.
func (f *Fit) fitDistribution(ctx context.Context) error {
	n, levels := len(f.truths), f.ratings.Levels
	f.output.Levels, f.extra = levels, matrix.New[float64](n, len(levels))
	means, counts, within := make([]float64, n), make([]float64, n), 0.0
	for i, truth := range f.truths {
		tally := columnMeans(f.ratings.Counts.Gather(truth.records))
		linalg.Axpy(1/sum(tally), tally, f.extra.Row(i))
		means[i], counts[i], within = truth.Value, math.Round(sum(tally)*float64(len(truth.records))), within+square(truth.Spread)/float64(n)
	}
	_, between := meanAndSpread(means, nil)
	f.seen.y, f.seen.noise = matrix.Column(means), noiseOfMeans(square(between), within, each(counts, func(count float64) float64 { return max(count, 1) }))
	return f.fitScores(ctx)
}

// distribution returns the distribution nearest to the predicted shares whose
// mean level is the score. The shares are put back on the simplex, and tilted by exp(t·level).
func distribution(levels, shares []float64, score float64) []float64 {
	const leastShare, steepest, halvings = 1e-4, 200, 50
	logShares := each(shares, func(share float64) float64 { return math.Log(max(share, leastShare)) })
	span := slices.Max(levels) - slices.Min(levels)
	var tilted []float64
	for low, high, round := -steepest/span, steepest/span, 0; round < halvings; round++ {
		tilt, logits := (low+high)/2, slices.Clone(logShares)
		linalg.Axpy(tilt, levels, logits)
		if tilted = softmax(logits, 1); linalg.Dot(tilted, levels) < score {
			low = tilt
		} else {
			high = tilt
		}
	}
	return tilted
}
