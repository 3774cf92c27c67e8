package score

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
)

// Suggest returns up to count items to rate, best first, while there are no
// ratings or too few to fit. It lists neither the rated items nor those to avoid.
func (it *Items) Suggest(ctx context.Context, count int, rated, avoid []int) ([]int, error) {
	return it.suggest(ctx, count, rated, avoid, nil)
}

// Suggest returns up to count unrated items to rate next, best first, and none of those to avoid.
func (f *Fit) Suggest(ctx context.Context, count int, avoid []int) (_ []int, err error) {
	// The ratings will outlast a description, so it must not steer them.
	if f.predictor.Regressor.Trend != nil && f.isTrained() {
		if f, err = f.items.withoutAxes().Fit(ctx, f.ratings); err != nil {
			return nil, err
		}
	}
	return f.items.suggest(ctx, count, f.fit.Observations.Items, avoid, f.predictor.Regressor)
}

// SuggestTop is [Fit.Suggest] for finding the best few. It chooses among the tenth of the items with the highest upper bounds.
func (f *Fit) SuggestTop(ctx context.Context, count int, avoid []int) ([]int, error) {
	if _, areClasses := f.predictor.Link.(calibrate.Softmax); areClasses {
		return nil, errors.New("classes have no top: leave that out")
	}
	const optimism = 0.3 // of an interval's width: one standard deviation
	estimates, err := f.Estimates(ctx)
	if err != nil {
		return nil, err
	}
	bounds := seq.Map(estimates, func(e Estimate) float64 {
		if math.IsNaN(e.High) { // a description alone
			return e.Score
		}
		return e.Score + optimism*(e.High-e.Low)
	})
	open := f.items.collection.SampleExcept(slices.Concat(avoid, f.fit.Observations.Items), len(bounds))
	slices.SortStableFunc(open, func(a, b int) int { return cmp.Compare(bounds[b], bounds[a]) })
	return f.items.suggest(ctx, count, f.fit.Observations.Items, slices.Concat(avoid, open[min(max(2*count, len(open)/10), len(open)):]), f.predictor.Regressor)
}

// suggest is active learning by variance reduction (Cohn 1996) in a random pool.
func (it *Items) suggest(ctx context.Context, count int, rated, avoid []int, r *gp.Regressor) ([]int, error) {
	// Past mostPicks a pool has little left to choose from, and random items do as well.
	const poolSize, mostPicks = 2000, 500
	candidates := it.collection.SampleExcept(slices.Concat(avoid, rated), max(count, poolSize))
	count = min(count, len(candidates))
	if count <= 0 {
		return nil, nil
	}
	covariance, noise, err := it.poolCovariance(ctx, candidates[:min(len(candidates), poolSize)], rated, r)
	if err != nil {
		return nil, err
	}
	order := mostInformative(ctx, covariance, noise, min(count, mostPicks))
	order = append(order, seq.Filter(seq.UpTo(len(candidates)), func(j int) bool { return !slices.Contains(order, j) })...)
	return seq.At(candidates, order[:count]), ctx.Err()
}

// mostInformative picks, one at a time, the row whose rating would most reduce the summed variance.
func mostInformative(ctx context.Context, covariance matrix.F64, noise float64, count int) (order []int) {
	const rowsPerTask = 256
	taken := make([]bool, covariance.Rows)
	for squares := linalg.SquaredNorms(covariance); len(order) < count && ctx.Err() == nil; {
		best, most := 0, -1.0
		for j, square := range squares {
			if gain := square / (max(covariance.At(j, j), 0) + noise); !taken[j] && gain > most {
				best, most = j, gain
			}
		}
		order, taken[best] = append(order, best), true
		column := slices.Clone(covariance.Row(best))
		parallel.Range(covariance.Rows, rowsPerTask, func(from, to int) {
			for i := from; i < to; i++ {
				row := covariance.Row(i)
				linalg.Axpy(-column[i]/(max(column[best], 0)+noise), column, row)
				squares[i] = linalg.Dot(row, row)
			}
		})
	}
	return order
}

// poolCovariance borrows the untuned kernel's posterior if r is none. It does not depend on the ratings' values.
func (it *Items) poolCovariance(ctx context.Context, pool, rated []int, r *gp.Regressor) (matrix.F64, float64, error) {
	in := it.collection.Inputs
	if r == nil || r.Gain == nil {
		kernel, rated := it.collection.UntunedKernel(), seq.Distinct(rated)
		n := min(len(rated), gp.MostLandmarks)
		if n < 2 {
			features := in.Gather(pool)
			return gp.NewKernelBasis(features, kernel.Rates).Gram(features), kernel.Noise, nil
		}
		posterior, err := kernel.Solve(ctx, in, gp.Observations{Items: rated[:n], Y: matrix.New[float64](n, 1), Noise: linalg.Ones(n).Data, Groups: seq.UpTo(n)})
		if err != nil {
			return matrix.F64{}, 0, err
		}
		r = posterior.Regressor
	}
	marginal, err := r.At(ctx, in, pool)
	if err != nil {
		return matrix.F64{}, 0, err
	}
	return r.Covariance(marginal, marginal), r.Noise, nil
}
