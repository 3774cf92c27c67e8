package linalg

import (
	"math"
	"slices"

	"facefold/internal/seq"
	"facefold/matrix"
)

// Dot returns Σ x[i]·y[i]. y is at least as long as x.
func Dot[T matrix.Float](x, y []T) T {
	y = y[:len(x)]
	if x, ok := any(x).([]float32); ok {
		return T(dot32(x, any(y).([]float32)))
	}
	return T(dot64(any(x).([]float64), any(y).([]float64)))
}

// Axpy adds alpha·x to y, which is at least as long as x.
func Axpy[T matrix.Float](alpha T, x, y []T) {
	y = y[:len(x)]
	if x, ok := any(x).([]float32); ok {
		axpy32(float32(alpha), x, any(y).([]float32))
		return
	}
	axpy64(float64(alpha), any(x).([]float64), any(y).([]float64))
}

// Exp replaces each x[i] by its exponential, to within a few roundings. Results
// too near the ends of the type's range become 0 or +Inf, never subnormal.
func Exp[T matrix.Float](x []T) {
	if x, ok := any(x).([]float32); ok {
		exp32(x)
		return
	}
	exp64(any(x).([]float64))
}

// SquaredDistance returns ‖x − y‖², from the differences, so that it stays
// accurate for vectors that are nearly equal or far from the origin.
func SquaredDistance(x, y []float32) float32 { return squaredDistance32(x, y[:len(x)]) }

// Scale multiplies x by alpha.
func Scale[T matrix.Float](alpha T, x []T) {
	if x, ok := any(x).([]float64); ok {
		scale64(float64(alpha), x)
		return
	}
	plainScale(alpha, x)
}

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

// Centred returns a copy of m, less the mean of its rows.
func Centred(m matrix.F64) matrix.F64 {
	m = m.Clone()
	AddToRows(m, -1, ColumnMeans(m))
	return m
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
