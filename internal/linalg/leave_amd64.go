//go:build goexperiment.simd

package linalg

import "simd/archsimd"

// leaveVectorCode clears the upper halves of the vector registers. While they
// hold values, Intel CPUs run Go's scalar arithmetic slowly.
func leaveVectorCode() {
	if archsimd.X86.AVX() {
		archsimd.ClearAVXUpperBits()
	}
}
