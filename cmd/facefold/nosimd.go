//go:build !goexperiment.simd

package main

// Without SIMD the program would be 35 times slower, so it does not compile.
// The compiler quotes this text in its complaint.
const _ int = "facefold needs SIMD. Run: make build (or GOEXPERIMENT=simd go build -tags nodynamic ./cmd/facefold)"
