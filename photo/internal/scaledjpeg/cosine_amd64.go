//go:build goexperiment.simd

package scaledjpeg

import (
	"encoding/binary"
	"simd/archsimd"

	"facefold/internal/lanes"
)

type vector = archsimd.Int32x8

// inverseVectors turns the first of a row of blocks into pixels with AVX2, and returns how many.
// The values are those of [inverseCosine].
func inverseVectors(pixels []uint8, stride int, blocks []int16, quantisers *[64]int32, side int) (done int) {
	if !lanes.Available || side < 4 {
		return 0
	}
	if side == 4 {
		for ; 16*(done+2) <= len(blocks); done += 2 {
			inverseTwo4(pixels[4*done:], stride, blocks[16*done:], quantisers)
		}
	} else {
		for ; 64*done < len(blocks); done++ {
			inverseOne8(pixels[8*done:], stride, (*[64]int16)(blocks[64*done:]), quantisers)
		}
	}
	lanes.Leave()
	return done
}

// factors has the transform's constants in every lane, since a load is quicker than a broadcast.
var factors = func() (all [len(constants)][8]int32) {
	for i, c := range constants {
		all[i] = [8]int32{c, c, c, c, c, c, c, c}
	}
	return all
}()

var constants = [...]int32{
	11363, 9633, 6437, 2260, // a row for each odd output
	9633, -2259, -11362, -6436,
	6437, -11362, 2261, 9633,
	2260, -6436, 9633, -11363,
	outerByFirst: 10703, 4433, 4433, -10704,
	columnHalf: 1 << (columnShift - 1), rowHalf: 1 << (rowShift - 1),
	grey: 128, white: 255,
}

// These are places among the constants.
const outerByFirst, columnHalf, rowHalf, grey, white = 16, 20, 21, 22, 23

func factor(i int) vector { return archsimd.LoadInt32x8Array(&factors[i]) }

// evenVectors is [evenPart].
func evenVectors(f0, f1, f2, f3, half vector) (_, _, _, _ vector) {
	f0, f2 = f0.ShiftAllLeft(13).Add(half), f2.ShiftAllLeft(13)
	outer := f1.Mul(factor(outerByFirst)).Add(f3.Mul(factor(outerByFirst + 1)))
	inner := f1.Mul(factor(outerByFirst + 2)).Add(f3.Mul(factor(outerByFirst + 3)))
	sum, difference := f0.Add(f2), f0.Sub(f2)
	return sum.Add(outer), difference.Add(inner), difference.Sub(inner), sum.Sub(outer)
}

// transposed4 transposes two squares of 4×4 that lie side by side.
func transposed4(a, b, c, d vector) (_, _, _, _ vector) {
	upperLeft, upperRight := inPairs(a.InterleaveLoGrouped(b)), inPairs(a.InterleaveHiGrouped(b))
	lowerLeft, lowerRight := inPairs(c.InterleaveLoGrouped(d)), inPairs(c.InterleaveHiGrouped(d))
	a, b = singly(upperLeft.InterleaveLoGrouped(lowerLeft)), singly(upperLeft.InterleaveHiGrouped(lowerLeft))
	c, d = singly(upperRight.InterleaveLoGrouped(lowerRight)), singly(upperRight.InterleaveHiGrouped(lowerRight))
	return a, b, c, d
}

func inPairs(v vector) archsimd.Uint64x4 { return v.ToBits().ReshapeToUint64s() }
func singly(v archsimd.Uint64x4) vector  { return v.ReshapeToUint32s().BitsToInt32() }

// packed takes the sums of four columns, and gives each row's four pixels in one lane.
func packed(a, b, c, d vector) vector {
	var zero vector
	middle, top := factor(grey), factor(white)
	a = a.ShiftAllRight(rowShift).Add(middle).Max(zero).Min(top)
	b = b.ShiftAllRight(rowShift).Add(middle).Max(zero).Min(top)
	c = c.ShiftAllRight(rowShift).Add(middle).Max(zero).Min(top)
	d = d.ShiftAllRight(rowShift).Add(middle).Max(zero).Min(top)
	return a.Or(b.ShiftAllLeft(8)).Or(c.ShiftAllLeft(16)).Or(d.ShiftAllLeft(24))
}

