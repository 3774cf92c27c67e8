package score_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// faces are some of SCUT-FBP5500's, with their mean ratings.
type faces struct {
	names []string
	means []float64
	views []matrix.View
	words []score.Axis
}

func scut(t *testing.T) faces {
	var inputs []string
	for _, view := range []string{"pooled", "block10", "block11", "block12"} {
		inputs = append(inputs, testkit.Shared(t, "data/scut-fbp5500/siglip2/"+view+".npy"))
	}
	items := testkit.Must(facefold.Load(t.Context(), inputs, facefold.Options{}))
	labels := testkit.Must(ratings.Read(testkit.Shared(t, "data/scut-fbp5500/All_labels.txt"), ratings.Layout{}))
	return faces{labels.Names, labels.Columns[0].Values, items.Views, testkit.Must(items.Source.Words())}
}

func (f faces) only(items []int) faces {
	return faces{seq.At(f.names, items), seq.At(f.means, items), matrix.GatherViews(f.views, items), f.words}
}

func (f faces) subset(prefix string) []int {
	return seq.Where(len(f.names), func(i int) bool { return strings.HasPrefix(f.names[i], prefix) })
}

func (f faces) prepare(t *testing.T) *score.Items {
	return testkit.Must(score.Prepare(t.Context(), f.views, score.Settings{Words: f.words}))
}

// realPanel returns the CM photos, and a row of ratings for each of their 60 raters.
func realPanel(t *testing.T) (*score.Items, matrix.F64) {
	all := scut(t)
	cm := all.only(all.subset("CM"))
	options := ratings.Layout{Values: []string{"Rating"}, Trait: ratings.NoTraits}
	file := testkit.Must(ratings.Open(table.File(testkit.Shared(t, "data/scut-fbp5500/CM_Ratings.xlsx")), options))
	read := testkit.Must(file.Read(ratings.NewMatcher(cm.names)))
	raters, names := seq.Index(read.Raters)
	panel := matrix.New[float64](len(names), len(cm.names))
	for record, item := range testkit.Must(read.Items(cm.names)) {
		panel.Set(raters[record], item, read.Columns[0].Values[record])
	}
	return cm.prepare(t), panel
}

func add(r *score.Ratings, item int, value float64, rater string) {
	r.Items, r.Values, r.Raters = append(r.Items, item), append(r.Values, value), append(r.Raters, rater)
}

func TestFewRatingsAFaceGiveARealPanelsMean(t *testing.T) {
	testkit.Slow(t)
	items, panel := realPanel(t)
	for each, least := range map[float64]float64{0.5: 0.88, 1: 0.90, 2: 0.915, 3: 0.925, 5: 0.94} {
		f := overSeeds(t, 3, func(random *rand.Rand, f figures) {
			raters := random.Perm(panel.Rows)
			var r score.Ratings
			for _, item := range random.Perm(panel.Cols)[:int(min(each, 1)*float64(panel.Cols))] {
				for _, rater := range seq.At(raters, random.Perm(30)[:max(int(each), 1)]) {
					add(&r, item, panel.At(rater, item), fmt.Sprint(rater))
				}
			}
			others := panel.Gather(raters[30:]).Transpose()
			means := seq.Tabulate(others.Rows, func(item int) float64 { return stat.Mean(others.Row(item), nil) })
			fit, estimates := fitAll(t, items, r)
			f.add(fmt.Sprint("PC at ", each), stat.Correlation(scores(estimates), means, nil))
			f.add(fmt.Sprint("left out at ", each), float64(len(fit.Summary().LeftOut)))
		})
		f.want(t, fmt.Sprint("PC at ", each), least, 1)
		f.want(t, fmt.Sprint("left out at ", each), 0, 1.5)
	}
}

func TestCarelessRatersAreFoundAmongRealOnes(t *testing.T) {
	testkit.Slow(t)
	items, panel := realPanel(t)
	for _, each := range []int{40, 100, 750} {
		f := overSeeds(t, 3, func(random *rand.Rand, f figures) {
			var r score.Ratings
			for place, rater := range random.Perm(panel.Rows) {
				for _, item := range random.Perm(panel.Cols)[:each] {
					switch value := panel.At(rater, item); {
					case place < 2:
						add(&r, item, 6-value, fmt.Sprint("planted, reversed ", place))
					case place < 4:
						add(&r, item, float64(1+random.IntN(5)), fmt.Sprint("planted, random ", place))
					case place < 6:
						add(&r, item, float64(place-1), fmt.Sprint("planted, constant ", place))
					default:
						add(&r, item, value, fmt.Sprint(rater))
					}
				}
			}
			leftOut := testkit.Must(items.Fit(t.Context(), r)).Summary().LeftOut
			planted := len(seq.Filter(leftOut, func(name string) bool { return strings.HasPrefix(name, "planted") }))
			f.add(fmt.Sprint("found at ", each), float64(planted)/6)
			f.add(fmt.Sprint("others at ", each), float64(len(leftOut)-planted)/54)
		})
		f.want(t, fmt.Sprint("found at ", each), 1, 1)
		f.want(t, fmt.Sprint("others at ", each), 0, 0.05)
	}
}

