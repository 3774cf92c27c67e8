package gp

import (
	"context"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/preprocess"
)

// Basis is the functions that a [Regressor] is linear in. The first is the constant 1.
type Basis interface {
	// Expand returns the functions' values, a row for each item. unreached, which
	// may be nil, marks the items that no rating reaches through a graph.
	Expand(context.Context, preprocess.Features) (values matrix.F64, unreached []bool, err error)
}

// Design returns the design matrix: the basis's values at the listed items.
func (in Inputs) Design(ctx context.Context, basis Basis, items []int) (matrix.F64, error) {
	batches := make([]matrix.F64, (len(items)+preprocess.BatchRows-1)/preprocess.BatchRows)
	err := in.InBatches(ctx, items, func(from int, batch preprocess.Features) (err error) {
		batches[from/preprocess.BatchRows], _, err = basis.Expand(ctx, batch)
		return err
	})
	if err != nil {
		return matrix.F64{}, err
	}
	data := seq.Map(batches, func(batch matrix.F64) []float64 { return batch.Data })
	return matrix.F64{Rows: len(items), Cols: batches[0].Cols, Data: slices.Concat(data...)}, nil
}

// LinearBasis is the columns of the scaled views.
type LinearBasis struct{}

// Expand implements [Basis].
func (LinearBasis) Expand(_ context.Context, f preprocess.Features) (matrix.F64, []bool, error) {
	return matrix.Beside(linalg.Ones(f.Len()), matrix.Convert[float64](f.Select(preprocess.AllViews))), nil, nil
}

// KernelBasis is a kernel at each of some centres c: exp(−Σᵦ Ratesᵦ·‖xᵦ − cᵦ‖²)
// over the blocks b, or Σᵦ Ratesᵦ·xᵦ·cᵦ if Linear.
type KernelBasis struct {
	Centers []matrix.F32 // for each block; empty where its rate is 0
	Rates   []float64
	Norms   []float64 // Σᵦ Ratesᵦ·‖cᵦ‖²
	Linear  bool
}

// NewKernelBasis returns the Gaussian kernel. Blocks that have no rate are ignored.
func NewKernelBasis(centers preprocess.Features, rates []float64) *KernelBasis {
	k := &KernelBasis{Rates: rates, Centers: make([]matrix.F32, len(rates))}
	for b, rate := range rates {
		if rate > 0 {
			k.Centers[b] = centers.Blocks[b].X
		}
	}
	k.Norms = k.norms(centers)
	return k
}

func (k *KernelBasis) norms(f preprocess.Features) []float64 {
	norms := make([]float64, f.Len())
	for b, rate := range k.Rates {
		if rate > 0 {
			linalg.Axpy(rate, linalg.SquaredNorms(matrix.Convert[float64](f.Blocks[b].X)), norms)
		}
	}
	return norms
}

// InnerProducts returns a·bᵀ. With few columns it works in float64: that costs
// little, and smooth functions of few features need the digits.
func InnerProducts(a, b matrix.F32) matrix.F64 {
	const fewColumns = 32
	switch {
	case a.Cols <= fewColumns:
		return linalg.MulT(matrix.Convert[float64](a), matrix.Convert[float64](b))
	case &a.Data[0] == &b.Data[0] && a.Rows == b.Rows:
		return matrix.Convert[float64](linalg.Gram(a))
	}
	return matrix.Convert[float64](linalg.MulT(a, b))
}

// Expand implements [Basis].
func (k *KernelBasis) Expand(_ context.Context, f preprocess.Features) (matrix.F64, []bool, error) {
	return k.values(f), nil, nil
}

// Matrix returns the kernel between the items and the centres.
func (k *KernelBasis) Matrix(f preprocess.Features) matrix.F64 {
	return k.values(f).Columns(1, 1+len(k.Norms))
}

func (k *KernelBasis) values(f preprocess.Features) matrix.F64 {
	values := matrix.New[float64](f.Len(), 1+len(k.Norms))
	for b, rate := range k.Rates {
		if rate == 0 {
			continue
		}
		dots := InnerProducts(f.Blocks[b].X, k.Centers[b])
		if !k.Linear {
			rate *= 2
		}
		for i := range values.Rows {
			linalg.Axpy(rate, dots.Row(i), values.Row(i)[1:])
		}
	}
	for i, norm := range k.norms(f) {
		values.Set(i, 0, 1)
		if similarities := values.Row(i)[1:]; !k.Linear {
			for j, center := range k.Norms {
				similarities[j] -= norm + center
			}
			linalg.Exp(similarities)
		}
	}
	return values
}
