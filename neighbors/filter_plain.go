//go:build !goexperiment.simd || !(amd64 || arm64)

package neighbors

const tileCols = 16

var filter = plainFilter