// inverseTwo4 takes two blocks of 4×4, one in each half of the vectors.
func inverseTwo4(pixels []uint8, stride int, blocks []int16, quantisers *[64]int32) {
	upperSteps, lowerSteps := archsimd.LoadInt32x8(quantisers[:]), archsimd.LoadInt32x8(quantisers[8:])
	both := (*[32]int16)(blocks)
	upperLeft := archsimd.LoadInt16x8(both[:]).ExtendToInt32().Mul(upperSteps)
	lowerLeft := archsimd.LoadInt16x8(both[8:]).ExtendToInt32().Mul(lowerSteps)
	upperRight := archsimd.LoadInt16x8(both[16:]).ExtendToInt32().Mul(upperSteps)
	lowerRight := archsimd.LoadInt16x8(both[24:]).ExtendToInt32().Mul(lowerSteps)
	a, b := upperLeft.ConcatPermute128Scalars(0, 2, upperRight), upperLeft.ConcatPermute128Scalars(1, 3, upperRight)
	c, d := lowerLeft.ConcatPermute128Scalars(0, 2, lowerRight), lowerLeft.ConcatPermute128Scalars(1, 3, lowerRight)

	a, b, c, d = evenVectors(a, b, c, d, factor(columnHalf))
	a, b = a.ShiftAllRight(columnShift), b.ShiftAllRight(columnShift)
	c, d = c.ShiftAllRight(columnShift), d.ShiftAllRight(columnShift)
	a, b, c, d = transposed4(a, b, c, d)
	var rows [8]uint32
	packed(evenVectors(a, b, c, d, factor(rowHalf))).ToBits().StoreArray(&rows)
	for y := range 4 {
		binary.LittleEndian.PutUint64(pixels[y*stride:], uint64(rows[y])|uint64(rows[4+y])<<32)
	}
}

// sums8 is [inverse8] down each lane, without its shift.
func sums8(v *[8]vector, half vector) {
	f1, f3, f5, f7 := v[1], v[3], v[5], v[7]
	v[0], v[1], v[2], v[3] = evenVectors(v[0], v[2], v[4], v[6], half)
	for i := range 4 {
		odd := f1.Mul(factor(4 * i)).Add(f3.Mul(factor(4*i + 1))).Add(f5.Mul(factor(4*i + 2))).Add(f7.Mul(factor(4*i + 3)))
		v[i], v[7-i] = v[i].Add(odd), v[i].Sub(odd)
	}
}

func inverseOne8(pixels []uint8, stride int, block *[64]int16, quantisers *[64]int32) {
	var v [8]vector
	for y := range v {
		v[y] = archsimd.LoadInt16x8(block[8*y:]).ExtendToInt32().Mul(archsimd.LoadInt32x8(quantisers[8*y:]))
	}
	sums8(&v, factor(columnHalf))
	for y := range 4 { // this swaps the quarters that lie off the diagonal
		upper, lower := v[y].ShiftAllRight(columnShift), v[4+y].ShiftAllRight(columnShift)
		v[y], v[4+y] = upper.ConcatPermute128Scalars(0, 2, lower), upper.ConcatPermute128Scalars(1, 3, lower)
	}
	v[0], v[1], v[2], v[3] = transposed4(v[0], v[1], v[2], v[3])
	v[4], v[5], v[6], v[7] = transposed4(v[4], v[5], v[6], v[7])
	sums8(&v, factor(rowHalf))
	var left, right [8]uint32
	packed(v[0], v[1], v[2], v[3]).ToBits().StoreArray(&left)
	packed(v[4], v[5], v[6], v[7]).ToBits().StoreArray(&right)
	for y := range 8 {
		binary.LittleEndian.PutUint64(pixels[y*stride:], uint64(left[y])|uint64(right[y])<<32)
	}
}
