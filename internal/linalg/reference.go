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

func plainScale[T matrix.Float](alpha T, x []T) {
	for i := range x {
		x[i] *= alpha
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

// Term is one entry in a row of a sparse matrix.
type Term struct {
	Index  int32
	Weight float64
}

// SparseRow writes one row of a sparse product over dst:
// own.Weight·x[own.Index] + scale·Σ term.Weight·x[term.Index], over the rows of x.
func SparseRow(dst []float64, own Term, scale float64, terms []Term, x matrix.F64) {
	sparseRow(dst[:x.Cols], own, scale, terms, x.Data)
}

func plainSparseRow(dst []float64, own Term, scale float64, terms []Term, x []float64) {
	for j := range dst {
		sum := 0.0
		for _, term := range terms {
			sum += term.Weight * x[int(term.Index)*len(dst)+j]
		}
		dst[j] = own.Weight*x[int(own.Index)*len(dst)+j] + scale*sum
	}
}
