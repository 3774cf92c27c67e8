package score_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

// miss is the mean absolute error from the given item on.
func miss(t *testing.T, fit *score.Fit, truth []float64, from int) (total float64) {
	for i, value := range scoresOf(t, fit)[from:] {
		total += math.Abs(value-truth[from+i]) / float64(len(truth)-from)
	}
	return total
}

// occasion is data on which a refinement should pay.
type occasion struct {
	views   []matrix.View
	columns []score.Ratings
	truth   []float64
	// others would do the same work, so they are off on both sides.
	others []score.Refinement
	// most is the largest share of the error that may remain.
	most float64
}

func occasions() map[score.Refinement]occasion {
	random := testkit.Random(3)
	x, truth, y := embeddings(random, 600, 12, 0.1)
	slipped := slices.Clone(y[:100])
	slipped[5], slipped[17], slipped[40] = 55, y[17]+3, y[40]-3
	roll, angles := swissRoll(random, 1500)
	wide, wideTruth, wideY := embeddings(random, 600, 400, 0.1)
	hard, hardTruth, hardY := diffuse(random, 600, 40, 0.2)
	alone := func(y []float64) []score.Ratings { return []score.Ratings{first(y)} }

	// Tight clusters, each with its own score, which few ratings reach.
	centres, clustered := testkit.Normal[float32](random, 8, 100), testkit.Normal[float32](random, 600, 100)
	levels := make([]float64, clustered.Rows)
	for i := range levels {
		for j, value := range centres.Row(i % 8) {
			clustered.Set(i, j, value+2*clustered.At(i, j))
		}
		levels[i] = float64(centres.At(i%8, 0) + centres.At(i%8, 1))
	}
	return map[score.Refinement]occasion{
		score.ViewWeights:  {[]matrix.View{{X: x}, {X: testkit.Normal[float32](random, 600, 30)}}, alone(y[:60]), truth, []score.Refinement{score.Leading}, 0.8},
		score.Leading:      {viewOf(wide), alone(wideY[:60]), wideTruth, nil, 0.9},
		score.PlainGraph:   {viewOf(roll), alone(angles[:20]), angles, nil, 0.7},
		score.LearnedGraph: {viewOf(clustered), alone(levels[:60]), levels, []score.Refinement{score.PlainGraph}, 0.9},
		score.Transform:    {viewOf(x), alone(seq.Map(y[:100], math.Exp)), seq.Map(truth, math.Exp), []score.Refinement{score.Robust}, 0.8},
		score.Robust:       {viewOf(x), alone(slipped), truth, []score.Refinement{score.Transform}, 0.5},
		score.Sharing:      {viewOf(hard), []score.Ratings{first(hardY[:20]), first(hardY[:300])}, hardTruth, nil, 0.6},
	}
}

func TestEachRefinementHelpsWhereItShould(t *testing.T) {
	all := occasions()
	for refinement, o := range all {
		missWithout := func(off ...score.Refinement) float64 {
			items := testkit.Must(score.Prepare(t.Context(), o.views, score.Settings{Without: append(off, o.others...)}))
			return miss(t, testkit.Must(items.FitTogether(t.Context(), o.columns...))[0], o.truth, 300)
		}
		with, without := missWithout(), missWithout(refinement)
		t.Logf("%s: error %.3f, and %.3f without", refinement, with, without)
		if with > o.most*without {
			t.Fail()
		}
	}
}

func TestAFewSlipsCostLittle(t *testing.T) {
	x, truth, y := embeddings(testkit.Random(3), 600, 12, 0.1)
	slipped := occasions()[score.Robust].columns[0].Values
	if clean, shaken := miss(t, fitFirst(t, x, y[:100], score.Settings{}), truth, 100), miss(t, fitFirst(t, x, slipped, score.Settings{}), truth, 100); shaken > 1.25*clean {
		t.Errorf("three slips raise the error from %.3f to %.3f", clean, shaken)
	}
}

func TestAnEmptyMethodIsAutoWithItsRefinements(t *testing.T) {
	o := occasions()[score.Transform]
	items := testkit.Must(prepare(t, o.views[0].X, score.Settings{Method: score.Ridge}).Using("", score.Parameters{}))
	got, want := testkit.Must(items.Fit(t.Context(), o.columns[0])), fitFirst(t, o.views[0].X, o.columns[0].Values, score.Settings{})
	if got.Summary().Transform == "" || !reflect.DeepEqual(scoresOf(t, got), scoresOf(t, want)) {
		t.Errorf("got %+v, want %+v", got.Summary(), want.Summary())
	}
}
