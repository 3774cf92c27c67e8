package score_test

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/score"
)

// starring gives 5 and 4 stars in turn to the first of some items, 1 star to the next, and none to the rest.
func starring(items []int, favourites int) score.Favourites {
	given := score.Favourites{Least: 4, Unrated: items[favourites+1:]}
	given.Items = items[:favourites+1]
	given.Values = append(seq.Tabulate(favourites, func(i int) float64 { return float64(5 - i%2) }), 1)
	return given
}

func TestFavouritesGiveARankingAndNoMore(t *testing.T) {
	const favourites = 30
	x, truth, rated := embeddings(testkit.Random(1), 400, 32, 0.3)
	bestFirst := seq.Order(len(rated), func(a, b int) int { return cmp.Compare(rated[b], rated[a]) })
	given := starring(bestFirst, favourites)
	fit := testkit.Must(prepare(t, x, score.Settings{}).FitFavourites(t.Context(), given))
	all := scoresOf(t, fit)

	unrated := seq.At(all, given.Unrated)
	if pc := stat.Correlation(unrated, seq.At(truth, given.Unrated), nil); pc < 0.6 {
		t.Errorf("the correlation among the others is %.2f", pc)
	}
	with := func(stars float64) []float64 {
		places := seq.Where(len(given.Items), func(i int) bool { return given.Values[i] == stars })
		return seq.At(all, seq.At(given.Items, places))
	}
	tiers := [][]float64{with(1), unrated, with(4), with(5)}
	for i := 1; i < len(tiers); i++ {
		if slices.Max(tiers[i-1]) >= slices.Min(tiers[i]) {
			t.Errorf("tier %d does not lie above the one before it", i)
		}
	}

	var file bytes.Buffer
	testkit.Must(0, fit.Model().Write(&file))
	model := testkit.Must(score.ReadModel(&file))
	predicted := testkit.Must(model.Predict(t.Context(), viewOf(x)))
	testkit.Close(t, "the saved model's scores", scores(predicted), all, 1e-5)
	claimsMore := func(e score.Estimate) bool { return !math.IsNaN(e.Low) || !math.IsNaN(e.High) || e.Note != "" }
	if slices.ContainsFunc(predicted, claimsMore) {
		t.Error("an estimate has an interval or a note")
	}
	summary := model.Columns()[0].Summary
	if want := (score.FavouritesSummary{Count: favourites, Others: 370, Useful: true}); *summary.Favourites != want {
		t.Errorf("the summary has %+v", *summary.Favourites)
	}
	if summary.Accuracy != nil || summary.IsDoubtful() {
		t.Errorf("the summary is %+v", summary)
	}
}

func TestFavouritesAtRandomGetAWarning(t *testing.T) {
	const draws = 20
	x, _, _ := embeddings(testkit.Random(2), 200, 16, 0.3)
	items := prepare(t, x, score.Settings{})
	warned := 0
	for seed := range uint64(draws) {
		given := starring(testkit.Random(seed).Perm(x.Rows), 20)
		if testkit.Must(items.FitFavourites(t.Context(), given)).Summary().IsDoubtful() {
			warned++
		}
	}
	if warned < draws-2 {
		t.Errorf("only %d of %d rankings of noise have a warning", warned, draws)
	}
}

func TestAFavouritesLookalikeGainsFromIt(t *testing.T) {
	const favourites, lookalike = 10, 99
	x, _, _ := embeddings(testkit.Random(3), 100, 32, 0.3)
	for j, value := range x.Row(0) {
		x.Set(lookalike, j, value*1.001)
	}
	given := starring(seq.UpTo(x.Rows), favourites)
	all := scoresOf(t, testkit.Must(prepare(t, x, score.Settings{}).FitFavourites(t.Context(), given)))
	above := seq.Filter(given.Unrated, func(item int) bool { return all[item] > all[lookalike] })
	if len(above) > len(given.Unrated)/4 {
		t.Errorf("%d of %d unrated items rank above it", len(above), len(given.Unrated))
	}
}
