//go:build !amd64 || !goexperiment.simd

package linalg

import "facefold/matrix"

func assemblyTiler[T matrix.Float]() *tiler[T] { return nil }
