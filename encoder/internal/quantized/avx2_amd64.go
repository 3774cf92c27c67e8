//go:build goexperiment.simd

package quantized

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

// These kernels hold no scalar arithmetic on floats, and must keep no 128-bit
// value on the stack: Go compiles both to SSE instructions, which some CPUs
// run a hundred times more slowly while 256-bit registers are in use.

type floats = archsimd.Float32x8

// all broadcasts a constant by way of an integer register, to keep clear of SSE.
func all(x float32) floats { return archsimd.BroadcastUint32x8(math.Float32bits(x)).BitsToFloat32() }

// rounder, added to a small number, leaves its nearest integer in the low bits.
const rounder = 3 << 22

func quantizeAVX2(dst []inputChunk, stride int, row []float32) {
	perLength, perValue, floor := all(1./(maxLength*maxLength)), all(1./(maxValue*maxValue)), all(minSquaredScale)
	one, offset := all(1), all(rounder+128)
	// What the high bits of four rounded values leave in their packed sum.
	excess := archsimd.BroadcastUint32x8(math.Float32bits(rounder) * (1 + 1<<8))
	for c := range len(row) / Chunk {
		quarters, out := (*[4][steps / 8][8]float32)(unsafe.Pointer(&row[c*Chunk])), &dst[c*stride]
		var first, second, peak floats
		for i := range steps / 8 {
			a, b := archsimd.LoadFloat32x8Array(&quarters[0][i]), archsimd.LoadFloat32x8Array(&quarters[1][i])
			c, d := archsimd.LoadFloat32x8Array(&quarters[2][i]), archsimd.LoadFloat32x8Array(&quarters[3][i])
			a, b, c, d = a.Mul(a), b.Mul(b), c.Mul(c), d.Mul(d)
			first, second, peak = first.Add(a.Add(b)), second.Add(c.Add(d)), peak.Max(a.Max(b).Max(c.Max(d)))
		}
		halves := first.ConcatAddPairsGrouped(second)
		halves = halves.Add(halves.ConcatPermute128Scalars(1, 0, halves))
		squared := halves.ConcatAddPairsGrouped(halves).Mul(perLength).Max(peak.Mul(perValue).Max(floor))
		squared = squared.Max(squared.ConcatPermute128Scalars(1, 0, squared))
		squared = squared.Max(squared.ToBits().PermuteScalarsGrouped(2, 3, 0, 1).BitsToFloat32())
		scale := squared.Max(squared.ToBits().PermuteScalarsGrouped(1, 0, 3, 2).BitsToFloat32()).Sqrt()
		scale.StoreArray(&out.scale)
		inverse := one.Div(scale)
		for i := range steps / 8 {
			a := archsimd.LoadFloat32x8Array(&quarters[0][i]).MulAdd(inverse, offset).ToBits()
			b := archsimd.LoadFloat32x8Array(&quarters[1][i]).MulAdd(inverse, offset).ToBits().ShiftAllLeft(8)
			c := archsimd.LoadFloat32x8Array(&quarters[2][i]).MulAdd(inverse, offset).ToBits().ShiftAllLeft(16)
			d := archsimd.LoadFloat32x8Array(&quarters[3][i]).MulAdd(inverse, offset).ToBits().ShiftAllLeft(24)
			a.Add(b).Add(c.Add(d)).Sub(excess).StoreArray((*[8]uint32)(unsafe.Pointer(&out.values[8*i])))
		}
	}
	archsimd.ClearAVXUpperBits()
}

// The inner loops walk pointers, since indexes cost them an instruction for each load.
const (
	stepBytes = unsafe.Sizeof(tile{}.weights[0])
	rowBytes  = unsafe.Sizeof(inputChunk{})
)

