package score_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

func TestClassesGetCalibratedProbabilities(t *testing.T) {
	x, _, y := embeddings(testkit.Random(1), 1500, 20, 0.3)
	class := func(i int) string { return []string{"low", "middle", "high"}[int(min(max(y[i]-1.5, 0), 2))] }
	labels := score.Ratings{Items: upTo(200)}
	for _, item := range labels.Items {
		labels.Classes = append(labels.Classes, class(item))
	}
	right, claimed := 0.0, 0.0
	for i, e := range testkit.Must(testkit.Must(prepare(t, x, score.Settings{}).Fit(t.Context(), labels)).Estimates(t.Context()))[200:] {
		if claimed += e.Score / 1300; e.Class == class(200+i) {
			right += 1.0 / 1300
		}
		testkit.Close(t, "total probability", []float64{floats.Sum(e.Probabilities)}, []float64{1}, 1e-9)
	}
	if right < 0.65 || math.Abs(right-claimed) > 0.06 {
		t.Errorf("%.2f right, %.2f claimed", right, claimed)
	}
}

func TestADistributionHasTheScoreForItsMean(t *testing.T) {
	x, truth, _ := embeddings(testkit.Random(2), 300, 6, 0)
	levels, shares := []float64{1, 2, 3, 4, 5}, matrix.New[float64](x.Rows, 5)
	for i := range x.Rows {
		for j, level := range levels {
			shares.Set(i, j, math.Exp(-square(level-truth[i])))
		}
		floats.Scale(1/floats.Sum(shares.Row(i)), shares.Row(i))
	}
	fit := testkit.Must(prepare(t, x, score.Settings{}).Fit(t.Context(), score.Ratings{Items: upTo(120), Levels: levels, Counts: shares.Slice(0, 120)}))
	distance := 0.0
	for i, e := range testkit.Must(fit.Estimates(t.Context())) {
		distance += floats.Distance(e.Probabilities, shares.Row(i), 1) / float64(x.Rows)
		if slices.Min(e.Probabilities) < 0 || math.Abs(floats.Dot(e.Probabilities, levels)-e.Score) > 1e-6 {
			t.Fatalf("%+v", e)
		}
	}
	if distance > 0.15 {
		t.Errorf("the distributions are %.3f from the true ones", distance)
	}
}

func TestComparisonsAndRankingsGiveTheOrder(t *testing.T) {
	for _, length := range []int{2, 10} {
		random := testkit.Random(3)
		x, truth, _ := embeddings(random, 600, 12, 0)
		var ratings score.Ratings
		for range 600 / length {
			ranking, seen := random.Perm(300)[:length], map[int]float64{}
			for _, item := range ranking {
				seen[item] = truth[item] + 0.3*random.NormFloat64()
			}
			slices.SortFunc(ranking, func(a, b int) int { return int(math.Copysign(1, seen[b]-seen[a])) })
			ratings.Rankings = append(ratings.Rankings, ranking)
		}
		fit := testkit.Must(prepare(t, x, score.Settings{}).Fit(t.Context(), ratings))
		if pc, pairs := correlationAfter(t, fit, truth, 300), *fit.Summary().Pairs; pc < 0.93 || pairs < 0.7 {
			t.Errorf("rankings of %d: PC %.3f, pairs right %.2f", length, pc, pairs)
		}
	}
}

func TestRatersBiasesAreAllowedFor(t *testing.T) {
	random := testkit.Random(4)
	x, truth, _ := embeddings(random, 400, 12, 0)
	var ratings score.Ratings
	for rater := range 8 {
		for _, item := range random.Perm(100)[:25] {
			ratings.Items, ratings.Raters = append(ratings.Items, item), append(ratings.Raters, fmt.Sprint(rater))
			ratings.Values = append(ratings.Values, truth[item]+0.5*(float64(rater)-3.5)+0.2*random.NormFloat64())
		}
	}
	items := prepare(t, x, score.Settings{})
	named := miss(t, testkit.Must(items.Fit(t.Context(), ratings)), truth, 100)
	ratings.Raters = nil
	if nameless := miss(t, testkit.Must(items.Fit(t.Context(), ratings)), truth, 100); named > 0.75*nameless {
		t.Errorf("error %.3f with the raters' names, %.3f without", named, nameless)
	}
}

