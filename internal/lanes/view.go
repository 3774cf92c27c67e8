//go:build goexperiment.simd && (amd64 || arm64)

package lanes

import "unsafe"

// F32s views x as vectors, as far as it fills whole ones.
func F32s(x []float32) []F32 {
	n := uint(len(x)) / Width32
	return (*(*[]F32)(unsafe.Pointer(&x)))[:n:n]
}

// F64s views x as vectors, as far as it fills whole ones.
func F64s(x []float64) []F64 {
	n := uint(len(x)) / Width64
	return (*(*[]F64)(unsafe.Pointer(&x)))[:n:n]
}

// Half is as many float32 as a vector of float64 has lanes.
type Half = [Width64]float32

// Halves views x in halves of vectors, as far as it fills whole ones.
func Halves(x []float32) []Half {
	n := uint(len(x)) / Width64
	return (*(*[]Half)(unsafe.Pointer(&x)))[:n:n]
}
