//go:build goexperiment.simd

package photo

import (
	"encoding/binary"
	"image"
	"simd/archsimd"

	"facefold/internal/lanes"
)

// Each kernel here does the start of a row with AVX2, and returns how many pixels it has done.
// The plain loop that calls it does the rest, and would give the same values.

// widened loads eight bytes, from a slice that has sixteen.
func widened(bytes []uint8) archsimd.Int32x8 {
	return archsimd.LoadUint8x16(bytes).ExtendLo8ToUint32().BitsToInt32()
}

func (m colorMatrix) convertVectors(rgba, lumas, cbs, crs []uint8) (x int) {
	if !lanes.Available {
		return 0
	}
	all := archsimd.BroadcastInt32x8
	gain, offset := all(m.luma), all(1<<15-m.black*m.luma)
	redByCr, greenByCb, greenByCr, blueByCb := all(m.redByCr), all(m.greenByCb), all(m.greenByCr), all(m.blueByCb)
	neutral, top, opaque := all(128), all(255), all(-1<<24)
	var zero archsimd.Int32x8
	for ; x+16 <= len(lumas); x += 8 {
		grey := widened(lumas[x:]).Mul(gain).Add(offset)
		cb, cr := widened(cbs[x:]).Sub(neutral), widened(crs[x:]).Sub(neutral)
		red := grey.Add(cr.Mul(redByCr)).ShiftAllRight(16).Max(zero).Min(top)
		green := grey.Sub(cb.Mul(greenByCb)).Sub(cr.Mul(greenByCr)).ShiftAllRight(16).Max(zero).Min(top)
		blue := grey.Add(cb.Mul(blueByCb)).ShiftAllRight(16).Max(zero).Min(top)
		pixels := red.Or(green.ShiftAllLeft(8)).Or(blue.ShiftAllLeft(16)).Or(opaque)
		pixels.ToBits().ReshapeToUint8s().Store(rgba[4*x:])
	}
	lanes.Leave()
	return x
}

func blendChromaVectors(blended []uint16, near, far []uint8) (x int) {
	if !lanes.Available {
		return 0
	}
	for ; x+16 <= len(near); x += 16 {
		once := archsimd.LoadUint8x16(near[x:]).ExtendToUint16()
		once.Add(once).Add(once).Add(archsimd.LoadUint8x16(far[x:]).ExtendToUint16()).Store(blended[x:])
	}
	lanes.Leave()
	return x
}

// doubleChromaVectors starts at the second sample, which has a neighbour on each side.
func doubleChromaVectors(row []uint8, blended []uint16, leftBias, rightBias uint16) (x int) {
	if !lanes.Available {
		return 0
	}
	leftBiases, rightBiases := archsimd.BroadcastUint16x16(leftBias), archsimd.BroadcastUint16x16(rightBias)
	for ; x+18 <= len(blended); x += 16 {
		here := archsimd.LoadUint16x16(blended[x+1:])
		thrice := here.Add(here).Add(here)
		left := thrice.Add(archsimd.LoadUint16x16(blended[x:])).Add(leftBiases).ShiftAllRight(4)
		right := thrice.Add(archsimd.LoadUint16x16(blended[x+2:])).Add(rightBiases).ShiftAllRight(4)
		left.Or(right.ShiftAllLeft(8)).ReshapeToUint8s().Store(row[2*x:])
	}
	lanes.Leave()
	return x
}

// vectorTaps are the taps of a row's pixels, two at a time and repeated for each channel.
type vectorTaps struct {
	taps    []taps
	pairs   int // for each pixel; those that it does not need are zero
	weights [][8]int32
}

