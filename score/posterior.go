package score

import (
	"context"
	"errors"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// The posterior of a Gaussian prior C plus an unknown constant, given ratings
// y with noise N. With A = C + N over the rated items, the constant is
// 1ᵀA⁻¹y / 1ᵀA⁻¹1, and Ã = A⁻¹ − A⁻¹11ᵀA⁻¹/1ᵀA⁻¹1 gives everything else. It
// is factorised over the ratings for a kernel (here), and over the weights
// for a prior of fixed rank (weights.go).

// ratedSystem is A's factor L, with 1 and the residuals about the constant multiplied by L⁻¹.
type ratedSystem struct {
	factor    *linalg.Cholesky
	one       []float64
	residuals matrix.F64
	constant  []float64
}

// factorRated leaves prior as it was.
func factorRated(prior matrix.F64, noise float64, seen observations) (ratedSystem, error) {
	a := prior.Clone()
	addToDiagonal(a, func(i int) float64 { return noise * seen.noise[i] })
	factor, err := linalg.NewCholesky(a)
	if err != nil {
		return ratedSystem{}, err
	}
	whitened := factor.SolveFactor(matrix.Beside(ones(seen.len()), seen.y))
	s := ratedSystem{factor: factor, one: firstColumn(whitened), residuals: whitened.Columns(1, whitened.Cols)}
	s.constant = linalg.TMul(matrix.Column(s.one), s.residuals).Data
	linalg.Scale(1/s.precision(), s.constant)
	for i, one := range s.one {
		linalg.Axpy(-one, s.constant, s.residuals.Row(i))
	}
	return s, nil
}

// precision is that of the constant, 1ᵀA⁻¹1.
func (s ratedSystem) precision() float64 { return linalg.Dot(s.one, s.one) }

// scale is s², the variance that multiplies A. Its floor serves a tuning set whose ratings are all equal.
func (s ratedSystem) scale() float64 {
	return linalg.Dot(s.residuals.Data, s.residuals.Data)/float64(max(len(s.one)-1, 1)*s.residuals.Cols) + 1e-200
}

// evidence is the log likelihood with the constant integrated out and s² at its best.
func (s ratedSystem) evidence() float64 {
	freedom := float64(len(s.one) - 1)
	return -0.5 * float64(s.residuals.Cols) * (freedom*math.Log(s.scale()) + s.factor.LogDet() + math.Log(s.precision()))
}

// slope returns W such that a change dA changes the evidence by ½·Σ Wᵢⱼ·dAᵢⱼ.
func (s ratedSystem) slope() matrix.F64 {
	root, outputs := s.factor.InverseFactor(), float64(s.residuals.Cols)
	alpha, pull := linalg.TMul(root, s.residuals), linalg.TMul(root, matrix.Column(s.one))
	linalg.Scale(1/math.Sqrt(s.scale()), alpha.Data)
	linalg.Scale(math.Sqrt(outputs/s.precision()), pull.Data)
	w := linalg.Gram(matrix.Beside(alpha, pull))
	linalg.Axpy(-outputs, linalg.Scatter(root).Data, w.Data)
	return w
}

// withEnoughNoise raises the noise until rounding no longer makes the system indefinite.
func withEnoughNoise(noise float64, solve func(noise float64) (solution, error)) (solution, error) {
	for tries := 0; ; tries++ {
		s, err := solve(noise)
		if !errors.Is(err, linalg.ErrNotPositiveDefinite) || tries == 8 {
			return s, err
		}
		noise *= 10
	}
}

// solveOverRatings is the posterior of a kernel whose centres are the rated items.
func solveOverRatings(ctx context.Context, kernel *kernelBasis, prior matrix.F64, noise float64, seen observations) (solution, error) {
	system, err := factorRated(prior, noise, seen)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return solution{}, err
	}
	root := system.factor.InverseFactor()
	alpha, pull := linalg.TMul(root, system.residuals), linalg.TMul(root, matrix.Column(system.one))
	deviation := 1 / math.Sqrt(system.precision())
	linalg.Scale(deviation, pull.Data)
	constantRow := slices.Concat([]float64{-deviation}, pull.Data)
	s := solution{regressor: &regressor{
		Basis:   basis{Kernel: kernel},
		Weights: matrix.Beside(matrix.Column(system.constant), alpha.Transpose()),
		Base:    1,
		Gain:    staircase{{Rows: 1, Cols: len(constantRow), Data: constantRow}},
		Loss:    newStaircase(matrix.Beside(matrix.New[float64](root.Rows, 1), root)),
		Noise:   noise,
	}}
	columns := root.Transpose()
	return s, s.leaveOut(ctx, seen, func(members []int) (matrix.F64, matrix.F64, error) {
		return columns.Gather(members), alpha.Gather(members), nil
	}, func(members []int, rootRows matrix.F64) matrix.F64 {
		block := linalg.Gram(rootRows)
		linalg.Axpy(-1, linalg.Gram(pull.Gather(members)).Data, block.Data)
		return block
	})
}

// leaveOut fills in the held-out outputs: a group's residuals are Ã_gg⁻¹·(Ãy)_g,
// with covariance Ã_gg⁻¹. For some observations, prepare returns a row each of
// whatever block needs, and Ãy; block then returns Ã_gg for one group among them.
func (s *solution) leaveOut(ctx context.Context, seen observations,
	prepare func(members []int) (needed, alpha matrix.F64, err error),
	block func(members []int, needed matrix.F64) matrix.F64,
) error {
	// Past this, the rest of a group adds nothing that its cube would pay for.
	const largestGroup = 3000
	_, whole := number(seen.groups)
	var groups [][]int
	for _, members := range whole {
		groups = slices.AppendSeq(groups, slices.Chunk(members, largestGroup))
	}
	s.heldOut, s.variance = seen.y.Clone(), make([]float64, seen.len())
	return inRanges(ctx, len(groups), rowsPerTask, func(from, to int) error {
		needed, alpha, err := prepare(slices.Concat(groups[from:to]...))
		if err != nil {
			return err
		}
		top := 0
		for _, members := range groups[from:to] {
			bottom := top + len(members)
			factor, err := linalg.NewCholesky(block(members, needed.Slice(top, bottom)))
			if err != nil {
				return err
			}
			covariance := factor.Inverse()
			residuals := linalg.Mul(covariance, alpha.Slice(top, bottom))
			for m, at := range members {
				linalg.Axpy(-1, residuals.Row(m), s.heldOut.Row(at))
				s.variance[at] = max(covariance.At(m, m)-s.Noise*seen.noise[at], 0)
			}
			top = bottom
		}
		return nil
	})
}

// tuneNoise returns the noise of most evidence, given the prior's covariance on each tuning set.
func tuneNoise(sets []observations, priors []matrix.F64, byHand *float64) (noise, evidence float64) {
	cost := func(logNoise float64) (total float64) {
		for s, set := range sets {
			system, err := factorRated(priors[s], math.Exp(logNoise), set)
			if err != nil {
				return math.Inf(1)
			}
			total -= system.evidence()
		}
		return total
	}
	if byHand != nil {
		return *byHand, -cost(math.Log(*byHand))
	}
	const leastShare, mostShare = 1e-5, 100
	first := priors[0]
	variance := mean(tabulate(first.Rows, func(i int) float64 { return first.At(i, i) })) - mean(first.Data)
	variance = max(variance, 1e-9)
	logNoise, least := minimize(cost, math.Log(leastShare*variance), math.Log(mostShare*variance), 5, 3)
	return math.Exp(logNoise), -least
}
