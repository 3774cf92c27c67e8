package graph

import (
	"context"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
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
	degrees, diagonal := g.Degrees(), make([]float64, g.Len())
	for i, degree := range degrees {
		if degree > 0 {
			diagonal[i] = 1
		}
	}
	normalized := g.reweigh(func(i, j int, weight float64) float64 { return weight / math.Sqrt(degrees[i]*degrees[j]) })
	return Operator{diagonal, normalized, 1}
}

// Shifted returns scale·A + diag(shift(i)).
func (a Operator) Shifted(scale float64, shift func(node int) float64) Operator {
	diagonal := make([]float64, len(a.diagonal))
	for i, value := range a.diagonal {
		diagonal[i] = scale*value + shift(i)
	}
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
