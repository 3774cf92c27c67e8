package gp

import (
	"context"
	"math"
	"slices"
	"sync"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/preprocess"
)

// Regressor is the predictive distribution, in the form that every method has.
// With b an item's basis values, the means are Weights·b, and their variance is
// Base + ‖Gain·b‖² − ‖Loss·b‖². A method with no posterior has no Gain.
type Regressor struct {
	Basis      Basis
	Weights    matrix.F64
	Trend      Trend // is added to the means
	Base       float64
	Gain, Loss BlockTriangular
	Noise      float64 // the variance of a usual rating about its mean

	// Transductive, unless empty, replaces the means of the collection's own
	// items, and TransductiveVariance their variance. Neither is saved.
	Transductive         matrix.F64
	TransductiveVariance float64

	roughening sync.Once
	roughLoss  *roughLoss     // may be nil
	truncated  *truncatedLoss // nil but from [Regressor.ForMany]
}

// AddConstants adds one to each output.
func (r *Regressor) AddConstants(constants []float64) {
	for output, constant := range constants {
		r.Weights.Row(output)[0] += constant
	}
}

// Prediction has a row for each of some items.
type Prediction struct {
	Means     matrix.F64
	Variance  []float64 // without the noise; NaN unless asked for
	Unreached []bool    // may be nil
}

// Predict evaluates the regressor on one batch.
func (r *Regressor) Predict(ctx context.Context, f preprocess.Features, withVariance bool) (Prediction, error) {
	if kernel, isKernel := r.Basis.(*KernelBasis); isKernel {
		return r.predictKernel(kernel, f, withVariance), nil
	}
	b, unreached, err := r.Basis.Expand(ctx, f)
	if err != nil {
		return Prediction{}, err
	}
	p := r.predictFrom(b, f, withVariance)
	p.Unreached = unreached
	return p, nil
}

func (r *Regressor) predictKernel(kernel *KernelBasis, f preprocess.Features, withVariance bool) Prediction {
	// A truncated loss is small enough to read again for so few rows, whose values then stay in the CPU's cache.
	const rowsInCache = 96
	step := f.Len()
	if r.truncated != nil {
		step = min(step, rowsInCache)
	}
	// A million items would otherwise leave gigabytes of these values as garbage.
	room, release := linalg.Borrow[float64](step, 1+len(kernel.Norms))
	defer release()
	p := Prediction{Means: matrix.New[float64](f.Len(), r.Weights.Rows), Variance: make([]float64, f.Len())}
	for from := 0; from < f.Len(); from += step {
		some := f.Slice(from, min(from+step, f.Len()))
		b := room.Slice(0, some.Len())
		kernel.expandInto(b, some)
		part := r.predictFrom(b, some, withVariance)
		copy(p.Means.Data[from*p.Means.Cols:], part.Means.Data)
		copy(p.Variance[from:], part.Variance)
	}
	return p
}

// predictFrom takes the basis's values at the batch.
func (r *Regressor) predictFrom(b matrix.F64, f preprocess.Features, withVariance bool) Prediction {
	p := Prediction{Means: r.Trend.addTo(linalg.MulT(b, r.Weights), 1, f)}
	switch {
	case r.Transductive.Rows > 0 && f.Items != nil:
		p.Means, p.Variance = r.Transductive.Gather(f.Items), slices.Repeat([]float64{r.TransductiveVariance}, f.Len())
	case !withVariance:
		p.Variance = slices.Repeat([]float64{math.NaN()}, f.Len())
	default:
		p.Variance = slices.Repeat([]float64{r.Base}, f.Len())
		r.Gain.addSquares(1, b, p.Variance)
		r.subtractLoss(b, p.Variance)
		for i, variance := range p.Variance {
			p.Variance[i] = max(variance, 0)
		}
	}
	return p
}

