//go:build goexperiment.simd

package linalg

// CheckSIMD reports a build that would run many times slower than it should.
func CheckSIMD() error { return nil }
