package detect_test

import (
	"math"
	"testing"

	"facefold/duplicates/detect"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/neighbors"
)

func detectorOf(t *testing.T, x matrix.F32, strictness detect.Strictness) *detect.Detector {
	lists := testkit.Must(neighbors.All(t.Context(), x, min(10, x.Rows-1), neighbors.Options{Search: neighbors.Exact}))
	return detect.New(lists, detect.Options{Strictness: strictness, Columns: x.Cols})
}

func TestPlantedCopiesAreFoundAndNothingElse(t *testing.T) {
	x := testkit.Normal[float32](testkit.Random(2), 400, 20)
	want := seq.UpTo(x.Rows)
	for i := 300; i < 340; i++ { // more copies than there are neighbours
		copy(x.Row(i), x.Row(7))
		want[i] = 7
	}
	copy(x.Row(399), x.Row(8))
	x.Row(399)[0] += 0.3
	for strictness := detect.Identical; strictness <= detect.Strict; strictness++ {
		if strictness > detect.Identical {
			want[399] = 8
		}
		for i, set := range testkit.Must(detectorOf(t, x, strictness).Sets()) {
			if set != want[i] {
				t.Errorf("at strictness %d, row %d is in set %d, want %d", strictness, i, set, want[i])
			}
		}
	}
}

func TestEachLevelFindsAllThatAStricterOneDoes(t *testing.T) {
	for _, shape := range [][2]int{{2, 3}, {4, 50}, {300, 1}, {300, 3}, {300, 40}} {
		random := testkit.Random(3)
		x := testkit.Normal[float32](random, shape[0], shape[1])
		for i := range x.Rows / 3 { // copies from faint to plain
			row := x.Row(x.Rows - 1 - i)
			linalg.Scale(float32(math.Pow(10, -3*random.Float64())), row)
			linalg.Axpy(1, x.Row(i), row)
		}
		stricter := seq.UpTo(x.Rows)
		for strictness := detect.Identical; strictness <= detect.Lenient; strictness++ {
			sets := testkit.Must(detectorOf(t, x, strictness).Sets())
			for i, first := range stricter {
				if sets[i] != sets[first] {
					t.Fatalf("%v: strictness %d parts rows %d and %d", shape, strictness, i, first)
				}
			}
			stricter = sets
		}
	}
}

// The oracle is a sample with no copies, in which whatever is found is chance.
func TestFalseCopiesAreAsRareAsStated(t *testing.T) {
	const rows = 10_000
	chances := map[detect.Strictness]float64{detect.Certain: 0, detect.Strict: 0.002, detect.Lenient: 0.02}
	for _, columns := range []int{2, 4} {
		random, x := testkit.Random(4), matrix.New[float32](rows, columns)
		for i := range x.Data {
			x.Data[i] = random.Float32()
		}
		for strictness, chance := range chances {
			// Of a pair, only the second is left out.
			found := 2 * float64(rows-len(detectorOf(t, x, strictness).Firsts()))
			if want := chance * rows; found > 2*want || found < want/3 {
				t.Errorf("%d columns, strictness %d: %v rows have a copy, want about %v", columns, strictness, found, want)
			}
		}
	}
}

func TestACopyIsFoundWhereRowsCrowd(t *testing.T) {
	x := testkit.Normal[float32](testkit.Random(5), 400, 40)
	linalg.Scale(0.6, x.Slice(0, 100).Data)
	copy(x.Row(1), x.Row(0))
	x.Row(1)[0] += 1.7 // over 0.3 of the distances in the crowd, and under 0.3 of the usual ones
	if sets := testkit.Must(detectorOf(t, x, detect.Strict).Sets()); sets[1] != 0 {
		t.Error("the copy was missed")
	}
}
