package score

import (
	"context"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/pick"
	"facefold/matrix"
)

// embedding is a prior of fixed rank. An item's score is φ·θ, with φ = Map·b
// for its basis values b. φ₀ is 1 and θ₀ the unknown constant; the other
// weights are standard normal.
type embedding struct {
	basis   basis
	mapping matrix.F64
	// whitening, unless nil, maps b to the part of a kernel that the landmarks
	// span. The rest of its variance of 1 keeps a far item uncertain.
	whitening staircase
}

// covariances returns the prior on each set, from the sets' basis values.
func (e embedding) covariances(expanded []matrix.F64) []matrix.F64 {
	mapping := newStaircase(e.mapping)
	return tabulate(len(expanded), func(s int) matrix.F64 {
		phi := mapping.times(expanded[s])
		return linalg.Gram(phi.Columns(1, phi.Cols))
	})
}

func (it *Items) expandSets(ctx context.Context, b basis, sets []observations) (expanded []matrix.F64, err error) {
	expanded = make([]matrix.F64, len(sets))
	for s, set := range sets {
		if expanded[s], err = b.expandAll(ctx, it.rows, set.items); err != nil {
			return nil, err
		}
	}
	return expanded, nil
}

// weightPrior returns the precision of θ before any rating.
func weightPrior(size int) matrix.F64 {
	precision := matrix.Identity(size)
	precision.Set(0, 0, 0)
	return precision
}

// normalEquations are ΦᵀN⁻¹Φ, ΦᵀN⁻¹y and yᵀN⁻¹y at a noise of 1, for y about its mean.
type normalEquations struct {
	scatter, moments matrix.F64
	squares          float64
	center           []float64
	count            int
}

// accumulate takes memory that does not grow with the ratings.
func (it *Items) accumulate(ctx context.Context, e embedding, seen observations) (normalEquations, error) {
	size, mapping := e.mapping.Rows, newStaircase(e.mapping)
	q := normalEquations{matrix.New[float64](size, size), matrix.New[float64](size, seen.y.Cols), 0, columnMeans(seen.y), seen.len()}
	for at := range slices.Chunk(upTo(seen.len()), 8*blockRows) {
		some := seen.subset(at)
		b, err := e.basis.expandAll(ctx, it.rows, some.items)
		if err != nil {
			return q, err
		}
		addToRows(some.y, -1, q.center)
		weight := func(i int) float64 { return 1 / math.Sqrt(some.noise[i]) }
		phi, y := mapping.times(scaleRows(b, weight)), scaleRows(some.y, weight)
		linalg.Axpy(1, linalg.Scatter(phi).Data, q.scatter.Data)
		linalg.Axpy(1, linalg.TMul(phi, y).Data, q.moments.Data)
		q.squares += linalg.Dot(y.Data, y.Data)
	}
	return q, nil
}

// at returns θ's precision and moments at this noise.
func (q normalEquations) at(noise float64) (precision, moments matrix.F64) {
	precision, moments = weightPrior(q.scatter.Rows), q.moments.Clone()
	linalg.Axpy(1/noise, q.scatter.Data, precision.Data)
	linalg.Scale(1/noise, moments.Data)
	return precision, moments
}

// bestNoise tunes the noise on all the ratings, by generalised cross-validation.
// Fine detail that a prior shrinks too hard looks like noise to the evidence,
// yet many ratings can resolve it.
func (q normalEquations) bestNoise(most float64) float64 {
	logNoise, _ := minimize(func(logNoise float64) float64 {
		precision, moments := q.at(math.Exp(logNoise))
		factor, err := linalg.NewCholesky(precision)
		if err != nil {
			return math.Inf(1)
		}
		theta, root := factor.Solve(moments), factor.InverseFactor()
		squares := q.squares - 2*linalg.Dot(theta.Data, q.moments.Data) + linalg.Dot(theta.Data, linalg.Mul(q.scatter, theta).Data)
		// The fit spends a degree of freedom on each weight, less what the prior still says of it.
		left := float64(q.count-root.Rows) + sum(squaredLengths(root.Columns(1, root.Cols)))
		return squares / square(left)
	}, math.Log(most)-6, math.Log(most), 3, 1)
	return math.Exp(logNoise)
}