func TestSuggestedFacesRaiseNoAlarm(t *testing.T) {
	all := scut(t)
	f := overSeeds(t, 3, func(random *rand.Rand, f figures) {
		pool := all.only(random.Perm(len(all.names))[:[]int{400, 800, 2000}[len(f["alarm"])]])
		items := pool.prepare(t)
		fit, estimates := fitAll(t, items, ratingsOf(testkit.Must(items.Suggest(t.Context(), 150, nil, nil)), pool.means))
		stated, actual := statedAndReal(fit, estimates, pool.means)
		f.add("alarm", share(1, func(int) bool { return fit.Summary().IsDoubtful() }))
		f.add("stated less real", stated-actual)
	})
	f.want(t, "alarm", 0, 0)
	f.want(t, "stated less real", -0.04, 0.04)
}

// What the suggestions leave of a small collection is a tight cluster, which may lie anywhere among the rated items.
func TestSuggestingMostOfTheFacesRaisesNoAlarm(t *testing.T) {
	all := scut(t)
	f := overSeeds(t, 8, func(random *rand.Rand, f figures) {
		pool := all.only(random.Perm(len(all.names))[:130])
		items := pool.prepare(t)
		fit, _ := fitAll(t, items, ratingsOf(testkit.Must(items.Suggest(t.Context(), 100, nil, nil)), pool.means))
		f.add("alarm", share(1, func(int) bool { return fit.Summary().Accuracy.Unlike }))
	})
	f.want(t, "alarm", 0, 0)
}

// statedAndReal returns the summary's correlation, and the real one among the unrated items without a note.
func statedAndReal(fit *score.Fit, estimates []score.Estimate, truth []float64) (stated, actual float64) {
	rated := seq.Set(seq.Map(fit.HeldOut(), func(p score.Prediction) int { return p.Item }))
	promised := seq.Where(len(truth), func(i int) bool { return !rated[i] && !estimates[i].IsOutside() })
	return fit.Summary().Accuracy.ExpectedPC, stat.Correlation(
		seq.At(scores(estimates), promised),
		seq.At(truth, promised),
		nil,
	)
}

func TestAPromiseLeavesOutTheGroupThatWasNotRated(t *testing.T) {
	testkit.Slow(t)
	all := scut(t)
	overSeeds(t, 8, func(random *rand.Rand, _ figures) {
		draw := func(prefix string) []int {
			from := all.subset(prefix)
			return seq.At(from, random.Perm(len(from))[:400])
		}
		pool := all.only(slices.Concat(draw("AF"), draw("CM")))
		fit, estimates := fitAll(t, pool.prepare(t), first(pool.means[:80]))
		s := fit.Summary().WithEstimates(estimates)
		stated, actual := statedAndReal(fit, estimates, pool.means)
		t.Logf("stated %.2f, real %.2f, outside %d, unlike %v", stated, actual, s.Outside, s.Accuracy.Unlike)
		if s.Accuracy.Unlike {
			return
		}
		said := strings.Join(s.Sentences(), " ")
		if math.Abs(stated-actual) > 0.12 || !strings.Contains(said, "only among the items without a note") ||
			!strings.Contains(said, fmt.Sprintf("for %d of the 800 items", s.Outside)) {
			t.Errorf("the real correlation is %.2f, and it says: %s", actual, said)
		}
	})
}

func TestComparingMostOfOneGroupPromisesNothing(t *testing.T) {
	all := scut(t)
	f := overSeeds(t, 6, func(random *rand.Rand, f figures) {
		pool, r := all.only(random.Perm(len(all.names))[:720]), score.Ratings{}
		for pair := range slices.Chunk(pool.subset("AF")[:200], 2) {
			if pool.means[pair[0]]-pool.means[pair[1]]+0.6*random.NormFloat64() < 0 {
				slices.Reverse(pair)
			}
			r.Rankings = append(r.Rankings, pair)
		}
		fit := testkit.Must(pool.prepare(t).Fit(t.Context(), r))
		f.add("alarm", share(1, func(int) bool { return fit.Summary().Accuracy.Unlike }))
	})
	f.want(t, "alarm", 0.8, 1)
}

func TestChosenPairsOfFacesSayWhatTheyAreWorth(t *testing.T) {
	testkit.Slow(t)
	all := scut(t)
	f := overSeeds(t, 4, func(random *rand.Rand, f figures) {
		pool := all.only(random.Perm(len(all.names))[:1000])
		items, r := pool.prepare(t), score.Ratings{}
		suggest := func(ctx context.Context, count int) ([][2]int, error) { return items.SuggestPairs(ctx, count) }
		var fit *score.Fit
		for _, count := range []int{20, 30, 50, 50} {
			for _, pair := range testkit.Must(suggest(t.Context(), count)) {
				// One rater's judgements stray from the mean by about this much.
				if pool.means[pair[0]]-pool.means[pair[1]]+0.6*random.NormFloat64() < 0 {
					pair[0], pair[1] = pair[1], pair[0]
				}
				r.Rankings = append(r.Rankings, pair[:])
			}
			fit = testkit.Must(items.Fit(t.Context(), r))
			suggest = fit.SuggestPairs
		}
		stated, actual := statedAndReal(fit, testkit.Must(fit.Estimates(t.Context())), pool.means)
		f.add("stated less real", stated-actual)
		curve := testkit.Must(fit.LearningCurve(t.Context()))
		if last := curve[len(curve)-1]; last.Ratings != 150 || last.PC != stated ||
			!strings.Contains(fit.Summary().Sentences()[0], "From 150 comparisons, expect") {
			t.Errorf("the curve is %v, and it says %q", curve, fit.Summary().Sentences())
		}
	})
	f.want(t, "stated less real", -0.12, 0.12)
}
