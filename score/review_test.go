package score_test

import (
	"fmt"
	"slices"
	"testing"

	"facefold/internal/testkit"
	"facefold/score"
)

func TestSuggestionsReachEveryClusterFirst(t *testing.T) {
	const clusters, each = 8, 40
	random := testkit.Random(1)
	centers, x := testkit.Normal[float32](random, clusters, 30), testkit.Normal[float32](random, clusters*each, 30)
	for i := range x.Data {
		x.Data[i] = 0.2*x.Data[i] + centers.At(i/30/each, i%30)
	}
	picks := testkit.Must(prepare(t, x, score.Settings{}).Suggest(t.Context(), clusters, nil, []int{3}))
	reached := map[int]bool{}
	for _, item := range picks {
		reached[item/each] = true
	}
	if len(reached) != clusters || slices.Contains(picks, 3) {
		t.Errorf("suggested %v", picks)
	}
}

func TestSuggestionsAreAllTheUnratedItemsOnce(t *testing.T) {
	x, _, y := embeddings(testkit.Random(2), 700, 5, 0.1)
	picks := testkit.Must(fitFirst(t, x, y[:30], score.Settings{}).Suggest(t.Context(), 10_000, []int{30}))
	if slices.Sort(picks); !slices.Equal(picks, upTo(700)[31:]) {
		t.Errorf("suggested %d items, from %d", len(picks), picks[0])
	}
}

func TestAuditFindsSlipsConflictsAndAContraryRater(t *testing.T) {
	random := testkit.Random(3)
	x, truth, y := embeddings(random, 200, 12, 0.1)
	copy(x.Row(9), x.Row(8))
	y[9], y[40] = y[8]+1.2, y[40]-2
	items := prepare(t, x, score.Settings{})
	audit := testkit.Must(testkit.Must(items.Fit(t.Context(), first(y[:120]))).Audit(t.Context()))
	if top := audit.Findings; top[0].Item != 40 || top[1].Item != 9 || !top[1].Suspect || top[5].Suspect || top[1].Similar[0].Item != 8 {
		t.Errorf("findings %+v", top[:6])
	}
	if len(audit.Conflicts) != 1 || audit.Conflicts[0][1].Item != 9 {
		t.Errorf("conflicts %+v", audit.Conflicts)
	}
	var panel score.Ratings
	for record := range 5 * 60 {
		item, rater := 10+record/5, record%5
		value := truth[item]
		if rater == 2 {
			value = 6 - value
		}
		panel.Items, panel.Raters = append(panel.Items, item), append(panel.Raters, fmt.Sprint(rater))
		panel.Values = append(panel.Values, value+0.3*random.NormFloat64())
	}
	if raters := testkit.Must(testkit.Must(items.Fit(t.Context(), panel)).Audit(t.Context())).Raters; raters[0].Rater != "2" || !raters[0].Outlier || raters[1].Outlier {
		t.Errorf("raters %+v", raters)
	}
}

// Each point is compared with what so many ratings really reach on items that nobody rated.
func TestTheLearningCurveTellsWhatFewerRatingsReach(t *testing.T) {
	const draws = 8
	var told, reached [3]float64
	for seed := range uint64(draws) {
		x, _, y := diffuse(testkit.Random(seed), 800, 60, 0.2)
		curve := testkit.Must(fitFirst(t, x, y[:150], score.Settings{}).LearningCurve(t.Context()))
		for at, point := range curve[len(curve)-3:] {
			told[at] += point.PC / draws
			reached[at] += correlationAfter(t, fitFirst(t, x, y[:point.Ratings], score.Settings{}), y, 150) / draws
		}
	}
	testkit.Close(t, "PC at 54, 90 and 150 ratings", told[:], reached[:], 0.08) // the early points keep the parameters tuned on all
	testkit.Close(t, "the end point", told[2:], reached[2:], 0.015)
}
