package score_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

// figures averages named measurements over runs.
type figures map[string][]float64

func (f figures) add(name string, value float64) { f[name] = append(f[name], value) }

func (f figures) mean(name string) float64 { return stat.Mean(f[name], nil) }

// want fails unless a figure's mean is in a range.
func (f figures) want(t *testing.T, name string, low, high float64) {
	t.Helper()
	if t.Logf("%s: %.3f", name, f.mean(name)); !(f.mean(name) >= low && f.mean(name) <= high) {
		t.Errorf("%s is %.3f, not from %.3f to %.3f", name, f.mean(name), low, high)
	}
}

func overSeeds(t *testing.T, count int, run func(random *rand.Rand, f figures)) figures {
	t.Helper()
	f := figures{}
	for seed := range count {
		run(testkit.Random(uint64(seed)), f)
	}
	return f
}

func share(n int, holds func(i int) bool) float64 {
	return float64(len(seq.Where(n, holds))) / float64(n)
}

func covered(estimates []score.Estimate, y []float64) float64 {
	return share(len(y), func(i int) bool { return estimates[i].Low <= y[i] && y[i] <= estimates[i].High })
}

func ratingsOf(items []int, y []float64) score.Ratings {
	return score.Ratings{Items: items, Values: seq.At(y, items)}
}

func fitAll(t testing.TB, items *score.Items, ratings score.Ratings) (*score.Fit, []score.Estimate) {
	fit := testkit.Must(items.Fit(t.Context(), ratings))
	return fit, testkit.Must(fit.Estimates(t.Context()))
}

func ascending(values []float64) []int {
	return seq.Order(len(values), func(a, b int) int { return cmp.Compare(values[a], values[b]) })
}

func meanError(a, b []float64) float64 { return floats.Distance(a, b, 1) / float64(len(a)) }

func TestALoneRatingMovesItsItemMostOfTheWay(t *testing.T) {
	x, _, y := embeddings(testkit.Random(1), 400, 40, 0.2)
	items, top := prepare(t, x, score.Settings{}), floats.MaxIdx(y[:100])
	_, before := fitAll(t, items, ratingsOf(slices.Delete(upTo(100), top, top+1), y))
	last := 0.75
	for _, step := range []float64{0.5, 2, 4} {
		corrected := slices.Clone(y[:100])
		corrected[top] = before[top].Score - step
		fit, after := fitAll(t, items, first(corrected))
		moved := (before[top].Score - after[top].Score) / step
		if moved < last {
			t.Errorf("a correction by %v moved the score %.2f of the way, after %.2f", step, moved, last)
		}
		last = moved
		model := testkit.Must(score.ReadModel(bytes.NewReader(saved(fit.Model()))))
		testkit.Close(t, "a saved model", scores(testkit.Must(model.Predict(t.Context(), viewOf(x.Slice(top, top+1))))), []float64{after[top].Score}, 1e-6)
	}
}

func TestALabelledItemKeepsItsClass(t *testing.T) {
	x, truth, _ := embeddings(testkit.Random(1), 300, 40, 0)
	labels := seq.Map(truth[:100], func(value float64) string { return fmt.Sprint(value > 3) })
	labels[floats.MaxIdx(truth[:100])] = "false"
	_, estimates := fitAll(t, prepare(t, x, score.Settings{}), score.Ratings{Items: upTo(100), Classes: labels})
	if kept := share(100, func(i int) bool { return estimates[i].Class == labels[i] }); kept < 1 {
		t.Errorf("%.2f of the labels were kept", kept)
	}
}

func panel(random *rand.Rand, values []float64, raters int) (r score.Ratings) {
	for rater := range raters {
		bias := 0.3 * random.NormFloat64()
		for item, value := range values {
			r.Items, r.Values, r.Raters = append(r.Items, item), append(r.Values, value+bias+0.8*random.NormFloat64()), append(r.Raters, fmt.Sprint(rater))
		}
	}
	return r
}

func TestManyRatersGiveTheirMeanAndFewAreImprovedOn(t *testing.T) {
	random := testkit.Random(2)
	x, _, y := embeddings(random, 200, 40, 0.25)
	y[0] += 2
	items, many, few := prepare(t, x, score.Settings{}), panel(random, y[:100], 500), panel(random, y, 15)
	_, estimates := fitAll(t, items, many)
	for _, truth := range many.Truths() {
		if got := estimates[truth.Item].Score; truth.Count != 500 || math.Abs(got-truth.Value) > truth.Spread/math.Sqrt(500) {
			t.Errorf("%d raters give %.3f, and the score is %.3f", truth.Count, truth.Value, got)
		}
	}
	_, estimates = fitAll(t, items, few)
	raw := seq.Map(few.Truths(), func(t score.Truth) float64 { return t.Value })
	if own, theirs := stat.Correlation(scores(estimates), y, nil), stat.Correlation(raw, y, nil); own < theirs+0.004 {
		t.Errorf("the scores reach %.3f, and the raw means %.3f", own, theirs)
	}
}

