package score

import (
	"context"
	"fmt"
	"math"

	"facefold/graph"
	"facefold/internal/linalg"
	"facefold/matrix"
)

// flexibility lets each score f leave the regressor Φθ. FME and NFME then minimise
//
//	w·fᵀLf + Σ_rated (f − y)²/noise + ‖θ‖² + ‖Φθ − f‖²/ε,
//
// the constant θ₀ being free.
type flexibility struct {
	epsilon, graphWeight, noise float64
	centred                     bool // the paper does not centre the ratings
}

// published is FME or NFME with the paper's parameters, in the caller's units.
func (it *Items) published(ctx context.Context, method Method) (learner, error) {
	landmarks := it.sample(mostLandmarks)
	if method == NFME && len(landmarks) < it.Len() {
		landmarks = it.sample(mostLandmarks / 2) // once it is a sample, half of it does as well
	}
	l := learner{method: method, parameters: it.settings.Parameters}
	p := &l.parameters
	var e embedding
	if method == NFME {
		// The landmarks stand for all the columns of G.
		p.Width = &candidates(p.Width, 1)[0]
		e = it.similarities(landmarks, *p.Width, math.Sqrt(float64(it.Len())/float64(len(landmarks))))
	} else {
		var err error
		if e, err = it.linear(landmarks, it.space.units); err != nil {
			return l, err
		}
	}
	if e.basis.Kernel != nil && len(landmarks) < it.Len() {
		l.shortcuts = []string{fmt.Sprintf("%d landmark columns", len(landmarks))}
	}
	return it.flexible(ctx, l, e, flexibility{1 / *p.Gamma, 1 / *p.Mu, *p.Mu / *p.Beta, false})
}

// flexible gives l the solve for ε > 0. With M = I/ε + w·L + U/noise, which is
// sparse, f = Z·θ + M⁻¹Uy/noise for Z = M⁻¹Φ/ε. That leaves a small system for
// θ, with precision J + Φᵀ(Φ − Z)/ε.
func (it *Items) flexible(ctx context.Context, l learner, e embedding, x flexibility) (learner, error) {
	_, g, err := it.paperGraph(ctx, it.Len())
	if err != nil {
		return l, err
	}
	phi, err := it.embed(ctx, e, it.rows.items)
	if err != nil {
		return l, err
	}
	laplacian := g.NormalizedLaplacian()
	l.solve = func(ctx context.Context, seen observations) (solution, error) {
		offset := make([]float64, seen.y.Cols)
		if x.centred {
			offset = columnMeans(seen.y)
		}
		weight, pulled := make([]float64, it.Len()), matrix.New[float64](it.Len(), seen.y.Cols)
		for i, item := range seen.items {
			weight[item] = 1 / (x.noise * seen.noise[i])
			linalg.Axpy(weight[item], seen.y.Row(i), pulled.Row(item))
			linalg.Axpy(-weight[item], offset, pulled.Row(item))
		}
		stiffness := laplacian.Shifted(x.graphWeight, func(item int) float64 { return weight[item] })
		system := stiffness.Shifted(1, func(int) float64 { return 1 / x.epsilon })
		// Φ − Z = M⁻¹·(wL + U/noise)·Φ, solved for directly since it can be tiny beside Φ.
		solved, err := solveInBands(ctx, system, matrix.Beside(stiffness.Times(phi), pulled))
		if err != nil {
			return solution{}, err
		}
		gap, direct, z := solved.Columns(0, phi.Cols), solved.Columns(phi.Cols, solved.Cols), phi.Clone()
		linalg.Axpy(-1, gap.Data, z.Data)
		precision := weightPrior(phi.Cols)
		linalg.Axpy(1/x.epsilon, linalg.TMul(phi, gap).Data, precision.Data)
		regressor, theta, root, err := e.regressor(precision, linalg.TMul(z, pulled), x.noise)
		if err != nil {
			return solution{}, err
		}
		regressor.Base, regressor.own = x.epsilon, linalg.Mul(z, theta)
		linalg.Axpy(1, direct.Data, regressor.own.Data)
		addToRows(regressor.own, 1, offset)
		regressor.addConstants(offset)
		return it.leaveOutFlexible(ctx, regressor, system, newStaircase(root).times(z.Gather(seen.items)), seen)
	}
	return l, nil
}

// solveInBands solves a few columns at a time, which keeps the iteration in the cache.
func solveInBands(ctx context.Context, system graph.Operator, b matrix.F64) (matrix.F64, error) {
	const band = 64
	// The small system can have a condition number of 1e7, but only when it is small enough to solve finely.
	tolerance := 1e-6
	if len(b.Data) < 1<<20 {
		tolerance = 1e-13
	}
	bands := make([]matrix.F64, (b.Cols+band-1)/band)
	err := inRanges(ctx, b.Cols, band, func(from, to int) (err error) {
		bands[from/band], err = system.Solve(ctx, b.Columns(from, to), tolerance)
		return err
	})
	if err != nil {
		return b, err
	}
	return matrix.Beside(bands...), nil
}

// leaveOutFlexible uses the scores' posterior covariance Σ = M⁻¹ + V·Vᵀ, and
// Ã = N⁻¹ − N⁻¹ΣN⁻¹. Of M⁻¹ it needs the diagonal at the rated items. Each
// probe is 1 at a few of them, and reads all those entries at once; it is exact
// for few ratings, and with many the entries between far-apart nodes are negligible.
func (it *Items) leaveOutFlexible(ctx context.Context, g *regressor, system graph.Operator, v matrix.F64, seen observations) (solution, error) {
	const mostProbes = 128
	probes := matrix.New[float64](it.Len(), min(seen.len(), mostProbes))
	for i, item := range seen.items {
		probes.Set(item, i%probes.Cols, 1)
	}
	answers, err := solveInBands(ctx, system, probes)
	if err != nil {
		return solution{}, err
	}
	s, residuals := solution{regressor: g}, seen.y.Clone()
	linalg.Axpy(-1, g.own.Gather(seen.items).Data, residuals.Data)
	precisionOf := func(at int) float64 { return 1 / (g.Noise * seen.noise[at]) }
	v, residuals = scaleRows(v, precisionOf), scaleRows(residuals, precisionOf)
	err = s.leaveOut(ctx, seen, func(members []int) (matrix.F64, matrix.F64, error) {
		return v.Gather(members), residuals.Gather(members), nil
	}, func(members []int, v matrix.F64) matrix.F64 {
		block := linalg.Gram(v)
		for m, at := range members {
			for n, other := range members {
				sparse := (answers.At(seen.items[at], other%probes.Cols) + answers.At(seen.items[other], at%probes.Cols)) / 2
				block.Set(m, n, -block.At(m, n)-precisionOf(at)*sparse*precisionOf(other))
			}
		}
		addToDiagonal(block, func(m int) float64 { return precisionOf(members[m]) })
		return block
	})
	if err != nil && ctx.Err() == nil {
		return solution{regressor: g}, nil //nolint:nilerr // the probes were too coarse, so cross-validation takes over
	}
	g.ownVariance = mean(s.variance)
	return s, err
}