// The oracle is the two-way analysis of variance of Shrout and Fleiss (1979).
func TestAgreementMatchesTheAnalysisOfVariance(t *testing.T) {
	const n, k = 60, 6
	random := testkit.Random(5)
	x, truth, _ := embeddings(random, n, 4, 0)
	var ratings score.Ratings
	itemMeans, raterMeans := make([]float64, n), make([]float64, k)
	for record := range n * k {
		item, rater := record/k, record%k
		value := truth[item] + 0.2*float64(rater) + 0.5*random.NormFloat64()
		ratings.Items, ratings.Raters, ratings.Values = append(ratings.Items, item), append(ratings.Raters, fmt.Sprint(rater)), append(ratings.Values, value)
		itemMeans[item], raterMeans[rater] = itemMeans[item]+value/k, raterMeans[rater]+value/n
	}
	var items, raters, errs float64
	for record, value := range ratings.Values {
		grand, item, rater := floats.Sum(raterMeans)/k, itemMeans[record/k], raterMeans[record%k]
		items += square(item-grand) / (n - 1)
		raters += square(rater-grand) / (k - 1)
		errs += square(value-item-rater+grand) / ((n - 1) * (k - 1))
	}
	want := []float64{(items - errs) / (items + (k-1)*errs + k*(raters-errs)/n), (items - errs) / (items + (raters-errs)/n)}
	got := testkit.Must(prepare(t, x, score.Settings{}).Fit(t.Context(), ratings)).Summary().Agreement
	testkit.Close(t, "ICC", []float64{got.Single, got.Mean}, want, 0.015)
}

func TestOtherRatingsHelpASparseColumn(t *testing.T) {
	random := testkit.Random(6)
	x, truth, y := diffuse(random, 600, 60, 0.1)
	own := make([]float64, len(truth))
	for i := range own {
		own[i] = 10 - 2*truth[i] + 0.2*random.NormFloat64()
	}
	items := prepare(t, x, score.Settings{})
	alone := miss(t, testkit.Must(items.Fit(t.Context(), first(own[:20]))), own, 300)
	together := testkit.Must(items.FitTogether(t.Context(), first(own[:20]), first(y[:300])))[0]
	panel := score.Ratings{Items: append(upTo(20), upTo(300)...), Values: slices.Concat(own[:20], y[:300]), Rater: "me"}
	panel.Raters = slices.Concat(slices.Repeat([]string{"me"}, 20), slices.Repeat([]string{"others"}, 300))
	for name, fit := range map[string]*score.Fit{"columns": together, "raters": testkit.Must(items.Fit(t.Context(), panel))} {
		if helped := miss(t, fit, own, 300); helped > 0.6*alone || !fit.Summary().Helped {
			t.Errorf("%s: error %.3f, and %.3f alone", name, helped, alone)
		}
		testkit.Close(t, "predicted", scores(testkit.Must(fit.Model().Predict(t.Context(), viewOf(x.Slice(300, 600))))), scoresOf(t, fit)[300:], 1e-4)
	}
}

func TestAnAxisRanksAloneAndHelpsRatings(t *testing.T) {
	x, truth, y := diffuse(testkit.Random(7), 500, 100, 0.2)
	along := func(weights ...float32) score.Settings {
		return score.Settings{Axes: []score.Axis{{Direction: append(weights, make([]float32, 100-len(weights))...)}}}
	}
	useful, useless := along(slices.Repeat([]float32{1}, 90)...), along(1, -1)
	described := testkit.Must(prepare(t, x, useful).Fit(t.Context(), score.Ratings{}))
	if e := testkit.Must(described.Estimates(t.Context()))[0]; correlationAfter(t, described, truth, 0) < 0.85 || e.Note != score.NoteUncalibrated {
		t.Errorf("PC %.3f, %+v", correlationAfter(t, described, truth, 0), e)
	}
	pc := func(settings score.Settings) float64 {
		return correlationAfter(t, fitFirst(t, x, y[:30], settings), truth, 30)
	}
	if plain := pc(score.Settings{}); pc(useful) < plain+0.3 || pc(useless) < plain-0.02 {
		t.Errorf("PC %.3f, %.3f with a useful axis, %.3f with a useless one", plain, pc(useful), pc(useless))
	}
}