// people returns so many photos of each of the first people, and then one of each of the others.
func people(random *rand.Rand, repeated, each, others int) (x matrix.F32, y []float64, names []string) {
	faces, _, rated := embeddings(random, repeated+others, 48, 0.5)
	x.Cols = faces.Cols
	for person := range faces.Rows {
		for photo := 0; photo == 0 || photo < each && person < repeated; photo++ {
			x.Data = append(x.Data, seq.Map(faces.Row(person), func(value float32) float32 { return value + 0.12*float32(random.NormFloat64()) })...)
			x.Rows, y, names = x.Rows+1, append(y, rated[person]+0.1*random.NormFloat64()), append(names, fmt.Sprint(person))
		}
	}
	return x, y, names
}

func TestRepeatedPeopleAndBurstsAreFoundWithoutGroups(t *testing.T) {
	for _, each := range []int{1, 2, 6} {
		f := overSeeds(t, 6, func(random *rand.Rand, f figures) {
			x, y, names := people(random, 70, each, 500)
			n := 70 * each
			fit, estimates := fitAll(t, prepare(t, x, score.Settings{}), first(y[:n]))
			actual := correlationAfter(t, fit, y, n)
			f.add("stated less real", fit.Summary().Accuracy.PC-actual)
			f.add("coverage", covered(estimates[n:], y[n:]))
			f.add("cost", correlationAfter(t, fitFirst(t, x, y[:n], score.Settings{Groups: names}), y, n)-actual)
			f.add("joined", float64(fit.Summary().Lookalikes)/70)
		})
		f.want(t, "stated less real", -0.08, 0.08)
		f.want(t, "coverage", 0.86, 0.96)
		f.want(t, "cost", -1, 0.02)
		f.want(t, "joined", 0.9*float64(each-1), 1.2*float64(each-1))
	}
}

func TestATypingErrorDoesNotHideWhatTheScoresAreWorth(t *testing.T) {
	for typos := range 3 {
		f := overSeeds(t, 6, func(random *rand.Rand, f figures) {
			x, _, y := embeddings(random, 600, 40, 0.4)
			y = seq.Map(y, func(value float64) float64 { return min(max(math.Round(value), 1), 5) })
			typed := slices.Clone(y[:100])
			floats.Scale(11, typed[:typos])
			fit := fitFirst(t, x, typed, score.Settings{})
			f.add("stated less real", fit.Summary().Accuracy.ExpectedPC-correlationAfter(t, fit, y, 100))
			f.add("mistakes", float64(fit.Summary().Accuracy.Mistakes))
		})
		f.want(t, "stated less real", -0.06, 0.06)
		f.want(t, "mistakes", float64(typos), float64(typos))
	}
}

func TestARatedSampleUnlikeTheRestPromisesNothing(t *testing.T) {
	f := overSeeds(t, 6, func(random *rand.Rand, f figures) {
		x, _, y := embeddings(random, 1000, 40, 0.3)
		items, order := prepare(t, x, score.Settings{}), ascending(y)
		draw := func(from []int, count int) []int { return seq.At(from, random.Perm(len(from))[:count]) }
		for name, rated := range map[string][]int{
			"better half": draw(order[500:], 100), "both ends": slices.Concat(draw(order[:150], 50), draw(order[850:], 50)),
			"random": draw(order, 100), "suggested": testkit.Must(items.Suggest(t.Context(), 100, nil, nil)),
		} {
			fit, estimates := fitAll(t, items, ratingsOf(rated, y))
			f.add(name, share(1, func(int) bool { return strings.Contains(fit.Summary().Sentences()[0], "unlike the rest") }))
			f.add(name+", noted", share(len(y), func(i int) bool { return estimates[i].Note != "" }))
		}
	})
	f.want(t, "better half", 1, 1)
	f.want(t, "both ends", 1, 1)
	f.want(t, "random", 0, 0)
	f.want(t, "suggested", 0, 0)
	f.want(t, "random, noted", 0, 0.05)
}

