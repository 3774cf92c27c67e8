package score

import (
	"context"
	"math"
	"slices"

	"facefold/graph"
	"facefold/internal/linalg"
	"facefold/matrix"
)

// LGC, GFHF and RMGT are plain sparse solves, with no posterior: their
// intervals come from cross-validation and have one width.

// tolerance is finer for scores, which are read to many digits, than for classes, which are only compared.
func (o observations) tolerance() float64 {
	if o.classes {
		return 1e-5
	}
	return 1e-9
}

// atNodes returns the regressor that reads its outputs from the nodes.
func atNodes(nodes *nodeBasis) solution {
	outputs := nodes.Values.Cols
	weights := withConstant(matrix.Identity(outputs)).Slice(1, 1+outputs)
	return solution{regressor: &regressor{Basis: basis{Nodes: nodes}, Weights: weights, Noise: 1}}
}

// propagation returns the learner that finds the nodes' values with spread.
func (it *Items) propagation(method Method, net *network, g *graph.Graph,
	spread func(ctx context.Context, seen observations, cutOff []bool) (matrix.F64, error),
) learner {
	components := g.Components()
	return learner{method: method, shortcuts: it.shortcuts(net), solve: func(ctx context.Context, seen observations) (solution, error) {
		cutOff := unreached(components, seen.items)
		values, err := spread(ctx, seen, cutOff)
		if err != nil {
			return solution{}, err
		}
		nodes := net.basis(values)
		nodes.CutOff = cutOff
		return atNodes(nodes), nil
	}}
}

// filled returns a row for every item: the ratings where there are any, and blank elsewhere.
func (it *Items) filled(seen observations, blank []float64) matrix.F64 {
	y := matrix.F64{Rows: it.Len(), Cols: len(blank), Data: slices.Repeat(blank, it.Len())}
	for i, item := range seen.items {
		copy(y.Row(item), seen.y.Row(i))
	}
	return y
}

// tuneLGC solves f = (I + L/μ)⁻¹y. For scores L is that of the symmetrised
// random walk, and the unrated start at the mean; for classes they start at zero.
func (it *Items) tuneLGC(ctx context.Context, seen observations) (learner, error) {
	net, g, err := it.paperGraph(ctx, it.Len())
	if err != nil {
		return learner{}, err
	}
	grid := []float64{0.01}
	if !seen.classes {
		g, grid = g.Walk(), []float64{0.1, 1, 10}
	}
	laplacian := g.NormalizedLaplacian()
	return it.bestHeldOut(ctx, seen, candidates(it.settings.Parameters.Mu, grid...), func(mu float64) learner {
		system := laplacian.Shifted(1/mu, func(int) float64 { return 1 })
		l := it.propagation(LGC, net, g, func(ctx context.Context, seen observations, _ []bool) (matrix.F64, error) {
			if !seen.classes {
				return system.Solve(ctx, it.filled(seen, columnMeans(seen.y)), seen.tolerance())
			}
			f, err := system.Solve(ctx, it.filled(seen, make([]float64, seen.y.Cols)), seen.tolerance())
			// Only the ratios within a row matter, and shares can be calibrated.
			return scaleRows(f, func(i int) float64 { return 1 / max(sum(f.Row(i)), 1e-300) }), err
		})
		l.parameters.Mu = &mu
		return l
	})
}

// bestHeldOut returns the learner with the least squared error in three-fold cross-validation.
func (it *Items) bestHeldOut(ctx context.Context, seen observations, grid []float64, build func(float64) learner) (learner, error) {
	if len(grid) == 1 {
		return build(grid[0]), nil
	}
	var best learner
	least := math.Inf(1)
	for _, value := range grid {
		l := build(value)
		errs, err := it.crossValidate(ctx, l, seen, 3)
		if err != nil {
			return l, err
		}
		linalg.Axpy(-1, seen.y.Data, errs.Data)
		if total := linalg.Dot(errs.Data, errs.Data); total < least {
			best, least = l, total
		}
	}
	return best, nil
}

// harmonic is GFHF: rated items keep their rating and f_u = −C_uu⁻¹·C_ul·y for
// C = D − S. RMGT adds the multiple of C_uu⁻¹·1 that makes each class's total
// the share it has among the rated.
func (it *Items) harmonic(ctx context.Context, method Method) (learner, error) {
	net, g, err := it.paperGraph(ctx, it.Len())
	if err != nil {
		return learner{}, err
	}
	laplacian := g.Laplacian()
	return it.propagation(method, net, g, func(ctx context.Context, seen observations, cutOff []bool) (matrix.F64, error) {
		center, pinned, outputs := columnMeans(seen.y), slices.Clone(cutOff), seen.y.Cols
		for _, item := range seen.items {
			pinned[item] = true
		}
		f := it.filled(seen, center)
		addToRows(f, -1, center)
		b := laplacian.Times(f)
		if method == RMGT {
			b = matrix.Beside(b, ones(it.Len()))
		}
		solved, err := laplacian.Pinned(pinned).Solve(ctx, scaleRows(b, func(i int) float64 { return indicator(!pinned[i]) }), seen.tolerance())
		if err != nil {
			return f, err
		}
		linalg.Axpy(-1, solved.Columns(0, outputs).Data, f.Data)
		if reach := solved.Columns(outputs, solved.Cols).Data; sum(reach) > 0 {
			excess, usual := columnMeans(f), mean(reach)
			for i, share := range reach {
				linalg.Axpy(-share/usual, excess, f.Row(i))
			}
		}
		addToRows(f, 1, center)
		return f, nil
	}), nil
}

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
