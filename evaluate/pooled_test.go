package evaluate

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

func TestASubgroupIsPooledOverTheFolds(t *testing.T) {
	random := testkit.Random(1)
	// The scores follow the ratings less closely than any two items can show.
	folds := seq.Tabulate(15, func(fold int) []outcome {
		return seq.Tabulate(2, func(i int) outcome {
			value := random.NormFloat64()
			return outcome{truth: score.Truth{Item: 2*fold + i, Value: value}, estimate: score.Estimate{Score: value + random.NormFloat64()}}
		})
	})
	var given, scores []float64
	for _, fold := range folds {
		given, scores = append(given, fold[0].truth.Value, fold[1].truth.Value), append(scores, fold[0].estimate.Score, fold[1].estimate.Score)
	}
	pc := pooled(folds, score.Ratings{}, 0)[PC]
	testkit.Close(t, "PC", []float64{pc.Mean}, []float64{stat.Correlation(given, scores, nil)}, 1e-12)
	if *pc.Low > 0.707 || *pc.High < 0.707 || *pc.High-*pc.Low > 0.6 {
		t.Errorf("the interval is %.2f to %.2f", *pc.Low, *pc.High)
	}
}

func TestSubgroupsOfClassesGetSizesAndIntervals(t *testing.T) {
	x := testkit.Normal[float32](testkit.Random(2), 120, 4)
	ratings := score.Ratings{Items: seq.UpTo(120), Classes: seq.Tabulate(120, func(i int) string { return fmt.Sprint(x.At(i, 0) > 0.8) })}
	by := seq.Tabulate(120, func(i int) string { return fmt.Sprint("group ", min(i/40, 1)) })
	report := testkit.Must(Scoring(t.Context(), []matrix.View{{X: x}}, []score.Ratings{ratings}, score.Settings{}, Protocol{By: by}))
	for i, r := range report.Results {
		if auc := r.Of(AUC); r.Items != []int{120, 40, 80}[i] || auc.Mean < 0.95 || auc.Low == nil || *auc.Low > auc.Mean || !(r.Of(BalancedAccuracy).Mean > 0.7) {
			t.Errorf("%+v", r)
		}
	}
}