// solveOverWeights is the posterior of an embedding.
func (it *Items) solveOverWeights(ctx context.Context, e embedding, q normalEquations, noise float64, seen observations) (solution, error) {
	precision, moments := q.at(noise)
	g, _, _, err := e.regressor(precision, moments, noise)
	if err != nil {
		return solution{}, err
	}
	g.addConstants(q.center)
	s, unspanned := solution{regressor: g}, slices.Repeat([]float64{g.Base}, seen.len())
	precisionOf := func(at int) float64 { return 1 / (noise * seen.noise[at]) }
	// Ã = N⁻¹ − N⁻¹·V·Vᵀ·N⁻¹ for the rows V = Gain·b, and Ãy = N⁻¹·(y − scores).
	err = s.leaveOut(ctx, seen, func(members []int) (matrix.F64, matrix.F64, error) {
		b, _, err := e.basis.expand(ctx, it.rows.gather(pick.At(seen.items, members)))
		if err != nil {
			return b, b, err
		}
		residuals, spanned := seen.y.Gather(members), make([]float64, len(members))
		linalg.Axpy(-1, linalg.MulT(b, g.Weights).Data, residuals.Data)
		g.Loss.addSquares(1, b, spanned)
		for m, at := range members {
			unspanned[at] = max(unspanned[at]-spanned[m], 0)
		}
		weight := func(m int) float64 { return precisionOf(members[m]) }
		return scaleRows(g.Gain.times(b), weight), scaleRows(residuals, weight), nil
	}, func(members []int, v matrix.F64) matrix.F64 {
		block := linalg.Gram(v)
		linalg.Scale(-1, block.Data)
		addToDiagonal(block, func(m int) float64 { return precisionOf(members[m]) })
		return block
	})
	linalg.Axpy(1, unspanned, s.variance)
	return s, err
}

// regressor solves precision·θ = moments. It also returns θ, and the root R of its covariance RᵀR.
func (e embedding) regressor(precision, moments matrix.F64, noise float64) (g *regressor, theta, root matrix.F64, err error) {
	factor, err := linalg.NewCholesky(precision)
	if err != nil {
		return nil, theta, root, err
	}
	theta, root = factor.Solve(moments), factor.InverseFactor()
	g = &regressor{
		Basis: e.basis, Weights: linalg.TMul(theta, e.mapping), Noise: noise,
		Gain: newStaircase(linalg.Mul(root, e.mapping)), Loss: e.whitening,
	}
	if e.whitening != nil {
		g.Base = 1
	}
	return g, theta, root, nil
}

// solver returns the posterior at this noise, as a learner's solve.
func (it *Items) solver(e embedding, noise float64) func(context.Context, observations) (solution, error) {
	return func(ctx context.Context, seen observations) (solution, error) {
		q, err := it.accumulate(ctx, e, seen)
		if err != nil {
			return solution{}, err
		}
		noise := noise
		// Within a group, agreement would pass for accuracy.
		if _, groups := number(seen.groups); it.settings.Parameters.Noise == nil && len(groups) > max(2*tuningSetSize, seen.len()*9/10) {
			noise = q.bestNoise(noise)
		}
		return withEnoughNoise(noise, func(noise float64) (solution, error) { return it.solveOverWeights(ctx, e, q, noise, seen) })
	}
}

// landmarks returns up to count items: the rated ones, then random others.
func (it *Items) landmarks(seen observations, count int) []int {
	chosen := pick.At(seen.items, it.random("landmarks").Perm(seen.len())[:min(count, seen.len())])
	return slices.Sorted(slices.Values(append(chosen, it.unrated(seen.items, count-len(chosen))...)))
}

// withConstant returns the mapping that keeps b₀ = 1 and applies m to the rest.
func withConstant(m matrix.F64) matrix.F64 {
	mapping := matrix.New[float64](1+m.Rows, 1+m.Cols)
	mapping.Set(0, 0, 1)
	for i := range m.Rows {
		copy(mapping.Row(1 + i)[1:], m.Row(i))
	}
	return mapping
}

// nystrom returns the embedding whose covariance is the kernel, projected on the landmarks.
func (it *Items) nystrom(landmarks []int, rates []float64, linear bool) (embedding, error) {
	centers := it.rows.gather(landmarks)
	kernel := newKernelBasis(centers, rates)
	kernel.Linear = linear
	among := kernel.among(centers)
	for jitter := 1e-7; ; jitter *= 10 {
		addToDiagonal(among, func(int) float64 { return jitter })
		factor, err := linalg.NewCholesky(among)
		if err != nil && jitter < 1 {
			continue
		} else if err != nil {
			return embedding{}, err
		}
		e := embedding{basis: basis{Kernel: kernel}, mapping: withConstant(factor.InverseFactor())}
		if !linear {
			e.whitening = newStaircase(e.mapping.Slice(1, e.mapping.Rows))
		}
		return e, nil
	}
}
