package prior

import (
	"context"

	"facefold/graph"
	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/stats"
)

// flexiblePrior lets each score f leave the regressor Φθ. FME and NFME then minimise
//
//	w·fᵀLf + Σ_rated (f − y)²/noise + ‖θ‖² + ‖Φθ − f‖²/ε,
//
// the constant θ₀ being free.
type flexiblePrior struct {
	gp.LowRankPrior
	epsilon, graphWeight float64
	centred              bool // the paper does not centre the ratings

	phi       matrix.F64 // of all the items
	laplacian graph.Operator
}

// tuneFlexible tunes the graph weight at ε = 0, and then applies an ε that was set by hand.
func (c *Collection) tuneFlexible(ctx context.Context, method Method, plain candidate) (Tuned, error) {
	best, err := c.tuneGraphWeight(ctx, plain)
	tuned, epsilon := c.tuned(method, best), c.ByHand[Flexibility]
	if err != nil || epsilon == 0 {
		return tuned, err
	}
	plain.Noise, tuned.Hyperparameters[Flexibility] = best.Noise, epsilon
	tuned.Prior, err = c.onAllItems(ctx, flexiblePrior{LowRankPrior: plain.LowRankPrior, epsilon: epsilon, graphWeight: best.hyperparameters[GraphWeight], centred: true})
	return tuned, err
}

// asPublished applies the paper's β, μ and γ.
func (c *Collection) asPublished(ctx context.Context, method Method, prior gp.LowRankPrior, h Hyperparameters) (Tuned, error) {
	prior.Noise = h[Mu] / h[Beta]
	flexible, err := c.onAllItems(ctx, flexiblePrior{LowRankPrior: prior, epsilon: 1 / h[Gamma], graphWeight: 1 / h[Mu]})
	return Tuned{Prior: flexible, Method: method, Hyperparameters: h, ViewWeights: c.ViewWeights, Shortcuts: c.landmarkShortcut(prior.Basis)}, err
}

func (c *Collection) onAllItems(ctx context.Context, p flexiblePrior) (flexiblePrior, error) {
	_, g, err := c.gaussianGraph(ctx, c.Len())
	if err != nil {
		return p, err
	}
	p.laplacian = g.NormalizedLaplacian()
	p.phi, err = c.phi(ctx, p.LowRankPrior, c.Items)
	return p, err
}

// Solve uses M = I/ε + w·L + U/noise, which is sparse: f = Z·θ + M⁻¹Uy/noise for
// Z = M⁻¹Φ/ε. That leaves a small system for θ, with precision J + Φᵀ(Φ − Z)/ε.
func (p flexiblePrior) Solve(ctx context.Context, in gp.Inputs, o gp.Observations) (gp.Posterior, error) {
	offset := make([]float64, o.Y.Cols)
	if p.centred {
		offset = linalg.ColumnMeans(o.Y)
	}
	weight, weighted := make([]float64, in.Len()), matrix.New[float64](in.Len(), o.Y.Cols)
	for i, item := range o.Items {
		weight[item] = 1 / (p.Noise * o.Noise[i])
		linalg.Axpy(weight[item], o.Y.Row(i), weighted.Row(item))
		linalg.Axpy(-weight[item], offset, weighted.Row(item))
	}
	stiffness := p.laplacian.Shifted(p.graphWeight, func(item int) float64 { return weight[item] })
	system := stiffness.Shifted(1, func(int) float64 { return 1 / p.epsilon })
	// Φ − Z = M⁻¹·(wL + U/noise)·Φ, solved for directly since it can be tiny beside Φ.
	solved, err := solveInBands(ctx, system, matrix.Beside(stiffness.Times(p.phi), weighted))
	if err != nil {
		return gp.Posterior{}, err
	}
	gap, direct, z := solved.Columns(0, p.phi.Cols), solved.Columns(p.phi.Cols, solved.Cols), p.phi.Clone()
	linalg.Axpy(-1, gap.Data, z.Data)
	precision := gp.WeightPrecision(p.phi.Cols)
	linalg.Axpy(1/p.epsilon, linalg.TMul(p.phi, gap).Data, precision.Data)
	r, theta, root, err := p.Regressor(precision, linalg.TMul(z, weighted))
	if err != nil {
		return gp.Posterior{}, err
	}
	r.Base, r.Transductive = p.epsilon, linalg.Mul(z, theta)
	linalg.Axpy(1, direct.Data, r.Transductive.Data)
	linalg.AddToRows(r.Transductive, 1, offset)
	r.AddConstants(offset)
	return leaveOutFlexible(ctx, r, system, gp.NewBlockTriangular(root).Times(z.Gather(o.Items)), o)
}

// solveInBands solves a few columns at a time, which keeps the iteration in the cache.
func solveInBands(ctx context.Context, system graph.Operator, b matrix.F64) (matrix.F64, error) {
	const band = 64
	// A small problem can have a condition number of 1e7, and is cheap to solve finely.
	tolerance := 1e-6
	if len(b.Data) < 1<<20 {
		tolerance = 1e-13
	}
	bands := make([]matrix.F64, (b.Cols+band-1)/band)
	err := parallel.Try(ctx, b.Cols, band, func(from, to int) (err error) {
		bands[from/band], err = system.Solve(ctx, b.Columns(from, to), tolerance)
		return err
	})
	if err != nil {
		return b, err
	}
	return matrix.Beside(bands...), nil
}

// leaveOutFlexible uses the scores' posterior covariance Σ = M⁻¹ + V·Vᵀ, and
// Ã = N⁻¹ − N⁻¹ΣN⁻¹. It finds the diagonal of M⁻¹ by probing: each probe is 1 at a few rated items.
// That is exact for few ratings; with many, the entries between far-apart nodes are negligible.
func leaveOutFlexible(ctx context.Context, r *gp.Regressor, system graph.Operator, v matrix.F64, o gp.Observations) (gp.Posterior, error) {
	const mostProbes = 128
	probes := matrix.New[float64](r.Transductive.Rows, min(o.Len(), mostProbes))
	for i, item := range o.Items {
		probes.Set(item, i%probes.Cols, 1)
	}
	answers, err := solveInBands(ctx, system, probes)
	if err != nil {
		return gp.Posterior{}, err
	}
	residuals := o.Y.Clone()
	linalg.Axpy(-1, r.Transductive.Gather(o.Items).Data, residuals.Data)
	precisionOf := func(i int) float64 { return 1 / (r.Noise * o.Noise[i]) }
	v, residuals = linalg.ScaleRows(v, precisionOf), linalg.ScaleRows(residuals, precisionOf)
	posterior, err := gp.LeaveGroupsOut(ctx, r, o, gp.Precision{
		Rows: func(at []int) (matrix.F64, matrix.F64, error) { return v.Gather(at), residuals.Gather(at), nil },
		Block: func(at []int, v matrix.F64) matrix.F64 {
			block := linalg.Gram(v)
			for m, i := range at {
				for n, j := range at {
					sparse := (answers.At(o.Items[i], j%probes.Cols) + answers.At(o.Items[j], i%probes.Cols)) / 2
					block.Set(m, n, -block.At(m, n)-precisionOf(i)*sparse*precisionOf(j))
				}
			}
			linalg.AddToDiagonal(block, func(m int) float64 { return precisionOf(at[m]) })
			return block
		},
	})
	if err != nil && ctx.Err() == nil {
		return gp.Posterior{Regressor: r}, nil //nolint:nilerr // the probes were too coarse, so cross-validation takes over
	}
	r.TransductiveVariance = stats.Mean(posterior.Variance)
	return posterior, err
}
