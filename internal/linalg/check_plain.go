//go:build !goexperiment.simd

package linalg

import "errors"

// CheckSIMD reports a build that would run many times slower than it should.
func CheckSIMD() error {
	return errors.New("this build has no SIMD and runs about 35 times slower: build it with `make build`, or set GOEXPERIMENT=simd")
}
