package score

import (
	"context"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/pick"
	"facefold/matrix"
)

// Suggest returns up to count items to rate, best first, while there are no
// ratings or too few to fit. It lists neither the rated items nor those to avoid.
func (it *Items) Suggest(ctx context.Context, count int, rated, avoid []int) ([]int, error) {
	return it.suggest(ctx, count, avoid, rated, nil)
}

// Suggest returns up to count unrated items to rate next, best first, and none of those to avoid.
func (f *Fit) Suggest(ctx context.Context, count int, avoid []int) ([]int, error) {
	g := f.solution.regressor
	if g != nil && g.Gain == nil {
		g = nil
	}
	return f.items.suggest(ctx, count, avoid, f.seen.items, g)
}

// suggest picks, one at a time, the item whose rating would most reduce the
// summed variance of the scores of a random pool. A method with no posterior borrows the usual kernel's.
func (it *Items) suggest(ctx context.Context, count int, avoid, rated []int, g *regressor) ([]int, error) {
	// Past mostPicks a pool has little left to choose from, and random items do as well.
	const poolSize, mostPicks = 2000, 500
	candidates := it.unrated(slices.Concat(avoid, rated), max(count, poolSize))
	if count = min(count, len(candidates)); count <= 0 {
		return nil, nil
	}
	pool := it.rows.gather(candidates[:min(len(candidates), poolSize)])
	covariance, noise, err := it.poolCovariance(ctx, pool, rated, g)
	if err != nil {
		return nil, err
	}
	order, taken := make([]int, 0, len(candidates)), make([]bool, len(candidates))
	for gains := squaredLengths(covariance); len(order) < min(count, mostPicks); {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		best, most := 0, -1.0
		for j, gain := range gains {
			if gain /= max(covariance.At(j, j), 0) + noise; !taken[j] && gain > most {
				best, most = j, gain
			}
		}
		order, taken[best] = append(order, best), true
		column := slices.Clone(covariance.Row(best))
		parallel.Range(covariance.Rows, rowsPerTask, func(from, to int) {
			for i := from; i < to; i++ {
				row := covariance.Row(i)
				linalg.Axpy(-column[i]/(max(column[best], 0)+noise), column, row)
				gains[i] = linalg.Dot(row, row)
			}
		})
	}
	order = append(order, slices.DeleteFunc(upTo(len(candidates)), func(j int) bool { return taken[j] })...)
	return pick.At(candidates, order[:count]), nil
}

func (it *Items) poolCovariance(ctx context.Context, pool rows, rated []int, g *regressor) (matrix.F64, float64, error) {
	if g == nil {
		search := kernelSearch{beliefs: it.kernelBeliefs()}
		rates, noise := search.parameters(make([]float64, len(search.beliefs)))
		rated = slices.Compact(slices.Sorted(slices.Values(rated)))
		if len(rated) < 2 {
			return newKernelBasis(pool, rates).among(pool), noise, nil
		}
		rated = rated[:min(len(rated), mostLandmarks)]
		// The covariance does not depend on the ratings' values.
		blank := observations{items: rated, y: matrix.New[float64](len(rated), 1), noise: ones(len(rated)).Data, groups: upTo(len(rated))}
		s, err := it.exactKernel(rates, noise)(ctx, blank)
		if err != nil {
			return matrix.F64{}, 0, err
		}
		g = s.regressor
	}
	projected, err := g.project(ctx, pool)
	if err != nil {
		return matrix.F64{}, 0, err
	}
	return g.covariance(projected, projected), g.Noise, nil
}
