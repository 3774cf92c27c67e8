package score_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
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

// clusters returns items of so many classes whose centres lie this far apart, in standard deviations.
func clusters(random *rand.Rand, n, classes int, gap float32) (matrix.F32, []int) {
	x, class := testkit.Normal[float32](random, n, 24), seq.Tabulate(n, func(i int) int { return i % classes })
	for i, k := range class {
		x.Row(i)[k] += gap / math.Sqrt2
	}
	return x, class
}

func TestAuditFindsFlippedLabels(t *testing.T) {
	testkit.Slow(t)
	for name, c := range map[string]struct {
		n, classes, flipped int
		oneWay              bool
	}{
		"two classes": {2000, 2, 300, false},
		"one way":     {1000, 2, 100, true},
		"five":        {1000, 5, 100, false},
		"few":         {200, 2, 4, false},
	} {
		random := testkit.Random(1)
		x, class := clusters(random, c.n, c.classes, 6)
		candidates := seq.Filter(random.Perm(c.n), func(i int) bool { return !c.oneWay || class[i] == 0 })
		flipped := seq.Set(candidates[:c.flipped])
		r := score.Ratings{Items: upTo(c.n)}
		for i, k := range class {
			if flipped[i] {
				k = (k + 1 + random.IntN(c.classes-1)) % c.classes
			}
			r.Classes = append(r.Classes, fmt.Sprint(k))
		}
		audit := testkit.Must(testkit.Must(prepare(t, x, score.Settings{}).Fit(t.Context(), r)).Audit(t.Context()))
		suspects := seq.Filter(audit.Findings, func(f score.Finding) bool { return f.Suspect })
		right := float64(len(seq.Filter(suspects, func(f score.Finding) bool { return flipped[f.Item] })))
		precision, recall := right/float64(len(suspects)), right/float64(c.flipped)
		if t.Logf("%s: precision %.3f, recall %.3f", name, precision, recall); !(precision >= 0.9 && recall >= 0.9) {
			t.Fail()
		}
	}
}

func TestAuditLeavesOverlappingClassesAlone(t *testing.T) {
	for _, gap := range []float32{0, 1, 2.5} {
		x, class := clusters(testkit.Random(2), 600, 2, gap)
		r := score.Ratings{Items: upTo(600), Classes: seq.Map(class, strconv.Itoa)}
		audit := testkit.Must(testkit.Must(prepare(t, x, score.Settings{}).Fit(t.Context(), r)).Audit(t.Context()))
		if suspects := len(seq.Filter(audit.Findings, func(f score.Finding) bool { return f.Suspect })); suspects > 12 {
			t.Errorf("%d suspects among right labels whose classes lie %v apart", suspects, gap)
		}
	}
}

func TestAFewRatingsBesideADescriptionGiveNoAlarmAndNoEmptyInterval(t *testing.T) {
	testkit.Slow(t)
	overSeeds(t, 10, func(random *rand.Rand, _ figures) {
		x, truth, _ := embeddings(random, 300, 20, 0)
		y := seq.Map(truth, func(value float64) float64 { return min(max(math.Round(3.8+2*(value-3)), 1), 5) })
		settings := score.Settings{
			Scale: &score.Range{Min: 1, Max: 5},
			Axes:  []score.Axis{{Direction: append([]float32{1, 1, -1}, make([]float32, 17)...)}},
		}
		items := prepare(t, x, settings)
		rated := testkit.Must(items.Suggest(t.Context(), 8, nil, nil))
		for count := 3; count <= len(rated); count++ {
			fit, estimates := fitAll(t, items, ratingsOf(rated[:count], y))
			if said := fit.Summary().Sentences()[0]; strings.Contains(said, "unlike") {
				t.Errorf("%d ratings: %s", count, said)
			}
			if at := slices.IndexFunc(estimates, func(e score.Estimate) bool { return e.High-e.Low < 0.1 }); at >= 0 {
				t.Errorf("%d ratings: %+v", count, estimates[at])
			}
		}
	})
}

func TestAGrossErrorAtTheTopDoesNotHideItself(t *testing.T) {
	overSeeds(t, 10, func(random *rand.Rand, _ figures) {
		x, _, y := embeddings(random, 300, 12, 0.1)
		y = seq.Map(y[:100], func(value float64) float64 { return value + 0.1*max(value-3, 0)*random.NormFloat64() })
		top := ascending(y)[98]
		y[top] = 1
		f := testkit.Must(fitFirst(t, x, y, score.Settings{}).Audit(t.Context())).Findings[0]
		if f.Item != top || !f.Suspect {
			t.Errorf("the first finding is %+v, and not item %d", f, top)
		}
	})
}

func TestSuggestedPairsGoRoundAllTheItems(t *testing.T) {
	const count, rounds = 21, 4
	for _, batch := range []int{1, 4, 50} {
		x := testkit.Normal[float32](testkit.Random(1), count, 3)
		items, r := prepare(t, x, score.Settings{}), score.Ratings{}
		times, met := make([]int, count), map[[2]int]bool{}
		for len(r.Rankings) < rounds*count/2 {
			pairs := testkit.Must(items.SuggestPairs(t.Context(), batch, r.Pairs()...))
			if fit, err := items.Fit(t.Context(), r); err == nil {
				pairs = testkit.Must(fit.SuggestPairs(t.Context(), batch))
			}
			if len(pairs) != min(batch, count/2) {
				t.Fatalf("%d pairs were asked for, and %d came", batch, len(pairs))
			}
			for _, pair := range pairs {
				if x.At(pair[0], 0) < x.At(pair[1], 0) {
					pair[0], pair[1] = pair[1], pair[0]
				}
				r.Rankings, met[pair] = append(r.Rankings, pair[:]), true
				times[pair[0]]++
				times[pair[1]]++
			}
		}
		if slices.Max(times)-slices.Min(times) > 1 || 5*len(met) < 4*len(r.Rankings) {
			t.Errorf("in batches of %d, %d of %d pairs differ, and the items came %v times",
				batch, len(met), len(r.Rankings), times)
		}
	}
}

func TestARoundRobinIsNotDisownedForItsFeatures(t *testing.T) {
	const count = 12
	overSeeds(t, 6, func(random *rand.Rand, _ figures) {
		r := score.Ratings{}
		for better := range count {
			for worse := range better {
				r.Rankings = append(r.Rankings, []int{better, worse})
			}
		}
		fit, _ := fitAll(t, prepare(t, testkit.Normal[float32](random, count, 30), score.Settings{}), r)
		a, said := fit.Summary().Accuracy, strings.Join(fit.Summary().Sentences(), " ")
		if !a.OfNewItems || a.PCHigh <= a.PCLow || !strings.Contains(said, "new items") ||
			!strings.Contains(said, "the 12 compared items also use their own comparisons") {
			t.Errorf("the interval is %.2f to %.2f, and it says: %s", a.PCLow, a.PCHigh, said)
		}
	})
}
