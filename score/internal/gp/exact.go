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
	const copies = 6
	if err := memory.Check(fmt.Sprintf("a kernel on %d ratings", o.Len()), copies*8*float64(o.Len())*float64(o.Len())); err != nil {
		return Posterior{}, err
	}
	centers := in.Gather(o.Items)
	kernel := NewKernelBasis(centers, p.Rates)
	covariance := kernel.Matrix(centers)
	return withJitter(p.Noise, func(noise float64) (Posterior, error) { return solveExact(ctx, kernel, covariance, noise, o) })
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

// solveExact has Ã = RᵀR − ββᵀ and Ãy = α, for the inverse factor R.
func solveExact(ctx context.Context, kernel *KernelBasis, covariance matrix.F64, noise float64, o Observations) (Posterior, error) {
	system, err := Factorize(covariance, noise, o)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return Posterior{}, err
	}
	root := system.factor.InverseFactor()
	alpha, beta := linalg.TMul(root, system.residuals), linalg.TMul(root, matrix.Column(system.one))
	constantSD := 1 / math.Sqrt(system.precision())
	linalg.Scale(constantSD, beta.Data)
	constantRow := slices.Concat([]float64{-constantSD}, beta.Data)
	regressor := &Regressor{
		Basis:   kernel,
		Weights: matrix.Beside(matrix.Column(system.constant), alpha.Transpose()),
		Base:    1,
		Gain:    BlockTriangular{{Rows: 1, Cols: len(constantRow), Data: constantRow}},
		Loss:    NewBlockTriangular(matrix.Beside(matrix.New[float64](root.Rows, 1), root)),
		Noise:   noise,
	}
	columns := root.Transpose()
	return LeaveGroupsOut(ctx, regressor, o, Precision{
		Rows: func(at []int) (matrix.F64, matrix.F64, error) { return columns.Gather(at), alpha.Gather(at), nil },
		Block: func(at []int, rows matrix.F64) matrix.F64 {
			block := linalg.Gram(rows)
			linalg.Axpy(-1, linalg.Gram(beta.Gather(at)).Data, block.Data)
			return block
		},
	})
}
