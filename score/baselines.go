package score

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/memory"
	"facefold/matrix"
)

func (it *Items) nearest() learner {
	return learner{method: Nearest, solve: func(_ context.Context, seen observations) (solution, error) {
		return atNodes(&nodeBasis{Metric: inViews, X: it.rows.gather(seen.items).in(inViews), Values: seen.y, Neighbors: 1}), nil
	}}
}

// tuneSVR chooses the width, then the cost, by cross-validation on a sample of the ratings.
func (it *Items) tuneSVR(ctx context.Context, seen observations) (learner, error) {
	byHand, spread, sample := it.settings.Parameters, stat.PopStdDev(seen.y.Data, nil), it.tuningSets(seen)[0]
	epsilon, costs := candidates(byHand.Epsilon, 0.1*spread)[0], candidates(byHand.Cost, spread, 3*spread, 10*spread)
	l, err := it.bestHeldOut(ctx, sample, candidates(byHand.Width, 1.0/32, 1.0/8, 0.5, 2), func(width float64) learner {
		return it.svr(width, costs[len(costs)/2], epsilon)
	})
	if err != nil {
		return l, err
	}
	return it.bestHeldOut(ctx, sample, costs, func(cost float64) learner { return it.svr(*l.parameters.Width, cost, epsilon) })
}

func (it *Items) svr(width, cost, epsilon float64) learner {
	l := learner{method: SVR, parameters: Parameters{Width: &width, Cost: &cost, Epsilon: &epsilon}}
	l.solve = func(ctx context.Context, seen observations) (solution, error) {
		if err := memory.Check(fmt.Sprintf("an SVR on %d ratings", seen.len()), 5*8*square(float64(seen.len()))); err != nil {
			return solution{}, err
		}
		centers := it.rows.gather(seen.items)
		kernel := newKernelBasis(centers, it.viewRates(width))
		weights, err := solveSVR(ctx, kernel.among(centers), seen.y.Data, cost, epsilon)
		return solution{regressor: &regressor{Basis: basis{Kernel: kernel}, Weights: matrix.Column(weights).Transpose(), Noise: 1}}, err
	}
	return l
}

// solveSVR returns the constant and then the β that minimise
// ½βᵀKβ − yᵀβ + ε·Σ|βᵢ| under Σβᵢ = 0 and |βᵢ| ≤ cost. Each step moves weight
// between the pair that gains most to second order (Fan, Chen and Lin 2005).
func solveSVR(ctx context.Context, k matrix.F64, y []float64, cost, epsilon float64) ([]float64, error) {
	weights, slope := make([]float64, 1+len(y)), make([]float64, len(y))
	beta, tolerance := weights[1:], 1e-4*stat.PopStdDev(y, nil)+1e-300
	linalg.Axpy(-1, y, slope)
	// edge gives the slope of the objective as βᵢ moves in a direction, and the
	// bound or kink at which that slope stops holding.
	edge := func(i int, direction float64) (rate, limit float64) {
		if direction*beta[i] < 0 {
			return slope[i] - direction*epsilon, 0
		}
		return slope[i] + direction*epsilon, direction * cost
	}
	for range 1000*len(y) + 1_000_000 {
		up, lowest := 0, math.Inf(1)
		for i := range beta {
			if rate, _ := edge(i, 1); beta[i] < cost && rate < lowest {
				up, lowest = i, rate
			}
		}
		down, highest, step, bestGain := 0, math.Inf(-1), 0.0, 0.0
		for j, similarity := range k.Row(up) {
			if beta[j] <= -cost {
				continue
			}
			rate, _ := edge(j, -1)
			highest = max(highest, rate)
			if ideal := (rate - lowest) / max(2-2*similarity, 1e-12); rate > lowest && ideal*(rate-lowest) > bestGain {
				down, step, bestGain = j, ideal, ideal*(rate-lowest)
			}
		}
		if highest-lowest < tolerance || ctx.Err() != nil {
			weights[0] = -(highest + lowest) / 2
			return weights, ctx.Err()
		}
		_, top := edge(up, 1)
		_, bottom := edge(down, -1)
		step = min(step, top-beta[up], beta[down]-bottom)
		beta[up], beta[down] = min(beta[up]+step, top), max(beta[down]-step, bottom)
		linalg.Axpy(step, k.Row(up), slope)
		linalg.Axpy(-step, k.Row(down), slope)
	}
	return nil, fmt.Errorf("the SVR: %w", linalg.ErrNotConverged)
}
