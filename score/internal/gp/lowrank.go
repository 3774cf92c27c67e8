package gp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// LowRankPrior has the covariance Φ·Φᵀ. An item's score is φ·θ, with φ = Mapping·b
// for its basis values b. φ₀ is 1 and θ₀ the unknown constant; the other weights are standard normal.
type LowRankPrior struct {
	Basis   Basis
	Mapping matrix.F64
	// Whitening, unless nil, maps b to the part of a kernel that the landmarks
	// span. The rest of its variance of 1 keeps a far item uncertain.
	Whitening BlockTriangular
	Noise     float64
	// RetuneNoise lets many ratings lower the noise that was tuned on a few.
	RetuneNoise bool
}

// WithConstant returns the mapping that keeps b₀ = 1 and applies m to the rest.
func WithConstant(m matrix.F64) matrix.F64 {
	mapping := matrix.New[float64](1+m.Rows, 1+m.Cols)
	mapping.Set(0, 0, 1)
	for i := range m.Rows {
		copy(mapping.Row(1 + i)[1:], m.Row(i))
	}
	return mapping
}

// Nystrom returns the prior whose covariance is the kernel, projected on the landmarks.
func Nystrom(landmarks preprocess.Features, rates []float64, linear bool) (LowRankPrior, error) {
	kernel := NewKernelBasis(landmarks, rates)
	kernel.Linear = linear
	covariance := kernel.Gram(landmarks)
	for jitter := 1e-7; ; jitter *= 10 {
		linalg.AddToDiagonal(covariance, func(int) float64 { return jitter })
		factor, err := linalg.NewCholesky(covariance)
		if err != nil && jitter < 1 {
			continue
		} else if err != nil {
			return LowRankPrior{}, err
		}
		p := LowRankPrior{Basis: kernel, Mapping: WithConstant(factor.InverseFactor())}
		if !linear {
			p.Whitening = NewBlockTriangular(p.Mapping.Slice(1, p.Mapping.Rows))
		}
		return p, nil
	}
}

// Phi returns φ for each row of a design matrix.
func (p LowRankPrior) Phi(design matrix.F64) matrix.F64 {
	return NewBlockTriangular(p.Mapping).Times(design)
}

// WeightPrecision returns the precision of θ before any rating.
func WeightPrecision(size int) matrix.F64 {
	precision := matrix.Identity(size)
	precision.Set(0, 0, 0)
	return precision
}

// Regressor solves precision·θ = moments. It also returns θ, and the root R of its covariance RᵀR.
func (p LowRankPrior) Regressor(precision, moments matrix.F64) (r *Regressor, theta, root matrix.F64, err error) {
	factor, err := linalg.NewCholesky(precision)
	if err != nil {
		return nil, theta, root, err
	}
	theta, root = factor.Solve(moments), factor.InverseFactor()
	return &Regressor{
		Basis: p.Basis, Weights: linalg.TMul(theta, p.Mapping), Noise: p.Noise,
		Base: stats.Indicator(p.Whitening != nil), Gain: NewBlockTriangular(linalg.Mul(root, p.Mapping)), Loss: p.Whitening,
	}, theta, root, nil
}

// Solve implements [Prior], in memory that does not grow with the ratings.
func (p LowRankPrior) Solve(ctx context.Context, in Inputs, o Observations) (Posterior, error) {
	equations, err := p.normalEquations(ctx, in, o)
	if err != nil {
		return Posterior{}, err
	}
	// With large groups, agreement within them would pass for accuracy.
	if _, groups := seq.Group(o.Groups); p.RetuneNoise && len(groups) > max(2*TuningSetSize, o.Len()*9/10) {
		p.Noise = equations.bestNoise(p.Noise)
	}
	return withJitter(p.Noise, func(noise float64) (Posterior, error) {
		p.Noise = noise
		r, _, _, err := p.Regressor(equations.at(noise))
		if err != nil {
			return Posterior{}, err
		}
		r.AddConstants(equations.center)
		posterior, err := leaveOutLowRank(ctx, r, in, o)
		posterior.Smoother = func(ctx context.Context, y matrix.F64) (matrix.F64, error) {
			return smoothLowRank(ctx, r, in, o, y)
		}
		return posterior, err
	})
}

// smoothLowRank returns the held-out predictions for the targets y, given the regressor for o.
// A change d in the targets moves the weights by GainᵀGain·BᵀN⁻¹d, so only the changed rows of the design B count.
func smoothLowRank(ctx context.Context, r *Regressor, in Inputs, o Observations, y matrix.F64) (matrix.F64, error) {
	changes := o.With(y.Clone())
	linalg.Axpy(-1, o.Y.Data, changes.Y.Data)
	changed := seq.Where(o.Len(), func(i int) bool { return !slices.Equal(y.Row(i), o.Y.Row(i)) })
	moments := matrix.New[float64](y.Cols, r.Weights.Cols)
	for at := range slices.Chunk(changed, rowsAtOnce) {
		some := changes.Subset(at)
		b, err := in.Design(ctx, r.Basis, some.Items)
		if err != nil {
			return b, err
		}
		weighted := linalg.ScaleRows(some.Y, func(i int) float64 { return 1 / (r.Noise * some.Noise[i]) })
		linalg.Axpy(1, linalg.TMul(weighted, b).Data, moments.Data)
	}
	weights := linalg.Mul(r.Gain.Times(moments), r.Gain.columns(0, moments.Cols))
	linalg.Axpy(1, r.Weights.Data, weights.Data)
	// The Loss is left out, since only the variances need it.
	other := &Regressor{Basis: r.Basis, Weights: weights, Gain: r.Gain, Noise: r.Noise}
	posterior, err := leaveOutLowRank(ctx, other, in, o.With(y))
	return posterior.HeldOut, err
}

