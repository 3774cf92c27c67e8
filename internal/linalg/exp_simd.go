//go:build goexperiment.simd

package linalg

import (
	"math"
	"simd"
)

// Both precisions write x = n·ln 2 + r with |r| ≤ ½·ln 2, sum the Taylor series
// of eʳ and multiply by 2ⁿ. Adding 1.5·2^(fraction bits) rounds to an integer
// and leaves n in the low bits, from where a shift makes it an exponent. ln 2
// comes in two parts, the first short enough that n times it is exact.
const (
	ln2High = 355.0 / 512
	ln2Low  = math.Ln2 - ln2High
)

func exp32(x []float32) {
	all := simd.BroadcastFloat32s
	rounder, log2e, high, low := all(3<<22), all(math.Log2E), all(-ln2High), all(-ln2Low)
	c1, c2, c3, c4, c5, c6, c7 := all(1), all(1./2), all(1./6), all(1./24), all(1./120), all(1./720), all(1./5040)
	lowest, highest, infinity := all(-86.9), all(88.3), simd.BroadcastUint32s(0xff<<23).BitsToFloat32()
	for len(x) > 0 {
		v, count := simd.LoadFloat32sPart(x)
		rounded := v.MulAdd(log2e, rounder)
		n := rounded.Sub(rounder)
		r := n.MulAdd(low, n.MulAdd(high, v))
		series := c7.MulAdd(r, c6).MulAdd(r, c5).MulAdd(r, c4).MulAdd(r, c3).MulAdd(r, c2).MulAdd(r, c1).MulAdd(r, c1)
		power := rounded.ToBits().ShiftAllLeft(23).Add(c1.ToBits()).BitsToFloat32()
		var zero simd.Float32s
		infinity.IfElse(v.Greater(highest), zero.IfElse(v.Less(lowest), series.Mul(power))).StorePart(x)
		x = x[count:]
	}
	leaveVectorCode()
}

func exp64(x []float64) {
	all := simd.BroadcastFloat64s
	rounder, log2e, high, low := all(3<<51), all(math.Log2E), all(-ln2High), all(-ln2Low)
	c1, c2, c3, c4, c5, c6, c7 := all(1), all(1./2), all(1./6), all(1./24), all(1./120), all(1./720), all(1./5040)
	c8, c9, c10, c11, c12 := all(1./40320), all(1./362880), all(1./3628800), all(1./39916800), all(1./479001600)
	lowest, highest, infinity := all(-708), all(709.4), simd.BroadcastUint64s(0x7ff<<52).BitsToFloat64()
	for len(x) > 0 {
		v, count := simd.LoadFloat64sPart(x)
		rounded := v.MulAdd(log2e, rounder)
		n := rounded.Sub(rounder)
		r := n.MulAdd(low, n.MulAdd(high, v))
		series := c12.MulAdd(r, c11).MulAdd(r, c10).MulAdd(r, c9).MulAdd(r, c8).MulAdd(r, c7).MulAdd(r, c6)
		series = series.MulAdd(r, c5).MulAdd(r, c4).MulAdd(r, c3).MulAdd(r, c2).MulAdd(r, c1).MulAdd(r, c1)
		power := rounded.ToBits().ShiftAllLeft(52).Add(c1.ToBits()).BitsToFloat64()
		var zero simd.Float64s
		infinity.IfElse(v.Greater(highest), zero.IfElse(v.Less(lowest), series.Mul(power))).StorePart(x)
		x = x[count:]
	}
	leaveVectorCode()
}
