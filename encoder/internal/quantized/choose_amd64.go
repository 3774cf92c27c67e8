//go:build goexperiment.simd

package quantized

import "simd/archsimd"

// vectorKernels lists those that this CPU can run, the fastest last.
func vectorKernels() []kernels {
	if !archsimd.X86.AVX2() || !archsimd.X86.FMA() {
		return nil
	}
	all := []kernels{narrow(multiplyAVX2)}
	if archsimd.X86.AVXVNNI() {
		all = append(all, narrow(multiplyNarrowVNNI))
	}
	if archsimd.X86.AVX512() {
		all = append(all, wide(multiplyAVX512))
	}
	if archsimd.X86.AVX512() && archsimd.X86.AVX512VNNI() {
		all = append(all, wide(multiplyVNNI))
	}
	return all
}

// multiplyVNNI gives the same bits as [multiplyAVX2]. It is in assembly, since Go has no intrinsic for its product.
//
//go:noescape
func multiplyVNNI(sums [][Panel]float32, x []inputChunk, t *tile)

// multiplyNarrowVNNI is [multiplyVNNI] on the 256 bits of AVX-VNNI.
//
//go:noescape
func multiplyNarrowVNNI(sums [][Panel]float32, x []inputChunk, t *tile)
