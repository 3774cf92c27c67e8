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
