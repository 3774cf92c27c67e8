package neighbors

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"facefold/internal/testkit"
	"facefold/matrix"
)

func trueSquared(a, b []float32) (sum float64) {
	for j := range a {
		difference := float64(a[j]) - float64(b[j])
		sum += difference * difference
	}
	return sum
}

// checkRow compares a list with sorting all float64 distances. self is -1 for a query.
func checkRow(t *testing.T, name string, x matrix.F32, query []float32, self int, index []int32, squared []float32) {
	t.Helper()
	all := make([]float64, x.Rows)
	for j := range all {
		all[j] = trueSquared(query, x.Row(j))
	}
	order := slices.DeleteFunc(sequence(x.Rows), func(j int32) bool { return int(j) == self })
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(all[a], all[b]) })
	for r, j := range index {
		want := all[order[r]]
		nearTie := all[j] != want && math.Abs(all[j]-want) <= 1e-5*want
		if j != order[r] && !nearTie && name != "outliers" || math.Abs(float64(squared[r])-want) > 1e-5*want {
			t.Fatalf("%s, row %d, place %d: row %d at %g, want row %d at %g", name, self, r, j, squared[r], order[r], want)
		}
	}
}

// awkward makes data of the kinds that defeat searches by products, from standard normal values.
var awkward = map[string]func(random *rand.Rand, row, column int, value float32) float32{
	"normal":          func(_ *rand.Rand, _, _ int, v float32) float32 { return v },
	"far from zero":   func(_ *rand.Rand, _, _ int, v float32) float32 { return 1e5 + v },
	"tiny":            func(_ *rand.Rand, _, _ int, v float32) float32 { return 1e-12 * v },
	"near duplicates": func(_ *rand.Rand, i, j int, v float32) float32 { return float32(i%7*(j+1)%5) + 1e-6*v },
	"ties and copies": func(r *rand.Rand, _, j int, _ float32) float32 { return float32(r.IntN(1 + 3/(j+1))) },
	"all equal":       func(*rand.Rand, int, int, float32) float32 { return 3 },
	"sorted":          func(_ *rand.Rand, i, _ int, v float32) float32 { return float32(i) + v },
	"outliers": func(_ *rand.Rand, i, _ int, v float32) float32 {
		if i%150 == 3 {
			return 1e9 * v
		}
		return v
	},
}

func makeAwkward(name string, random *rand.Rand, rows, cols int) matrix.F32 {
	x := testkit.Normal[float32](random, rows, cols)
	for at, value := range x.Data {
		x.Data[at] = awkward[name](random, at/cols, at%cols, value)
	}
	return x
}

func TestExactSearchesMatchSorting(t *testing.T) {
	for name := range awkward {
		random := testkit.Random(1)
		for _, shape := range [][3]int{{2, 1, 1}, {17, 3, 16}, {40, 2, 5}, {300, 33, 10}, {530, 8, 40}, {70, 3001, 3}} {
			x, k := makeAwkward(name, random, shape[0], shape[1]), shape[2]
			lists := testkit.Must(All(t.Context(), x, k, Options{Search: Exact}))
			for i := range x.Rows {
				index, squared := lists.Row(i)
				checkRow(t, name, x, x.Row(i), i, index, squared)
			}
			checkQueries(t, name, x, makeAwkward(name, random, fewQueries, x.Cols), k+1)
			checkQueries(t, name, x, makeAwkward(name, random, fewQueries+1, x.Cols), k+1)
		}
	}
}

func checkQueries(t *testing.T, name string, x, queries matrix.F32, k int) {
	t.Helper()
	lists := testkit.Must(Query(t.Context(), x, queries, k))
	for i := range queries.Rows {
		index, squared := lists.Row(i)
		checkRow(t, name, x, queries.Row(i), -1, index, squared)
	}
}

func TestFilterMatchesItsReference(t *testing.T) {
	random := testkit.Random(2)
	for cols := 1; cols < 40; cols++ {
		x := testkit.Normal[float32](random, tileCols+tileRows, cols)
		s := newSet(testkit.Must(newGrid(x)), x, 0)
		var columns block
		columns.fill(s, sequence(tileCols))
		for c := range tileCols {
			columns.panels[0].limits[c] = random.Int32N(1 << 29)
		}
		var rows band
		for r := range tileRows {
			rows.codes[r], rows.norms[r], rows.limits[r] = s.code(int32(tileCols+r)), s.state[tileCols+r].norm, random.Int32N(1<<29)
		}
		rows.prepare()
		_, got := filter(&rows, columns.panels)
		if _, want := plainFilter(&rows, columns.panels); got != want {
			t.Errorf("%d columns: hits %x, want %x", cols, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	good := testkit.Normal[float32](testkit.Random(3), 20, 4)
	with := func(value float64) matrix.F32 {
		x := good.Clone()
		x.Set(7, 2, float32(value))
		return x
	}
	failure := func(_ Lists, err error) error { return err }
	for want, err := range map[string]error{
		"20 neighbours":                 failure(All(t.Context(), good, 20, Options{})),
		"0 neighbours":                  failure(Query(t.Context(), good, good, 0)),
		"column 2 (counting from 0) ho": failure(All(t.Context(), with(math.NaN()), 3, Options{})),
		"holds 1e+30":                   failure(All(t.Context(), with(1e30), 3, Options{})),
		"queries: row 7":                failure(Query(t.Context(), good, with(math.Inf(-1)), 3)),
		"have 20 columns":               failure(Query(t.Context(), good, good.Transpose(), 3)),
		"scale them up":                 failure(All(t.Context(), matrix.F32{Rows: 2, Cols: 1, Data: []float32{0, 1e-30}}, 1, Options{})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := All(ctx, good, 3, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}
