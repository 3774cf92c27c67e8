package gp

import (
	"context"
	"fmt"

	"facefold/internal/linalg"
	"facefold/internal/memory"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// Moments are a prior's mean and covariance at some items, for a likelihood that is not Gaussian.
type Moments struct {
	Mean []float64
	// Times multiplies a column by the covariance, and Among returns its listed rows and columns.
	Times func(matrix.F64) matrix.F64
	Among func(at []int) matrix.F64
	// WithNoise returns the prior with a noise that solving does not tune again.
	WithNoise func(noise float64) Prior
}

// Moments returns nil for a prior that has no covariance of its own.
func (in Inputs) Moments(ctx context.Context, prior Prior, items []int) (*Moments, error) {
	check := func(columns int) error {
		return memory.Check(fmt.Sprintf("a covariance of %d items", len(items)), 3*8*float64(len(items))*float64(columns))
	}
	m := &Moments{Mean: make([]float64, len(items))}
	switch p := prior.(type) {
	case Trended:
		m, err := in.Moments(ctx, p.Prior, items)
		if m != nil {
			inner := m.WithNoise
			m.Mean, m.WithNoise = p.Trend.At(in.Gather(items)), func(noise float64) Prior { return Trended{inner(noise), p.Trend} }
		}
		return m, err
	case Exact:
		if err := check(len(items)); err != nil {
			return nil, err
		}
		centers := in.Gather(items)
		covariance := NewKernelBasis(centers, p.Rates).Gram(centers)
		m.Times = func(x matrix.F64) matrix.F64 { return timesColumn(covariance, x) }
		m.Among = func(at []int) matrix.F64 { return covariance.Gather(at).Transpose().Gather(at) }
		m.WithNoise = func(noise float64) Prior { return Exact{p.Rates, noise} }
	case LowRankPrior:
		if err := check(p.Mapping.Rows); err != nil {
			return nil, err
		}
		design, err := in.Design(ctx, p.Basis, items)
		if err != nil {
			return nil, err
		}
		phi := p.Phi(design).Columns(1, p.Mapping.Rows)
		transposed := phi.Transpose()
		m.Times = func(x matrix.F64) matrix.F64 { return timesColumn(phi, timesColumn(transposed, x)) }
		m.Among = func(at []int) matrix.F64 { return linalg.Gram(phi.Gather(at)) }
		m.WithNoise = func(noise float64) Prior { return LowRankPrior{p.Basis, p.Mapping, p.Whitening, noise, false} }
	default:
		return nil, nil
	}
	return m, nil
}

// timesColumn spares the packing that a general product would repeat for each column.
func timesColumn(m, x matrix.F64) matrix.F64 {
	const cellsPerTask = 1 << 18
	product := matrix.New[float64](m.Rows, 1)
	parallel.Range(m.Rows, 1+cellsPerTask/m.Cols, func(from, to int) {
		for i := from; i < to; i++ {
			product.Data[i] = linalg.Dot(m.Row(i), x.Data)
		}
	})
	return product
}
