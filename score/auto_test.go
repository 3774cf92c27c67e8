package score_test

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

func TestAutoFollowsASwissRollFromTwentyRatings(t *testing.T) {
	const draws = 20
	random := testkit.Random(1)
	x, angles := swissRoll(random, 2000)
	items, total := prepare(t, x, score.Settings{}), 0.0
	for range draws {
		ratings := score.Ratings{Items: random.Perm(x.Rows)[:20]}
		for _, item := range ratings.Items {
			ratings.Values = append(ratings.Values, angles[item])
		}
		total += correlationAfter(t, testkit.Must(items.Fit(t.Context(), ratings)), angles, 0)
	}
	if total/draws < 0.99 {
		t.Errorf("mean PC %.4f", total/draws)
	}
}

func TestIntervalsCoverNineRatingsInTen(t *testing.T) {
	const draws, rated = 30, 80
	covered := 0.0
	for seed := range uint64(draws) {
		x, _, y := embeddings(testkit.Random(seed), 300, 40, 0.3)
		for i, e := range testkit.Must(fitFirst(t, x, y[:rated], score.Settings{}).Estimates(t.Context()))[rated:] {
			if e.Low <= y[rated+i] && y[rated+i] <= e.High {
				covered += 1 / float64(draws*(x.Rows-rated))
			}
		}
	}
	if covered < 0.88 || covered > 0.93 {
		t.Errorf("coverage %.3f", covered)
	}
}

func TestFlexibleIntervalsCoverNineRatingsInTenToo(t *testing.T) {
	x, _, y := embeddings(testkit.Random(1), 1000, 5, 0.3)
	settings := score.Settings{Method: score.FME, Parameters: score.Parameters{Beta: new(10.0), Mu: new(0.1), Gamma: new(1.0)}}
	covered := 0
	for i, e := range testkit.Must(fitFirst(t, x, y[:400], settings).Estimates(t.Context()))[400:] {
		if e.Low <= y[400+i] && y[400+i] <= e.High {
			covered++
		}
	}
	if covered < 510 || covered > 570 {
		t.Errorf("%d of 600 covered", covered)
	}
}

func TestAViewOfNoiseIsGivenLittleWeight(t *testing.T) {
	random := testkit.Random(2)
	x, truth, y := embeddings(random, 400, 10, 0.1)
	views := []matrix.View{{X: x}, {X: testkit.Normal[float32](random, 400, 20)}}
	fit := testkit.Must(testkit.Must(score.Prepare(t.Context(), views, score.Settings{})).Fit(t.Context(), first(y[:80])))
	if weights, pc := fit.Summary().Parameters.ViewWeights, correlationAfter(t, fit, truth, 80); weights[1] > 0.1 || pc < 0.98 {
		t.Errorf("weights %v, PC %.3f", weights, pc)
	}
}

// One rater's whole numbers are mostly the same, and the few others carry all the signal.
func TestRareRatingsOnACoarseScaleAreNotTakenForSlips(t *testing.T) {
	x, truth, y := embeddings(testkit.Random(8), 700, 12, 0.3)
	for i := range y {
		y[i] = 1 + math.Floor(max(y[i]-3.1, 0)/0.8)
	}
	fit := fitFirst(t, x, y[:300], score.Settings{})
	if s := fit.Summary(); s.Discounted > 6 || s.Transform != "" || correlationAfter(t, fit, truth, 300) < 0.7 {
		t.Errorf("%+v, PC %.2f", s, correlationAfter(t, fit, truth, 300))
	}
}

func TestExtremesAreFavouredWhenAsked(t *testing.T) {
	x, _, y := embeddings(testkit.Random(4), 1200, 40, 0.45)
	tails := func(settings score.Settings) (total float64) {
		for i, value := range scoresOf(t, fitFirst(t, x, y[:200], settings))[200:] {
			if math.Abs(y[200+i]-3) > 1.2 {
				total += math.Abs(value - y[200+i])
			}
		}
		return total
	}
	if plain, favoured := tails(score.Settings{}), tails(score.Settings{Extremes: true}); favoured > 0.9*plain {
		t.Errorf("error in the tails %.1f, and %.1f by default", favoured, plain)
	}
}

