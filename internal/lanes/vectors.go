//go:build goexperiment.simd && (amd64 || arm64)

package lanes

import "unsafe"

func array32[T float32 | int32](p *T, i int) *[Width32]T {
	return (*[Width32]T)(unsafe.Add(unsafe.Pointer(p), 4*i))
}

func array64(p *float64, i int) *[Width64]float64 {
	return (*[Width64]float64)(unsafe.Add(unsafe.Pointer(p), 8*i))
}

// StoreF32 writes v from p[i] on.
func StoreF32(p *float32, i int, v F32) { v.StoreArray(array32(p, i)) }

// StoreF64 writes v from p[i] on.
func StoreF64(p *float64, i int, v F64) { v.StoreArray(array64(p, i)) }
