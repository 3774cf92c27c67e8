package likelihood

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/prior"
	"facefold/score/internal/stats"
)

// Distributions count, in a row for each record, how many raters gave each level.
type Distributions struct {
	Items  []int
	Levels []float64
	Counts matrix.F64
}

// Target implements [Likelihood].
func (Distributions) Target() prior.Target { return prior.AnyTarget }

// Truths implements [Likelihood].
func (d Distributions) Truths() []Truth {
	return byItem(d.Items, func(t *Truth) { t.Value, t.Spread = stats.MeanSD(d.Levels, d.tally(*t)) })
}

func (d Distributions) tally(t Truth) []float64 {
	return linalg.ColumnMeans(d.Counts.Gather(t.Records))
}

// Fit tunes on the mean level, and predicts each level's share with the same posterior.
func (d Distributions) Fit(ctx context.Context, p Problem) (Fit, error) {
	n := p.Rated.Len()
	shares, means, counts, within := matrix.New[float64](n, len(d.Levels)), make([]float64, n), make([]float64, n), 0.0
	for i, truth := range d.Truths() {
		tally := d.tally(truth)
		linalg.Axpy(1/floats.Sum(tally), tally, shares.Row(i))
		means[i], counts[i] = truth.Value, max(math.Round(floats.Sum(tally)*float64(len(truth.Records))), 1)
		within += stats.Square(truth.Spread) / float64(n)
	}
	if p.Scale == stats.Unbounded {
		p.Scale = stats.RangeOf(d.Levels)
	}
	_, between := stats.MeanSD(means, nil)
	fit, err := p.fitGaussian(ctx, Training{Observations: p.observe(matrix.Column(means), noiseOfMeans(stats.Square(between), within, counts)), extra: shares})
	if err == nil {
		fit.Link = calibrate.Distribution{Interval: fit.Link.(calibrate.Interval), Levels: d.Levels}
	}
	return fit, err
}
