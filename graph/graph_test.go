package graph_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"facefold/graph"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/neighbors"
)

func nearest(x matrix.F32, k int) neighbors.Lists {
	return testkit.Must(neighbors.All(context.Background(), x, k, neighbors.Options{}))
}

func TestGaussianMatchesTheGoldenGraph(t *testing.T) {
	var golden struct {
		X     [][]float32
		Graph struct {
			K, Edges int
			T        float64
			Degree   []float64
		}
	}
	testkit.Golden(t, "methods.json", &golden)
	x := testkit.Rows(golden.X)
	bandwidth := graph.MeanSquaredDistance(x)
	g := graph.Gaussian(nearest(x, golden.Graph.K), bandwidth)
	testkit.Close(t, "t", []float64{bandwidth}, []float64{golden.Graph.T}, 1e-6)
	testkit.Close(t, "degree", g.Degrees(), golden.Graph.Degree, 1e-6)
	if edges := len(slices.Collect(g.Edges)); edges != golden.Graph.Edges {
		t.Errorf("%d edges, want %d", edges, golden.Graph.Edges)
	}
}

// denseNormalized builds I − D^(−1/2)·S·D^(−1/2) from the edge list alone.
func denseNormalized(g *graph.Graph) *mat.SymDense {
	n := g.Len()
	degrees, dense := make([]float64, n), mat.NewSymDense(n, matrix.Identity(n).Data)
	for edge := range g.Edges {
		degrees[edge.From] += edge.Weight
		degrees[edge.To] += edge.Weight
	}
	for edge := range g.Edges {
		dense.SetSym(edge.From, edge.To, -edge.Weight/math.Sqrt(degrees[edge.From]*degrees[edge.To]))
	}
	return dense
}

func TestSolveAgreesWithADenseSolve(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		random, n := testkit.Random(rapid.Uint64().Draw(r, "seed")), rapid.IntRange(5, 40).Draw(r, "n")
		g := graph.Mutual(nearest(testkit.Normal[float32](random, n, 3), 4))
		b := testkit.Normal[float64](random, n, rapid.IntRange(1, 10).Draw(r, "columns"))
		system := g.NormalizedLaplacian().Shifted(3, func(int) float64 { return 1 })
		var dense, want mat.Dense
		dense.Scale(3, denseNormalized(g))
		dense.Add(&dense, mat.NewDense(n, n, matrix.Identity(n).Data))
		if err := want.Solve(&dense, mat.NewDense(n, b.Cols, b.Data)); err != nil {
			r.Fatal(err)
		}
		testkit.Close(t, "solution", testkit.Must(system.Solve(t.Context(), b, 1e-11)).Data, want.RawMatrix().Data, 1e-8)
	})
}

func TestSmoothestModesAgreeWithADenseDecomposition(t *testing.T) {
	for _, n := range []int{30, 300} {
		random := testkit.Random(1)
		g := graph.Mutual(nearest(testkit.Normal[float32](random, n, 2), 10))
		var exact mat.EigenSym
		exact.Factorize(denseNormalized(g), false)
		modes := testkit.Must(g.SmoothestModes(t.Context(), 32, random))
		testkit.Close(t, "eigenvalues", modes.Eigenvalues[:12], exact.Values(nil)[:12], 1e-3)
		first := modes.Eigenvectors.Columns(0, 1).Data
		testkit.Close(t, "the constant mode", first, slices.Repeat(first[:1], n), 1e-3)
	}
}

func TestFuseWeighsGraphsByTheirShares(t *testing.T) {
	heavy := testkit.Must(graph.FromEdges(4, []graph.Edge{{From: 0, To: 1, Weight: 100}, {From: 1, To: 0, Weight: 50}}))
	light := testkit.Must(graph.FromEdges(4, []graph.Edge{{From: 1, To: 2, Weight: 0.1}}))
	fused := testkit.Must(graph.Fuse([]*graph.Graph{heavy, light}, []float64{1, 3}))
	testkit.Close(t, "degrees", fused.Degrees(), []float64{2, 8, 6, 0}, 1e-12)
	if got := fused.Components(); !slices.Equal(got, []int{0, 0, 0, 3}) {
		t.Errorf("components %v", got)
	}
	for _, edge := range []graph.Edge{{From: 0, To: 4, Weight: 1}, {From: 0, To: 1, Weight: -1}, {From: 0, To: 1, Weight: math.NaN()}} {
		if _, err := graph.FromEdges(4, []graph.Edge{edge}); err == nil {
			t.Errorf("accepted %v", edge)
		}
	}
}
