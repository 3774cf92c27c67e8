package linalg

import (
	"math"

	"facefold/matrix"
)

// reduce writes the symmetric a as Q·T·Qᵀ with T tridiagonal, by Householder
// reflections I − u·uᵀ that clear its rows from the last one up. Row i of reflectors starts with the i elements of its u.
//
// A reflection changes a by −u·wᵀ − w·uᵀ, where w follows from a·u. That change is
// put off until the next reflection needs its own a·u, so each step reads a once.
func reduce(a matrix.F64) (diagonal, offDiagonal []float64, reflectors matrix.F64) {
	n := a.Rows
	a = a.Clone()
	diagonal, offDiagonal = make([]float64, n), make([]float64, max(n-1, 0))
	u, w, nextW := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := n - 1; i >= 0; i-- {
		row := a.Row(i)[:i+1]
		Axpy(-u[i], w[:i+1], row)
		Axpy(-w[i], u[:i+1], row)
		diagonal[i] = row[i]
		if i == 0 {
			break
		}
		nextU := row[:i]
		offDiagonal[i-1] = makeReflector(nextU)
		clear(nextW)
		for r := range i {
			line := a.Row(r)[:r+1]
			Axpy(-u[r], w[:r+1], line)
			Axpy(-w[r], u[:r+1], line)
			nextW[r] += Dot(line, nextU)
			Axpy(nextU[r], line[:r], nextW)
		}
		Axpy(-Dot(nextU, nextW)/2, nextU, nextW)
		u, w, nextW = nextU, nextW, w
	}
	return diagonal, offDiagonal, a
}

// makeReflector replaces x by the u for which (I − u·uᵀ)·x is zero but for its
// last element, and returns that element.
func makeReflector(x []float64) float64 {
	last, largest := len(x)-1, 0.0
	for _, value := range x {
		if value = math.Abs(value); !(value <= largest) {
			largest = value
		}
	}
	if largest < 1e-290 {
		clear(x)
		return 0
	}
	Scale(1/largest, x) // so that the squares neither overflow nor vanish
	norm := math.Copysign(math.Sqrt(Dot(x, x)), x[last])
	x[last] += norm
	Scale(1/math.Sqrt(norm*x[last]), x)
	return -norm * largest
}

// reflect multiplies each row of vectors by Qᵀ.
func reflect(reflectors, vectors matrix.F64) {
	for i := reflectors.Rows - 1; i > 0; i-- {
		u := reflectors.Row(i)[:i]
		for r := range vectors.Rows {
			Axpy(-Dot(u, vectors.Row(r)), u, vectors.Row(r))
		}
	}
}
