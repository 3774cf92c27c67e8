//go:build goexperiment.simd

package neighbors

import (
	"simd/archsimd"
	"slices"
	"unsafe"

	"facefold/internal/lanes"
)

var hasVNNI = archsimd.X86.AVX512() && archsimd.X86.AVX512VNNI()

// filterVNNI is in assembly, since Go has no intrinsic for its product.
//
//go:noescape
func filterVNNI(b *band, panels []panel) (at int, hits uint32)

// prepare readies a band whose codes have been set.
func (b *band) prepare() {
	if !lanes.Available || hasVNNI {
		return
	}
	spread := slices.Grow(b.spread[:0], len(b.codes[0]))[:len(b.codes[0])]
	b.spread = spread
	x0, x1, x2, x3 := b.codes[0][:len(spread)], b.codes[1][:len(spread)], b.codes[2][:len(spread)], b.codes[3][:len(spread)]
	for w := range spread {
		out := &spread[w]
		archsimd.BroadcastUint64x4(*(*uint64)(unsafe.Pointer(&x0[w]))).ReshapeToUint16s().BitsToInt16().StoreArray(&out[0])
		archsimd.BroadcastUint64x4(*(*uint64)(unsafe.Pointer(&x1[w]))).ReshapeToUint16s().BitsToInt16().StoreArray(&out[1])
		archsimd.BroadcastUint64x4(*(*uint64)(unsafe.Pointer(&x2[w]))).ReshapeToUint16s().BitsToInt16().StoreArray(&out[2])
		archsimd.BroadcastUint64x4(*(*uint64)(unsafe.Pointer(&x3[w]))).ReshapeToUint16s().BitsToInt16().StoreArray(&out[3])
	}
	lanes.Leave()
}

// filter is [plainFilter] on AVX2. It names archsimd's operations directly,
// since each inlined wrapper would leave a no-op in the loop.
func filter(b *band, panels []panel) (at int, hits uint32) {
	if hasVNNI {
		return filterVNNI(b, panels)
	} else if !lanes.Available {
		return plainFilter(b, panels)
	}
	for ; at < len(panels); at++ {
		p := &panels[at]
		var s00, s01, s10, s11, s20, s21, s30, s31 archsimd.Int32x8
		x, y := &b.spread[0], (*[2][16]int16)(unsafe.Pointer(&p.words[0]))
		for left := len(p.words); ; {
			y0, y1 := archsimd.LoadInt16x16Array(&y[0]), archsimd.LoadInt16x16Array(&y[1])
			v := archsimd.LoadInt16x16Array(&x[0])
			s00, s01 = s00.Add(v.DotProductPairs(y0)), s01.Add(v.DotProductPairs(y1))
			v = archsimd.LoadInt16x16Array(&x[1])
			s10, s11 = s10.Add(v.DotProductPairs(y0)), s11.Add(v.DotProductPairs(y1))
			if left--; left < 0 {
				// Without a branch here the compiler forms all eight products first, and runs out of registers.
				panic("unreachable")
			}
			v = archsimd.LoadInt16x16Array(&x[2])
			s20, s21 = s20.Add(v.DotProductPairs(y0)), s21.Add(v.DotProductPairs(y1))
			v = archsimd.LoadInt16x16Array(&x[3])
			s30, s31 = s30.Add(v.DotProductPairs(y0)), s31.Add(v.DotProductPairs(y1))
			if left == 0 {
				break
			}
			x, y = (*[tileRows][16]int16)(unsafe.Add(unsafe.Pointer(x), 128)), (*[2][16]int16)(unsafe.Add(unsafe.Pointer(y), 64))
		}
		dots := [tileRows]archsimd.Int32x8{s00.ConcatAddPairsGrouped(s01), s10.ConcatAddPairsGrouped(s11), s20.ConcatAddPairsGrouped(s21), s30.ConcatAddPairsGrouped(s31)}
		norms, limits := archsimd.LoadInt32x8Array(&p.norms), archsimd.LoadInt32x8Array(&p.limits)
		var misses uint32
		for r := tileRows - 1; r >= 0; r-- {
			squared := norms.Add(archsimd.BroadcastInt32x8(b.norms[r])).Sub(dots[r]).Sub(dots[r])
			misses = misses<<tileCols | uint32(squared.Greater(limits.Max(archsimd.BroadcastInt32x8(b.limits[r]))).ToBits())
		}
		if hits = ^misses; hits != 0 {
			break
		}
	}
	lanes.Leave()
	return at, hits
}
