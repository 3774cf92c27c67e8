package evaluate

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

func ratedPlane(n int) ([]matrix.View, score.Ratings) {
	random := testkit.Random(1)
	x, ratings := testkit.Normal[float32](random, n, 8), score.Ratings{}
	for i := range n {
		ratings.Items = append(ratings.Items, i)
		ratings.Values = append(ratings.Values, float64(x.At(i, 0)-x.At(i, 1))+0.3*random.NormFloat64())
	}
	return []matrix.View{{X: x}}, ratings
}

// Whatever the test ratings are, the estimates must be the same. Their mean and
// the intervals' width would show any change.
func TestTuningSeesOnlyTheTrainingRatings(t *testing.T) {
	views, ratings := ratedPlane(120)
	for _, unseen := range []bool{false, true} {
		protocol := Protocol{Tests: [][]int{ratings.Items[:60]}, Methods: score.Methods(), Unseen: unseen}
		estimates := func(values []float64) (seen []float64) {
			total := 0.0
			for _, value := range values[:60] {
				total += value / 60
			}
			report := testkit.Must(Scoring(t.Context(), views, []score.Ratings{{Items: ratings.Items, Values: values}}, score.Settings{}, protocol))
			for _, result := range report.Results {
				seen = append(seen, result.Metrics[Bias].Mean+total, result.Metrics[Width].Mean)
			}
			return seen
		}
		spoiled := slices.Concat(testkit.Normal[float64](testkit.Random(2), 60, 1).Data, ratings.Values[60:])
		spoiled[0] = 1000
		want := estimates(ratings.Values)
		if testkit.Close(t, "estimates", estimates(spoiled), want, 1e-12); len(want) != 2*(len(score.Methods())-1) {
			t.Errorf("%d figures", len(want))
		}
	}
}

func TestNoSplitCutsAGroup(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		groupOf := rapid.SliceOfNDistinct(rapid.IntRange(0, 99), 12, 12, rapid.ID).Draw(r, "groups")
		groupOf = append(groupOf, rapid.SliceOfN(rapid.SampledFrom(groupOf), 0, 30).Draw(r, "more members")...)
		truths := make([]score.Truth, len(groupOf))
		for i := range truths {
			truths[i] = score.Truth{Item: i, Value: float64(i % 5)}
		}
		cutter := newSplitter(truths, groupOf, rapid.Uint64().Draw(r, "seed"))
		splits, tested := testkit.Must(cutter.folds(4)), 0
		for _, fold := range splits {
			if tested += len(fold.test); len(fold.train)+len(fold.test) != len(truths) {
				r.Fatalf("a fold loses items: %v", fold)
			}
		}
		drawn := testkit.Must(cutter.draw(5, rapid.Bool().Draw(r, "stratified")))
		if tested != len(truths) || len(drawn.train) != 5 {
			r.Fatalf("the folds test %d items, and the draw trains on %v", tested, drawn.train)
		}
		given, _ := cutter.given([]int{0, 13, -1})
		for _, cut := range append(splits, drawn, given) {
			for _, item := range cut.test {
				if slices.ContainsFunc(cut.train, func(other int) bool { return groupOf[other] == groupOf[item] }) {
					r.Fatalf("the group of item %d is on both sides of %v", item, cut)
				}
			}
		}
	})
}

func TestAStratifiedDrawTakesOneOfEachClass(t *testing.T) {
	var truths []score.Truth
	var groupOf []int
	for i := range 200 {
		truths, groupOf = append(truths, score.Truth{Item: i, Class: fmt.Sprint(i % 10)}), append(groupOf, i)
	}
	classes := map[int]bool{}
	for _, item := range testkit.Must(newSplitter(truths, groupOf, 1).draw(10, true)).train {
		classes[item%10] = true
	}
	if len(classes) != 10 {
		t.Errorf("drew the classes %v", classes)
	}
}

func TestCopiesDoNotPassForAccuracy(t *testing.T) {
	random := testkit.Random(3)
	x, y := testkit.Normal[float32](random, 100, 20), testkit.Normal[float64](random, 100, 1).Data
	_, ratings := ratedPlane(300)
	ratings.Values = slices.Repeat(y, 3)
	views := []matrix.View{{X: matrix.F32{Rows: 300, Cols: 20, Data: slices.Repeat(x.Data, 3)}}}
	report := testkit.Must(Scoring(t.Context(), views, []score.Ratings{ratings}, score.Settings{Method: score.Nearest}, Protocol{}))
	if pc := report.Results[0].Metrics[PC].Mean; report.Duplicates != 200 || pc > 0.3 {
		t.Errorf("%d duplicates, PC %.2f", report.Duplicates, pc)
	}
}

func TestMetricsMatchValuesWorkedByHand(t *testing.T) {
	var outcomes []outcome
	for i, estimate := range []float64{2, 2, 5, 3} { // for the ratings 1, 2, 3, 4
		outcomes = append(outcomes, outcome{truth: score.Truth{Value: float64(1 + i), Spread: 1}, estimate: score.Estimate{Score: estimate, Low: estimate - 1, High: estimate + 1}})
	}
	got := measure(outcomes, score.Ratings{})
	for metric, want := range map[Metric]float64{
		MAE: 1, RMSE: math.Sqrt(1.5), Bias: 0.5, Coverage: 0.75, Width: 2, PC: 3 / math.Sqrt(30), Spearman: 3.5 / math.Sqrt(22.5),
		EpsilonError: (3 - 2*math.Exp(-0.5) - math.Exp(-2)) / 4,
	} {
		testkit.Close(t, string(metric), []float64{got[metric]}, []float64{want}, 1e-12)
	}
}

func TestSubgroupsShowTheirBias(t *testing.T) {
	views, ratings := ratedPlane(300)
	protocol := Protocol{By: make([]string, 300)}
	for i := range ratings.Values {
		if protocol.By[i] = "plain"; i%2 == 0 {
			protocol.By[i], ratings.Values[i] = "favoured", ratings.Values[i]+1
		}
	}
	results := testkit.Must(Scoring(t.Context(), views, []score.Ratings{ratings}, score.Settings{}, protocol)).Results
	if len(results) != 3 || results[1].Subgroup != "favoured" || math.Abs(results[1].Metrics[Bias].Mean+0.5) > 0.1 {
		t.Errorf("%+v", results)
	}
}
