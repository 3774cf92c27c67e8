//go:build !goexperiment.simd || !(amd64 || arm64)

package convnet

var filter, raise = plainFilter, plainRaise

func (c *Channelwise) inPlace(x []float32) { c.plainInPlace(x) }
