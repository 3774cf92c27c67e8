package likelihood

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score/internal/gp"
)

// The oracle minimises the negative log posterior over the items' values, with numerical derivatives.
func TestLaplaceMatchesDirectOptimisation(t *testing.T) {
	const n, signal, nugget, slope = 7, 1.5, 0.3, 1.2
	random := testkit.Random(1)
	covariance := linalg.Gram(testkit.Normal[float64](random, n, 3))
	l := laplace{signal: signal, nugget: nugget, slope: slope, Moments: &gp.Moments{
		Mean: make([]float64, n), Times: func(x matrix.F64) matrix.F64 { return linalg.Mul(covariance, x) },
		Among: func(at []int) matrix.F64 { return covariance.Gather(at).Transpose().Gather(at) },
	}}
	for range 12 {
		two := random.Perm(n)
		l.terms = append(l.terms, term{pair: pair{winner: two[0], loser: two[1], weight: 1}})
	}
	l.terms = append(l.terms, term{pair{winner: 2, loser: -1}, 0.7, 0.4})

	prior := mat.NewDense(n, n, nil)
	prior.Apply(func(i, j int, _ float64) float64 {
		return signal * (covariance.At(i, j) + nugget*matrix.Identity(n).At(i, j))
	}, prior)
	var precision mat.Dense
	testkit.Must(0, precision.Inverse(prior))
	cost := func(g []float64) float64 {
		total := mat.Inner(mat.NewVecDense(n, g), &precision, mat.NewVecDense(n, g))/2 + (g[2]-0.7)*(g[2]-0.7)/0.8
		for _, c := range l.terms[:12] {
			total += math.Log1p(math.Exp(slope * (g[c.loser] - g[c.winner])))
		}
		return total
	}
	best := testkit.Must(optimize.Minimize(optimize.Problem{Func: cost, Grad: func(dst, g []float64) { fd.Gradient(dst, cost, g, &fd.Settings{Formula: fd.Central}) }},
		make([]float64, n), &optimize.Settings{GradientThreshold: 1e-6}, nil))

	y, variances, mode, err := l.observations(t.Context(), 1)
	testkit.Close(t, "the mode", testkit.Must(mode, err), best.X, 0.01)

	var noisy mat.Dense
	var weights, regressed mat.VecDense
	noisy.Add(prior, mat.NewDiagDense(n, variances))
	testkit.Must(0, weights.SolveVec(&noisy, mat.NewVecDense(n, y)))
	regressed.MulVec(prior, &weights)
	testkit.Close(t, "regression on the observations", regressed.RawVector().Data, mode, 1e-6)
}

// The oracle averages the likelihood over draws from the prior.
func TestTheEvidenceOfComparisonsMatchesMonteCarlo(t *testing.T) {
	const n, draws = 8, 400_000
	random := testkit.Random(2)
	features := testkit.Normal[float64](random, n, 2)
	covariance := linalg.Gram(features)
	for _, nugget := range []float64{0.1, 4} {
		l := laplace{signal: 0.8, nugget: nugget, slope: 1, Moments: &gp.Moments{
			Mean:  make([]float64, n),
			Among: func(at []int) matrix.F64 { return covariance.Gather(at).Transpose().Gather(at) },
		}}
		for answer := range 9 {
			two := random.Perm(n)
			l.terms = append(l.terms, term{pair: pair{winner: two[0], loser: two[1], weight: 1, answer: answer}})
		}
		mean := 0.0
		for range draws {
			g := linalg.Mul(features, testkit.Normal[float64](random, 2, 1)).Data
			linalg.Axpy(math.Sqrt(nugget), testkit.Normal[float64](random, n, 1).Data, g)
			likelihood := 1.0
			for _, c := range l.terms {
				likelihood /= 1 + math.Exp(-math.Sqrt(l.signal)*c.of(g))
			}
			mean += likelihood / draws
		}
		got := l.logEvidence(l.newEvidence(random))
		if math.Abs(got-math.Log(mean)) > 0.12 {
			t.Errorf("with a nugget of %v the log evidence is %.3f, and by Monte Carlo %.3f", nugget, got, math.Log(mean))
		}
	}
}
