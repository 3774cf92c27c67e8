//go:build goexperiment.simd

package linalg

import (
	"simd/archsimd"
	"unsafe"

	"facefold/internal/lanes"
	"facefold/matrix"
)

// assemblyTiler returns the kernels for AVX-512 or AVX2, or nil. They give the same bits as those written in Go.
func assemblyTiler[T matrix.Float]() *tiler[T] {
	switch {
	case archsimd.X86.AVX512():
		return either[T](&avx512Tiler32, &avx512Tiler64)
	case lanes.Available:
		return either[T](&avx2Tiler32, &avx2Tiler64)
	}
	return nil
}

// A tile is as high as the vector registers allow.
var (
	avx512Tiler32 = newAssemblyTiler(8, 64, addAVX512Tile32)
	avx512Tiler64 = newAssemblyTiler(8, 64, addAVX512Tile64)
	avx2Tiler32   = newAssemblyTiler(6, 32, addAVX2Tile32)
	avx2Tiler64   = newAssemblyTiler(6, 32, addAVX2Tile64)
)

func newAssemblyTiler[T matrix.Float](
	height, vectorBytes int,
	kernel func(c *T, stride int, alpha *T, a *T, down, across int, panel *T, depth int),
) tiler[T] {
	return tiler[T]{
		rows: height, width: vectorBytes / int(unsafe.Sizeof(T(0))),
		// The kernel reads whole rows where they lie.
		band: func(memory []T, a block[T]) block[T] {
			rows, inner := a.shape()
			if rows == height && !a.transposed {
				return a
			}
			columns := block[T]{rows: inner, cols: height, stride: height, data: memory[:inner*height]}
			a.t().copyTo(columns)
			return columns.t()
		},
		addTile: func(c []T, stride int, alpha *T, band *block[T], panel []T) {
			_, inner := band.shape()
			down, across := band.steps()
			kernel(&c[0], stride, alpha, &band.data[0], down, across, &panel[0], inner)
		},
	}
}

// These are in assembly, since Go's compiler does not fold a broadcast into its load.

//go:noescape
func addAVX512Tile32(c *float32, stride int, alpha, a *float32, down, across int, panel *float32, depth int)

//go:noescape
func addAVX512Tile64(c *float64, stride int, alpha, a *float64, down, across int, panel *float64, depth int)

//go:noescape
func addAVX2Tile32(c *float32, stride int, alpha, a *float32, down, across int, panel *float32, depth int)

//go:noescape
func addAVX2Tile64(c *float64, stride int, alpha, a *float64, down, across int, panel *float64, depth int)
