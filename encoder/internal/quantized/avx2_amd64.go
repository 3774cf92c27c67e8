//go:build goexperiment.simd

package quantized

import (
	"simd/archsimd"
	"unsafe"
)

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

func addScaled(sums *[8]float32, products archsimd.Int32x8, weightScale *[8]float32, inputScale archsimd.Float32x8) {
	products.ConvertToFloat32().Mul(archsimd.LoadFloat32x8Array(weightScale)).MulAdd(inputScale, archsimd.LoadFloat32x8Array(sums)).StoreArray(sums)
}
