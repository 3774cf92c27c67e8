//go:build !goexperiment.simd || !(amd64 || arm64)

package neighbors

func (b *band) prepare() {}

var filter = plainFilter
