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
	set := gp.Observations{Items: seq.UpTo(25), Y: testkit.Normal[float64](random, 25, 2), Noise: noise}
	families := map[int]int{}
	for _, item := range set.Items {
		families[item] = item % 6
	}
	for _, c.familyOf = range []map[int]int{nil, families} {
		objective := c.newObjective(c.hyperpriors(), []gp.Observations{set})
		offsets := []float64{2, -1, 0.5, -0.3, 0.7}[:len(objective.hyperpriors)]
		gradient := make([]float64, len(offsets))
		objective.cost(offsets, gradient)
		cost := func(offsets []float64) float64 { return objective.cost(offsets, nil) }
		testkit.Close(t, "gradient", gradient, fd.Gradient(nil, cost, offsets, &fd.Settings{Formula: fd.Central}), 1e-5)
	}
}
