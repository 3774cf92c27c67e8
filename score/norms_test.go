package score

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
)

// The oracle solves for the posterior of all the ratings at once.
func TestTheRatingOrderLowersTheVarianceMoreThanChance(t *testing.T) {
	const n, count = 60, 40
	random := testkit.Random(1)
	views := []matrix.View{matrix.NewView("x", testkit.Normal[float64](random, n, 8))}
	items := testkit.Must(Prepare(t.Context(), views, Settings{}))
	prior, noise, err := items.meansCovariance(t.Context(), seq.UpTo(n))
	testkit.Must(0, err)
	remaining := func(rated []int) float64 {
		cross := mat.NewDense(len(rated), n, prior.Gather(rated).Data)
		among := mat.NewDense(len(rated), len(rated), nil)
		among.Apply(func(i, j int, _ float64) float64 { return prior.At(rated[i], rated[j]) }, among)
		for i := range rated {
			among.Set(i, i, among.At(i, i)+noise)
		}
		var weights, explained mat.Dense
		testkit.Must(0, weights.Solve(among, cross))
		explained.Mul(cross.T(), &weights)
		return mat.NewDense(n, n, prior.Data).Trace() - explained.Trace()
	}
	order := testkit.Must(items.RatingOrder(t.Context(), seq.UpTo(n), count))
	for other := range n {
		if remaining([]int{order[0], other}) < remaining(order[:2])-1e-9 && other != order[0] {
			t.Errorf("item %d is a better second than %d", other, order[1])
		}
	}
	for range 20 {
		if chance := remaining(random.Perm(n)[:count]); len(order) != count || remaining(order) >= chance {
			t.Fatalf("the order leaves %v, and chance %v", remaining(order), chance)
		}
	}
}

func TestRatersTastesAreMeasured(t *testing.T) {
	const n, raters = 200, 10
	for _, variance := range []float64{0, 0.5} {
		random := testkit.Random(2)
		x := testkit.Normal[float64](random, n, 10)
		var r Ratings
		for rater := range raters {
			for item := range n { // each has a taste for a column of their own, and all for the first
				taste := math.Sqrt(variance) * x.At(item, 1+rater%9) * float64(1-2*(rater/9))
				r.Items, r.Raters = append(r.Items, item), append(r.Raters, fmt.Sprint(rater))
				r.Values = append(r.Values, 2*x.At(item, 0)+taste+random.NormFloat64())
			}
		}
		items := testkit.Must(Prepare(t.Context(), []matrix.View{matrix.NewView("x", x)}, Settings{}))
		got := testkit.Must(testkit.Must(items.Fit(t.Context(), r)).averageTaste(t.Context()))
		if want := variance / raters; math.Abs(got-want) > 0.002+want/3 {
			t.Errorf("the average taste has the variance %.4f, want %.4f", got, want)
		}
	}
}

func TestMoreAnswersGoToTheLeastRated(t *testing.T) {
	for amount, want := range map[float64]float64{0: 0, 1: 0.5, 5: 2, 12: 4.25} {
		if got := waterLevel([]float64{4, 0, 1, 0}, amount); got != want {
			t.Errorf("%v more raise them to %v, want %v", amount, got, want)
		}
	}
}
