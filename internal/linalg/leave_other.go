//go:build goexperiment.simd && !amd64

package linalg

func leaveVectorCode() {}
