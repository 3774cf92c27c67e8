package linalg

import (
	"math"
	"slices"

	"facefold/internal/seq"
	"facefold/matrix"
)

// Ones returns a column of n ones.
func Ones(n int) matrix.F64 { return matrix.Column(slices.Repeat([]float64{1}, n)) }

// Normalize scales x to length 1 in place, unless it is zero, and returns it.
func Normalize[T matrix.Float](x []T) []T {
	if length := math.Sqrt(float64(Dot(x, x))); length > 0 {
		Scale(T(1/length), x)
	}
	return x
}

// ColumnMeans returns the mean of the rows.
func ColumnMeans(m matrix.F64) []float64 {
	means := make([]float64, m.Cols)
	for i := range m.Rows {
		Axpy(1/float64(m.Rows), m.Row(i), means)
	}
	return means
}

// AddToRows adds scale·offset to every row of m.
func AddToRows[T matrix.Float](m matrix.Dense[T], scale T, offset []T) {
	for i := range m.Rows {
		Axpy(scale, offset, m.Row(i))
	}
}

// ScaleRows returns a copy of m with row i multiplied by factor(i).
func ScaleRows(m matrix.F64, factor func(i int) float64) matrix.F64 {
	m = m.Clone()
	for i := range m.Rows {
		Scale(factor(i), m.Row(i))
	}
	return m
}

// AddToDiagonal adds amount(i) to element i of the diagonal.
func AddToDiagonal(m matrix.F64, amount func(i int) float64) {
	for i := range m.Rows {
		m.Data[i*m.Cols+i] += amount(i)
	}
}

// SquaredNorms returns the squared length of each row.
func SquaredNorms[T matrix.Float](m matrix.Dense[T]) []float64 {
	return seq.Tabulate(m.Rows, func(i int) float64 { return float64(Dot(m.Row(i), m.Row(i))) })
}
