//go:build goexperiment.simd

package quantized

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

// multiplyAVX512 gives the same bits as [multiplyAVX2]. It takes four rows at
// a time, a to d, in two vectors of sixteen outputs each.
func multiplyAVX512(sums [][Panel]float32, x []inputChunk, t *tile) {
	start, scale := (*[2][32]int16)(unsafe.Pointer(&t.start)), (*[2][16]float32)(unsafe.Pointer(&t.scale))
	for row := 0; row < len(x); row += 4 {
		rows, out := (*[4]inputChunk)(x[row:]), (*[4][2][16]float32)(unsafe.Pointer((*[4][Panel]float32)(sums[row:])))
		a0, a1 := archsimd.LoadInt16x32Array(&start[0]), archsimd.LoadInt16x32Array(&start[1])
		b0, b1, c0, c1, d0, d1 := a0, a1, a0, a1, a0, a1
		for in, at := unsafe.Pointer(rows), unsafe.Pointer(&t.weights); at != unsafe.Pointer(&t.scale); in, at = unsafe.Add(in, 4), unsafe.Add(at, stepBytes) {
			w0, w1 := archsimd.LoadInt8x64Array((*[64]int8)(at)), archsimd.LoadInt8x64Array((*[64]int8)(unsafe.Add(at, 64)))
			a, b := spread512(in), spread512(unsafe.Add(in, rowBytes))
			c, d := spread512(unsafe.Add(in, 2*rowBytes)), spread512(unsafe.Add(in, 3*rowBytes))
			a0, a1 = a0.Add(a.DotProductPairsSaturated(w0)), a1.Add(a.DotProductPairsSaturated(w1))
			b0, b1 = b0.Add(b.DotProductPairsSaturated(w0)), b1.Add(b.DotProductPairsSaturated(w1))
			c0, c1 = c0.Add(c.DotProductPairsSaturated(w0)), c1.Add(c.DotProductPairsSaturated(w1))
			d0, d1 = d0.Add(d.DotProductPairsSaturated(w0)), d1.Add(d.DotProductPairsSaturated(w1))
		}
		ones := archsimd.LoadInt16x32Array(&sixteenBitOnes)
		aScale := spread512(unsafe.Pointer(&rows[0].scale)).ReshapeToUint32s().BitsToFloat32()
		addScaled512(&out[0][0], a0.DotProductPairs(ones), &scale[0], aScale)
		addScaled512(&out[0][1], a1.DotProductPairs(ones), &scale[1], aScale)
		bScale := spread512(unsafe.Pointer(&rows[1].scale)).ReshapeToUint32s().BitsToFloat32()
		addScaled512(&out[1][0], b0.DotProductPairs(ones), &scale[0], bScale)
		addScaled512(&out[1][1], b1.DotProductPairs(ones), &scale[1], bScale)
		cScale := spread512(unsafe.Pointer(&rows[2].scale)).ReshapeToUint32s().BitsToFloat32()
		addScaled512(&out[2][0], c0.DotProductPairs(ones), &scale[0], cScale)
		addScaled512(&out[2][1], c1.DotProductPairs(ones), &scale[1], cScale)
		dScale := spread512(unsafe.Pointer(&rows[3].scale)).ReshapeToUint32s().BitsToFloat32()
		addScaled512(&out[3][0], d0.DotProductPairs(ones), &scale[0], dScale)
		addScaled512(&out[3][1], d1.DotProductPairs(ones), &scale[1], dScale)
	}
	archsimd.ClearAVXUpperBits()
}

// spread512 repeats four bytes across a vector.
func spread512(at unsafe.Pointer) archsimd.Uint8x64 {
	return archsimd.BroadcastUint32x16(*(*uint32)(at)).ReshapeToUint8s()
}

func addScaled512(sums *[16]float32, products archsimd.Int32x16, weightScale *[16]float32, inputScale archsimd.Float32x16) {
	products.ConvertToFloat32().Mul(archsimd.LoadFloat32x16Array(weightScale)).MulAdd(inputScale, archsimd.LoadFloat32x16Array(sums)).StoreArray(sums)
}

func wide(multiply func([][Panel]float32, []inputChunk, *tile)) kernels {
	return kernels{quantizeVectors, multiply, finishAVX512, softmaxVectors, normaliseVectors}
}

// finishAVX512 gives the same bits as [finishVectors].
func finishAVX512(dst []float32, stride int, sums [][Panel]float32, bias *[Panel]float32, how Finish) {
	if how != GELU { // the others wait on memory
		finishVectors(dst, stride, sums, bias, how)
		return
	}
	all := func(x float32) archsimd.Float32x16 {
		return archsimd.BroadcastUint32x16(math.Float32bits(x)).BitsToFloat32()
	}
	linear, cubic, limit, least := all(-geluLinear*math.Log2E), all(-geluCubic*math.Log2E), all(maxExponent), all(-maxExponent)
	one, round, c1, c2, c3 := all(1), all(rounder), all(power1), all(power2), all(power3)
	offsets := (*[2]archsimd.Float32x16)(unsafe.Pointer(bias))
	for row := range sums {
		in, out := (*[2]archsimd.Float32x16)(unsafe.Pointer(&sums[row])), (*[2]archsimd.Float32x16)(unsafe.Pointer((*[Panel]float32)(dst[row*stride:])))
		for i := range in {
			x := in[i].Add(offsets[i])
			in[i] = archsimd.Float32x16{}
			exponent := x.Mul(x).MulAdd(cubic, linear).Mul(x).Min(limit).Max(least)
			whole := exponent.Add(round)
			r := exponent.Sub(whole.Sub(round))
			power := whole.ToBits().ShiftAllLeft(23).Add(one.ToBits()).BitsToFloat32()
			out[i] = x.Div(r.MulAdd(c3, c2).MulAdd(r, c1).MulAdd(r, one).MulAdd(power, one))
		}
	}
	archsimd.ClearAVXUpperBits()
}
