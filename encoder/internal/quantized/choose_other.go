//go:build !(amd64 || arm64) || !goexperiment.simd

package quantized

// vectorKernels lists those that this CPU can run, the fastest last.
func vectorKernels() []kernels { return nil }
