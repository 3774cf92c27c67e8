package linalg

import (
	"fmt"
	"testing"

	"facefold/internal/testkit"
	"facefold/matrix"
)

func benchmarkProduct[T matrix.Float](b *testing.B) {
	for _, s := range [][3]int{{1, 3072, 800}, {16, 16, 16}, {32, 32, 1000}, {64, 64, 64}, {100, 100, 100}, {200, 200, 200}, {100000, 128, 16}, {512, 128, 512}, {512, 512, 512}, {1024, 1024, 1024}, {2048, 2048, 2048}} {
		x := testkit.Normal[T](testkit.Random(1), s[0], s[1])
		y := testkit.Normal[T](testkit.Random(2), s[1], s[2])
		xt, yt := x.Transpose(), y.Transpose()
		for i, run := range []func(){func() { Mul(x, y) }, func() { MulT(x, yt) }, func() { TMul(xt, y) }} {
			b.Run(fmt.Sprint([]string{"Mul", "MulT", "TMul"}[i], s), func(b *testing.B) {
				for b.Loop() {
					run()
				}
				b.ReportMetric(float64(2*s[0]*s[1]*s[2]*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}

func BenchmarkProduct32(b *testing.B) { benchmarkProduct[float32](b) }
func BenchmarkProduct64(b *testing.B) { benchmarkProduct[float64](b) }

func BenchmarkFactorisations(b *testing.B) {
	for _, n := range []int{25, 100, 400, 1000} {
		a := positiveDefinite(n)
		factor := testkit.Must(NewCholesky(a))
		for i, run := range []func(){
			func() { testkit.Must(NewCholesky(a)) },
			func() { factor.Inverse() },
			func() { _, _, _ = EigenSym(a) },
		} {
			b.Run(fmt.Sprint([]string{"Cholesky", "Inverse", "EigenSym"}[i], n), func(b *testing.B) {
				for b.Loop() {
					run()
				}
			})
		}
	}
}

func benchmarkExp[T matrix.Float](b *testing.B) {
	source, x := testkit.Normal[T](testkit.Random(1), 1, 1000).Data, make([]T, 1000)
	for b.Loop() {
		copy(x, source)
		Exp(x)
	}
}

func BenchmarkExp32(b *testing.B) { benchmarkExp[float32](b) }
func BenchmarkExp64(b *testing.B) { benchmarkExp[float64](b) }