// Means returns only the means, for any number of the listed rows.
func (r *Regressor) Means(ctx context.Context, f preprocess.Features, at []int) (matrix.F64, error) {
	means := matrix.New[float64](len(at), r.Weights.Rows)
	return means, f.InBatches(ctx, at, func(from int, batch preprocess.Features) error {
		p, err := r.Predict(ctx, batch, false)
		copy(means.Data[from*means.Cols:], p.Means.Data)
		return err
	})
}

// Marginal is the posterior at some items, in the form that [Regressor.Covariance] takes.
type Marginal struct {
	preprocess.Features
	Means      []float64 // of the first output
	gain, loss matrix.F64
}

// At returns the posterior at the listed items. The regressor must have a Gain.
func (r *Regressor) At(ctx context.Context, in Inputs, items []int) (Marginal, error) {
	b, err := in.Design(ctx, r.Basis, items)
	if err != nil {
		return Marginal{}, err
	}
	m := Marginal{Features: in.Gather(items), gain: r.Gain.Times(b)}
	m.Means = r.Trend.addTo(linalg.MulT(b, r.Weights), 1, m.Features).Col(0)
	if r.Loss != nil {
		m.loss = r.Loss.Times(b)
	}
	return m, nil
}

// Covariance returns the posterior covariance between two sets of items.
func (r *Regressor) Covariance(a, b Marginal) matrix.F64 {
	covariance := linalg.MulT(a.gain, b.gain)
	if kernel, ok := r.Basis.(*KernelBasis); ok && r.Loss != nil {
		linalg.Axpy(1, NewKernelBasis(b.Features, kernel.Rates).Matrix(a.Features).Data, covariance.Data)
		linalg.Axpy(-1, linalg.MulT(a.loss, b.loss).Data, covariance.Data)
	}
	return covariance
}

// BlockTriangular is a matrix M cut into bands of rows, each without its
// trailing columns of zeros. That halves the work and the file for a triangular one.
type BlockTriangular []matrix.F64

// NewBlockTriangular returns a copy of m in bands.
func NewBlockTriangular(m matrix.F64) BlockTriangular { return bandsOf(m, 0) }

// bandsOf puts some columns of zeros before those of m.
func bandsOf(m matrix.F64, zeros int) (bands BlockTriangular) {
	height := max(128, m.Rows/12)
	for top := 0; top < m.Rows; top += height {
		band, width := m.Slice(top, min(top+height, m.Rows)), 1
		for i := range band.Rows {
			for j := band.Cols; j > width; j-- {
				if band.At(i, j-1) != 0 {
					width = j
				}
			}
		}
		bands = append(bands, matrix.New[float64](band.Rows, zeros+width))
		for i := range band.Rows {
			copy(bands[len(bands)-1].Row(i)[zeros:], band.Row(i))
		}
	}
	return bands
}

// columns returns those of M in [from, to), with their zeros.
func (m BlockTriangular) columns(from, to int) matrix.F64 {
	var rows [][]float64
	for _, band := range m {
		for i := range band.Rows {
			rows = append(rows, band.Row(i)[from:])
		}
	}
	dense := matrix.New[float64](len(rows), to-from)
	for i, row := range rows {
		copy(dense.Row(i), row)
	}
	return dense
}

// Times returns b·Mᵀ. M must have a band.
func (m BlockTriangular) Times(b matrix.F64) matrix.F64 {
	return matrix.Beside(seq.Map(m, func(band matrix.F64) matrix.F64 { return timesBand(b, band) })...)
}

func timesBand(b, band matrix.F64) matrix.F64 {
	product := matrix.New[float64](b.Rows, band.Rows)
	linalg.AddMulT(product, 1, b, band)
	return product
}

// addSquares adds sign·‖M·bᵢ‖² to each total.
func (m BlockTriangular) addSquares(sign float64, b matrix.F64, totals []float64) {
	for _, band := range m {
		product, release := linalg.Borrow[float64](b.Rows, band.Rows)
		clear(product.Data)
		linalg.AddMulT(product, 1, b, band)
		linalg.Axpy(sign, linalg.SquaredNorms(product), totals)
		release()
	}
}
