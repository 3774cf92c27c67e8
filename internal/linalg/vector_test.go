package linalg

import (
	"math"
	"slices"
	"testing"

	"facefold/internal/testkit"
	"facefold/matrix"
)

func checkVectorKernels[T matrix.Float](t *testing.T, tolerance float64) {
	random := testkit.Random(2)
	for n := range 150 {
		x, y := testkit.Normal[T](random, 1, n).Data, testkit.Normal[T](random, 1, n).Data
		testkit.Close(t, "Dot", []T{Dot(x, y), T(n)}, []T{plainDot(x, y), T(n)}, tolerance)
		want := slices.Clone(y)
		plainAxpy(0.3, x, want)
		Axpy(0.3, x, y)
		testkit.Close(t, "Axpy", y, want, tolerance)
	}
}

func TestVectorKernelsMatchTheirReference(t *testing.T) {
	checkVectorKernels[float32](t, 1e-6)
	checkVectorKernels[float64](t, 1e-15)
	for n := range 80 {
		x := testkit.Normal[float32](testkit.Random(3), 2, n)
		testkit.Close(t, "SquaredDistance", []float32{SquaredDistance(x.Row(0), x.Row(1))}, []float32{plainSquaredDistance(x.Row(0), x.Row(1))}, 1e-6)
	}
}

func checkExp[T matrix.Float](t *testing.T, reach, tolerance float64) {
	random := testkit.Random(4)
	got := make([]T, 10001)
	for i := range got {
		got[i] = T(reach * (2*random.Float64() - 1))
	}
	want := slices.Clone(got)
	Exp(got)
	plainExp(want)
	for i := range got {
		testkit.Close(t, "Exp", got[i:i+1], want[i:i+1], tolerance)
	}
	ends := []T{0, -1e4, -1e30, T(math.Inf(-1)), 1e4, T(math.Inf(1)), T(math.NaN())}
	Exp(ends)
	if !slices.Equal(ends[:6], []T{1, 0, 0, 0, T(math.Inf(1)), T(math.Inf(1))}) || !math.IsNaN(float64(ends[6])) {
		t.Errorf("the ends of the range gave %v", ends)
	}
}

func TestExp(t *testing.T) {
	checkExp[float32](t, 86, 3e-7)
	checkExp[float64](t, 700, 1e-15)
}
