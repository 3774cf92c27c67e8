package score

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
)

func TestEffectsAddUpToTheScore(t *testing.T) {
	x := testkit.Normal[float64](testkit.Random(1), 80, 5)
	ratings := Ratings{Items: seq.UpTo(40), Values: x.Col(0)[:40]}
	for _, method := range []Method{Kernel, Ridge} {
		fit := testkit.Must(testkit.Must(Prepare(t.Context(), []matrix.View{matrix.NewView("x", x)}, Settings{Method: method, Parameters: Parameters{Noise: new(0.1)}})).Fit(t.Context(), ratings))
		total := stat.Mean(ratings.Values, nil)
		for _, e := range testkit.Must(fit.Effects(t.Context(), 70, 0)) {
			total += e.Effect
		}
		testkit.Close(t, string(method), []float64{total}, []float64{testkit.Must(fit.EstimatesOf(t.Context(), []int{70}))[0].Score}, 1e-3)
	}
}

func TestPartsNameTheDescriptionAndTheOwnRating(t *testing.T) {
	x := testkit.Normal[float64](testkit.Random(1), 80, 5)
	settings := Settings{Axes: []Axis{{Direction: []float32{1, 0, 0, 0, 0}}}}
	items := testkit.Must(Prepare(t.Context(), []matrix.View{matrix.NewView("x", x)}, settings))
	ratings := Ratings{Items: seq.UpTo(6), Values: x.Col(0)[:6]}
	fit := testkit.Must(items.Fit(t.Context(), ratings))
	if p := testkit.Must(
		fit.Parts(t.Context(), floats.MaxIdx(x.Col(0)[6:])+6),
	); p.Rated ||
		p.Description < 2*math.Abs(p.Others) {
		t.Errorf("an unrated item has %+v", p)
	}
	ratings.Values[0] += 6
	if p := testkit.Must(testkit.Must(items.Fit(t.Context(), ratings)).Parts(t.Context(), 0)); !p.Rated || p.Own < 4 {
		t.Errorf("a surprising rating has %+v", p)
	}
}

func TestTheIntervalOfTheICCCoversIt(t *testing.T) {
	const items, raters, trials, truth = 30, 6, 100, 1 / (1 + 0.25 + 1.0)
	random, covered, width := testkit.Random(1), 0, 0.0
	prepared := testkit.Must(Prepare(t.Context(), []matrix.View{matrix.NewView("x", testkit.Normal[float64](random, items, 3))}, Settings{Method: Ridge}))
	for range trials {
		var r Ratings
		values, biases := testkit.Normal[float64](random, items, 1).Data, testkit.Normal[float64](random, raters, 1).Data
		for at := range items * raters {
			r.Items, r.Raters, r.Values = append(r.Items, at/raters), append(r.Raters, fmt.Sprint(at%raters)), append(r.Values, values[at/raters]+biases[at%raters]/2+random.NormFloat64())
		}
		a := testkit.Must(prepared.Fit(t.Context(), r)).Summary().Agreement
		if width += (a.SingleHigh - a.SingleLow) / trials; a.SingleLow <= truth && truth <= a.SingleHigh {
			covered++
		}
	}
	if covered < 88 || width > 0.4 {
		t.Errorf("%d of %d intervals cover it, and their mean width is %.2f", covered, trials, width)
	}
}
