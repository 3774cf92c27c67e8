package testkit

import (
	"math"
	"math/rand/v2"
	"testing"

	"facefold/matrix"
)

// Close fails unless got differs from want by at most tolerance times want's largest magnitude.
func Close[T matrix.Float](t testing.TB, what string, got, want []T, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	scale := 0.0
	for _, value := range want {
		scale = max(scale, math.Abs(float64(value)))
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance*scale) {
			t.Fatalf("%s[%d] = %v, want %v within %g", what, i, got[i], want[i], tolerance*scale)
		}
	}
}

// Random returns a seeded generator.
func Random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// Normal returns a matrix of independent standard normal values.
func Normal[T matrix.Float](random *rand.Rand, rows, cols int) matrix.Dense[T] {
	m := matrix.New[T](rows, cols)
	for i := range m.Data {
		m.Data[i] = T(random.NormFloat64())
	}
	return m
}

// Rows copies equally long rows into a matrix.
func Rows[T matrix.Float](rows [][]T) matrix.Dense[T] {
	m := matrix.New[T](len(rows), len(rows[0]))
	for i, row := range rows {
		copy(m.Row(i), row)
	}
	return m
}
