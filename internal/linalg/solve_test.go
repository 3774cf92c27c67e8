package linalg

import (
	"context"
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"facefold/internal/testkit"
	"facefold/matrix"
)

var sizes = []int{1, 2, 3, 7, 32, 33, 65, 130, 301}

func identity(n int) matrix.F64 {
	m := matrix.New[float64](n, n)
	for i := range n {
		m.Set(i, i, 1)
	}
	return m
}

func positiveDefinite(n int) matrix.F64 {
	return Gram(testkit.Normal[float64](testkit.Random(uint64(n)), n, n+20))
}

func TestCholeskyMatchesGonum(t *testing.T) {
	for _, n := range sizes {
		a := positiveDefinite(n)
		var oracle mat.Cholesky
		oracle.Factorize(mat.NewSymDense(n, a.Data))
		var factor mat.TriDense
		oracle.LTo(&factor)
		c := testkit.Must(NewCholesky(a))
		testkit.Close(t, "LogDet", []float64{c.LogDet()}, []float64{oracle.LogDet()}, 1e-12)
		testkit.Close(t, "L⁻¹·L", oracleProduct(dense(c.InverseFactor()), &factor), identity(n).Data, 1e-11)
		testkit.Close(t, "a⁻¹·a", oracleProduct(dense(c.Inverse()), dense(a)), identity(n).Data, 1e-10)
		for _, cols := range []int{1, 3, 45} {
			b := testkit.Normal[float64](testkit.Random(1), n, cols)
			testkit.Close(t, "a·x", oracleProduct(dense(a), dense(c.Solve(b))), b.Data, 1e-10)
		}
	}
}

func TestFactorisationsRefuseBadMatrices(t *testing.T) {
	for _, value := range []float64{-1, math.NaN(), math.Inf(1)} {
		a := positiveDefinite(70)
		a.Set(60, 60, value)
		if _, err := NewCholesky(a); !errors.Is(err, ErrNotPositiveDefinite) {
			t.Errorf("Cholesky with %v on the diagonal: %v", value, err)
		}
		if _, _, err := EigenSym(a); (err == nil) != (value == -1) {
			t.Errorf("EigenSym with %v on the diagonal: %v", value, err)
		}
	}
}

func TestEigenSymMatchesGonum(t *testing.T) {
	tiny := positiveDefinite(40)
	Scale(1e-100, tiny.Data)
	cases := []matrix.F64{tiny, identity(9), matrix.New[float64](5, 5), Gram(testkit.Normal[float64](testkit.Random(1), 90, 3))}
	for _, n := range sizes {
		cases = append(cases, positiveDefinite(n))
	}
	for _, a := range cases {
		values, vectors, err := EigenSym(a)
		if err != nil {
			t.Fatal(err)
		}
		var oracle mat.EigenSym
		oracle.Factorize(mat.NewSymDense(a.Rows, a.Data), false)
		testkit.Close(t, "values", values, oracle.Values(nil), 1e-13)
		testkit.Close(t, "V·Vᵀ", Gram(vectors).Data, identity(a.Rows).Data, 1e-13)
		scaled := vectors.Clone()
		for i, value := range values {
			Scale(value, scaled.Row(i))
		}
		testkit.Close(t, "Vᵀ·Λ·V", TMul(vectors, scaled).Data, a.Data, 1e-12)
	}
}

func TestSolveCG(t *testing.T) {
	a := positiveDefinite(60)
	b := testkit.Normal[float64](testkit.Random(1), 60, 4)
	for i := range b.Rows {
		b.Set(i, 2, 0)
	}
	factor := testkit.Must(NewCholesky(a))
	apply := func(dst, src matrix.F64) { copy(dst.Data, Mul(a, src).Data) }
	perfect := func(dst, src matrix.F64) { copy(dst.Data, factor.Solve(src).Data) }
	for _, settings := range []CGSettings{{}, {Precondition: perfect, MaxIterations: 1}} {
		testkit.Close(t, "x", testkit.Must(SolveCG(t.Context(), apply, b, settings)).Data, factor.Solve(b).Data, 1e-8)
	}
	if _, err := SolveCG(t.Context(), apply, b, CGSettings{MaxIterations: 3}); !errors.Is(err, ErrNotConverged) {
		t.Errorf("after three iterations: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := SolveCG(ctx, apply, b, CGSettings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}
