//go:build goexperiment.simd

package linalg

import (
	"simd/archsimd"
	"unsafe"

	"facefold/matrix"
)

// wideRows is the height of a tile on AVX-512.
const wideRows = 8

// wideTiler returns the kernels for AVX-512, or nil. They give the same bits as the narrow ones.
func wideTiler[T matrix.Float]() *tiler[T] {
	if !archsimd.X86.AVX512() {
		return nil
	}
	return either[T](&wide32, &wide64)
}

var wide32, wide64 = newWideTiler(addWideTile32), newWideTiler(addWideTile64)

func newWideTiler[T matrix.Float](kernel func(c *T, stride int, alpha *T, a *T, down, across int, panel *T, depth int)) tiler[T] {
	return tiler[T]{
		rows: wideRows, width: 64 / int(unsafe.Sizeof(T(0))),
		// The kernel reads whole rows where they lie.
		band: func(memory []T, a block[T]) block[T] {
			rows, inner := a.shape()
			if rows == wideRows && !a.transposed {
				return a
			}
			columns := block[T]{rows: inner, cols: wideRows, stride: wideRows, data: memory[:inner*wideRows]}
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
func addWideTile32(c *float32, stride int, alpha, a *float32, down, across int, panel *float32, depth int)

//go:noescape
func addWideTile64(c *float64, stride int, alpha, a *float64, down, across int, panel *float64, depth int)
