//go:build !goexperiment.simd || !amd64

package scaledjpeg

// inverseVectors leaves every block to the plain loop.
func inverseVectors([]uint8, int, []int16, *[64]int32, int) int { return 0 }
