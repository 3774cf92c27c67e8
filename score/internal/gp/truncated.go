package gp

import (
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/preprocess"
)

// truncatedLoss is a [roughLoss] with Q·L in place of L, for a few orthonormal rows Q. Under a wide kernel, L·d lies
// almost wholly in far fewer directions than there are ratings. What Q misses can only raise a variance.
type truncatedLoss struct {
	*roughLoss
	// mostVariance is the largest that it was tried on. What Q misses grows with the variance.
	mostVariance float64
}

// ForMany returns the regressor made ready for the variances of the listed items. They agree with those of r as
// closely as float32 must. It returns r itself if the items are too few to repay that, or the kernel is too narrow.
func (r *Regressor) ForMany(f preprocess.Features, at []int) *Regressor {
	const itemsPerCenter, examples, probes = 100, 1024, 512
	kernel, isKernel := r.Basis.(*KernelBasis)
	if !isKernel || len(at) < itemsPerCenter*len(kernel.Norms) || r.rough() == nil {
		return r
	}
	b := matrix.New[float64](examples+probes, 1+len(kernel.Norms))
	sample := seq.Spaced(at, b.Rows)
	// Every third is a probe, so that both kinds come from all over the list.
	isProbe := func(i int) bool { return i%(b.Rows/probes) == 0 }
	order := append(seq.Where(b.Rows, isProbe), seq.Where(b.Rows, func(i int) bool { return !isProbe(i) })...)
	kernel.expandInto(b, f.Gather(seq.At(sample, order)))
	truncated := r.truncate(b.Slice(probes, b.Rows), b.Slice(0, probes))
	if truncated == nil {
		return r
	}
	// A kind of item that is too rare for the sample may still have ratings, and so a small variance that Q misses.
	for centers := range slices.Chunk(seq.UpTo(len(kernel.Norms)), probes) {
		if !r.agreesWith(truncated.roughLoss, kernel.atCenters(centers)) {
			return r
		}
	}
	many := &Regressor{
		Basis: r.Basis, Weights: r.Weights, Trend: r.Trend, Base: r.Base, Gain: r.Gain, Loss: r.Loss, Noise: r.Noise,
		Transductive: r.Transductive, TransductiveVariance: r.TransductiveVariance, truncated: truncated,
	}
	many.roughening.Do(func() { many.roughLoss = r.rough() })
	return many
}

// truncate learns Q from the basis's values at some items, and returns nil unless it suits those at the probes.
func (r *Regressor) truncate(examples, probes matrix.F64) *truncatedLoss {
	const mostDirections = 512
	rough := r.rough()
	timesOffsets := func(b matrix.F64) matrix.F64 {
		offsets := b.Clone()
		linalg.AddToRows(offsets, -1, rough.usual)
		return r.Loss.Times(offsets)
	}
	// The whole triangle costs as much as half as many directions as there are centres.
	q, err := linalg.MainDirections(timesOffsets(examples), min(examples.Cols/3, mostDirections))
	if err != nil {
		return nil
	}
	count, enough := directionsNeeded(q, timesOffsets(probes), lossTolerance/2*r.Noise)
	if !enough {
		return nil
	}
	band := linalg.PackT(matrix.Convert[float32](r.Loss.mixed(q.Slice(0, count), probes.Cols)))
	short := &roughLoss{usual: rough.usual, slope: rough.slope, atUsual: rough.atUsual, bands: []linalg.Packed{band}}
	if !r.agreesWith(short, probes) {
		return nil
	}
	variances := slices.Repeat([]float64{r.Base}, probes.Rows)
	r.Gain.addSquares(1, probes, variances)
	linalg.Axpy(-1, short.of(probes), variances)
	return &truncatedLoss{short, slices.Max(variances)}
}

// directionsNeeded returns how many of the first rows of q miss at most so much of any row's squared length.
func directionsNeeded(q, rows matrix.F64, most float64) (count int, enough bool) {
	const step = 16 // fewer would not fill a tile
	missed, along := linalg.SquaredNorms(rows), linalg.MulT(rows, q)
	for count < q.Rows && !enough {
		next := min(count+step, q.Rows)
		linalg.Axpy(-1, linalg.SquaredNorms(along.Columns(count, next)), missed)
		count, enough = next, slices.Max(missed) <= most
	}
	return count, enough
}

// mixed returns q·M, which has so many columns.
func (m BlockTriangular) mixed(q matrix.F64, columns int) matrix.F64 {
	product, top := matrix.New[float64](q.Rows, columns), 0
	for _, band := range m {
		part := linalg.Mul(q.Columns(top, top+band.Rows), band)
		for i := range part.Rows {
			linalg.Axpy(1, part.Row(i), product.Row(i))
		}
		top += band.Rows
	}
	return product
}

// subtract takes the loss from each variance. It leaves to whole the items that are less certain than any probe.
func (t *truncatedLoss) subtract(b matrix.F64, variances []float64, whole *roughLoss) {
	losses := t.of(b)
	unusual := seq.Where(b.Rows, func(i int) bool { return variances[i]-losses[i] > t.mostVariance })
	if len(unusual) > 0 {
		for i, loss := range whole.of(b.Gather(unusual)) {
			losses[unusual[i]] = loss
		}
	}
	linalg.Axpy(-1, losses, variances)
}
