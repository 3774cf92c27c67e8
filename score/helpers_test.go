package score_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

func viewOf(x matrix.F32) []matrix.View { return []matrix.View{{Name: "x", X: x}} }

func square(x float64) float64 { return x * x }

func upTo(n int) []int {
	items := make([]int, n)
	for i := range items {
		items[i] = i
	}
	return items
}

// first returns y as ratings of the first items.
func first(y []float64) score.Ratings { return score.Ratings{Items: upTo(len(y)), Values: y} }

func prepare(t testing.TB, x matrix.F32, settings score.Settings) *score.Items {
	return testkit.Must(score.Prepare(t.Context(), viewOf(x), settings))
}

func fitFirst(t testing.TB, x matrix.F32, y []float64, settings score.Settings) *score.Fit {
	return testkit.Must(prepare(t, x, settings).Fit(t.Context(), first(y)))
}

func scores(estimates []score.Estimate) []float64 {
	values := make([]float64, len(estimates))
	for i, estimate := range estimates {
		values[i] = estimate.Score
	}
	return values
}

func scoresOf(t testing.TB, fit *score.Fit) []float64 {
	return scores(testkit.Must(fit.Estimates(t.Context())))
}

// correlationAfter compares the scores with the truth on the items from the given one on.
func correlationAfter(t testing.TB, fit *score.Fit, truth []float64, from int) float64 {
	return stat.Correlation(scoresOf(t, fit)[from:], truth[from:], nil)
}

// embeddings returns features with a decaying spectrum, a smooth score, and that score with noise.
func embeddings(random *rand.Rand, n, d int, noise float64) (x matrix.F32, truth, rated []float64) {
	x, truth, rated = testkit.Normal[float32](random, n, d), make([]float64, n), make([]float64, n)
	for i := range n {
		row := x.Row(i)
		truth[i] = 3 + 0.6*float64(row[0]) + 0.5*math.Tanh(float64(row[1])) - 0.3*float64(row[2])
		rated[i] = truth[i] + noise*random.NormFloat64()
		for j := range row {
			row[j] /= float32(math.Sqrt(float64(1 + j)))
		}
	}
	return x, truth, rated
}

// diffuse returns features that all matter equally, so that it takes many ratings to learn their sum.
func diffuse(random *rand.Rand, n, d int, noise float64) (x matrix.F32, truth, rated []float64) {
	x, truth, rated = testkit.Normal[float32](random, n, d), make([]float64, n), make([]float64, n)
	for i := range n {
		for _, value := range x.Row(i) {
			truth[i] += float64(value) / math.Sqrt(float64(d))
		}
		rated[i] = truth[i] + noise*random.NormFloat64()
	}
	return x, truth, rated
}

func swissRoll(random *rand.Rand, n int) (x matrix.F32, angles []float64) {
	x, angles = matrix.New[float32](n, 3), make([]float64, n)
	for i := range angles {
		angles[i] = 1.5 * math.Pi * (1 + 2*random.Float64())
		copy(x.Row(i), []float32{float32(angles[i] * math.Cos(angles[i])), 21 * random.Float32(), float32(angles[i] * math.Sin(angles[i]))})
	}
	return x, angles
}
