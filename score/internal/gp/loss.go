package gp

import (
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/preprocess"
)

// roughLoss computes ‖L·b‖² for a regressor's Loss L, mostly in float32. That product costs the square of the
// ratings for each item, so with many ratings it is most of the work of scoring, and float32 halves it.
//
// The result is nearly the prior variance, and what matters is the small rest. So b is split into a usual row u and
// an offset d, and of ‖L·b‖² = ‖L·u‖² + 2·(LᵀL·u)·d + ‖L·d‖² only the last and smallest term is rounded.
type roughLoss struct {
	usual, slope []float64 // u and 2·LᵀL·u
	atUsual      float64   // ‖L·u‖²
	bands        []linalg.Packed
}

// subtractLoss takes ‖Loss·bᵢ‖² from each variance.
func (r *Regressor) subtractLoss(b matrix.F64, variances []float64) {
	switch rough := r.rough(); {
	case rough == nil:
		r.Loss.addSquares(-1, b, variances)
	case r.truncated != nil:
		r.truncated.subtract(b, variances, rough)
	default:
		linalg.Axpy(-1, rough.of(b), variances)
	}
}

func (r *Regressor) rough() *roughLoss {
	r.roughening.Do(func() { r.roughLoss = r.newRoughLoss() })
	return r.roughLoss
}

// lossTolerance is the error that a variance may have, as a share of the noise's variance.
const lossTolerance = 1e-4

// newRoughLoss returns nil if float32 would save little, or if its rounding shows beside the noise.
func (r *Regressor) newRoughLoss() *roughLoss {
	const manyCenters, probes = 600, 64
	kernel, isKernel := r.Basis.(*KernelBasis)
	if !isKernel || r.Loss == nil || len(kernel.Norms) < manyCenters {
		return nil
	}
	b := kernel.atCenters(seq.Spaced(seq.UpTo(len(kernel.Norms)), probes))
	usual := matrix.F64{Rows: 1, Cols: b.Cols, Data: linalg.ColumnMeans(b)}
	rough := &roughLoss{usual: usual.Data, slope: make([]float64, b.Cols)}
	for _, band := range r.Loss {
		for i, product := range timesBand(usual, band).Data {
			rough.atUsual += product * product
			linalg.Axpy(2*product, band.Row(i), rough.slope[:band.Cols])
		}
		rough.bands = append(rough.bands, linalg.PackT(matrix.Convert[float32](band)))
	}
	if !r.agreesWith(rough, b) {
		return nil
	}
	return rough
}

// agreesWith tells whether rough is within the tolerance at every row.
func (r *Regressor) agreesWith(rough *roughLoss, b matrix.F64) bool {
	errs := rough.of(b)
	r.Loss.addSquares(-1, b, errs)
	return !slices.ContainsFunc(errs, func(e float64) bool { return !(math.Abs(e) <= lossTolerance*r.Noise) })
}

// of returns ‖L·bᵢ‖² for each row.
func (l *roughLoss) of(b matrix.F64) []float64 {
	losses := make([]float64, b.Rows)
	offsets, release := linalg.Borrow[float32](b.Rows, b.Cols)
	defer release()
	ones := linalg.Ones(b.Cols).Data
	for i := range b.Rows {
		linalg.Standardize(offsets.Row(i), b.Row(i), l.usual, ones, math.Inf(1))
		losses[i] = linalg.Dot(l.slope, b.Row(i)) - l.atUsual // the slope times u is twice atUsual
	}
	for _, band := range l.bands {
		product, release := linalg.Borrow[float32](b.Rows, band.Cols)
		clear(product.Data)
		band.AddMul(product, offsets)
		linalg.Axpy(1, linalg.SquaredNorms(product), losses)
		release()
	}
	return losses
}

// atCenters returns the basis's values at some of its own centres.
func (k *KernelBasis) atCenters(listed []int) matrix.F64 {
	f := preprocess.Features{PCAScores: matrix.New[float32](len(listed), 0)}
	for b, centers := range k.Centers {
		if k.Rates[b] != 0 {
			centers = centers.Gather(listed)
		}
		f = f.With(preprocess.ScaledView, centers)
	}
	values := matrix.New[float64](len(listed), 1+len(k.Norms))
	k.expandInto(values, f)
	return values
}