// rowsAtOnce bounds the part of a design matrix that is in memory.
const rowsAtOnce = 8 * preprocess.BatchRows

// leaveOutLowRank has Ã = N⁻¹ − N⁻¹·V·Vᵀ·N⁻¹ for the rows V = Gain·b, and Ãy = N⁻¹·(y − means).
func leaveOutLowRank(ctx context.Context, r *Regressor, in Inputs, o Observations) (Posterior, error) {
	unspanned := make([]float64, o.Len())
	precisionOf := func(at []int) func(int) float64 {
		return func(m int) float64 { return 1 / (r.Noise * o.Noise[at[m]]) }
	}
	posterior, err := LeaveGroupsOut(ctx, r, o, Precision{
		Rows: func(at []int) (matrix.F64, matrix.F64, error) {
			b, _, err := r.Basis.Expand(ctx, in.Gather(seq.At(o.Items, at)))
			if err != nil {
				return b, b, err
			}
			residuals, spanned := o.Y.Gather(at), make([]float64, len(at))
			linalg.Axpy(-1, linalg.MulT(b, r.Weights).Data, residuals.Data)
			r.Loss.addSquares(1, b, spanned)
			for m, i := range at {
				unspanned[i] = max(r.Base-spanned[m], 0)
			}
			return linalg.ScaleRows(r.Gain.Times(b), precisionOf(at)), linalg.ScaleRows(residuals, precisionOf(at)), nil
		},
		Block: func(at []int, v matrix.F64) matrix.F64 {
			block := linalg.Gram(v)
			linalg.Scale(-1, block.Data)
			linalg.AddToDiagonal(block, precisionOf(at))
			return block
		},
	})
	linalg.Axpy(1, unspanned, posterior.Variance)
	return posterior, err
}

// normalEquations are ΦᵀN⁻¹Φ, ΦᵀN⁻¹y and yᵀN⁻¹y at a noise of 1, for y about its mean.
type normalEquations struct {
	scatter, moments matrix.F64
	squares          float64
	center           []float64
	count            int
}

func (p LowRankPrior) normalEquations(ctx context.Context, in Inputs, o Observations) (normalEquations, error) {
	q, mapping := emptyEquations(p.Mapping.Rows, o), NewBlockTriangular(p.Mapping)
	for at := range slices.Chunk(seq.UpTo(o.Len()), rowsAtOnce) {
		some := o.Subset(at)
		b, err := in.Design(ctx, p.Basis, some.Items)
		if err != nil {
			return q, err
		}
		q.add(mapping.Times(b), some)
	}
	return q, nil
}

// emptyEquations have so many weights, and await all the rows of o.
func emptyEquations(size int, o Observations) normalEquations {
	return normalEquations{
		scatter: matrix.New[float64](size, size),
		moments: matrix.New[float64](size, o.Y.Cols),
		center:  linalg.ColumnMeans(o.Y),
		count:   o.Len(),
	}
}

// add counts some of the observations, given their φ.
func (q *normalEquations) add(phi matrix.F64, some Observations) {
	y := some.Y.Clone()
	linalg.AddToRows(y, -1, q.center)
	weight := func(i int) float64 { return 1 / math.Sqrt(some.Noise[i]) }
	phi, y = linalg.ScaleRows(phi, weight), linalg.ScaleRows(y, weight)
	linalg.Axpy(1, linalg.Scatter(phi).Data, q.scatter.Data)
	linalg.Axpy(1, linalg.TMul(phi, y).Data, q.moments.Data)
	q.squares += linalg.Dot(y.Data, y.Data)
}

// at returns θ's precision and moments at this noise.
func (q normalEquations) at(noise float64) (precision, moments matrix.F64) {
	precision, moments = WeightPrecision(q.scatter.Rows), q.moments.Clone()
	linalg.Axpy(1/noise, q.scatter.Data, precision.Data)
	linalg.Scale(1/noise, moments.Data)
	return precision, moments
}

// bestNoise uses generalised cross-validation. The marginal likelihood takes
// detail that the prior shrinks too hard for noise, though many ratings resolve it.
func (q normalEquations) bestNoise(most float64) float64 {
	logNoise, _ := stats.Minimize(func(logNoise float64) float64 {
		precision, moments := q.at(math.Exp(logNoise))
		factor, err := linalg.NewCholesky(precision)
		if err != nil {
			return math.Inf(1)
		}
		theta, root := factor.Solve(moments), factor.InverseFactor()
		squares := q.squares - 2*linalg.Dot(theta.Data, q.moments.Data) + linalg.Dot(theta.Data, linalg.Mul(q.scatter, theta).Data)
		// The residual degrees of freedom: one less for each weight, plus the weights' posterior variance.
		freedom := float64(q.count-root.Rows) + floats.Sum(linalg.SquaredNorms(root.Columns(1, root.Cols)))
		return squares / stats.Square(freedom)
	}, math.Log(most)-6, math.Log(most), 3, 1)
	return math.Exp(logNoise)
}
