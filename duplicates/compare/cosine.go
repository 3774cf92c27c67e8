package compare

import (
	"math"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// cosineBasis has a row for each of the lowest frequencies of the orthonormal cosine transform of so many values.
func cosineBasis(frequencies, values int) matrix.F32 {
	basis := matrix.New[float32](frequencies, values)
	for k := range frequencies {
		for i := range values {
			basis.Set(k, i, float32(math.Cos(math.Pi*float64(k)*(float64(i)+0.5)/float64(values))))
		}
		linalg.Normalize(basis.Row(k))
	}
	return basis
}

// cosineTransform takes a square whose rows lie stride apart, and fills in its coefficients, row after row.
func cosineTransform(basis matrix.F32, square []float32, stride int, coefficients []float32) {
	var room [side]float32
	down := room[:basis.Cols]
	for v := range basis.Rows {
		clear(down)
		// The rows are too short to repay a call of a vector kernel.
		for y, weight := range basis.Row(v) {
			for x, value := range square[y*stride:][:len(down)] {
				down[x] += weight * value
			}
		}
		for u := range basis.Rows {
			var sum float32
			for x, weight := range basis.Row(u)[:len(down)] {
				sum += weight * down[x]
			}
			coefficients[v*basis.Rows+u] = sum
		}
	}
}
