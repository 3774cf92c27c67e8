package graph

import (
	"context"
	"math"
	"math/rand/v2"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// Modes are the smoothest functions on a graph: the solutions of
// (D − S)·v = λ·D·v with the least λ, scaled so that vᵀDv = 1.
type Modes struct {
	Eigenvalues  []float64  // λ, ascending, between 0 and 2
	Eigenvectors matrix.F64 // a row for each node, a column for each mode
}

// SmoothestModes returns count modes, or all of them if the graph has fewer
// than twice as many nodes. It filters random vectors with Chebyshev
// polynomials (Zhou and Saad 2007) until the smoother half have settled; the
// rest are smooth and orthogonal, but only approximate.
func (g *Graph) SmoothestModes(ctx context.Context, count int, random *rand.Rand) (Modes, error) {
	const mostRounds, settled = 12, 0.1
	n, laplacian := g.Len(), g.NormalizedLaplacian()
	if n < 2*count {
		return g.unnormalize(rotate(laplacian, matrix.Identity(n)))
	}
	modes, cut := Modes{Eigenvectors: matrix.New[float64](n, count)}, 0.5
	for i := range modes.Eigenvectors.Data {
		modes.Eigenvectors.Data[i] = random.Float64() - 0.5
	}
	for range mostRounds {
		if err := ctx.Err(); err != nil {
			return Modes{}, err
		}
		next, err := rotate(laplacian, damp(laplacian, modes.Eigenvectors, cut))
		if err != nil {
			return Modes{}, err
		}
		done := modes.Eigenvalues != nil && next.Eigenvalues[count/2] >= (1-settled)*modes.Eigenvalues[count/2]
		if modes, cut = next, min(max(next.Eigenvalues[count-1], 1e-6), 1.5); done {
			break
		}
	}
	return g.unnormalize(modes, nil)
}

// damp applies the polynomial that stays within ±1 on eigenvalues in [cut, 2] and
// grows fastest below. Its degree stops where the columns would lose their independence.
func damp(laplacian Operator, x matrix.F64, cut float64) matrix.F64 {
	const mostGain, mostDegree = 1e4, 150
	center, radius := (2+cut)/2, (2-cut)/2
	degree := min(int(math.Acosh(mostGain)/math.Acosh(center/radius)), mostDegree)
	twice := laplacian.Shifted(-2/radius, func(int) float64 { return 2 * center / radius })
	previous, current, next := x.Clone(), twice.Times(x), matrix.New[float64](x.Rows, x.Cols)
	linalg.Scale(0.5, current.Data)
	for range degree - 1 {
		twice.apply(next, current)
		linalg.Axpy(-1, previous.Data, next.Data)
		previous, current, next = current, next, previous
	}
	return current
}

// rotate returns the best approximations to eigenvectors within the span of x's columns (Rayleigh–Ritz).
func rotate(laplacian Operator, x matrix.F64) (Modes, error) {
	factor, err := linalg.NewCholesky(linalg.Scatter(x))
	if err != nil {
		return Modes{}, err
	}
	whiten := factor.InverseFactor()
	projected := linalg.MulT(linalg.Mul(whiten, linalg.TMul(x, laplacian.Times(x))), whiten)
	eigenvalues, rotation, err := linalg.EigenSym(projected)
	if err != nil {
		return Modes{}, err
	}
	for i := range eigenvalues {
		eigenvalues[i] = max(eigenvalues[i], 0)
	}
	return Modes{eigenvalues, linalg.MulT(x, linalg.Mul(rotation, whiten))}, nil
}

// unnormalize turns eigenvectors of the normalised Laplacian into modes.
func (g *Graph) unnormalize(modes Modes, err error) (Modes, error) {
	if err != nil {
		return Modes{}, err
	}
	for i, degree := range g.Degrees() {
		if degree > 0 {
			linalg.Scale(1/math.Sqrt(degree), modes.Eigenvectors.Row(i))
		}
	}
	return modes, nil
}
