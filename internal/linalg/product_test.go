package linalg

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"facefold/internal/testkit"
	"facefold/matrix"
)

func dense[T matrix.Float](m matrix.Dense[T]) *mat.Dense {
	return mat.NewDense(m.Rows, m.Cols, matrix.Convert[float64](m).Data)
}

func oracleProduct(a, b mat.Matrix) []float64 {
	var c mat.Dense
	c.Mul(a, b)
	return c.RawMatrix().Data
}

func checkProducts[T matrix.Float](t *testing.T, tolerance float64) {
	random := testkit.Random(1)
	shapes := [][3]int{{1, 3072, 80}, {300, 200, 1}, {300, 200, 3}, {2, 300, 500}, {150, 170, 190}, {2100, 40, 130}, {130, 40, 2100}, {140, 2100, 130}, {260, 300, 270}}
	for range 60 {
		shapes = append(shapes, [3]int{1 + random.IntN(40), 1 + random.IntN(40), 1 + random.IntN(40)})
	}
	for _, shape := range shapes {
		a, b := testkit.Normal[T](random, shape[0], shape[1]), testkit.Normal[T](random, shape[1], shape[2])
		want := oracleProduct(dense(a), dense(b))
		same := func(what string, got matrix.Dense[T]) {
			testkit.Close(t, what, matrix.Convert[float64](got).Data, want, tolerance)
		}
		same("Mul", Mul(a, b))
		same("MulT", MulT(a, b.Transpose()))
		same("TMul", TMul(a.Transpose(), b))
		if a.Rows < 1000 {
			want = oracleProduct(dense(a), dense(a).T())
			same("Gram", Gram(a))
			same("Scatter", Scatter(a.Transpose()))
		}
	}
}

func TestProductsMatchGonum(t *testing.T) {
	checkProducts[float32](t, 1e-5)
	checkProducts[float64](t, 1e-13)
}

func TestEmptyProducts(t *testing.T) {
	testkit.Close(t, "no inner terms", Mul(matrix.New[float64](2, 0), matrix.New[float64](0, 3)).Data, make([]float64, 6), 0)
	testkit.Close(t, "no columns", Gram(matrix.New[float32](200, 0)).Data, make([]float32, 200*200), 0)
	if got := MulT(matrix.New[float32](0, 4), matrix.New[float32](3, 4)); got.Rows != 0 || got.Cols != 3 {
		t.Errorf("shape %d×%d, want 0×3", got.Rows, got.Cols)
	}
}

func TestNarrowTilesAndBackendMatchGonum(t *testing.T) {
	random := testkit.Random(5)
	for _, s := range [][3]int{{37, 131, 69}, {2100, 20, 30}, {30, 20, 2100}, {20, 2100, 30}} {
		a, b := testkit.Normal[float64](random, s[0], s[1]), testkit.Normal[float64](random, s[1], s[2])
		for _, add := range []func(c block[float64], alpha float64, a, b block[float64]){plainTiler[float64]().addProduct, vectorTiler[float64]().addProduct, addProductOnBackend[float64]} {
			c := matrix.New[float64](a.Rows, b.Cols)
			add(whole(c), 3, whole(a.Transpose()).t(), whole(b))
			add(whole(c), -2, whole(a), whole(b.Transpose()).t())
			testkit.Close(t, "3·a·b − 2·a·b", c.Data, oracleProduct(dense(a), dense(b)), 1e-13)
		}
	}
}
