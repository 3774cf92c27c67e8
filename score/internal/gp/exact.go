package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/memory"
	"facefold/matrix"
)

// Exact is the prior of a Gaussian kernel with a rate for each block. Solving costs the cube of the ratings.
type Exact struct {
	Rates []float64
	Noise float64
}

// Solve implements [Prior].
func (p Exact) Solve(ctx context.Context, in Inputs, o Observations) (Posterior, error) {
	const copies = 2
	if err := memory.Check(fmt.Sprintf("a kernel on %d ratings", o.Len()), copies*8*float64(o.Len())*float64(o.Len())); err != nil {
		return Posterior{}, err
	}
	centers := in.Gather(o.Items)
	kernel := NewKernelBasis(centers, p.Rates)
	return withJitter(p.Noise, func(noise float64) (Posterior, error) { return solveExact(ctx, kernel, kernel.Gram(centers), noise, o) })
}

// withJitter raises the noise until rounding no longer makes the system indefinite.
func withJitter(noise float64, solve func(noise float64) (Posterior, error)) (Posterior, error) {
	for tries := 0; ; tries++ {
		p, err := solve(noise)
		if !errors.Is(err, linalg.ErrNotPositiveDefinite) || tries == 8 {
			return p, err
		}
		noise *= 10
	}
}

func solveExact(ctx context.Context, kernel *KernelBasis, covariance matrix.F64, noise float64, o Observations) (Posterior, error) {
	system, err := Factorize(covariance, noise, o)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return Posterior{}, err
	}
	s := system.invert()
	r := s.regressor(kernel, noise)
	posterior, err := LeaveGroupsOut(ctx, r, o, s.precision())
	posterior.Smoother = func(ctx context.Context, y matrix.F64) (matrix.F64, error) {
		other, err := LeaveGroupsOut(ctx, r, o.With(y), inverseOf(r, y).precision())
		return other.HeldOut, err
	}
	return posterior, err
}

// inverse is a solved system. It has Ã = RᵀR − ββᵀ and Ãy = α, for the inverse factor R.
type inverse struct {
	root, alpha, beta matrix.F64
	constant          []float64
	constantSD        float64
}

// invert uses up the system.
func (s System) invert() inverse {
	root := s.factor.IntoInverseFactor()
	constantSD := 1 / math.Sqrt(s.precision())
	beta := linalg.TMul(root, matrix.Column(s.one))
	linalg.Scale(constantSD, beta.Data)
	return inverse{root, linalg.TMul(root, s.residuals), beta, s.constant, constantSD}
}

// regressor needs a centre of the kernel for each column of the root.
func (s inverse) regressor(kernel *KernelBasis, noise float64) *Regressor {
	constantRow := slices.Concat([]float64{-s.constantSD}, s.beta.Data)
	return &Regressor{
		Basis:   kernel,
		Weights: matrix.Beside(matrix.Column(s.constant), s.alpha.Transpose()),
		Base:    1,
		Gain:    BlockTriangular{{Rows: 1, Cols: len(constantRow), Data: constantRow}},
		Loss:    bandsOf(s.root, 1),
		Noise:   noise,
	}
}

// inverseOf undoes [inverse.regressor], as far as Ã and Ãy go, for other targets y.
// Reading the root back spares every fit from holding on to a second copy.
func inverseOf(r *Regressor, y matrix.F64) inverse {
	root := r.Loss.columns(1, 1+y.Rows)
	beta := matrix.Column(r.Gain[0].Data[1:])
	alpha := linalg.TMul(root, linalg.Mul(root, y))
	linalg.Axpy(-1, linalg.Mul(beta, linalg.TMul(beta, y)).Data, alpha.Data)
	return inverse{root: root, alpha: alpha, beta: beta}
}

func (s inverse) precision() Precision {
	return Precision{
		Rows: func(at []int) (matrix.F64, matrix.F64, error) {
			return s.root.GatherColumns(at), s.alpha.Gather(at), nil
		},
		Block: func(at []int, rows matrix.F64) matrix.F64 {
			block := linalg.Gram(rows)
			linalg.Axpy(-1, linalg.Gram(s.beta.Gather(at)).Data, block.Data)
			return block
		},
	}
}

// System is the Cholesky factor L of A, with 1 and the residuals about the constant multiplied by L⁻¹.
type System struct {
	factor    *linalg.Cholesky
	one       []float64
	residuals matrix.F64
	constant  []float64
}

// Factorize returns the system of A = covariance + noise·diag(o.Noise). It takes over the memory of covariance.
func Factorize(covariance matrix.F64, noise float64, o Observations) (System, error) {
	linalg.AddToDiagonal(covariance, func(i int) float64 { return noise * o.Noise[i] })
	return newSystem(covariance, linalg.Ones(o.Len()), o.Y)
}

// newSystem takes A itself. The column ones is 1 in the rows that the unknown constant is added to, and else 0.
func newSystem(a, ones, y matrix.F64) (System, error) {
	factor, err := linalg.CholeskyInPlace(a)
	if err != nil {
		return System{}, err
	}
	whitened := factor.SolveFactor(matrix.Beside(ones, y))
	s := System{factor: factor, one: whitened.Col(0), residuals: whitened.Columns(1, whitened.Cols)}
	s.constant = linalg.TMul(matrix.Column(s.one), s.residuals).Data
	linalg.Scale(1/s.precision(), s.constant)
	for i, one := range s.one {
		linalg.Axpy(-one, s.constant, s.residuals.Row(i))
	}
	return s, nil
}

// precision is that of the constant, 1ᵀA⁻¹1.
func (s System) precision() float64 { return linalg.Dot(s.one, s.one) }

// misfit sums up the system for its evidence.
func (s System) misfit() misfit {
	return misfit{
		rows:    len(s.one),
		outputs: s.residuals.Cols,
		squares: linalg.Dot(s.residuals.Data, s.residuals.Data),
		logDet:  s.factor.LogDet() + math.Log(s.precision()),
	}
}

// LogEvidence is the log marginal likelihood, with the constant integrated out and s² at its best.
func (s System) LogEvidence() float64 { return s.misfit().logEvidence() }

// Gradient returns W such that a change dA changes the log evidence by ½·Σ Wᵢⱼ·dAᵢⱼ. It uses up the system.
func (s System) Gradient() matrix.F64 {
	signalVariance := s.misfit().signalVariance()
	root, outputs := s.factor.IntoInverseFactor(), float64(s.residuals.Cols)
	alpha, beta := linalg.TMul(root, s.residuals), linalg.TMul(root, matrix.Column(s.one))
	linalg.Scale(1/math.Sqrt(signalVariance), alpha.Data)
	linalg.Scale(math.Sqrt(outputs/s.precision()), beta.Data)
	w, both := root, matrix.Beside(alpha, beta)
	linalg.ScatterLower(w)
	linalg.Scale(-outputs, w.Data)
	linalg.AddMulT(w, 1, both, both)
	return w
}
