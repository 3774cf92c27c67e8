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
	return all
}
