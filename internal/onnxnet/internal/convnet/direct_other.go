//go:build !goexperiment.simd || !amd64

package convnet

import "facefold/matrix"

func newDirect(*Conv, matrix.F32) Sliding { return nil }

func (*Depthwise) directFill(int) lineFiller { return nil }
