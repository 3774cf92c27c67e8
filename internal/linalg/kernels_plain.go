//go:build !goexperiment.simd

package linalg

import "errors"

// CheckSIMD reports a build that would run many times slower than it should.
func CheckSIMD() error {
	return errors.New("this build has no SIMD and runs about 35 times slower: build it with `make build`, or set GOEXPERIMENT=simd")
}

var (
	dot32, dot64      = plainDot[float32], plainDot[float64]
	axpy32, axpy64    = plainAxpy[float32], plainAxpy[float64]
	exp32, exp64      = plainExp[float32], plainExp[float64]
	squaredDistance32 = plainSquaredDistance
)
