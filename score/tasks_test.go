package score_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/score"
)

// hiddenTraits correlate at .9, through something of which the features explain this share.
func hiddenTraits(random *rand.Rand, shown []float64, explained float64) (a, b []float64) {
	mean, sd := stat.MeanStdDev(shown, nil)
	for _, value := range shown {
		common := math.Sqrt(explained)*(value-mean)/sd + math.Sqrt(1-explained)*random.NormFloat64()
		a, b = append(a, 3*common+random.NormFloat64()), append(b, 3*common+random.NormFloat64())
	}
	return a, b
}

func TestRelatedTraitsDoNotVouchForEachOther(t *testing.T) {
	testkit.Slow(t)
	for _, explained := range []float64{0, 0.25} {
		f := overSeeds(t, 12, func(random *rand.Rand, f figures) {
			x, shown, _ := embeddings(random, 700, 40, 0)
			a, b := hiddenTraits(random, shown, explained)
			fit := testkit.Must(prepare(t, x, score.Settings{}).FitTogether(t.Context(), first(a[:150]), first(b[:150])))[0]
			estimates := testkit.Must(fit.Estimates(t.Context()))
			stated, actual := statedAndReal(fit, estimates, a)
			f.add("stated less real", stated-actual)
			f.add("coverage", covered(estimates[150:], a[150:]))
		})
		f.want(t, "stated less real", -0.06, 0.06)
		f.want(t, "coverage", 0.86, 0.95)
	}
}

func TestARelatedRatingInformsItsItemAlsoInASavedModel(t *testing.T) {
	random := testkit.Random(1)
	x, shown, _ := embeddings(random, 600, 40, 0)
	a, b := hiddenTraits(random, shown, 0.25)
	labels := score.Ratings{
		Items:   upTo(80),
		Classes: seq.Map(a[:80], func(value float64) string { return fmt.Sprint(value > 0) }),
	}
	fits := testkit.Must(prepare(t, x, score.Settings{}).FitTogether(t.Context(), first(a[:80]), first(b[:400]), labels))
	model := testkit.Must(score.ReadModel(bytes.NewReader(saved(score.NewModel(fits...)))))
	for c, predicted := range testkit.Must(model.PredictAll(t.Context(), viewOf(x))) {
		own := testkit.Must(fits[c].Estimates(t.Context()))
		testkit.Close(t, "scores", scores(predicted), scores(own), 1e-5)
		if c < 2 {
			high := func(e score.Estimate) float64 { return e.High }
			testkit.Close(t, "intervals", seq.Map(predicted, high), seq.Map(own, high), 1e-5)
		}
	}
	estimates, f := testkit.Must(fits[0].Estimates(t.Context())), figures{}
	f.add("informed", stat.Correlation(scores(estimates[80:400]), a[80:400], nil))
	f.add("their coverage", covered(estimates[80:400], a[80:400]))
	classes := testkit.Must(fits[2].Estimates(t.Context()))
	f.add("their classes", share(320, func(i int) bool { return classes[80+i].Class == fmt.Sprint(a[80+i] > 0) }))
	f.want(t, "informed", 0.85, 1)
	f.want(t, "their coverage", 0.84, 0.97)
	f.want(t, "their classes", 0.78, 1)
}

func TestARelatedRatingInformsThePersonsOtherPhotos(t *testing.T) {
	const persons, each, rated = 200, 3, 90
	f := overSeeds(t, 4, func(random *rand.Rand, f figures) {
		x, _, names := people(random, persons, each, 0)
		hidden := testkit.Normal[float64](random, persons, 1).Data // the features tell nothing of it
		trait := seq.Tabulate(x.Rows, func(item int) float64 { return hidden[item/each] + 0.2*random.NormFloat64() })
		related := seq.Map(trait, func(value float64) float64 { return value + 0.4*random.NormFloat64() })
		// The first people are rated in full, and half of the others have a related rating of their first photo.
		firstPhotos := seq.Where(x.Rows, func(item int) bool { return item >= rated && item%(2*each) == 0 })
		secondPhotos := seq.Map(firstPhotos, func(item int) int { return item + 1 })
		columns := []score.Ratings{first(trait[:rated]), ratingsOf(append(upTo(rated), firstPhotos...), related)}

		for name, settings := range map[string]score.Settings{"found": {}, "given": {Groups: names}} {
			fit := testkit.Must(prepare(t, x, settings).FitTogether(t.Context(), columns...))[0]
			estimates := testkit.Must(fit.Estimates(t.Context()))
			others, truth := seq.At(estimates, secondPhotos), seq.At(trait, secondPhotos)
			f.add(name+": PC", stat.Correlation(scores(others), truth, nil))
			f.add(name+": coverage", covered(others, truth))
			actual := stat.Correlation(scores(estimates[rated:]), trait[rated:], nil)
			f.add(name+": stated less real", fit.Summary().Accuracy.ExpectedPC-actual)
		}
	})
	for _, name := range []string{"found", "given"} {
		f.want(t, name+": PC", 0.8, 1)
		f.want(t, name+": coverage", 0.85, 0.98)
		f.want(t, name+": stated less real", -0.08, 0.08)
	}
}

func TestAnUnrelatedTraitChangesNothing(t *testing.T) {
	random := testkit.Random(2)
	x, _, y := embeddings(random, 300, 20, 0.3)
	items := prepare(t, x, score.Settings{})
	noise := first(testkit.Normal[float64](random, 100, 1).Data)
	together := testkit.Must(items.FitTogether(t.Context(), first(y[:100]), noise))[0]
	if together.Summary().Helped ||
		!slices.Equal(scoresOf(t, together), scoresOf(t, testkit.Must(items.Fit(t.Context(), first(y[:100]))))) {
		t.Errorf("noise changed the scores: %+v", together.Summary())
	}
}

func TestThreeRatingsGainFromARelatedTrait(t *testing.T) {
	f := overSeeds(t, 6, func(random *rand.Rand, f figures) {
		x, truth, y := embeddings(random, 400, 40, 0.1)
		fits := testkit.Must(prepare(t, x, score.Settings{}).FitTogether(t.Context(), first(y[:3]), first(y[:100])))
		f.add("PC", correlationAfter(t, fits[0], truth, 100))
		if fits[1].Summary().Helped {
			t.Error("three ratings are said to help a hundred")
		}
	})
	f.want(t, "PC", 0.85, 1)
}
