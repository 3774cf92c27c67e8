package prior

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/memory"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
)

// svr is ε-support vector regression with a Gaussian kernel. An error on a noisier rating costs less.
type svr struct {
	rates         []float64
	cost, epsilon float64
}

func (svr) Traits() Traits {
	return Traits{Name: "svr", Hyperparameters: []string{Width, Cost, Epsilon}, Only: PlainScores}
}

// Tune chooses the width, then the cost, by cross-validation on a sample of the ratings.
func (svr) Tune(ctx context.Context, c *Collection, o gp.Observations) (Tuned, error) {
	sd, sample := stat.PopStdDev(o.Y.Data, nil), c.TuningSets(o)[0]
	epsilon, costs := c.ByHand.or(Epsilon, 0.1*sd)[0], c.ByHand.or(Cost, sd, 3*sd, 10*sd)
	width, err := c.gridSearch(ctx, sample, c.ByHand.or(Width, 1.0/32, 1.0/8, 0.5, 2), func(width float64) gp.Prior {
		return svr{c.viewRates(width), costs[len(costs)/2], epsilon}
	})
	if err != nil {
		return Tuned{}, err
	}
	build := func(cost float64) gp.Prior { return svr{c.viewRates(width), cost, epsilon} }
	cost, err := c.gridSearch(ctx, sample, costs, build)
	return Tuned{Prior: build(cost), Method: svr{}, Hyperparameters: Hyperparameters{Width: width, Cost: cost, Epsilon: epsilon}}, err
}

func (m svr) Solve(ctx context.Context, in gp.Inputs, o gp.Observations) (gp.Posterior, error) {
	if err := memory.Check(fmt.Sprintf("an SVR on %d ratings", o.Len()), 5*8*float64(o.Len())*float64(o.Len())); err != nil {
		return gp.Posterior{}, err
	}
	centers := in.Gather(o.Items)
	kernel := gp.NewKernelBasis(centers, m.rates)
	costs := seq.Map(o.Noise, func(noise float64) float64 { return m.cost / noise })
	weights, err := solveDual(ctx, kernel.Gram(centers), o.Y.Data, costs, m.epsilon)
	return gp.Posterior{Regressor: &gp.Regressor{Basis: kernel, Weights: matrix.Column(weights).Transpose(), Noise: 1}}, err
}

// solveDual returns the constant and then the β that minimise
// ½βᵀKβ − yᵀβ + ε·Σ|βᵢ| under Σβᵢ = 0 and |βᵢ| ≤ costsᵢ. Each step moves weight
// between the pair that gains most to second order (Fan, Chen and Lin 2005).
func solveDual(ctx context.Context, k matrix.F64, y, costs []float64, epsilon float64) ([]float64, error) {
	weights, gradient := make([]float64, 1+len(y)), make([]float64, len(y))
	beta, tolerance := weights[1:], 1e-4*stat.PopStdDev(y, nil)+1e-300
	linalg.Axpy(-1, y, gradient)
	// edge gives the derivative of the objective as βᵢ moves in a direction, and the
	// bound or kink at which that derivative stops holding.
	edge := func(i int, direction float64) (rate, limit float64) {
		if direction*beta[i] < 0 {
			return gradient[i] - direction*epsilon, 0
		}
		return gradient[i] + direction*epsilon, direction * costs[i]
	}
	for range 1000*len(y) + 1_000_000 {
		up, lowest := 0, math.Inf(1)
		for i := range beta {
			if rate, _ := edge(i, 1); beta[i] < costs[i] && rate < lowest {
				up, lowest = i, rate
			}
		}
		down, highest, step, bestGain := 0, math.Inf(-1), 0.0, 0.0
		for j, similarity := range k.Row(up) {
			if beta[j] <= -costs[j] {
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
		linalg.Axpy(step, k.Row(up), gradient)
		linalg.Axpy(-step, k.Row(down), gradient)
	}
	return nil, fmt.Errorf("the SVR: %w", linalg.ErrNotConverged)
}
