package graph

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Operator is a symmetric sparse matrix: a diagonal, less a multiple of a graph's affinities.
type Operator struct {
	diagonal []float64
	graph    *Graph
	scale    float64
}

// Laplacian returns D − S.
func (g *Graph) Laplacian() Operator { return Operator{g.Degrees(), g, 1} }

// NormalizedLaplacian returns I − D^(−1/2)·S·D^(−1/2). A node with no edge has a row of zeros.
func (g *Graph) NormalizedLaplacian() Operator {
	degrees := g.Degrees()
	diagonal := seq.Map(degrees, func(degree float64) float64 { return min(math.Ceil(degree), 1) })
	normalized := g.reweigh(func(i, j int, weight float64) float64 { return weight / math.Sqrt(degrees[i]*degrees[j]) })
	return Operator{diagonal, normalized, 1}
}

// Shifted returns scale·A + diag(shift(i)).
func (a Operator) Shifted(scale float64, shift func(node int) float64) Operator {
	diagonal := seq.Tabulate(len(a.diagonal), func(i int) float64 { return scale*a.diagonal[i] + shift(i) })
	return Operator{diagonal, a.graph, scale * a.scale}
}

// Pinned returns A with the rows and columns of the marked nodes replaced by the identity's.
func (a Operator) Pinned(marked []bool) Operator {
	pinned := a.Shifted(1, func(int) float64 { return 0 })
	for i, mark := range marked {
		if mark {
			pinned.diagonal[i] = 1
		}
	}
	pinned.graph = a.graph.reweigh(func(i, j int, weight float64) float64 {
		if marked[i] || marked[j] {
			return 0
		}
		return weight
	})
	return pinned
}

// Times returns A·x.
func (a Operator) Times(x matrix.F64) matrix.F64 {
	product := matrix.New[float64](x.Rows, x.Cols)
	a.apply(product, x)
	return product
}

func (a Operator) apply(dst, src matrix.F64) {
	parallel.Range(src.Rows, nodesPerTask, func(from, to int) {
		for i := from; i < to; i++ {
			linalg.SparseRow(dst.Row(i), link{Index: int32(i), Weight: a.diagonal[i]}, -a.scale, a.graph.from(i), src)
		}
	})
}

// Solve returns A⁻¹·b for a positive definite A, by conjugate gradients with
// the diagonal as preconditioner. A solve that does not reach the relative
// tolerance is an error.
func (a Operator) Solve(ctx context.Context, b matrix.F64, tolerance float64) (matrix.F64, error) {
	precondition := func(dst, src matrix.F64) {
		for i, value := range a.diagonal {
			linalg.SparseRow(dst.Row(i), link{Index: int32(i), Weight: 1 / value}, 0, nil, src)
		}
	}
	if slices.Min(a.diagonal) == slices.Max(a.diagonal) {
		precondition = nil
	}
	return linalg.SolveCG(ctx, a.apply, b, linalg.CGSettings{Precondition: precondition, Tolerance: tolerance})
}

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
