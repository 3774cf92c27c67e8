package plane

import (
	"math"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// CosineBasis has a row for each of the lowest frequencies of the orthonormal cosine transform of so many values.
func CosineBasis(frequencies, values int) matrix.F32 {
	basis := matrix.New[float32](frequencies, values)
	for k := range frequencies {
		for i := range values {
			basis.Set(k, i, float32(math.Cos(math.Pi*float64(k)*(float64(i)+0.5)/float64(values))))
		}
		linalg.Normalize(basis.Row(k))
	}
	return basis
}

// CosineBlocks cuts the plane into squares of the basis's side, the first of which starts so many pixels from the
// corner. It returns the coefficients of one square after another, each row after row.
func (p Plane) CosineBlocks(basis matrix.F32, offset int) []float32 {
	frequencies, side := basis.Rows, basis.Cols
	// Both passes go down the columns, since long rows suit the vector kernels.
	both := p.cosineDown(basis, offset).transposed().cosineDown(basis, offset)
	across, down := (p.Width-offset)/side, (p.Height-offset)/side
	coefficients := make([]float32, 0, across*down*frequencies*frequencies)
	for y := range down {
		for x := range across {
			for v := range frequencies {
				for u := range frequencies {
					coefficients = append(coefficients, both.Pix[(x*frequencies+u)*both.Width+y*frequencies+v])
				}
			}
		}
	}
	return coefficients
}

func (p Plane) cosineDown(basis matrix.F32, offset int) Plane {
	transformed := New(p.Width, max(p.Height-offset, 0)/basis.Cols*basis.Rows)
	for row := range transformed.Height {
		top := offset + row/basis.Rows*basis.Cols
		for y, weight := range basis.Row(row % basis.Rows) {
			linalg.Axpy(weight, p.Row(top+y), transformed.Row(row))
		}
	}
	return transformed
}
