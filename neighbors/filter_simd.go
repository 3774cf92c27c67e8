//go:build goexperiment.simd && (amd64 || arm64)

package neighbors

import (
	"unsafe"

	"facefold/internal/lanes"
)

const tileCols = 2 * lanes.Width32

// filter is [plainFilter] on vectors.
func filter(b *band, p *panel) uint64 {
	if !lanes.Available {
		return plainFilter(b, p)
	}
	var s00, s01, s10, s11, s20, s21, s30, s31 lanes.I32
	words := p.words
	x0, x1, x2, x3 := b.codes[0][:len(words)], b.codes[1][:len(words)], b.codes[2][:len(words)], b.codes[3][:len(words)]
	y := (*int32)(unsafe.Pointer(unsafe.SliceData(words)))
	for w := range words {
		y0, y1 := lanes.LoadI32(y, w*tileCols), lanes.LoadI32(y, w*tileCols+lanes.Width32)
		x := lanes.AllI32(x0[w])
		s00, s01 = s00.Add(lanes.DotPairs(x, y0)), s01.Add(lanes.DotPairs(x, y1))
		x = lanes.AllI32(x1[w])
		s10, s11 = s10.Add(lanes.DotPairs(x, y0)), s11.Add(lanes.DotPairs(x, y1))
		x = lanes.AllI32(x2[w])
		s20, s21 = s20.Add(lanes.DotPairs(x, y0)), s21.Add(lanes.DotPairs(x, y1))
		x = lanes.AllI32(x3[w])
		s30, s31 = s30.Add(lanes.DotPairs(x, y0)), s31.Add(lanes.DotPairs(x, y1))
	}
	norms0, norms1 := lanes.LoadI32(&p.norms[0], 0), lanes.LoadI32(&p.norms[0], lanes.Width32)
	limits0, limits1 := lanes.LoadI32(&p.limits[0], 0), lanes.LoadI32(&p.limits[0], lanes.Width32)
	misses := func(r int, dots0, dots1 lanes.I32) uint64 {
		norm, limit := lanes.AllI32(b.norms[r]), lanes.AllI32(b.limits[r])
		left := lanes.Above(norms0.Add(norm).Sub(dots0.Add(dots0)), limits0.Max(limit))
		right := lanes.Above(norms1.Add(norm).Sub(dots1.Add(dots1)), limits1.Max(limit))
		return (left | right<<lanes.Width32) << (r * tileCols)
	}
	all := misses(0, s00, s01) | misses(1, s10, s11) | misses(2, s20, s21) | misses(3, s30, s31)
	lanes.Leave()
	return all ^ (1<<(tileRows*tileCols) - 1)
}
