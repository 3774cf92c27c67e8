package gp

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/score/internal/preprocess"
)

// The oracle is the variance of ordinary kriging, from gonum's solution of the bordered system.
func TestVariancesOfManyRatingsMatchOrdinaryKriging(t *testing.T) {
	const rated, others, columns = 640, 30, 20
	random := testkit.Random(1)
	x := testkit.Normal[float32](random, rated+others, columns)
	in := Inputs{Features: preprocess.Features{PCAScores: x}.With(preprocess.ScaledView, x)}
	items := seq.UpTo(rated)
	y := testkit.Normal[float64](random, rated, 1)
	o := Observations{Items: items, Y: y, Noise: linalg.Ones(rated).Data, Groups: items}
	for _, c := range []struct {
		rate, noise float64
		rough       bool
	}{{1e-4, 5e-4, true}, {0.02, 0.1, true}, {1e-3, 1e-7, false}} {
		kernel := func(a, b int) float64 {
			squared := 0.0
			for j, value := range x.Row(a) {
				squared += math.Pow(float64(value)-float64(x.At(b, j)), 2)
			}
			return math.Exp(-c.rate * squared)
		}
		system, right := mat.NewDense(rated+1, rated+1, nil), mat.NewDense(rated+1, others, nil)
		for a := range rated {
			system.SetRow(a, append(seq.Tabulate(rated, func(b int) float64 { return kernel(a, b) }), 1))
			system.Set(a, a, 1+c.noise)
			system.Set(rated, a, 1)
			right.SetRow(a, seq.Tabulate(others, func(b int) float64 { return kernel(a, rated+b) }))
		}
		right.SetRow(rated, linalg.Ones(others).Data)
		var weights mat.Dense
		testkit.Must(0, weights.Solve(system, right))

		r := testkit.Must(Exact{Rates: []float64{c.rate}, Noise: c.noise}.Solve(t.Context(), in, o)).Regressor
		got := testkit.Must(r.Predict(t.Context(), in.Gather(seq.UpTo(rated + others)[rated:]), true)).Variance
		if rough := r.roughLoss != nil; rough != c.rough {
			t.Errorf("%+v: float32 is used: %t", c, rough)
		}
		for i, variance := range got {
			want := 1 - mat.Dot(weights.ColView(i), right.ColView(i))
			if math.Abs(variance-want) > 1e-4*(want+c.noise) {
				t.Fatalf("%+v: the variance is %v, want %v", c, variance, want)
			}
		}
	}
}
