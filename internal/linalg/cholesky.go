package linalg

import (
	"errors"
	"math"

	"facefold/matrix"
)

// ErrNotPositiveDefinite reports a matrix with an eigenvalue that is not above zero, or a NaN.
var ErrNotPositiveDefinite = errors.New("the matrix is not positive definite")

// Cholesky is the factorisation a = L·Lᵀ of a positive definite matrix.
//
// Every step halves its triangle until it is a leaf, so that nearly all the
// work is in large products.
type Cholesky struct {
	upper matrix.F64 // Lᵀ, with leftovers below the diagonal
}

const leaf = 16

// NewCholesky factorises the symmetric matrix a.
func NewCholesky(a matrix.F64) (*Cholesky, error) { return CholeskyInPlace(a.Clone()) }

// CholeskyInPlace is [NewCholesky] in the memory of a, which it takes over. It reads only the upper triangle.
func CholeskyInPlace(a matrix.F64) (*Cholesky, error) {
	if !factorise(whole(a)) {
		return nil, ErrNotPositiveDefinite
	}
	return &Cholesky{a}, nil
}

// factorise replaces the upper triangle of a by Lᵀ. It works on that side
// because there each step is an operation on whole rows.
func factorise(a block[float64]) bool {
	if a.rows <= leaf {
		for i := range a.rows {
			row := a.row(i)
			if !(row[i] > 0) || math.IsInf(row[i], 1) {
				return false
			}
			Scale(1/math.Sqrt(row[i]), row[i:])
			for j := i + 1; j < a.rows; j++ {
				plainAxpy(-row[j], row[j:], a.row(j)[j:])
			}
		}
		return true
	}
	a11, a12, _, a22 := a.quarters(half(a.rows))
	if !factorise(a11) {
		return false
	}
	solveTriangle(a11.t(), a12)
	addUpperGram(a22, -1, a12.t())
	return factorise(a22)
}

// solveTriangle replaces b by t⁻¹·b. t is stored in an upper triangle, so it is lower when transposed.
func solveTriangle(t, b block[float64]) {
	if t.rows <= leaf {
		solveLeaf(t, b)
		return
	}
	at := half(t.rows)
	t11, t12, t21, t22 := t.quarters(at)
	b1, b2 := b.splitRows(at)
	if t.transposed {
		solveTriangle(t11, b1)
		addProduct(b2, -1, t21, b1)
		solveTriangle(t22, b2)
	} else {
		solveTriangle(t22, b2)
		addProduct(b1, -1, t12, b2)
		solveTriangle(t11, b1)
	}
}

func solveLeaf(t, b block[float64]) {
	down, across := t.steps()
	for step := range t.rows {
		i, from, to := step, 0, step
		if !t.transposed {
			i, from, to = t.rows-1-step, t.rows-step, t.rows
		}
		for j := from; j < to; j++ {
			Axpy(-t.data[i*down+j*across], b.row(j), b.row(i))
		}
		Scale(1/t.row(i)[i], b.row(i))
	}
}

// Solve returns a⁻¹·b.
func (c *Cholesky) Solve(b matrix.F64) matrix.F64 {
	x := c.SolveFactor(b)
	solveTriangle(whole(c.upper), whole(x))
	return x
}

// SolveFactor returns L⁻¹·b.
func (c *Cholesky) SolveFactor(b matrix.F64) matrix.F64 {
	if b.Rows != c.upper.Rows {
		panic("linalg: the right-hand side does not fit the factor")
	}
	x := b.Clone()
	solveTriangle(whole(c.upper).t(), whole(x))
	return x
}

// InverseFactor returns L⁻¹, which is lower triangular.
func (c *Cholesky) InverseFactor() matrix.F64 {
	return (&Cholesky{c.upper.Clone()}).IntoInverseFactor()
}

// IntoInverseFactor is [Cholesky.InverseFactor] in the memory of c, which is of no use afterwards.
func (c *Cholesky) IntoInverseFactor() matrix.F64 {
	invertFactor(whole(c.upper))
	return c.upper
}

// invertFactor replaces Lᵀ, in the upper triangle of x, by L⁻¹.
func invertFactor(x block[float64]) {
	if x.rows <= leaf {
		var memory [leaf * leaf]float64
		upper := block[float64]{rows: x.rows, cols: x.cols, stride: leaf, data: memory[:]}
		x.copyTo(upper)
		x.clear()
		for i := range x.rows {
			x.row(i)[i] = 1
		}
		solveLeaf(upper.t(), x)
		return
	}
	x11, x12, x21, x22 := x.quarters(half(x.rows))
	invertFactor(x11)
	x21.clear()
	addTimesLower(x21, -1, x12.t(), x11)
	solveTriangle(x22.t(), x21)
	x12.clear()
	invertFactor(x22)
}

// addTimesLower adds alpha·a·l to c, passing over most of the zeros of the lower triangular l.
func addTimesLower(c block[float64], alpha float64, a, l block[float64]) {
	if l.rows <= 64 {
		addProduct(c, alpha, a, l)
		return
	}
	at := half(l.rows)
	l11, _, l21, l22 := l.quarters(at)
	a1, a2 := a.splitCols(at)
	c1, c2 := c.splitCols(at)
	addTimesLower(c1, alpha, a1, l11)
	addProduct(c1, alpha, a2, l21)
	addTimesLower(c2, alpha, a2, l22)
}

// Inverse returns a⁻¹ = L⁻ᵀ·L⁻¹.
func (c *Cholesky) Inverse() matrix.F64 {
	inverse := c.InverseFactor()
	ScatterLower(inverse)
	return inverse
}

// ScatterLower replaces the lower triangular x by xᵀ·x.
func ScatterLower(x matrix.F64) { scatterLower(whole(x)) }

func scatterLower(x block[float64]) {
	if x.rows <= 32 {
		whole(gram(x.t())).copyTo(x)
		return
	}
	x11, x12, x21, x22 := x.quarters(half(x.rows))
	scatterLower(x11)
	addUpperGram(x11, 1, x21.t())
	mirror(x11)
	addTimesLower(x12, 1, x21.t(), x22)
	x12.t().copyTo(x21)
	scatterLower(x22)
}

// LogDet returns the natural logarithm of a's determinant.
func (c *Cholesky) LogDet() (sum float64) {
	for i := range c.upper.Rows {
		sum += 2 * math.Log(c.upper.At(i, i))
	}
	return sum
}