func newVectorTaps(all []taps) vectorTaps {
	if !lanes.Available {
		return vectorTaps{}
	}
	v := vectorTaps{taps: all}
	for _, t := range all {
		v.pairs = max(v.pairs, divideUp(len(t.weights), 2))
	}
	v.weights = make([][8]int32, len(all)*v.pairs)
	for x, t := range all {
		for i, weight := range t.weights {
			w := int32(weight)
			*(*[4]int32)(v.weights[x*v.pairs+i/2][i%2*4:]) = [4]int32{w, w, w, w}
		}
	}
	return v
}

// lowBytes picks the first byte of each of four 32-bit lanes.
var lowBytes = [16]int8{0, 4, 8, 12}

func (v vectorTaps) blendAcross(dst, src []uint8) (x int) {
	if !lanes.Available {
		return 0
	}
	half, top := archsimd.BroadcastInt32x4(1<<(weightBits-1)), archsimd.BroadcastInt32x4(255)
	pick, reach := archsimd.LoadInt8x16Array(&lowBytes), 8*v.pairs+8
	for ; x < len(v.taps) && 4*v.taps[x].first+reach <= len(src); x++ {
		pixels, weights := src[4*v.taps[x].first:], v.weights[x*v.pairs:][:v.pairs]
		var sums archsimd.Int32x8
		for i := range weights {
			sums = sums.Add(widened(pixels[8*i : 8*i+16]).Mul(archsimd.LoadInt32x8Array(&weights[i])))
		}
		levels := sums.GetLo().Add(sums.GetHi()).Add(half).ShiftAllRight(weightBits).Min(top)
		pixel := levels.ToBits().ReshapeToUint8s().PermuteOrZero(pick).ReshapeToUint32s().GetElem(0)
		binary.LittleEndian.PutUint32(dst[4*x:], pixel|255<<24)
	}
	lanes.Leave()
	return x
}

func (t taps) blendDownVectors(dst []uint8, src *image.RGBA) (x int) {
	if !lanes.Available {
		return 0
	}
	all := archsimd.BroadcastInt32x8
	half, top, oneByte := all(1<<(weightBits-1)), all(255), all(0xff)
	for ; 4*x+32 <= len(dst); x += 8 {
		red, green, blue := half, half, half
		at := t.first*src.Stride + 4*x
		for _, weight := range t.weights {
			pixels, weights := archsimd.LoadUint8x32(src.Pix[at:]).ReshapeToUint32s().BitsToInt32(), all(int32(weight))
			red = red.Add(pixels.And(oneByte).Mul(weights))
			green = green.Add(pixels.ShiftAllRight(8).And(oneByte).Mul(weights))
			blue = blue.Add(pixels.ShiftAllRight(16).And(oneByte).Mul(weights))
			at += src.Stride
		}
		red = red.ShiftAllRight(weightBits).Min(top)
		green = green.ShiftAllRight(weightBits).Min(top).ShiftAllLeft(8)
		blue = blue.ShiftAllRight(weightBits).Min(top).ShiftAllLeft(16)
		red.Or(green).Or(blue).Or(top.ShiftAllLeft(24)).ToBits().ReshapeToUint8s().Store(dst[4*x:])
	}
	lanes.Leave()
	return x
}

// bgrPicks lists the bytes that make each third of eight pixels' BGR, among sixteen that start at pixel 0, 2 or 4.
var bgrPicks = [3][16]int8{{2, 1, 0, 6, 5, 4, 10, 9}, {0, 6, 5, 4, 10, 9, 8, 14}, {5, 4, 10, 9, 8, 14, 13, 12}}

func bgrVectors(bgr []float32, rgba []uint8) (x int) {
	if !lanes.Available {
		return 0
	}
	for ; 4*x+32 <= len(rgba); x += 8 {
		for third := range bgrPicks {
			picked := archsimd.LoadUint8x16(rgba[4*x+8*third:]).PermuteOrZero(archsimd.LoadInt8x16Array(&bgrPicks[third]))
			picked.ExtendLo8ToUint32().BitsToInt32().ConvertToFloat32().Store(bgr[3*x+8*third:])
		}
	}
	lanes.Leave()
	return x
}
