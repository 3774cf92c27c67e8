package linalg

import (
	"reflect"
	"slices"
	"testing"

	"facefold/internal/testkit"
)

func TestRowKernelsMatchTheirTwins(t *testing.T) {
	random := testkit.Random(1)
	for n := 1; n < 40; n++ {
		singles, doubles := testkit.Normal[float32](random, 3, n), testkit.Normal[float64](random, 3, n)
		got32, want32, got64, want64 := singles.Clone(), singles.Clone(), doubles.Clone(), doubles.Clone()
		check := func(kernel string) {
			if !slices.Equal(got32.Data, want32.Data) || !slices.Equal(got64.Data, want64.Data) {
				t.Fatalf("%s differs on %d elements", kernel, n)
			}
		}
		Standardize32(got32.Row(0), 0.3, singles.Row(0), singles.Row(1), singles.Row(2), 1)
		plainStandardize32(want32.Row(0), 0.3, singles.Row(0), singles.Row(1), singles.Row(2), 1)
		check("Standardize32")
		gotTally, wantTally := NewTally(doubles.Row(0)), NewTally(doubles.Row(0))
		for i := range doubles.Rows {
			gotTally.Add(0.3, doubles.Row(i))
			plainTally(wantTally, 0.3, doubles.Row(i))
		}
		if !reflect.DeepEqual(gotTally, wantTally) {
			t.Fatalf("the tallies differ on %d elements", n)
		}
		Widen(got64.Row(1), singles.Row(0))
		plainWiden(want64.Row(1), singles.Row(0))
		check("Widen")
		Narrow(got32.Row(1), doubles.Row(0))
		plainNarrow(want32.Row(1), doubles.Row(0))
		check("Narrow")
		Scale(0.3, got64.Row(1))
		plainScale(0.3, want64.Row(1))
		check("Scale")
		Subtract(got64.Row(1), doubles.Row(0), 0.3)
		plainSubtract(want64.Row(1), doubles.Row(0), 0.3)
		check("Subtract")
		Standardize(got32.Row(1), doubles.Row(0), doubles.Row(1), doubles.Row(2), 1)
		plainStandardize(want32.Row(1), doubles.Row(0), doubles.Row(1), doubles.Row(2), 1)
		check("Standardize")
		if got, want := Highest(singles.Row(1)), slices.Max(singles.Row(1)); got != want {
			t.Errorf("the highest of %d elements is %v, not %v", n, want, got)
		}
	}
}
