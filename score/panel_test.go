package score_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/score"
)

func TestTheICCOfAMeanHoldsWhereFewItemsHaveManyRaters(t *testing.T) {
	f := overSeeds(t, 40, func(random *rand.Rand, f figures) {
		x := testkit.Normal[float32](random, 240, 3)
		var r score.Ratings
		for item, value := range testkit.Normal[float64](random, 240, 1).Data {
			raters := 1
			if item < 40 {
				raters = 5
			}
			for _, rater := range random.Perm(20)[:raters] {
				add(&r, item, value+0.95*random.NormFloat64(), fmt.Sprint(rater))
			}
		}
		// The truth is the values' share of the variance in the items' means.
		truth := 1 / (1 + 0.95*0.95*(40.0/5+200)/240)
		settings := score.Settings{Method: score.Ridge, Without: []score.Refinement{score.Screening}}
		a := testkit.Must(prepare(t, x, settings).Fit(t.Context(), r)).Summary().Agreement
		f.add("error", a.Mean-truth)
		f.add("k", a.K)
		f.add("held", share(1, func(int) bool { return a.MeanLow <= truth && truth <= a.MeanHigh }))
	})
	f.want(t, "error", -0.025, 0.025)
	f.want(t, "k", 240/208.0-1e-9, 240/208.0+1e-9)
	f.want(t, "held", 0.87, 1)
}

func TestARatersOwnRepeatsAreNoAgreement(t *testing.T) {
	x, _, y := embeddings(testkit.Random(1), 100, 10, 0.3)
	var r score.Ratings
	for record := range 120 {
		add(&r, record/2, y[record/2]+0.01*float64(record%2), fmt.Sprint(record < 60))
	}
	if a := testkit.Must(prepare(t, x, score.Settings{}).Fit(t.Context(), r)).Summary().Agreement; a != nil {
		t.Errorf("raters with no item in common got %+v", a)
	}
}

// The oracle builds the matrix of coincidences, as Krippendorff defines it.
func TestAlphaMatchesItsDefinition(t *testing.T) {
	const items, classes = 60, 3
	random := testkit.Random(1)
	var r score.Ratings
	var coincidences [classes][classes]float64
	for item := range items {
		given := seq.Tabulate(1+item%4, func(int) int { return (item + random.IntN(5)/3*random.IntN(classes)) % classes })
		for rater, class := range given {
			r.Items, r.Raters, r.Classes = append(
				r.Items,
				item,
			), append(
				r.Raters,
				fmt.Sprint(rater),
			), append(
				r.Classes,
				fmt.Sprint(class),
			)
			for other, theirs := range given {
				if other != rater {
					coincidences[class][theirs] += 1 / float64(len(given)-1)
				}
			}
		}
	}
	var totals [classes]float64
	n, same, chance := 0.0, 0.0, 0.0
	for class, row := range coincidences {
		totals[class] = row[0] + row[1] + row[2]
		n, same, chance = n+totals[class], same+row[class], chance+totals[class]*(totals[class]-1)
	}
	got := testkit.Must(prepare(t, testkit.Normal[float32](random, items, 3), score.Settings{}).Fit(t.Context(), r)).
		Summary().
		Alpha
	testkit.Close(t, "alpha", []float64{got.Value}, []float64{((n-1)*same - chance) / (n*(n-1) - chance)}, 1e-9)
	if got.Units != 45 || !(got.Low < got.Value && got.Value < got.High) {
		t.Errorf("got %+v", got)
	}
}

func TestPairsGetAlphaAndADissenterTheirOwnTaste(t *testing.T) {
	random := testkit.Random(1)
	x, truth, _ := embeddings(random, 400, 20, 0)
	r := score.Ratings{Rankings: [][]int{}}
	for _, pair := range seq.Tabulate(80, func(int) []int { return random.Perm(200)[:2] }) {
		for rater, taste := range []float64{-1, 1, 1, 1, 1} {
			ranking := slices.Clone(pair)
			if taste*(truth[pair[0]]-truth[pair[1]]) < 0.3*random.NormFloat64() {
				slices.Reverse(ranking)
			}
			r.Rankings, r.RankedBy = append(r.Rankings, ranking), append(r.RankedBy, fmt.Sprint(rater))
		}
	}
	items := prepare(t, x, score.Settings{})
	if s := testkit.Must(items.Fit(t.Context(), r)).
		Summary(); !slices.Equal(s.LeftOut, []string{"0"}) || s.Alpha.Value < 0.6 ||
		s.Raters != 4 {
		t.Errorf("the panel has %+v", s)
	}
	r.Rater = "0"
	if pc := correlationAfter(t, testkit.Must(items.Fit(t.Context(), r)), truth, 200); pc > -0.8 {
		t.Errorf("the dissenter's scores correlate with the others' taste by %.2f", pc)
	}
}

