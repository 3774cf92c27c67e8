package entropy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
)

// gaussians are the standard one, and one with another deviation that is moved along the first axis.
type gaussians struct {
	dimension        int
	shift, deviation float64
}

// divergence integrates the definition over the first axis and the distance from it.
func (g gaussians) divergence() float64 {
	const steps = 600
	reach := 8*g.deviation + g.shift
	along, across := 2*reach/steps, reach/steps
	density := func(x, radius, mean, deviation float64) float64 {
		value := distuv.Normal{Mu: mean, Sigma: deviation}.Prob(x)
		if g.dimension == 1 {
			return value / reach
		}
		return value * distuv.Chi{K: float64(g.dimension - 1)}.Prob(radius/deviation) / deviation
	}
	sum := 0.0
	for i := range steps {
		for j := range steps {
			x, radius := (float64(i)+0.5)*along-reach, (float64(j)+0.5)*across
			f, h := density(x, radius, 0, 1), density(x, radius, g.shift, g.deviation)
			if f+h > 0 {
				sum += (f - h) * (f - h) / (f + h) * along * across
			}
		}
	}
	return sum / 2
}

func (g gaussians) draw(random *rand.Rand, first, second int) (matrix.F32, []string) {
	x := testkit.Normal[float32](random, first+second, g.dimension)
	for i := first; i < x.Rows; i++ {
		for j := range x.Cols {
			x.Row(i)[j] *= float32(g.deviation)
		}
		x.Row(i)[0] += float32(g.shift)
	}
	return x, slices.Concat(slices.Repeat([]string{"a"}, first), slices.Repeat([]string{"b"}, second))
}

// wantCoverage fails unless 85% of the intervals hold the truth. It returns the widest.
func wantCoverage(t *testing.T, truth float64, draw func(*rand.Rand) (matrix.F32, []string)) (widest float64) {
	t.Helper()
	draws, held, mean := 7, 0, 0.0
	if *fullCoverage {
		draws = 100
	}
	for seed := range uint64(draws) {
		x, groups := draw(testkit.Random(seed + 1))
		pair := testkit.Must(Compare(t.Context(), x, groups, seed)).Pairs[0]
		if pair.Low <= truth+1e-6 && truth <= pair.High {
			held++
		}
		mean += pair.Value / float64(draws)
		widest = max(widest, pair.High-pair.Low)
	}
	t.Logf("truth %.3f, mean %.3f, held in %d of %d, at most %.3f wide", truth, mean, held, draws, widest)
	if 100*held < 85*draws {
		t.Fail()
	}
	return widest
}

func TestDivergenceOfGaussians(t *testing.T) {
	cases := []gaussians{{5, 0, 1}, {2, 2, 1}, {5, 0, 2}}
	if *fullCoverage {
		cases = append(cases, []gaussians{
			{1, 1, 1}, {3, 0, 2}, {5, 1, 1}, {5, 3, 1}, {5, 0, 1.5}, {5, 0, 4},
		}...)
	}
	for _, g := range cases {
		t.Run(fmt.Sprint(g), func(t *testing.T) {
			draw := func(random *rand.Rand) (matrix.F32, []string) { return g.draw(random, 1000, 1000) }
			if wantCoverage(t, g.divergence(), draw) >= 0.15 {
				t.Error("an interval is too wide")
			}
		})
	}
}

func TestDivergenceOfUntidyGroups(t *testing.T) {
	g := gaussians{3, 1.5, 1}
	// withRows adds copies of some rows, in their own group or else in the other.
	withRows := func(x matrix.F32, groups []string, rows []int, group string) (matrix.F32, []string) {
		for _, row := range rows {
			groups = append(groups, strings.Replace(group, "own", groups[row], 1))
		}
		return x.Gather(append(seq.UpTo(x.Rows), rows...)), groups
	}
	for name, test := range map[string]struct {
		truth float64
		draw  func(*rand.Rand) (matrix.F32, []string)
	}{
		"unequal": {g.divergence(), func(r *rand.Rand) (matrix.F32, []string) { return g.draw(r, 3000, 200) }},
		"small":   {g.divergence(), func(r *rand.Rand) (matrix.F32, []string) { return g.draw(r, 20, 25) }},
		"copies within": {0, func(r *rand.Rand) (matrix.F32, []string) {
			x, groups := gaussians{1, 0, 1}.draw(r, 300, 300)
			return withRows(x, groups, slices.Repeat(seq.UpTo(600), 2), "own")
		}},
		"the same twice": {0, func(r *rand.Rand) (matrix.F32, []string) {
			x, groups := g.draw(r, 400, 0)
			return withRows(x, groups, seq.UpTo(400), "b")
		}},
		// ½ (0.6² / 1 + 0.6² / 1), for a coin that falls heads in 20% and in 80% of throws.
		"ties": {0.36, func(r *rand.Rand) (matrix.F32, []string) {
			x, groups := gaussians{1, 0, 1}.draw(r, 400, 400)
			for i, group := range groups {
				x.Data[i] = 0
				if (r.Float64() < 0.2) == (group == "a") {
					x.Data[i] = 1
				}
			}
			return x, groups
		}},
	} {
		t.Run(name, func(t *testing.T) { wantCoverage(t, test.truth, test.draw) })
	}
}

func TestASmallGroupGetsNoFigure(t *testing.T) {
	x, groups := gaussians{2, 50, 1}.draw(testkit.Random(1), 50, 50)
	groups[98], groups[99] = "", "c"
	got := testkit.Must(Compare(t.Context(), x, groups, 0))
	if len(got.Pairs) != 3 || got.Pairs[0].Value != 1 || got.Pairs[0].Low == 1 || !math.IsNaN(got.Pairs[2].Value) {
		t.Errorf("got %+v", got)
	}
	if _, err := Compare(t.Context(), x, make([]string, x.Rows), 0); err == nil {
		t.Error("no groups were compared")
	}
}
