package neighbors

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/matrix"
)

// flat returns normal data of a few dimensions, turned into more columns.
func flat(random *rand.Rand, rows, dimension, cols int) matrix.F32 {
	return linalg.Mul(testkit.Normal[float32](random, rows, dimension), testkit.Normal[float32](random, dimension, cols))
}

// clumped replaces rows by noisy copies of the first of each run of size rows.
func clumped(random *rand.Rand, x matrix.F32, size int, noise float32) matrix.F32 {
	source := x.Clone()
	for i := range x.Rows {
		for j, value := range source.Row(i / size * size) {
			x.Set(i, j, value+noise*float32(random.NormFloat64()))
		}
	}
	return x.Gather(random.Perm(x.Rows))
}

func TestApproximateRecall(t *testing.T) {
	const rows, k = 8000, 10
	random := testkit.Random(4)
	withCopies := flat(random, rows, 6, 24)
	clear(withCopies.Slice(0, 3000).Data)
	for name, x := range map[string]matrix.F32{
		"six dimensions":     flat(random, rows, 6, 24),
		"pairs":              clumped(random, flat(random, rows, 6, 24), 2, 1e-4),
		"clumps of 7":        clumped(random, flat(random, rows, 6, 24), 7, 1e-3),
		"clumps of 400":      clumped(random, flat(random, rows, 6, 24), 400, 1e-5),
		"thousands of zeros": withCopies,
		"outliers":           makeAwkward("outliers", random, rows, 3),
	} {
		exact := testkit.Must(All(t.Context(), x, k, Options{Search: Exact}))
		lists := testkit.Must(All(t.Context(), x, k, Options{Search: Approximate}))
		found := 0
		for at, j := range lists.Index {
			i := at / k
			if int(j) == i || at%k > 0 && j == lists.Index[at-1] || lists.SquaredDistance[at] != linalg.SquaredDistance(x.Row(i), x.Row(int(j))) {
				t.Fatalf("%s: row %d has a wrong entry, %d", name, i, j)
			}
			if lists.SquaredDistance[at] <= exact.SquaredDistance[i*k+k-1] {
				found++
			}
		}
		if recall := float64(found) / (rows * k); recall < 0.95 || math.Abs(recall-lists.Recall) > 0.015 || !lists.Approximate {
			t.Errorf("%s: recall %.3f, estimated %.3f, approximate %v", name, recall, lists.Recall, lists.Approximate)
		}
	}
}

func TestApproximateTurnsExactWhereItGainsNothing(t *testing.T) {
	for _, rows := range []int{3, 200, 1500} {
		x := testkit.Normal[float32](testkit.Random(5), rows, 100)
		if !reflect.DeepEqual(testkit.Must(All(t.Context(), x, 2, Options{Search: Approximate})), testkit.Must(All(t.Context(), x, 2, Options{}))) {
			t.Errorf("%d rows: the lists are not the exact ones", rows)
		}
	}
}

func TestApproximateIgnoresTheThreadCount(t *testing.T) {
	x := flat(testkit.Random(6), 6000, 5, 16)
	search := func(threads int) Lists {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		return testkit.Must(All(t.Context(), x, 10, Options{Search: Approximate, Seed: 1}))
	}
	if !reflect.DeepEqual(search(1), search(5)) {
		t.Error("one thread and five disagree")
	}
}

func TestShortListsAreCompleted(t *testing.T) {
	x := flat(testkit.Random(7), 100, 3, 5)
	s := newSet(testkit.Must(newGrid(x)), x, 10)
	compareWithin(s, sequence(6))
	if err := completeShortLists(t.Context(), s); err != nil || !reflect.DeepEqual(s.Lists, testkit.Must(All(t.Context(), x, 10, Options{}))) {
		t.Errorf("the lists are not the exact ones (%v)", err)
	}
}
