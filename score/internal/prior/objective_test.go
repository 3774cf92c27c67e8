package prior

import (
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

func TestTheKernelsGradientMatchesFiniteDifferences(t *testing.T) {
	random, sampler := testkit.Random(1), stats.NewSampler(25, 0)
	views := []matrix.View{{X: testkit.Normal[float32](random, 25, 3)}, {X: testkit.Normal[float32](random, 25, 5)}}
	_, features, err := preprocess.Learn(t.Context(), views, preprocess.Options{}, sampler)
	c := NewCollection(gp.Inputs{Features: testkit.Must(features, err), Sampler: sampler}, Options{LearnViewWeights: true})
	noise := seq.Tabulate(25, func(int) float64 { return 0.5 + random.Float64() })
	objective := c.newObjective(c.hyperpriors(), []gp.Observations{{Items: seq.UpTo(25), Y: testkit.Normal[float64](random, 25, 2), Noise: noise}})
	offsets, gradient := []float64{2, -1, 0.5, -0.3}, make([]float64, 4)
	objective.cost(offsets, gradient)
	want := fd.Gradient(nil, func(offsets []float64) float64 { return objective.cost(offsets, nil) }, offsets, &fd.Settings{Formula: fd.Central})
	testkit.Close(t, "gradient", gradient, want, 1e-5)
}
