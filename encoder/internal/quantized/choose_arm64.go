//go:build goexperiment.simd

package quantized

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// vectorKernels lists those that this CPU can run, the fastest last.
func vectorKernels() []kernels {
	if cpu.ARM64.HasASIMDDP || runtime.GOOS == "darwin" { // every Mac has the dot product
		return []kernels{narrow(multiplyNEON)}
	}
	return nil
}

// multiplyNEON is in assembly, since Go has no intrinsic for its product.
//
//go:noescape
func multiplyNEON(sums [][Panel]float32, x []inputChunk, t *tile)
