package gp

import (
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// BlockTriangular is a matrix M cut into bands of rows, each without its
// trailing columns of zeros. That halves the work and the file for a triangular one.
type BlockTriangular []matrix.F64

// NewBlockTriangular returns a copy of m in bands.
func NewBlockTriangular(m matrix.F64) (bands BlockTriangular) {
	height := max(128, m.Rows/12)
	for top := 0; top < m.Rows; top += height {
		band, width := m.Slice(top, min(top+height, m.Rows)), 1
		for i := range band.Rows {
			for j := band.Cols; j > width; j-- {
				if band.At(i, j-1) != 0 {
					width = j
				}
			}
		}
		bands = append(bands, band.Columns(0, width))
	}
	return bands
}

// Times returns b·Mᵀ. M must have a band.
func (m BlockTriangular) Times(b matrix.F64) matrix.F64 {
	return matrix.Beside(seq.Map(m, func(band matrix.F64) matrix.F64 { return timesBand(b, band) })...)
}

func timesBand(b, band matrix.F64) matrix.F64 {
	if band.Cols < b.Cols {
		b = b.Columns(0, band.Cols)
	}
	return linalg.MulT(b, band)
}

// addSquares adds sign·‖M·bᵢ‖² to each total.
func (m BlockTriangular) addSquares(sign float64, b matrix.F64, totals []float64) {
	for _, band := range m {
		linalg.Axpy(sign, linalg.SquaredNorms(timesBand(b, band)), totals)
	}
}