func TestAFewRatedItemsOnOneSideOfTheRestPromiseNothing(t *testing.T) {
	f := overSeeds(t, 8, func(random *rand.Rand, f figures) {
		x, _, _ := embeddings(random, 800, 40, 0)
		items, noise := prepare(t, x, score.Settings{}), testkit.Normal[float64](random, x.Rows, 1).Data
		// As after a search for the best, a quarter are from anywhere, so no third of the rest is left out.
		order := ascending(seq.Tabulate(x.Rows, func(item int) float64 {
			return float64(x.At(item, 0) + 1.4*x.At(item, 1) + 1.7*x.At(item, 2))
		}))
		anywhere := seq.At(order, random.Perm(700))
		best := seq.At(order[700:], random.Perm(100))
		for name, rated := range map[string][]int{
			"one side": slices.Concat(anywhere[:12], best[:38]), "random": random.Perm(x.Rows)[:50],
		} {
			fit, _ := fitAll(t, items, ratingsOf(rated, noise))
			f.add(name, share(1, func(int) bool { return fit.Summary().Accuracy.Unlike }))
		}
	})
	f.want(t, "one side", 0.85, 1)
	f.want(t, "random", 0, 0)
}

func TestRatersWhoSawDifferentItemsAreNotTakenForBiased(t *testing.T) {
	f := overSeeds(t, 5, func(random *rand.Rand, f figures) {
		x, truth, y := embeddings(random, 600, 40, 0.35)
		items := prepare(t, x, score.Settings{})
		for name, c := range map[string]struct {
			by   []float64
			bias float64
		}{"by rating": {y, 0}, "by looks": {truth, 0}, "at random": {make([]float64, 200), 0}, "biased": {make([]float64, 200), 0.6}} {
			var r score.Ratings
			for place, item := range ascending(c.by[:200]) {
				rater := place / 50
				r.Items, r.Values, r.Raters = append(r.Items, item), append(r.Values, y[item]+c.bias*(float64(rater)-1.5)), append(r.Raters, fmt.Sprint(rater))
			}
			_, with := fitAll(t, items, r)
			r.Raters = nil
			_, without := fitAll(t, items, r)
			f.add(name, meanError(scores(with)[200:], y[200:])/meanError(scores(without)[200:], y[200:]))
		}
	})
	for _, name := range []string{"by rating", "by looks", "at random"} {
		f.want(t, name, 0, 1.03)
	}
	f.want(t, "biased", 0, 0.93)
}

func TestOddColumnsAndRowsCostLittle(t *testing.T) {
	explained := func(x matrix.F32, y []float64, settings score.Settings) float64 {
		return stat.RSquaredFrom(scoresOf(t, fitFirst(t, x, y[:150], settings))[150:599], y[150:599], nil)
	}
	f := overSeeds(t, 3, func(random *rand.Rand, f figures) {
		x := testkit.Normal[float32](random, 600, 10)
		y := seq.Tabulate(600, func(i int) float64 { return float64(x.At(i, 0)+0.4*x.At(i, 1)) + 0.15*random.NormFloat64() })
		ridge := explained(x, y, score.Settings{Method: score.Ridge})
		for name, change := range map[string]func(i, j int, value float32) float32{
			"one small column": func(_, j int, value float32) float32 { return value * min(float32(j)*100+1, 100) },
			"a wild row":       func(i, _ int, value float32) float32 { return value - 99999*float32(i/599) },
			"a wild cell":      func(i, j int, value float32) float32 { return value - 99999*float32(i/599*max(1-j, 0)) },
			"skewed columns":   func(_, _ int, value float32) float32 { return float32(math.Exp(1.5 * float64(value))) },
		} {
			changed := matrix.F32{Rows: x.Rows, Cols: x.Cols, Data: seq.Tabulate(len(x.Data), func(at int) float32 { return change(at/x.Cols, at%x.Cols, x.Data[at]) })}
			f.add(name, ridge-explained(changed, y, score.Settings{}))
			if _, estimates := fitAll(t, prepare(t, changed, score.Settings{}), first(y[:150])); strings.Contains(name, "wild") && estimates[599].Note == "" {
				t.Errorf("%s has no note", name)
			}
		}
	})
	for name := range f {
		f.want(t, name, -1, 0.03)
	}
}

func TestEqualRowsOfFewCategoriesAreNoCopies(t *testing.T) {
	random := testkit.Random(1)
	x := matrix.F32{Rows: 5000, Cols: 3, Data: seq.Tabulate(15000, func(int) float32 { return float32(random.IntN(2)) })}
	y := seq.Tabulate(x.Rows, func(i int) float64 { return float64(x.At(i, 0)*x.At(i, 1)+0.4*x.At(i, 2)) + random.NormFloat64() })
	fit := fitFirst(t, x, y[:1000], score.Settings{})
	if a, actual := fit.Summary().Accuracy, correlationAfter(t, fit, y, 1000); !a.Useful || actual < 0.4 || math.Abs(a.ExpectedPC-actual) > 0.06 {
		t.Errorf("the summary has %+v, and the real correlation is %.2f", a, actual)
	}
}

