package linalg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"facefold/internal/parallel"
	"facefold/matrix"
)

// ErrNotConverged reports an iterative solve that ran out of iterations.
var ErrNotConverged = errors.New("the iterative solve did not converge")

// CGSettings controls [SolveCG]. The zero value is usable.
type CGSettings struct {
	// Precondition writes a positive definite approximation of A⁻¹·src over dst; nil means none.
	Precondition func(dst, src matrix.F64)
	// Tolerance bounds each column's residual, relative to that column of b. The default is 1e-10.
	Tolerance float64
	// MaxIterations defaults to 1,000 more than ten times the rows.
	MaxIterations int
}

// SolveCG solves A·x = b by conjugate gradients, for all columns of b at once.
// apply writes A·src over dst, and A is symmetric and positive definite.
func SolveCG(ctx context.Context, apply func(dst, src matrix.F64), b matrix.F64, settings CGSettings) (matrix.F64, error) {
	settings.Tolerance, settings.MaxIterations = cmp.Or(settings.Tolerance, 1e-10), cmp.Or(settings.MaxIterations, 1000+10*b.Rows)
	x, direction, image := matrix.New[float64](b.Rows, b.Cols), matrix.New[float64](b.Rows, b.Cols), matrix.New[float64](b.Rows, b.Cols)
	residual, start := b.Clone(), columnDots(b, b)
	previous, factors := make([]float64, b.Cols), make([]float64, b.Cols)
	for iteration := 0; ; iteration++ {
		squares := columnDots(residual, residual)
		open, worst := unconverged(squares, start, settings.Tolerance)
		switch {
		case len(open) == 0:
			return x, nil
		case ctx.Err() != nil:
			return matrix.F64{}, ctx.Err()
		case iteration == settings.MaxIterations || math.IsNaN(worst):
			return matrix.F64{}, fmt.Errorf("%w: the relative residual is %.2g after %d iterations", ErrNotConverged, worst, iteration)
		}
		guess, current := residual, squares
		if settings.Precondition != nil {
			guess = image // free until apply fills it
			settings.Precondition(guess, residual)
			current = columnDots(residual, guess)
		}
		clear(factors)
		for _, j := range open {
			if iteration > 0 {
				factors[j] = current[j] / previous[j]
			}
		}
		addScaledColumns(direction, guess, factors, direction)

		apply(image, direction)
		curvature := columnDots(direction, image)
		for _, j := range open {
			if curvature[j] <= 0 {
				return matrix.F64{}, ErrNotPositiveDefinite
			}
			factors[j] = current[j] / curvature[j]
		}
		addScaledColumns(x, x, factors, direction)
		Scale(-1, factors)
		addScaledColumns(residual, residual, factors, image)
		previous = current
	}
}

// unconverged lists the columns still to solve, and their largest relative residual.
func unconverged(squares, start []float64, tolerance float64) (open []int, worst float64) {
	for j := range squares {
		if ratio := math.Sqrt(squares[j] / start[j]); start[j] != 0 && !(ratio <= tolerance) {
			open, worst = append(open, j), max(worst, ratio)
		}
	}
	return open, worst
}

func rowsPerTask(m matrix.F64) int { return 1 + (1<<16)/max(m.Cols, 1) }

// columnDots returns the dot product of each column of a with that of b.
func columnDots(a, b matrix.F64) []float64 {
	size := rowsPerTask(a)
	partial := matrix.New[float64](a.Rows/size+1, a.Cols)
	parallel.Range(a.Rows, size, func(from, to int) {
		sums := make([]float64, a.Cols) // its own memory, so that cores share no cache line
		for i := from; i < to; i++ {
			x, y := a.Row(i), b.Row(i)
			for j := range sums {
				sums[j] += x[j] * y[j]
			}
		}
		copy(partial.Row(from/size), sums)
	})
	for task := 1; task < partial.Rows; task++ {
		Axpy(1, partial.Row(task), partial.Row(0))
	}
	return partial.Row(0)
}

// addScaledColumns writes a + b·diag(factors) over dst.
func addScaledColumns(dst, a matrix.F64, factors []float64, b matrix.F64) {
	parallel.Range(a.Rows, rowsPerTask(a), func(from, to int) {
		for i := from; i < to; i++ {
			out, x, y := dst.Row(i), a.Row(i), b.Row(i)
			for j, factor := range factors {
				out[j] = x[j] + factor*y[j]
			}
		}
	})
}
