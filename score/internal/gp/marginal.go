package gp

import (
	"math"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// System is the Cholesky factor L of A, with 1 and the residuals about the constant multiplied by L⁻¹.
type System struct {
	factor    *linalg.Cholesky
	one       []float64
	residuals matrix.F64
	constant  []float64
}

// Factorize returns the system of A = covariance + noise·diag(o.Noise). It leaves covariance as it was.
func Factorize(covariance matrix.F64, noise float64, o Observations) (System, error) {
	a := covariance.Clone()
	linalg.AddToDiagonal(a, func(i int) float64 { return noise * o.Noise[i] })
	factor, err := linalg.NewCholesky(a)
	if err != nil {
		return System{}, err
	}
	whitened := factor.SolveFactor(matrix.Beside(linalg.Ones(o.Len()), o.Y))
	s := System{factor: factor, one: whitened.Col(0), residuals: whitened.Columns(1, whitened.Cols)}
	s.constant = linalg.TMul(matrix.Column(s.one), s.residuals).Data
	linalg.Scale(1/s.precision(), s.constant)
	for i, one := range s.one {
		linalg.Axpy(-one, s.constant, s.residuals.Row(i))
	}
	return s, nil
}

// precision is that of the constant, 1ᵀA⁻¹1.
func (s System) precision() float64 { return linalg.Dot(s.one, s.one) }

// signalVariance is s², the factor of A that fits best. Its floor serves a tuning set whose ratings are all equal.
func (s System) signalVariance() float64 {
	return linalg.Dot(s.residuals.Data, s.residuals.Data)/float64(max(len(s.one)-1, 1)*s.residuals.Cols) + 1e-200
}

// LogEvidence is the log marginal likelihood, with the constant integrated out and s² at its best.
func (s System) LogEvidence() float64 {
	freedom := float64(len(s.one) - 1)
	return -0.5 * float64(s.residuals.Cols) * (freedom*math.Log(s.signalVariance()) + s.factor.LogDet() + math.Log(s.precision()))
}

// Gradient returns W such that a change dA changes the log evidence by ½·Σ Wᵢⱼ·dAᵢⱼ.
func (s System) Gradient() matrix.F64 {
	root, outputs := s.factor.InverseFactor(), float64(s.residuals.Cols)
	alpha, beta := linalg.TMul(root, s.residuals), linalg.TMul(root, matrix.Column(s.one))
	linalg.Scale(1/math.Sqrt(s.signalVariance()), alpha.Data)
	linalg.Scale(math.Sqrt(outputs/s.precision()), beta.Data)
	w := linalg.Gram(matrix.Beside(alpha, beta))
	linalg.Axpy(-outputs, linalg.Scatter(root).Data, w.Data)
	return w
}

// LogEvidence sums over the sets, given the prior's covariance on each. It is −∞ if one cannot be factorised.
func LogEvidence(sets []Observations, covariances []matrix.F64, noise float64) (total float64) {
	for s, set := range sets {
		system, err := Factorize(covariances[s], noise, set)
		if err != nil {
			return math.Inf(-1)
		}
		total += system.LogEvidence()
	}
	return total
}

// BestNoise returns the noise that maximises [LogEvidence], and that maximum.
func BestNoise(sets []Observations, covariances []matrix.F64) (noise, logEvidence float64) {
	const leastShare, mostShare = 1e-5, 100
	first := covariances[0]
	variance := max(stats.Mean(seq.Tabulate(first.Rows, func(i int) float64 { return first.At(i, i) }))-stats.Mean(first.Data), 1e-9)
	cost := func(logNoise float64) float64 { return -LogEvidence(sets, covariances, math.Exp(logNoise)) }
	logNoise, least := stats.Minimize(cost, math.Log(leastShare*variance), math.Log(mostShare*variance), 5, 3)
	return math.Exp(logNoise), -least
}
