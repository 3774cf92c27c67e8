//go:build goexperiment.simd

package neighbors

import (
	"simd/archsimd"
	"unsafe"
)

func (b *band) prepare() {}

// filter is [plainFilter] on NEON, a row at a time.
func filter(b *band, panels []panel) (at int, hits uint32) {
	for at := range panels {
		p := &panels[at]
		for r, code := range b.codes {
			var s0, s1, s2, s3, s4, s5, s6, s7 archsimd.Int32x4 // by slot
			for w := range code {
				x := archsimd.BroadcastUint64x2(*(*uint64)(unsafe.Pointer(&code[w]))).ReshapeToUint16s().BitsToInt16()
				pairs := (*[4][8]int16)(unsafe.Pointer(&p.words[w]))
				y0, y1 := archsimd.LoadInt16x8Array(&pairs[0]), archsimd.LoadInt16x8Array(&pairs[1])
				y2, y3 := archsimd.LoadInt16x8Array(&pairs[2]), archsimd.LoadInt16x8Array(&pairs[3])
				s0, s1 = s0.Add(x.MulWidenLo(y0)), s1.Add(x.HiToLo().MulWidenLo(y0.HiToLo()))
				s2, s3 = s2.Add(x.MulWidenLo(y1)), s3.Add(x.HiToLo().MulWidenLo(y1.HiToLo()))
				s4, s5 = s4.Add(x.MulWidenLo(y2)), s5.Add(x.HiToLo().MulWidenLo(y2.HiToLo()))
				s6, s7 = s6.Add(x.MulWidenLo(y3)), s7.Add(x.HiToLo().MulWidenLo(y3.HiToLo()))
			}
			var dots [tileCols]int32
			s0.ConcatAddPairs(s1).ConcatAddPairs(s4.ConcatAddPairs(s5)).Store(dots[:4])
			s2.ConcatAddPairs(s3).ConcatAddPairs(s6.ConcatAddPairs(s7)).Store(dots[4:])
			for c, dot := range dots {
				if b.norms[r]+p.norms[c]-2*dot <= max(b.limits[r], p.limits[c]) {
					hits |= 1 << (r*tileCols + c)
				}
			}
		}
		if hits != 0 {
			return at, hits
		}
	}
	return 0, 0
}
