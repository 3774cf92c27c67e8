package linalg

import (
	"testing"

	"facefold/internal/testkit"
)

func TestSparseRowMatchesThePortableReference(t *testing.T) {
	random := testkit.Random(1)
	for columns := 1; columns < 40; columns++ {
		x, got, want := testkit.Normal[float64](random, 9, columns), make([]float64, columns), make([]float64, columns)
		own, terms := Term{8, 1.5}, []Term{{0, 0.25}, {3, -2}, {8, 1}}[:columns%4]
		SparseRow(got, own, -0.5, terms, x)
		plainSparseRow(want, own, -0.5, terms, x.Data)
		testkit.Close(t, "row", got, want, 1e-14)
	}
}
