package gp

import (
	"context"
	"slices"

	"facefold/internal/linalg"
	"facefold/matrix"
	"facefold/score/internal/preprocess"
)

// Trend is a prior mean of the first output: a slope along each block that has one column. Nil is none.
type Trend []float64

// At returns the mean at each row.
func (t Trend) At(f preprocess.Features) []float64 {
	means := make([]float64, f.Len())
	for b, slope := range t {
		if slope != 0 {
			linalg.Axpy(slope, matrix.Convert[float64](f.Blocks[b].X).Data, means)
		}
	}
	return means
}

// addTo adds sign times the trend to the first column.
func (t Trend) addTo(y matrix.F64, sign float64, f preprocess.Features) matrix.F64 {
	for i, mean := range t.At(f) {
		y.Row(i)[0] += sign * mean
	}
	return y
}

// Detrended returns the observations less a trend.
func (in Inputs) Detrended(o Observations, t Trend) Observations {
	if t == nil {
		return o
	}
	return o.With(t.addTo(o.Y.Clone(), -1, in.Gather(o.Items)))
}

// Trended is a prior about a trend.
type Trended struct {
	Prior
	Trend Trend
}

// Solve implements [Prior].
func (p Trended) Solve(ctx context.Context, in Inputs, o Observations) (Posterior, error) {
	posterior, err := in.Condition(ctx, p.Prior, in.Detrended(o, p.Trend))
	if err == nil {
		posterior.Trend = slices.Clone(p.Trend)
		posterior.Smoother = nil // it knows nothing of the trend
		p.Trend.addTo(posterior.HeldOut, 1, in.Gather(o.Items))
	}
	return posterior, err
}
