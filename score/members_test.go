package score_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

func TestTheUnratedMembersOfRatedGroupsGetTrueFigures(t *testing.T) {
	const rated = 120
	for name, world := range map[string]shoots{
		"people":            {groups: 75, each: 8, apart: 0.05, explained: 0.2, shared: 0.7},
		"a few shoots":      {groups: 6, each: 100, apart: 0.7, explained: 0.5, shared: 0.4},
		"nothing in common": {groups: 40, each: 15, apart: 0.7, explained: 0.6},
	} {
		t.Run(name, func(t *testing.T) {
			f := overSeeds(t, 8, func(random *rand.Rand, f figures) {
				x, y, names := world.draw(random)
				order := random.Perm(len(y))
				ratings, rest := ratingsOf(order[:rated], y), order[rated:]
				correlation := func(estimates []score.Estimate) float64 {
					return stat.Correlation(scores(seq.At(estimates, rest)), seq.At(y, rest), nil)
				}
				fit, estimates := fitAll(t, prepare(t, x, score.Settings{Groups: names}), ratings)
				_, unnamed := fitAll(t, prepare(t, x, score.Settings{}), ratings)
				f.add("stated less real", fit.Summary().Accuracy.ExpectedPC-correlation(estimates))
				f.add("coverage", covered(seq.At(estimates, rest), seq.At(y, rest)))
				f.add("gain from the names", correlation(estimates)-correlation(unnamed))
			})
			f.want(t, "stated less real", -0.06, 0.06)
			f.want(t, "coverage", 0.86, 0.95)
			f.want(t, "gain from the names", -0.01, 1)
		})
	}
}

func TestAModelPromisesOnlyWhatHoldsForNewGroups(t *testing.T) {
	random := testkit.Random(1)
	x, y, names := shoots{groups: 60, each: 8, apart: 0.1, explained: 0.3, shared: 0.9}.draw(random)
	order := random.Perm(len(y))
	fit, estimates := fitAll(t, prepare(t, x, score.Settings{Groups: names}), ratingsOf(order[:240], y))
	var file bytes.Buffer
	if err := fit.Model().Write(&file); err != nil {
		t.Fatal(err)
	}
	model := testkit.Must(score.ReadModel(&file))
	here, saved := fit.Summary(), model.Columns()[0].Summary
	if here.OfNewGroups || !here.UsesGroups() || !saved.OfNewGroups ||
		saved.Accuracy.ExpectedPC > here.Accuracy.ExpectedPC-0.15 || saved.Accuracy.PC != here.Accuracy.PC {
		t.Errorf("the fit says %q, and its model %q", here.Sentences(), saved.Sentences())
	}
	predicted := testkit.Must(model.Predict(t.Context(), []matrix.View{{X: x}}))
	testkit.Close(t, "predicted", scores(predicted), scores(estimates), 1e-3)

	member := order[len(order)-1]
	parts := testkit.Must(fit.Parts(t.Context(), member))
	if parts.Group == 0 || parts.Related != 0 {
		t.Errorf("a member's score has the parts %+v", parts)
	}
	effects := testkit.Must(fit.Effects(t.Context(), member, 0))
	size := func(a, b score.Effect) int { return cmp.Compare(math.Abs(a.Effect), math.Abs(b.Effect)) }
	if largest := slices.MaxFunc(effects, size); names[largest.Item] != names[member] {
		t.Errorf("the largest effect on a member of group %s is from group %s", names[member], names[largest.Item])
	}
}

