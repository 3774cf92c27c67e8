package gp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// misfit is what the marginal likelihood needs to know of a solved system.
type misfit struct {
	rows, outputs int
	squares       float64 // yᵀÃy, summed over the outputs
	logDet        float64 // log|A| + log 1ᵀA⁻¹1
}

// signalVariance is s², the factor of A that fits best. Its floor serves a tuning set whose ratings are all equal.
func (m misfit) signalVariance() float64 {
	return m.squares/float64(max(m.rows-1, 1)*m.outputs) + 1e-200
}

func (m misfit) logEvidence() float64 {
	return -0.5 * float64(m.outputs) * (float64(m.rows-1)*math.Log(m.signalVariance()) + m.logDet)
}

// Evidence is the log marginal likelihood of a [LowRankPrior] on some tuning sets, as a function of the noise.
type Evidence struct {
	sets []func(noise float64) (misfit, error)
	// variance is the prior's, about its mean over the first set.
	variance float64
}

// NewEvidence takes φ for each set. It solves over the weights or over the ratings, whichever are fewer.
func NewEvidence(sets []Observations, phis []matrix.F64) Evidence {
	e := Evidence{variance: max(stats.Mean(linalg.SquaredNorms(linalg.Centred(phis[0]))), 1e-9)}
	for s, phi := range phis {
		if phi.Cols < phi.Rows {
			e.sets = append(e.sets, overWeights(sets[s], phi))
		} else {
			e.sets = append(e.sets, overRatings(sets[s], phi))
		}
	}
	return e
}

func overRatings(set Observations, phi matrix.F64) func(noise float64) (misfit, error) {
	covariance := linalg.Gram(phi.Columns(1, phi.Cols))
	return func(noise float64) (misfit, error) {
		system, err := Factorize(covariance.Clone(), noise, set)
		if err != nil {
			return misfit{}, err
		}
		return system.misfit(), nil
	}
}

// overWeights uses the precision P of θ and its moments m: |A|·1ᵀA⁻¹1 = |N|·|P|, and yᵀÃy = yᵀN⁻¹y − mᵀP⁻¹m.
func overWeights(set Observations, phi matrix.F64) func(noise float64) (misfit, error) {
	equations := emptyEquations(phi.Cols, set)
	equations.add(phi, set)
	logShares := floats.Sum(seq.Map(set.Noise, math.Log))
	return func(noise float64) (misfit, error) {
		precision, moments := equations.at(noise)
		factor, err := linalg.CholeskyInPlace(precision)
		if err != nil {
			return misfit{}, err
		}
		explained := factor.SolveFactor(moments).Data
		return misfit{
			rows:    set.Len(),
			outputs: set.Y.Cols,
			squares: max(equations.squares/noise-linalg.Dot(explained, explained), 0),
			logDet:  float64(set.Len())*math.Log(noise) + logShares + factor.LogDet(),
		}, nil
	}
}

// At sums over the sets. It is −∞ if one cannot be factorised.
func (e Evidence) At(noise float64) (total float64) {
	for _, solve := range e.sets {
		solved, err := solve(noise)
		if err != nil {
			return math.Inf(-1)
		}
		total += solved.logEvidence()
	}
	return total
}

// BestNoise returns the noise that maximises the evidence, and that maximum.
func (e Evidence) BestNoise() (noise, logEvidence float64) {
	const leastShare, mostShare = 1e-5, 100
	cost := func(logNoise float64) float64 { return -e.At(math.Exp(logNoise)) }
	logNoise, least := stats.Minimize(cost, math.Log(leastShare*e.variance), math.Log(mostShare*e.variance), 5, 3)
	return math.Exp(logNoise), -least
}