func TestACarelessRaterChangesNoScoreButIsStillAudited(t *testing.T) {
	random := testkit.Random(2)
	x, _, y := embeddings(random, 200, 20, 0.2)
	items, careful := prepare(t, x, score.Settings{}), panel(random, y[:80], 5)
	all := careful
	for item := range 80 {
		add(&all, item, 6-y[item], "contrary")
	}
	fit := testkit.Must(items.Fit(t.Context(), all))
	testkit.Close(t, "scores", scoresOf(t, fit), scoresOf(t, testkit.Must(items.Fit(t.Context(), careful))), 1e-9)
	if said := strings.Join(fit.Summary().Sentences(), " "); !strings.Contains(said, `others': "contrary".`) {
		t.Errorf("it says %s", said)
	}
	findings := testkit.Must(fit.Audit(t.Context())).Findings
	for _, f := range findings {
		if f.Rating != all.Values[f.Record] || f.Rater != all.Raters[f.Record] || f.Item != all.Items[f.Record] ||
			math.IsNaN(f.Surprise) {
			t.Fatalf("got %+v", f)
		}
	}
	kept := testkit.Must(prepare(t, x, score.Settings{Without: []score.Refinement{score.Screening}}).Fit(t.Context(), all))
	if raters := testkit.Must(
		kept.Raters(t.Context()),
	); len(findings) != 480 || kept.Summary().LeftOut != nil ||
		!raters[0].Outlier {
		t.Errorf("%d findings; without screening, %+v", len(findings), raters)
	}
}

func TestOneRatersCorrectionMovesTheirOwnScoreAndHardlyThePanels(t *testing.T) {
	random := testkit.Random(3)
	x, _, y := embeddings(random, 300, 20, 0.1)
	var r score.Ratings
	for item := range 200 {
		add(&r, item, y[item]+0.6*random.NormFloat64(), fmt.Sprint(item%4))
	}
	items := prepare(t, x, score.Settings{})
	moved := func(rater string) float64 {
		corrected := r
		corrected.Rater = rater
		before := scoresOf(t, testkit.Must(items.Fit(t.Context(), corrected)))[0]
		corrected.Values = append([]float64{r.Values[0] + 1.5}, r.Values[1:]...)
		return (scoresOf(t, testkit.Must(items.Fit(t.Context(), corrected)))[0] - before) / 1.5
	}
	if own, ofPanel := moved("0"), moved(""); own < 0.8 || ofPanel < 0.1 || ofPanel > 0.5 {
		t.Errorf("their own score moved %.2f of the way, and the panel's %.2f", own, ofPanel)
	}
}

func TestARatedItemsIntervalHoldsThePanelsMean(t *testing.T) {
	f := overSeeds(t, 10, func(random *rand.Rand, f figures) {
		x, _, y := embeddings(random, 200, 20, 0.3)
		var r score.Ratings
		for item, value := range y {
			for _, rater := range random.Perm(30)[:2] {
				add(&r, item, value+0.6*random.NormFloat64(), fmt.Sprint(rater))
			}
		}
		_, estimates := fitAll(t, prepare(t, x, score.Settings{}), r)
		f.add("coverage", covered(estimates, y))
		f.add(
			"gain",
			stat.Correlation(
				scores(estimates),
				y,
				nil,
			)-stat.Correlation(
				seq.Map(r.Truths(), func(t score.Truth) float64 { return t.Value }),
				y,
				nil,
			),
		)
	})
	f.want(t, "coverage", 0.86, 0.95)
	f.want(t, "gain", 0.03, 1)
}

func TestSeveralRandomRatersDoNotHideEachOther(t *testing.T) {
	f := overSeeds(t, 6, func(random *rand.Rand, f figures) {
		x, _, y := embeddings(random, 200, 20, 0.3)
		r := panel(random, y[:60], 5)
		for record := range 3 * 60 {
			add(&r, record%60, float64(1+random.IntN(5)), fmt.Sprint("random ", record/60))
		}
		leftOut := testkit.Must(prepare(t, x, score.Settings{Method: score.Kernel}).Fit(t.Context(), r)).Summary().LeftOut
		found := len(seq.Filter(leftOut, func(name string) bool { return strings.HasPrefix(name, "random") }))
		f.add("found", float64(found)/3)
		f.add("others", float64(len(leftOut)-found))
	})
	f.want(t, "found", 0.85, 1)
	f.want(t, "others", 0, 0)
}

func TestASteadyRaterAloneOnSomeItemsDoesNotNarrowTheIntervals(t *testing.T) {
	f := overSeeds(t, 10, func(random *rand.Rand, f figures) {
		x, _, y := embeddings(random, 400, 20, 0.35)
		r := panel(random, y[:60], 5)
		for item := 30; item < 130; item++ {
			add(&r, item, y[item]+0.1*random.NormFloat64(), "steady")
		}
		_, estimates := fitAll(t, prepare(t, x, score.Settings{}), r)
		f.add("coverage", covered(estimates[130:], y[130:]))
	})
	f.want(t, "coverage", 0.84, 1)
}
