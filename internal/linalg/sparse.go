package linalg

import "facefold/matrix"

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
