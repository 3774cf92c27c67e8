package score_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

// shoots describes items that come in groups of one size.
type shoots struct {
	groups, each int
	// apart is the share of the features' variance that lies within the groups.
	apart float64
	// explained is the features' share of the ratings' variance, and shared a group's share of the rest.
	explained, shared float64
}

func (s shoots) draw(random *rand.Rand) (x matrix.F32, y []float64, names []string) {
	const columns = 40
	mix := func(share, a, b float64) float64 { return math.Sqrt(share)*a + math.Sqrt(1-share)*b }
	x = matrix.New[float32](s.groups*s.each, columns)
	for group := range s.groups {
		centre, deviation := testkit.Normal[float64](random, 1, columns).Data, random.NormFloat64()
		for item := group * s.each; item < (group+1)*s.each; item++ {
			place := seq.Map(centre, func(value float64) float64 { return mix(s.apart, random.NormFloat64(), value) })
			for j, value := range place {
				x.Set(item, j, float32(value/math.Sqrt(float64(1+j))))
			}
			y = append(y, mix(s.explained, 0.8*place[0]+0.6*place[2], mix(s.shared, deviation, random.NormFloat64())))
			names = append(names, fmt.Sprint(group))
		}
	}
	return x, y, names
}

// A fit to one photo of each person is the oracle, since their five ratings say no more than one.
func TestRepeatedRatingsOfAPersonCountAsOne(t *testing.T) {
	const rated, each = 60, 5
	f := overSeeds(t, 8, func(random *rand.Rand, f figures) {
		x, y, names := shoots{groups: 200, each: each, apart: 0.01, explained: 0.3, shared: 1}.draw(random)
		items := prepare(t, x, score.Settings{Groups: names})
		_, all := fitAll(t, items, first(y[:rated*each]))
		_, once := fitAll(t, items, ratingsOf(seq.Tabulate(rated, func(person int) int { return person * each }), y))
		f.add("difference", meanError(scores(all[rated*each:]), scores(once[rated*each:])))
	})
	f.want(t, "difference", 0, 0.09)
}

func TestAFewLargeGroupsStillShowWhatTheScoresAreWorth(t *testing.T) {
	const rated = 300
	for explained, useful := range map[float64]float64{0: 0, 0.6: 1} {
		f := overSeeds(t, 4, func(random *rand.Rand, f figures) {
			x, y, names := shoots{groups: 18, each: 50, apart: 0.8, explained: explained, shared: 0.2}.draw(random)
			items := prepare(t, x, score.Settings{Groups: names})
			fit, estimates := fitAll(t, items, first(y[:rated]))
			a := fit.Summary().Accuracy
			f.add("stated less real", a.ExpectedPC-correlationAfter(t, fit, y, rated))
			f.add("coverage", covered(estimates[rated:], y[rated:]))
			labels := seq.Map(y[:rated], func(value float64) string { return fmt.Sprint(value > 0) })
			classes, _ := fitAll(t, items, score.Ratings{Items: upTo(rated), Classes: labels})
			f.add("useful", share(2, func(i int) bool { return []bool{a.Useful, classes.Summary().Classes.Useful}[i] }))
		})
		f.want(t, "stated less real", -0.08, 0.08)
		f.want(t, "coverage", 0.86, 0.95)
		f.want(t, "useful", 0.75*useful, useful)
	}
}

func TestLookalikesAreFoundAmongTheItemsWithoutAGroup(t *testing.T) {
	const repeated, each = 60, 4
	x, y, names := people(testkit.Random(1), repeated, each, 500)
	clear(names[repeated*each/2:])
	summary := fitFirst(t, x, y[:repeated*each], score.Settings{Groups: names}).Summary()
	if summary.Groups < 0.8*repeated || summary.Groups > repeated {
		t.Errorf("%d people, half of them named, make %d groups", repeated, summary.Groups)
	}
}

func TestClassesThatNoFeatureShowsAreExpectedAtChance(t *testing.T) {
	const rated = 99
	// A cut at 0 gives equal classes, and one at 1.3 a class of nine in ten.
	for _, cut := range []float64{0, 1.3} {
		f := overSeeds(t, 16, func(random *rand.Rand, f figures) {
			x, y, names := shoots{groups: 200, each: 3, apart: 0.05, shared: 1}.draw(random)
			labels := seq.Map(y, func(value float64) string { return fmt.Sprint(value > cut) })
			ratings := score.Ratings{Items: upTo(rated), Classes: labels[:rated]}
			fit, estimates := fitAll(t, prepare(t, x, score.Settings{Groups: names}), ratings)
			right := share(len(y)-rated, func(i int) bool { return estimates[rated+i].Class == labels[rated+i] })
			f.add("stated less real", fit.Summary().Classes.Expected-right)
		})
		f.want(t, "stated less real", -0.05, 0.05)
	}
}
