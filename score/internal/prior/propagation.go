package prior

import (
	"context"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/matrix"
	"facefold/score/internal/gp"
)

// propagation is a plain sparse solve over all the items, as LGC, GFHF and RMGT are.
// It has no posterior, so its intervals come from cross-validation and have one width.
type propagation struct {
	knn        *knnGraph
	components []int
	spread     func(ctx context.Context, o gp.Observations, unreached []bool) (matrix.F64, error)
}

func (p propagation) Solve(ctx context.Context, _ gp.Inputs, o gp.Observations) (gp.Posterior, error) {
	cutOff := unreached(p.components, o.Items)
	values, err := p.spread(ctx, o, cutOff)
	nodes := p.knn.basis(values)
	nodes.Unreached = cutOff
	return gp.Posterior{Regressor: nodes.Interpolator()}, err
}

// tolerance is finer for scores, which are read to many digits, than for classes, which are only compared.
func tolerance(o gp.Observations) float64 {
	if o.OneHot {
		return 1e-5
	}
	return 1e-9
}

// filled returns a row for every item: the ratings where there are any, and blank elsewhere.
func (c *Collection) filled(o gp.Observations, blank []float64) matrix.F64 {
	y := matrix.F64{Rows: c.Len(), Cols: len(blank), Data: slices.Repeat(blank, c.Len())}
	for i, item := range o.Items {
		copy(y.Row(item), o.Y.Row(i))
	}
	return y
}

// gridSearch returns the value whose prior has the least squared error in three-fold cross-validation.
func (c *Collection) gridSearch(ctx context.Context, o gp.Observations, grid []float64, build func(float64) gp.Prior) (float64, error) {
	if len(grid) == 1 {
		return grid[0], nil
	}
	best, least := grid[0], math.Inf(1)
	for _, value := range grid {
		errs, err := c.CrossValidate(ctx, build(value), o, 3)
		if err != nil {
			return best, err
		}
		linalg.Axpy(-1, o.Y.Data, errs.Data)
		if total := linalg.Dot(errs.Data, errs.Data); total < least {
			best, least = value, total
		}
	}
	return best, nil
}