func TestMostlyZeroRatingsAreCoveredAtTheTopAndLeftAlone(t *testing.T) {
	f := overSeeds(t, 5, func(random *rand.Rand, f figures) {
		x, truth, noisy := embeddings(random, 1200, 40, 0.3)
		items := prepare(t, x, score.Settings{})
		for name, y := range map[string][]float64{
			"rare":     seq.Map(noisy, func(value float64) float64 { return min(math.Ceil(max(value-4.2, 0)), 1) }),
			"inflated": seq.Map(truth, func(value float64) float64 { return 10 * max(value-3.7, 0) }),
			"counts":   seq.Map(noisy, func(value float64) float64 { return math.Floor(math.Exp(2.5 * (value - 3.5))) }),
		} {
			fit, estimates := fitAll(t, items, first(y[:200]))
			top := ascending(scores(estimates)[200:])[950:]
			f.add(name, covered(seq.At(estimates[200:], top), seq.At(y[200:], top)))
			findings := testkit.Must(fit.Audit(t.Context())).Findings
			f.add(name+", suspects", float64(len(seq.Filter(findings, func(f score.Finding) bool { return f.Suspect }))))
			if slices.ContainsFunc(findings, func(f score.Finding) bool { return f.Expected < 0 || f.Expected > slices.Max(y[:200]) }) {
				t.Errorf("%s: an expected rating is off the scale", name)
			}
		}
	})
	for _, name := range []string{"rare", "inflated", "counts"} {
		f.want(t, name, 0.8, 1)
		f.want(t, name+", suspects", 0, 0.4)
	}
}

func TestScoresAtTheEndOfTheScaleKeepTheirOrder(t *testing.T) {
	x, _, y := embeddings(testkit.Random(1), 1000, 8, 0.1)
	y = seq.Map(y[:80], score.Range{Min: 2.5, Max: 3.5}.Clamp)
	free, bounded := scoresOf(t, fitFirst(t, x, y, score.Settings{})), scoresOf(t, fitFirst(t, x, y, score.Settings{Scale: &score.Range{Min: 2.5, Max: 3.5}}))
	if slices.Max(free) < 3.5 || slices.Max(bounded) > 3.5 || slices.Min(bounded) < 2.5 || !slices.Equal(ascending(free), ascending(bounded)) {
		t.Errorf("scores up to %.3f became ones up to %.3f, or changed their order", slices.Max(free), slices.Max(bounded))
	}
}

func TestADescriptionHoldsUntilRatingsOutweighIt(t *testing.T) {
	f := overSeeds(t, 8, func(random *rand.Rand, f figures) {
		x, truth, y := diffuse(random, 500, 60, 0.6)
		direction := seq.Tabulate(60, func(int) float32 { return 1 + 0.6*float32(random.NormFloat64()) })
		items := prepare(t, x, score.Settings{Axes: []score.Axis{{Direction: direction}}})
		alone := correlationAfter(t, testkit.Must(items.Fit(t.Context(), score.Ratings{})), truth, 200)
		for name, ratings := range map[string][]float64{"1": y[:1], "2": y[:2], "equal": {3, 3, 3, 3}, "3": y[:3], "5": y[:5], "10": y[:10], "30": y[:30], "200": y[:200]} {
			f.add(name, correlationAfter(t, testkit.Must(items.Fit(t.Context(), first(ratings))), truth, 200)-alone)
		}
		f.add("contrary", correlationAfter(t, testkit.Must(items.Fit(t.Context(), first(seq.Map(y[:40], func(y float64) float64 { return -y })))), truth, 200))
	})
	for _, name := range []string{"1", "2", "equal", "3", "5", "10", "30"} {
		f.want(t, name, -0.03, 1)
	}
	f.want(t, "200", 0.04, 1)
	f.want(t, "contrary", -1, -0.7)
}

