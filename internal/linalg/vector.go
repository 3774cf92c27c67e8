package linalg

import "facefold/matrix"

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
	for i := range x {
		x[i] *= alpha
	}
}
