package prior

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"facefold/graph"
	"facefold/internal/linalg"
	"facefold/matrix"
	"facefold/score/internal/gp"
)

// lgc is local and global consistency (Zhou et al. 2004): f = (I + L/μ)⁻¹y. For scores L is that
// of the symmetrised random walk, and the unrated start at the mean; for classes they start at zero.
type lgc struct{}

func (lgc) Traits() Traits {
	return Traits{Name: "lgc", NoCovariance: true, Hyperparameters: []string{Mu}}
}

func (m lgc) Tune(ctx context.Context, c *Collection, o gp.Observations) (Tuned, error) {
	knn, g, err := c.gaussianGraph(ctx, c.Len())
	if err != nil {
		return Tuned{}, err
	}
	grid := []float64{0.01}
	if !o.OneHot {
		g, grid = g.Walk(), []float64{0.1, 1, 10}
	} else if c.Graph == nil && o.Len() >= 10*o.Y.Cols && graph.Dimension(knn.lists) > mostGraphDimension {
		grid = []float64{0.1} // off a manifold a long walk forgets where it started, and enough labels need none
	}
	laplacian, components := g.NormalizedLaplacian(), g.Components()
	build := func(mu float64) gp.Prior {
		system := laplacian.Shifted(1/mu, func(int) float64 { return 1 })
		return propagation{knn, components, func(ctx context.Context, o gp.Observations, _ []bool) (matrix.F64, error) {
			if !o.OneHot {
				return system.Solve(ctx, c.filled(o, linalg.ColumnMeans(o.Y)), tolerance(o))
			}
			f, err := system.Solve(ctx, c.filled(o, make([]float64, o.Y.Cols)), tolerance(o))
			// Only the ratios within a row matter, and shares can be calibrated.
			return linalg.ScaleRows(f, func(i int) float64 { return 1 / max(floats.Sum(f.Row(i)), 1e-300) }), err
		}}
	}
	mu, err := c.gridSearch(ctx, o, c.ByHand.or(Mu, grid...), build)
	return Tuned{Prior: build(mu), Method: m, Hyperparameters: Hyperparameters{Mu: mu}, Shortcuts: knn.shortcuts}, err
}
