package score_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"facefold/internal/testkit"
	"facefold/score"
)

// The papers' equations as they are printed, solved densely. y holds the ratings of the first items.

func centring(n int) *mat.Dense {
	h := identity(n)
	h.Apply(func(_, _ int, value float64) float64 { return value - 1/float64(n) }, h)
	return h
}

func padded(y []float64, n int, blank float64) *mat.Dense {
	return mat.NewDense(n, 1, append(slices.Clone(y), slices.Repeat([]float64{blank}, n-len(y))...))
}

// denseFME solves (βU + L + μγ·H(γK + I)⁻¹H)·f = βUy, for K = H·ΦΦᵀ·H.
func denseFME(phi, l *mat.Dense, y []float64, beta, mu, gamma float64) []float64 {
	n := l.RawMatrix().Rows
	var k, system mat.Dense
	k.Product(centring(n), phi, phi.T(), centring(n))
	k.Scale(gamma, &k)
	k.Add(&k, identity(n))
	system.Mul(centring(n), solved(&k, centring(n)))
	system.Apply(func(i, j int, value float64) float64 {
		if i == j && i < len(y) {
			return beta + l.At(i, j) + mu*gamma*value
		}
		return l.At(i, j) + mu*gamma*value
	}, &system)
	system.Scale(1/beta, &system)
	return solved(&system, padded(y, n, 0)).RawMatrix().Data
}

// denseLGC solves (I + L/μ)·f = y on the symmetrised random walk, the unrated starting at the mean.
func denseLGC(s *mat.Dense, y []float64, mu float64) []float64 {
	n := s.RawMatrix().Rows
	var walk mat.Dense
	walk.Apply(func(i, j int, w float64) float64 { return (w/mat.Sum(s.RowView(i)) + w/mat.Sum(s.RowView(j))) / 2 }, s)
	system := laplacian(&walk, true)
	system.Scale(1/mu, system)
	system.Add(system, identity(n))
	return solved(system, padded(y, n, stat.Mean(y, nil))).RawMatrix().Data
}

// denseGFHF solves (D − S)·f = 0 on the unrated, and f = y on the rated.
func denseGFHF(s *mat.Dense, y []float64) []float64 {
	n, system := s.RawMatrix().Rows, laplacian(s, false)
	for i := range y {
		system.SetRow(i, identity(n).RawRowView(i))
	}
	return solved(system, padded(y, n, 0)).RawMatrix().Data
}

func TestPublishedMethodsMatchTheirEquations(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		x, _, y := embeddings(testkit.Random(rapid.Uint64().Draw(r, "seed")), 30, 4, 0.3)
		y = y[:rapid.IntRange(6, 20).Draw(r, "rated")]
		draw := func(name string) float64 { return math.Exp(rapid.Float64Range(-2, 2).Draw(r, "log "+name)) }
		beta, mu, gamma, width, s := draw("β"), draw("μ"), draw("γ"), draw("t0"), affinities(x)
		for method, c := range map[score.Method]struct {
			score.Parameters
			want []float64
		}{
			score.FME:  {score.Parameters{Beta: &beta, Mu: &mu, Gamma: &gamma}, denseFME(dense(x), laplacian(s, true), y, beta, mu, gamma)},
			score.NFME: {score.Parameters{Beta: &beta, Mu: &mu, Gamma: &gamma, Width: &width}, denseFME(gaussianKernel(x, width), laplacian(s, true), y, beta, mu, gamma)},
			score.LGC:  {score.Parameters{Mu: &mu}, denseLGC(s, y, mu)},
			score.GFHF: {want: denseGFHF(s, y)},
		} {
			fit := fitFirst(t, x, y, score.Settings{Method: method, Normalize: score.NormalizeNone, Parameters: c.Parameters})
			for i, e := range testkit.Must(fit.Estimates(t.Context())) {
				if e.Note == "" && math.Abs(e.Score-c.want[i]) > 1e-4 { // an item unlike the rated is drawn toward the mean
					r.Fatalf("%s scores item %d %v, want %v", method, i, e.Score, c.want[i])
				}
			}
		}
	})
}
