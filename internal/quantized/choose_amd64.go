//go:build goexperiment.simd

package quantized

import "simd/archsimd"

// vectorKernels lists those that this CPU can run, the fastest last.
func vectorKernels() []kernels {
	if !archsimd.X86.AVX2() || !archsimd.X86.FMA() {
		return nil
	}
	return []kernels{{quantizeAVX2, multiplyAVX2, finishAVX2}}
}