// multiplyAVX2 takes two rows at a time, a and b, in four vectors of eight outputs each.
func multiplyAVX2(sums [][Panel]float32, x []inputChunk, t *tile) {
	start, scale := (*[4][16]int16)(unsafe.Pointer(&t.start)), (*[4][8]float32)(unsafe.Pointer(&t.scale))
	end := unsafe.Pointer(&t.scale)
	for row := 0; row < len(x); row += 2 {
		pair, out := (*[2]inputChunk)(x[row:]), (*[2][4][8]float32)(unsafe.Pointer((*[2][Panel]float32)(sums[row:])))
		a0, a1 := archsimd.LoadInt16x16Array(&start[0]), archsimd.LoadInt16x16Array(&start[1])
		a2, a3 := archsimd.LoadInt16x16Array(&start[2]), archsimd.LoadInt16x16Array(&start[3])
		b0, b1, b2, b3 := a0, a1, a2, a3
		for in, at := unsafe.Pointer(pair), unsafe.Pointer(&t.weights); at != end; in, at = unsafe.Add(in, 4), unsafe.Add(at, stepBytes) {
			weights := (*[4][32]int8)(at)
			a := archsimd.BroadcastUint32x8(*(*uint32)(in)).ReshapeToUint8s()
			b := archsimd.BroadcastUint32x8(*(*uint32)(unsafe.Add(in, rowBytes))).ReshapeToUint8s()
			w0, w1 := archsimd.LoadInt8x32Array(&weights[0]), archsimd.LoadInt8x32Array(&weights[1])
			a0, b0 = a0.Add(a.DotProductPairsSaturated(w0)), b0.Add(b.DotProductPairsSaturated(w0))
			a1, b1 = a1.Add(a.DotProductPairsSaturated(w1)), b1.Add(b.DotProductPairsSaturated(w1))
			// Never true. The compiler puts a block's additions last, and
			// without this branch eight waiting products overflow the registers.
			if in == end {
				return
			}
			w2, w3 := archsimd.LoadInt8x32Array(&weights[2]), archsimd.LoadInt8x32Array(&weights[3])
			a2, b2 = a2.Add(a.DotProductPairsSaturated(w2)), b2.Add(b.DotProductPairsSaturated(w2))
			a3, b3 = a3.Add(a.DotProductPairsSaturated(w3)), b3.Add(b.DotProductPairsSaturated(w3))
		}
		ones := archsimd.LoadInt16x16Array((*[16]int16)(sixteenBitOnes[:]))
		aScale, bScale := archsimd.LoadFloat32x8Array(&pair[0].scale), archsimd.LoadFloat32x8Array(&pair[1].scale)
		addScaled(&out[0][0], a0.DotProductPairs(ones), &scale[0], aScale)
		addScaled(&out[0][1], a1.DotProductPairs(ones), &scale[1], aScale)
		addScaled(&out[0][2], a2.DotProductPairs(ones), &scale[2], aScale)
		addScaled(&out[0][3], a3.DotProductPairs(ones), &scale[3], aScale)
		addScaled(&out[1][0], b0.DotProductPairs(ones), &scale[0], bScale)
		addScaled(&out[1][1], b1.DotProductPairs(ones), &scale[1], bScale)
		addScaled(&out[1][2], b2.DotProductPairs(ones), &scale[2], bScale)
		addScaled(&out[1][3], b3.DotProductPairs(ones), &scale[3], bScale)
	}
	archsimd.ClearAVXUpperBits()
}

var sixteenBitOnes = [32]int16{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}

func addScaled(sums *[8]float32, products archsimd.Int32x8, weightScale *[8]float32, inputScale floats) {
	products.ConvertToFloat32().Mul(archsimd.LoadFloat32x8Array(weightScale)).MulAdd(inputScale, archsimd.LoadFloat32x8Array(sums)).StoreArray(sums)
}

func finishAVX2(dst []float32, stride int, sums [][Panel]float32, bias *[Panel]float32, how Finish) {
	linear, cubic, limit, least := all(-geluLinear*math.Log2E), all(-geluCubic*math.Log2E), all(60), all(-60)
	one, round := all(1), all(rounder)
	c1, c2, c3 := all(0.693283), all(0.242211), all(0.055009) // 2ʳ to 1e-4 for |r| ≤ ½
	for row := range sums {
		in, out := &sums[row], (*[Panel]float32)(dst[row*stride:])
		for i := 0; i <= Panel-8; i += 8 {
			x := archsimd.LoadFloat32x8(in[i : i+8]).Add(archsimd.LoadFloat32x8(bias[i : i+8]))
			switch how {
			case Add:
				x = x.Add(archsimd.LoadFloat32x8(out[i : i+8]))
			case GELU:
				exponent := x.Mul(x).MulAdd(cubic, linear).Mul(x).Min(limit).Max(least)
				whole := exponent.Add(round)
				r := exponent.Sub(whole.Sub(round))
				power := whole.ToBits().ShiftAllLeft(23).Add(one.ToBits()).BitsToFloat32()
				x = x.Div(r.MulAdd(c3, c2).MulAdd(r, c1).MulAdd(r, one).MulAdd(power, one))
			}
			x.Store(out[i : i+8])
		}
	}
	archsimd.ClearAVXUpperBits()
}
