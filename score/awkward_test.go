package score_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

func sound(e score.Estimate) bool {
	return e.Low <= e.Score && e.Score <= e.High && !math.IsInf(e.High-e.Low, 0)
}

func TestAwkwardFeaturesStillGiveTheScore(t *testing.T) {
	const n, rated = 400, 80
	for name, change := range map[string]func(x matrix.F32) matrix.F32{
		"wild scales": func(x matrix.F32) matrix.F32 {
			for i := range x.Data {
				x.Data[i] *= []float32{1e-6, 1, 1e3, 1e9, 1e-3, 1e20}[i%6]
			}
			return x
		},
		"constant columns":       func(x matrix.F32) matrix.F32 { return matrix.Beside(x, matrix.New[float32](n, 100)) },
		"more columns than rows": func(x matrix.F32) matrix.F32 { return matrix.Beside(slices.Repeat([]matrix.F32{x}, 150)...) },
		"thousands of identical rows": func(x matrix.F32) matrix.F32 {
			return matrix.F32{Rows: n + 3000, Cols: x.Cols, Data: append(x.Data, slices.Repeat(x.Row(n-1), 3000)...)}
		},
	} {
		x, truth, y := embeddings(testkit.Random(1), n, 6, 0.1)
		estimates := testkit.Must(fitFirst(t, change(x), y[:rated], score.Settings{}).Estimates(t.Context()))
		for i, e := range estimates[:n] {
			if !sound(e) || math.Abs(e.Score-truth[i]) > 0.6 {
				t.Errorf("%s: item %d got %+v, want about %.2f", name, i, e, truth[i])
				break
			}
		}
	}
}

func TestEveryMethodIsSoundOnAnySmallInput(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		n, columns := rapid.IntRange(3, 40).Draw(r, "items"), rapid.SampledFrom([]int{1, 2, 40}).Draw(r, "columns")
		random, levels := testkit.Random(rapid.Uint64().Draw(r, "seed")), rapid.SampledFrom([]int{2, 5, 1000}).Draw(r, "levels")
		x := matrix.New[float32](n, columns)
		for i := range x.Data {
			x.Data[i] = float32(random.IntN(levels))
		}
		y := make([]float64, rapid.IntRange(3, n).Draw(r, "rated"))
		for i := range y {
			y[i] = float64(random.IntN(levels) - 1)
		}
		settings := score.Settings{Method: rapid.SampledFrom(score.Methods()).Draw(r, "method"), Large: rapid.Bool().Draw(r, "large")}
		ratings := first(y)
		if settings.Method == score.RMGT || settings.Method != score.SVR && rapid.Bool().Draw(r, "classes") {
			for ratings.Values = nil; len(ratings.Classes) < len(y); {
				ratings.Classes = append(ratings.Classes, string(rune('a'+random.IntN(3))))
			}
		}
		items, err := score.Prepare(t.Context(), viewOf(x), settings)
		if err != nil && strings.Contains(err.Error(), "same features") {
			return
		}
		fit, err := testkit.Must(items, err).Fit(t.Context(), ratings)
		if errors.Is(err, score.ErrTooFewRatings) {
			return
		}
		for _, e := range testkit.Must(testkit.Must(fit, err).Estimates(t.Context())) {
			if ratings.Classes == nil && !sound(e) || ratings.Classes != nil && !(e.Score > 0 && e.Score <= 1) {
				r.Fatalf("%+v", e)
			}
		}
		for _, finding := range testkit.Must(fit.Audit(t.Context())).Findings {
			if !(finding.Surprise >= 0) || math.IsInf(finding.Surprise, 0) {
				r.Fatalf("%+v", finding)
			}
		}
		if next := testkit.Must(fit.Suggest(t.Context(), 3, nil)); len(next) != min(3, n-len(y)) {
			r.Fatalf("suggested %v", next)
		}
		testkit.Must(fit.LearningCurve(t.Context()))
	})
}

