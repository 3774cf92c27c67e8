//go:build goexperiment.simd

package quantized

import "simd/archsimd"

// vectorKernels lists those that this CPU can run, the fastest last.
func vectorKernels() []kernels {
	if !archsimd.X86.AVX2() || !archsimd.X86.FMA() {
		return nil
	}
	all := []kernels{{quantizeAVX2, multiplyAVX2, finishAVX2}}
	if archsimd.X86.AVX512() {
		all = append(all, kernels{quantizeAVX2, multiplyAVX512, finishAVX2})
	}
	if archsimd.X86.AVX512() && archsimd.X86.AVX512VNNI() {
		all = append(all, kernels{quantizeAVX2, multiplyVNNI, finishAVX2})
	}
	return all
}

// multiplyVNNI gives the same bits as [multiplyAVX2]. It is in assembly, since Go has no intrinsic for its product.
//
//go:noescape
func multiplyVNNI(sums [][Panel]float32, x []inputChunk, t *tile)
