package likelihood

import (
	"context"
	"math"
	"slices"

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
	return byItem(d.Items, func(t *Truth) {
		tally := d.tally(*t)
		t.Value, t.Spread = stats.MeanSD(d.Levels, tally)
		if t.Count = int(min(math.Round(floats.Sum(tally)*float64(t.Count)), math.MaxInt32)); slices.ContainsFunc(d.Counts.Gather(t.Records).Data, func(count float64) bool { return count != math.Round(count) }) {
			t.Count = 0
		}
	})
}

func (d Distributions) tally(t Truth) []float64 {
	return linalg.ColumnMeans(d.Counts.Gather(t.Records))
}

// Train tunes on the mean level, and predicts each level's share with the same posterior.
func (d Distributions) Train(ctx context.Context, p Problem) (Trained, error) {
	n := p.Rated.Len()
	shares, means, counts, within := matrix.New[float64](n, len(d.Levels)), make([]float64, n), make([]float64, n), 0.0
	truths := d.Truths()
	for i, truth := range truths {
		tally := d.tally(truth)
		linalg.Axpy(1/floats.Sum(tally), tally, shares.Row(i))
		means[i], counts[i] = truth.Value, float64(max(truth.Count, 1))
		within += stats.Square(truth.Spread) / float64(n)
	}
	if p.Scale == stats.Unbounded {
		p.Scale = stats.RangeOf(d.Levels)
	}
	_, between := stats.MeanSD(means, nil)
	var repeats sampling
	if each := stats.Mean(counts); each >= 1.5 {
		repeats = newSampling(within*each/(each-1), float64(n)*(each-1), truths, counts)
	}
	o := p.observe(matrix.Column(means), noiseOfMeans(stats.Square(between), within, counts))
	t, err := p.trainGaussian(ctx, Training{Observations: o, extra: shares})
	return Trained{Training: t, Calibrate: func(ctx context.Context, t Training) (Fit, error) {
		fit := Fit{Training: t, sampling: repeats}
		if err := p.calibrateGaussian(ctx, &fit); err != nil {
			return fit, err
		}
		fit.Link = calibrate.Distribution{Interval: fit.Link.(calibrate.Interval), Levels: d.Levels}
		return fit, nil
	}}, err
}
