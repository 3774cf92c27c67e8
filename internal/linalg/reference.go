package linalg

import (
	"math"

	"facefold/matrix"
)

// These loops define the kernels. Builds without SIMD run them, and the tests
// compare the vector forms with them.

func plainDot[T matrix.Float](x, y []T) (sum T) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

func plainAxpy[T matrix.Float](alpha T, x, y []T) {
	for i := range x {
		y[i] += alpha * x[i]
	}
}

func plainExp[T matrix.Float](x []T) {
	for i := range x {
		x[i] = T(math.Exp(float64(x[i])))
	}
}

func plainSquaredDistance(x, y []float32) (sum float32) {
	for i := range x {
		sum += (x[i] - y[i]) * (x[i] - y[i])
	}
	return sum
}

func plainRotateStrip(strip []float64, turns []turn) {
	for i, t := range turns {
		x, y := strip[i*stripWidth:][:stripWidth], strip[(i+1)*stripWidth:][:stripWidth]
		for j := range x {
			x[j], y[j] = t.cos*x[j]+t.sin*y[j], t.cos*y[j]-t.sin*x[j]
		}
	}
}
