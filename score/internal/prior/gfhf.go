package prior

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/stats"
)

// gfhf is Gaussian fields and harmonic functions (Zhu et al. 2003): rated items
// keep their rating, and f_u = −C_uu⁻¹·C_ul·y for C = D − S.
type gfhf struct{}

func (gfhf) Traits() Traits { return Traits{Name: "gfhf", NoCovariance: true} }

func (m gfhf) Tune(ctx context.Context, c *Collection, _ gp.Observations) (Tuned, error) {
	return c.harmonic(ctx, m, false)
}

// rmgt is GFHF plus the multiple of C_uu⁻¹·1 that gives each class the share
// that it has among the rated (Liu and Chang 2009).
type rmgt struct{}

func (rmgt) Traits() Traits { return Traits{Name: "rmgt", Only: Classes} }

func (m rmgt) Tune(ctx context.Context, c *Collection, _ gp.Observations) (Tuned, error) {
	return c.harmonic(ctx, m, true)
}

func (c *Collection) harmonic(ctx context.Context, method Method, keepShares bool) (Tuned, error) {
	knn, g, err := c.gaussianGraph(ctx, c.Len())
	if err != nil {
		return Tuned{}, err
	}
	laplacian := g.Laplacian()
	spread := func(ctx context.Context, o gp.Observations, unreached []bool) (matrix.F64, error) {
		center, pinned := linalg.ColumnMeans(o.Y), slices.Clone(unreached)
		for _, item := range o.Items {
			pinned[item] = true
		}
		f := c.filled(o, center)
		linalg.AddToRows(f, -1, center)
		b := laplacian.Times(f)
		if keepShares {
			b = matrix.Beside(b, linalg.Ones(c.Len()))
		}
		solved, err := laplacian.Pinned(pinned).Solve(ctx, linalg.ScaleRows(b, func(i int) float64 { return stats.Indicator(!pinned[i]) }), tolerance(o))
		if err != nil {
			return f, err
		}
		linalg.Axpy(-1, solved.Columns(0, f.Cols).Data, f.Data)
		if direction := solved.Columns(f.Cols, solved.Cols).Data; floats.Sum(direction) > 0 {
			excess, mean := linalg.ColumnMeans(f), stats.Mean(direction)
			for i, share := range direction {
				linalg.Axpy(-share/mean, excess, f.Row(i))
			}
		}
		linalg.AddToRows(f, 1, center)
		return f, nil
	}
	return Tuned{Prior: propagation{knn, g.Components(), spread}, Method: method, Shortcuts: knn.shortcuts}, nil
}