func compare(random *rand.Rand, strengths []float64, count int) (pairs [][]int) {
	for range count {
		pair := random.Perm(len(strengths))[:2]
		if random.Float64() > 1/(1+math.Exp(strengths[pair[1]]-strengths[pair[0]])) {
			slices.Reverse(pair)
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// overconfidence is how much more often the favourite is said to win than it does.
func overconfidence(scores, strengths []float64) float64 {
	wins := func(values []float64, a, b int) float64 { return 1 / (1 + math.Exp(values[b]-values[a])) }
	return stat.Mean(seq.Tabulate(len(scores)-1, func(i int) float64 {
		return math.Copysign(1, scores[i]-scores[i+1]) * (wins(scores, i, i+1) - wins(strengths, i, i+1))
	}), nil)
}

func TestComparisonsGiveCalibratedStrengthsAndHelpRatings(t *testing.T) {
	testkit.Slow(t)
	f := overSeeds(t, 5, func(random *rand.Rand, f figures) {
		x, truth, y := embeddings(random, 1000, 40, 0.3)
		items, center := prepare(t, x, score.Settings{}), stat.Mean(y, nil)
		for _, sharpness := range []float64{1, 3} {
			strengths := seq.Map(y, func(y float64) float64 { return sharpness * (y - center) })
			for _, count := range []int{100, 400} {
				_, estimates := fitAll(t, items, score.Ratings{Rankings: compare(random, strengths[:300], count)})
				f.add(fmt.Sprint("overconfidence ", sharpness, count), overconfidence(scores(estimates)[300:], strengths[300:]))
				f.add(fmt.Sprint("coverage ", sharpness, count), covered(estimates[300:], strengths[300:]))
			}
		}
		mixed := first(y[:15])
		alone := testkit.Must(items.Fit(t.Context(), mixed))
		mixed.Rankings = compare(random, seq.Map(y[:300], func(y float64) float64 { return 3 * y }), 300)
		_, estimates := fitAll(t, items, mixed)
		f.add("mixed error", meanError(scores(estimates)[300:], truth[300:])/meanError(scoresOf(t, alone)[300:], truth[300:]))
		f.add("mixed coverage", covered(estimates[300:], y[300:]))
	})
	for _, name := range []string{"1 100", "1 400", "3 100", "3 400"} {
		f.want(t, "overconfidence "+name, -0.04, 0.04)
		f.want(t, "coverage "+name, 0.85, 1)
	}
	f.want(t, "mixed error", 0, 0.8)
	f.want(t, "mixed coverage", 0.85, 0.99)
}

func TestManyComparisonsOfFewItemsOverruleTheirFeatures(t *testing.T) {
	random := testkit.Random(1)
	strengths := seq.Tabulate(40, func(int) float64 { return 1.5 * random.NormFloat64() })
	items, ratings := prepare(t, testkit.Normal[float32](random, 40, 3), score.Settings{}), score.Ratings{Rankings: compare(random, strengths, 3000)}
	fit := testkit.Must(items.Fit(t.Context(), ratings))
	if got := correlationAfter(t, fit, strengths, 0); got < 0.98 {
		t.Errorf("the strengths correlate by %.3f", got)
	}
	pairs := testkit.Must(fit.SuggestPairs(t.Context(), 10))
	if used := seq.Distinct(slices.Concat(seq.Map(pairs, func(pair [2]int) []int { return pair[:] })...)); len(used) != 20 {
		t.Errorf("the pairs are %v", pairs)
	}
	if _, err := prepare(t, testkit.Normal[float32](random, 40, 3), score.Settings{Scale: &score.Range{Min: 1, Max: 5}}).Fit(t.Context(), ratings); err == nil {
		t.Error("a scale was taken for strengths")
	}
}

func TestToddlersAreUnlikeRatedAdults(t *testing.T) {
	faces := testkit.Must(facefold.Load(t.Context(), []string{testkit.Shared(t, "data/fgnet-sface.npz")}, facefold.Options{}))
	ages := seq.Map(faces.IDs, func(id string) float64 {
		return testkit.Must(strconv.ParseFloat(regexp.MustCompile(`^\d+`).FindString(path.Base(id)), 64))
	})
	items := testkit.Must(score.Prepare(t.Context(), faces.Views, score.Settings{}))
	adults, toddlers := seq.Where(len(ages), func(i int) bool { return ages[i] >= 18 }), seq.Where(len(ages), func(i int) bool { return ages[i] <= 3 })
	f := overSeeds(t, 8, func(random *rand.Rand, f figures) {
		order := seq.At(adults, random.Perm(len(adults)))
		_, estimates := fitAll(t, items, ratingsOf(order[:60], ages))
		for name, group := range map[string][]int{"toddlers": toddlers, "adults": order[60:]} {
			f.add(name, share(len(group), func(i int) bool { return estimates[group[i]].Note == score.NoteUnlike }))
		}
	})
	f.want(t, "toddlers", 0.8, 1)
	f.want(t, "adults", 0, 0.05)
}
