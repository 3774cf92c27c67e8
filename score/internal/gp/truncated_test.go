package gp

import (
	"math"
	"testing"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/score/internal/preprocess"
)

// The oracle is the whole product in float64.
func TestVariancesOfManyItemsMatchTheWholeProduct(t *testing.T) {
	const rated, items, columns, strays = 640, 64_000, 40, 40
	random := testkit.Random(1)
	x := testkit.Normal[float32](random, items, columns)
	for i := range strays {
		linalg.Scale(2+float32(i), x.Row(709+i)) // between the rows that are sampled
	}
	in := Inputs{Features: preprocess.Features{PCAScores: x}.With(preprocess.ScaledView, x)}
	o := Observations{
		Items: seq.UpTo(rated), Groups: seq.UpTo(rated),
		Y: testkit.Normal[float64](random, rated, 1), Noise: linalg.Ones(rated).Data,
	}
	checked := in.Gather(seq.UpTo(2 * rated))
	for _, c := range []struct {
		rate, noise float64
		items       int
		truncated   bool
	}{{2e-5, 5e-4, items, true}, {2e-5, 5e-4, items - 1, false}, {0.02, 0.1, items, false}} {
		r := testkit.Must(Exact{Rates: []float64{c.rate}, Noise: c.noise}.Solve(t.Context(), in, o)).Regressor
		many := r.ForMany(in.Features, seq.UpTo(c.items))
		if truncated := many.truncated != nil; truncated != c.truncated {
			t.Errorf("%+v: the loss is truncated: %t", c, truncated)
		}
		b, _, _ := r.Basis.Expand(t.Context(), checked)
		want := linalg.Ones(b.Rows).Data
		r.Gain.addSquares(1, b, want)
		r.Loss.addSquares(-1, b, want)
		for i, variance := range testkit.Must(many.Predict(t.Context(), checked, true)).Variance {
			if !(math.Abs(variance-want[i]) <= lossTolerance*(want[i]+c.noise)) {
				t.Fatalf("%+v: the variance of item %d is %v, want %v", c, i, variance, want[i])
			}
		}
	}
}
