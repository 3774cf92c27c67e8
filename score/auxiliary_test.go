package score_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

// withAuxiliary gives 400 items a main view, and an auxiliary one whose first column adds so much to the truth.
func withAuxiliary(share float64) (views []matrix.View, truth []float64) {
	random := testkit.Random(5)
	x, truth, _ := embeddings(random, 400, 24, 0)
	extra := testkit.Normal[float32](random, x.Rows, 6)
	for i := range truth {
		truth[i] += share*float64(extra.At(i, 0)) + 0.1*random.NormFloat64()
	}
	// It comes first, since nothing may take the first view for a main one.
	return []matrix.View{{Name: "extra", X: extra, Auxiliary: true}, {Name: "x", X: x}}, truth
}

func fitViews(t *testing.T, views []matrix.View, y []float64, settings score.Settings) *score.Fit {
	items := testkit.Must(score.Prepare(t.Context(), views, settings))
	return testkit.Must(items.Fit(t.Context(), first(y)))
}

func TestTheRatingsDecideWhetherAnAuxiliaryViewCounts(t *testing.T) {
	const rated = 80
	for share, leastGain := range map[float64]float64{0: -0.003, 1: 0.15} {
		views, truth := withAuxiliary(share)
		with := fitViews(t, views, truth[:rated], score.Settings{})
		off := fitViews(t, views, truth[:rated], score.Settings{Without: []score.Refinement{score.Auxiliary}})
		absent := fitViews(t, views[1:], truth[:rated], score.Settings{})
		testkit.Close(t, "scores with the view switched off", scoresOf(t, off), scoresOf(t, absent), 1e-4)
		if gain := correlationAfter(t, with, truth, rated) - correlationAfter(t, absent, truth, rated); gain < leastGain {
			t.Errorf("with a share of %v, the view adds %.3f", share, gain)
		}
		if weight := with.Summary().Auxiliary["extra"]; (weight > 0.05) != (share > 0) {
			t.Errorf("with a share of %v, its weight is %.2f", share, weight)
		}
	}
}

func TestAWeightForAnAuxiliaryViewIsRefusedWithTheReason(t *testing.T) {
	views, _ := withAuxiliary(1)
	_, err := score.Prepare(t.Context(), views, score.Settings{Parameters: score.Parameters{ViewWeights: []float64{1, 1}}})
	if err == nil || !strings.Contains(err.Error(), "2 view weights for 1 view; auxiliary views") {
		t.Errorf("got %v", err)
	}
}

func TestASavedModelKeepsItsAuxiliaryViews(t *testing.T) {
	const rated = 80
	views, truth := withAuxiliary(1)
	fit := fitViews(t, views, truth[:rated], score.Settings{Parameters: score.Parameters{ViewWeights: []float64{1}}})
	model := testkit.Must(score.ReadModel(bytes.NewReader(saved(fit.Model()))))
	got := scores(testkit.Must(model.Predict(t.Context(), views)))
	testkit.Close(t, "scores", got[rated:], scoresOf(t, fit)[rated:], 1e-4)
}

func TestAnUnknownOrWildAuxiliaryRowNeitherGetsANoteNorLeavesTheScale(t *testing.T) {
	const rated, unknown, wild = 80, 300, 301
	views, truth := withAuxiliary(1)
	model := fitViews(t, views, truth[:rated], score.Settings{}).Model()
	before := testkit.Must(model.Predict(t.Context(), views))
	extra := views[0].X
	// Far from zero, an unknown row would pass for a very low one if it were read as it stands.
	for i := range extra.Data {
		extra.Data[i] += 50
	}
	model = fitViews(t, views, truth[:rated], score.Settings{}).Model()
	usual := truth[unknown] - float64(extra.At(unknown, 0)-50)
	clear(extra.Row(unknown))
	extra.Set(wild, 0, 1e6)
	after := testkit.Must(model.Predict(t.Context(), views))
	if math.Abs(after[unknown].Score-usual) > 0.5 || after[unknown].Note != before[unknown].Note {
		t.Errorf("without the view it gets %+v, and its main view says %.2f", after[unknown], usual)
	}
	if got := after[wild]; got.Score < before[wild].Score || got.Score > slices.Max(truth)+2 {
		t.Errorf("a wild value gives %+v", got)
	}
}

func TestAnAuxiliaryViewThatIsAllUnknownChangesNothing(t *testing.T) {
	views, truth := withAuxiliary(0)
	clear(views[0].X.Data)
	fits := seq.Map([][]matrix.View{views, views[1:]}, func(views []matrix.View) *score.Fit {
		return fitViews(t, views, truth[:50], score.Settings{})
	})
	testkit.Close(t, "scores", scoresOf(t, fits[0]), scoresOf(t, fits[1]), 0.02)
	if shares := fits[0].Summary().Auxiliary; shares != nil {
		t.Errorf("it has the weight %v", shares)
	}
}

func TestTheFirstSuggestionsIgnoreAnAuxiliaryView(t *testing.T) {
	views, _ := withAuxiliary(1)
	picks := seq.Map([][]matrix.View{views, views[1:]}, func(views []matrix.View) []int {
		items := testkit.Must(score.Prepare(t.Context(), views, score.Settings{}))
		return testkit.Must(items.Suggest(t.Context(), 20, nil, nil))
	})
	if !slices.Equal(picks[0], picks[1]) {
		t.Errorf("with it %v, and without %v", picks[0], picks[1])
	}
}

func TestAnAuxiliaryEmbeddingIsKeptUnlessItDoesHarm(t *testing.T) {
	const rated = 25
	views, truth := withAuxiliary(0)
	views[0].X = testkit.Normal[float32](testkit.Random(6), len(truth), 128)
	for i := range truth {
		linalg.Normalize(views[0].X.Row(i))
	}
	with := fitViews(t, views, truth[:rated], score.Settings{})
	without := fitViews(t, views[1:], truth[:rated], score.Settings{})
	loss := correlationAfter(t, without, truth, rated) - correlationAfter(t, with, truth, rated)
	if with.Summary().Auxiliary == nil || loss > 0.01 {
		t.Errorf("an embedding of noise has the weight %v, and costs %.3f", with.Summary().Auxiliary, loss)
	}
}