func TestRatingsOfPureNoiseAreCalledUseless(t *testing.T) {
	useful := 0
	for seed := range uint64(100) {
		random := testkit.Random(seed)
		summary := fitFirst(t, testkit.Normal[float32](random, 200, 40), testkit.Normal[float64](random, 50, 1).Data, score.Settings{}).Summary()
		if !strings.Contains(summary.Sentences()[0], "no better than their mean") {
			useful++
		}
	}
	if useful > 5 {
		t.Errorf("noise passed for signal in %d of 100 draws", useful)
	}
}

// Each person has one rating of their own that says nothing about anyone else's.
func TestGroupsAndCopiesDoNotFlatterTheAccuracy(t *testing.T) {
	const people, each = 40, 4
	for _, c := range []struct {
		jitter  float32
		grouped bool
		useful  bool
	}{{0.5, false, true}, {0.5, true, false}, {0, false, false}, {0.02, false, false}} {
		random := testkit.Random(15)
		faces, ratings := testkit.Normal[float32](random, people, 30), testkit.Normal[float64](random, people, 1)
		x, y, settings := testkit.Normal[float32](random, people*each, 30), make([]float64, people*each), score.Settings{}
		for i := range y {
			for j, value := range faces.Row(i / each) {
				x.Set(i, j, value+c.jitter*x.At(i, j))
			}
			if y[i] = ratings.Data[i/each]; c.grouped {
				settings.Groups = append(settings.Groups, fmt.Sprint(i/each))
			}
		}
		if accuracy := fitFirst(t, x, y, settings).Summary().Accuracy; accuracy.Useful != c.useful {
			t.Errorf("%+v: %+v", c, accuracy)
		}
	}
}

func TestResultsDoNotDependOnTheThreadCount(t *testing.T) {
	x, _, y := embeddings(testkit.Random(6), 700, 200, 0.2)
	for _, method := range []score.Method{score.Auto, score.GraphOnly, score.LGC} {
		estimates := func(threads int) []score.Estimate {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
			return testkit.Must(fitFirst(t, x, y[:60], score.Settings{Method: method}).Estimates(t.Context()))
		}
		if !reflect.DeepEqual(estimates(1), estimates(3)) {
			t.Errorf("%s differs between 1 and 3 threads", method)
		}
	}
}

func TestTheLargeRouteAgreesWithTheExactOne(t *testing.T) {
	x, _, y := embeddings(testkit.Random(7), 600, 40, 0.2)
	exact, large := fitFirst(t, x, y[:150], score.Settings{}), fitFirst(t, x, y[:150], score.Settings{Large: true})
	if pc := stat.Correlation(scoresOf(t, exact), scoresOf(t, large), nil); pc < 0.998 || !strings.Contains(strings.Join(large.Summary().Sentences(), " "), "landmark") {
		t.Errorf("PC %.4f; %v", pc, large.Summary().Sentences())
	}
}

func TestGoroutinesShareItemsAndFits(t *testing.T) {
	x, _, y := embeddings(testkit.Random(9), 200, 4, 0.2)
	items := prepare(t, x, score.Settings{})
	shared := testkit.Must(items.Fit(t.Context(), first(y[:30])))
	var running sync.WaitGroup
	for _, method := range slices.Repeat([]score.Method{score.Auto, score.GraphOnly, score.LGC, score.NFME}, 2) {
		running.Go(func() {
			fit := testkit.Must(testkit.Must(items.Using(method, score.Parameters{})).Fit(t.Context(), first(y[:30])))
			if !slices.Equal(scoresOf(t, fit), scoresOf(t, fitFirst(t, x, y[:30], score.Settings{Method: method}))) {
				t.Errorf("%s differs when its items are shared", method)
			}
			testkit.Must(shared.Suggest(t.Context(), 3, nil))
			testkit.Must(shared.Audit(t.Context()))
		})
	}
	running.Wait()
}