func TestFarItemsGetANoteAndAWideInterval(t *testing.T) {
	x, _, y := embeddings(testkit.Random(2), 330, 5, 0.1)
	for i := 300; i < x.Rows; i++ { // a cluster that no rating reaches
		x.Row(i)[4] += 30
	}
	wild := matrix.F32{Rows: 2, Cols: 5, Data: []float32{50, 0, 0, 0, 0, 3e38, -3e38, 0, 0, 0}}
	for _, method := range []score.Method{score.Auto, score.Ridge, score.NFME, score.GraphOnly, score.GFHF, score.LGC} {
		fit := fitFirst(t, x, y[:60], score.Settings{Method: method, Normalize: score.NormalizeNone})
		estimates := testkit.Must(fit.Estimates(t.Context()))
		for _, e := range append(estimates[300:], testkit.Must(fit.Model().Predict(t.Context(), viewOf(wild)))...) {
			if !sound(e) || e.Note == "" || e.Low > slices.Min(y[:60]) || e.High < slices.Max(y[:60]) {
				t.Fatalf("%s: %+v", method, e)
			}
		}
		if noted := slices.DeleteFunc(estimates[:300], func(e score.Estimate) bool { return e.Note == "" }); len(noted) > 6 {
			t.Errorf("%s: %d ordinary items have a note", method, len(noted))
		}
	}
}

func TestBadInputIsExplained(t *testing.T) {
	x, _, y := embeddings(testkit.Random(3), 20, 3, 0.1)
	holed := x.Clone()
	holed.Set(7, 2, float32(math.NaN()))
	for want, c := range map[string]struct {
		x        matrix.F32
		ratings  score.Ratings
		settings score.Settings
	}{
		"NaN in row 7, column 2": {holed, first(y), score.Settings{}},
		"same features":          {matrix.New[float32](20, 3), first(y), score.Settings{}},
		"at least 3":             {x, first(y[:2]), score.Settings{}},
		"the same rating":        {x, first([]float64{0.1, 0.1, 0.1, 0.1}), score.Settings{}},
		"cannot be a rating":     {x, first([]float64{1, 2, math.Inf(1)}), score.Settings{}},
		"item 20 is rated":       {x, score.Ratings{Items: []int{20}, Values: y[:1]}, score.Settings{}},
		"outside the scale":      {x, first([]float64{1, 2, 9}), score.Settings{Scale: &score.Range{Min: 1, Max: 5}}},
		"only classes":           {x, first(y), score.Settings{Method: score.RMGT}},
		"has no cost":            {x, first(y), score.Settings{Parameters: score.Parameters{Cost: new(1.0)}}},
		"set together":           {x, first(y), score.Settings{Method: score.FME, Parameters: score.Parameters{Beta: new(1.0)}}},
		"only 1 group":           {x, first(y), score.Settings{Groups: slices.Repeat([]string{"all"}, 20)}},
	} {
		items, err := score.Prepare(t.Context(), viewOf(c.x), c.settings)
		if err == nil {
			_, err = items.Fit(t.Context(), c.ratings)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnEndedContextStopsAFitAndSpoilsNothing(t *testing.T) {
	x, _, y := embeddings(testkit.Random(4), 200, 3, 0.1)
	items := prepare(t, x, score.Settings{})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := items.Fit(ended, first(y[:30])); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := items.Fit(t.Context(), first(y[:30])); err != nil {
		t.Error(err)
	}
}

func TestSVRRefusesComparisons(t *testing.T) {
	x, _, _ := embeddings(testkit.Random(1), 40, 3, 0)
	pairs := score.Ratings{}
	for i := range 30 {
		pairs.Rankings = append(pairs.Rankings, []int{i, i + 1})
	}
	if _, err := prepare(t, x, score.Settings{Method: score.SVR}).Fit(t.Context(), pairs); err == nil || !strings.Contains(err.Error(), "only plain scores") {
		t.Errorf("got %v", err)
	}
}
