package gp

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/score/internal/preprocess"
)

// unevenObservations have two outputs, unequal noises, and groups of three.
func unevenObservations(random *rand.Rand, count int) Observations {
	return Observations{
		Items:  seq.UpTo(count),
		Y:      testkit.Normal[float64](random, count, 2),
		Noise:  seq.Tabulate(count, func(int) float64 { return 0.5 + random.Float64() }),
		Groups: seq.Tabulate(count, func(i int) int { return i / 3 }),
	}
}

// The oracle is solving again.
func TestASmootherGivesTheHeldOutPredictionsOfOtherTargets(t *testing.T) {
	const rated, landmarks = 300, 150
	random := testkit.Random(1)
	x := testkit.Normal[float32](random, rated, 6)
	features := preprocess.Features{PCAScores: x}.With(preprocess.ScaledView, x)
	in := Inputs{Features: features.With(preprocess.AxisProjection, x.Columns(0, 1))}
	o, other := unevenObservations(random, rated), testkit.Normal[float64](random, rated, 2)
	copy(other.Data, o.Y.Slice(0, rated/2).Data) // half of the targets stay

	exact := Exact{Rates: []float64{0.1, 0}, Noise: 0.2}
	lowRank := testkit.Must(Nystrom(in.Gather(seq.UpTo(landmarks)), exact.Rates, false))
	lowRank.Noise = exact.Noise
	for _, prior := range []Prior{exact, lowRank, Trended{exact, Trend{0, 2}}} {
		solved := testkit.Must(in.Condition(t.Context(), prior, o))
		got := testkit.Must(solved.Smoother(t.Context(), other))
		want := testkit.Must(in.Condition(t.Context(), prior, o.With(other))).HeldOut
		testkit.Close(t, fmt.Sprintf("%T", prior), got.Data, want.Data, 1e-7)
	}
}
