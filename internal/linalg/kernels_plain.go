//go:build !goexperiment.simd || !(amd64 || arm64)

package linalg

import "facefold/matrix"

var (
	dot32, dot64      = plainDot[float32], plainDot[float64]
	axpy32, axpy64    = plainAxpy[float32], plainAxpy[float64]
	exp32, exp64      = plainExp[float32], plainExp[float64]
	squaredDistance32 = plainSquaredDistance
	rotateStrip       = plainRotateStrip
	widen, narrow     = plainWiden, plainNarrow
	scale64           = plainScale[float64]
	subtract          = plainSubtract
	standardize       = plainStandardize
	standardize32     = plainStandardize32
	tally, highest    = plainTally, plainHighest
)

func vectorTiler[T matrix.Float]() *tiler[T] { return plainTiler[T]() }

func sparseRow(dst []float64, own Term, scale float64, terms []Term, x []float64) {
	plainSparseRow(dst, own, scale, terms, x)
}