func TestTheSummarySaysWhenItsFigureIsForNewGroups(t *testing.T) {
	random := testkit.Random(1)
	x, y, names := shoots{groups: 60, each: 8, apart: 0.1, explained: 0.7, shared: 0.8}.draw(random)
	items := prepare(t, x, score.Settings{Groups: names})
	scattered := random.Perm(len(y))[:240]
	labels := seq.Map(seq.At(y, scattered), func(value float64) string { return fmt.Sprint(value > 0) })
	for name, c := range map[string]struct {
		ratings score.Ratings
		want    bool
	}{
		"whole groups":      {first(y[:240]), false},
		"one of each group": {ratingsOf(seq.Tabulate(60, func(group int) int { return 8 * group }), y), true},
		"classes":           {score.Ratings{Items: scattered, Classes: labels}, true},
	} {
		fit, _ := fitAll(t, items, c.ratings)
		verdict := fit.Summary().Sentences()[0]
		if fit.Summary().OfNewGroups != c.want || strings.Contains(verdict, "for new groups") != c.want {
			t.Errorf("%s: it says %s", name, verdict)
		}
	}
}

func TestARelatedTraitDoesNoHarmToTheMembers(t *testing.T) {
	const rated = 200
	f := overSeeds(t, 4, func(random *rand.Rand, f figures) {
		x, y, names := shoots{groups: 10, each: 60, apart: 0.6, explained: 0.6, shared: 0.7}.draw(random)
		second := seq.Map(y, func(value float64) float64 { return value + random.NormFloat64() })
		order, items := random.Perm(len(y)), prepare(t, x, score.Settings{Groups: names})
		own, rest := ratingsOf(order[:rated], y), order[rated:]
		_, alone := fitAll(t, items, own)
		fits := testkit.Must(items.FitTogether(t.Context(), own, ratingsOf(order[:rated], second)))
		together := testkit.Must(fits[0].Estimates(t.Context()))
		missed := func(all []score.Estimate) float64 { return meanError(scores(seq.At(all, rest)), seq.At(y, rest)) }
		f.add("ratio of the errors", missed(together)/missed(alone))
	})
	f.want(t, "ratio of the errors", 0, 1.04)
}

func TestUnratedShootsDoNotMakeTheRatedItemsUnlikeTheRest(t *testing.T) {
	f := overSeeds(t, 8, func(random *rand.Rand, f figures) {
		x, y, names := shoots{groups: 10, each: 60, apart: 0.5, explained: 0.6, shared: 0.4}.draw(random)
		fit, _ := fitAll(t, prepare(t, x, score.Settings{Groups: names}), ratingsOf(random.Perm(300)[:100], y))
		f.add("unlike", share(1, func(int) bool { return fit.Summary().Accuracy.Unlike }))
	})
	f.want(t, "unlike", 0, 0.13)
}

func TestBeingInARatedGroupIsNoHelpByItself(t *testing.T) {
	const people, each = 100, 6
	f := overSeeds(t, 48, func(random *rand.Rand, f figures) {
		x, y, names := shoots{groups: people, each: each, apart: 0.5}.draw(random)
		second := seq.Map(y, func(value float64) float64 { return value + 0.5*random.NormFloat64() })
		rated := seq.Tabulate(people, func(person int) int { return person * each })
		items := prepare(t, x, score.Settings{Groups: names})
		fits := testkit.Must(items.FitTogether(t.Context(), ratingsOf(rated, y), ratingsOf(rated, second)))
		f.add("stated for noise", fits[0].Summary().Accuracy.ExpectedPC)
	})
	f.want(t, "stated for noise", 0, 0.06)
}

func TestAGraphWeightSetByHandStandsBesideGroups(t *testing.T) {
	random := testkit.Random(1)
	x, y, names := shoots{groups: 30, each: 8, apart: 0.1, explained: 0.3, shared: 0.9}.draw(random)
	settings := score.Settings{Groups: names, Parameters: score.Parameters{GraphWeight: new(0.5)}}
	fit, _ := fitAll(t, prepare(t, x, settings), ratingsOf(random.Perm(len(y))[:100], y))
	if p := fit.Summary().Parameters; p.GraphWeight == nil || *p.GraphWeight != 0.5 {
		t.Errorf("the parameters are %s", p)
	}
}
