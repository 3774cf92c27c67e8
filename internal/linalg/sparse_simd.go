//go:build goexperiment.simd && (amd64 || arm64)

package linalg

import (
	"unsafe"

	"facefold/internal/lanes"
)

// sparseRow sums four vectors of columns at a time in registers. At the end of
// a row the vectors overlap, which computes some columns twice and needs no tail.
func sparseRow(dst []float64, own Term, scale float64, terms []Term, x []float64) {
	const width = lanes.Width64
	columns := len(dst)
	if !lanes.Available || columns < width {
		plainSparseRow(dst, own, scale, terms, x)
		return
	}
	at := func(row []float64, j int) *lanes.F64 {
		return (*lanes.F64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(row)), 8*j))
	}
	last := columns - width
	for from := 0; from < columns; from += 4 * width {
		a, b, c, d := min(from, last), min(from+width, last), min(from+2*width, last), min(from+3*width, last)
		var s0, s1, s2, s3 lanes.F64
		for _, term := range terms {
			row, weight := x[int(term.Index)*columns:][:columns:columns], lanes.AllF64(term.Weight)
			s0, s1, s2, s3 = at(row, a).MulAdd(weight, s0), at(row, b).MulAdd(weight, s1), at(row, c).MulAdd(weight, s2), at(row, d).MulAdd(weight, s3)
		}
		row, weight, factor := x[int(own.Index)*columns:][:columns:columns], lanes.AllF64(own.Weight), lanes.AllF64(scale)
		*at(dst, a), *at(dst, b) = at(row, a).MulAdd(weight, s0.Mul(factor)), at(row, b).MulAdd(weight, s1.Mul(factor))
		*at(dst, c), *at(dst, d) = at(row, c).MulAdd(weight, s2.Mul(factor)), at(row, d).MulAdd(weight, s3.Mul(factor))
	}
	lanes.Leave()
}
