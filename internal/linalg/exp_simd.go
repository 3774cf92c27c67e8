//go:build goexperiment.simd && (amd64 || arm64)

package linalg

import (
	"math"
	"sync"

	"facefold/internal/lanes"
	"facefold/matrix"
)

// Both precisions write x = n·ln 2 + r with |r| ≤ ½·ln 2, sum the Taylor series
// of eʳ and multiply by 2ⁿ. Adding 1.5·2^(fraction bits) rounds to an integer
// and leaves n in the low bits, from where a shift makes it an exponent. ln 2
// comes in two parts, the first short enough that n times it is exact.
const (
	ln2High = 355.0 / 512
	ln2Low  = math.Ln2 - ln2High
)

// The constants are kept as vectors: there are too many to stay in registers.
type expConstants[V any] struct {
	rounder, log2e, high, low, lowest, highest, infinity V
	series                                               [13]V // 1/n!
}

func newExpConstants[T matrix.Float, V any](all func(T) V, rounder, lowest, highest T) *expConstants[V] {
	c := &expConstants[V]{
		rounder: all(rounder), log2e: all(math.Log2E), high: all(-ln2High), low: all(-ln2Low),
		lowest: all(lowest), highest: all(highest), infinity: all(T(math.Inf(1))),
	}
	for n := range c.series {
		c.series[n] = all(T(1 / math.Gamma(float64(n+1))))
	}
	lanes.Leave()
	return c
}

var (
	constants32 = sync.OnceValue(func() *expConstants[lanes.F32] { return newExpConstants(lanes.AllF32, 3<<22, -86.9, 88.3) })
	constants64 = sync.OnceValue(func() *expConstants[lanes.F64] { return newExpConstants(lanes.AllF64, 3<<51, -708, 709.4) })
)

func exp32(x []float32) {
	if !lanes.Available {
		plainExp(x)
		return
	}
	var tail [lanes.Width32]float32
	rest := x[len(x)&^(lanes.Width32-1):]
	copy(tail[:], rest)
	c := constants32()
	for _, vectors := range [][]lanes.F32{lanes.F32s(x), lanes.F32s(tail[:])} {
		for i, v := range vectors {
			rounded := v.MulAdd(c.log2e, c.rounder)
			n := rounded.Sub(c.rounder)
			r := n.MulAdd(c.low, n.MulAdd(c.high, v))
			s, square := &c.series, r.Mul(r) // even and odd terms apart, so that neither waits for the other
			even := s[6].MulAdd(square, s[4]).MulAdd(square, s[2]).MulAdd(square, s[0])
			odd := s[7].MulAdd(square, s[5]).MulAdd(square, s[3]).MulAdd(square, s[1])
			power := rounded.ToBits().ShiftAllLeft(23).Add(s[0].ToBits()).BitsToFloat32()
			var zero lanes.F32
			vectors[i] = c.infinity.IfElse(v.Greater(c.highest), zero.IfElse(v.Less(c.lowest), odd.MulAdd(r, even).Mul(power)))
		}
	}
	lanes.Leave()
	copy(rest, tail[:])
}

func exp64(x []float64) {
	if !lanes.Available {
		plainExp(x)
		return
	}
	var tail [lanes.Width64]float64
	rest := x[len(x)&^(lanes.Width64-1):]
	copy(tail[:], rest)
	c := constants64()
	for _, vectors := range [][]lanes.F64{lanes.F64s(x), lanes.F64s(tail[:])} {
		for i, v := range vectors {
			rounded := v.MulAdd(c.log2e, c.rounder)
			n := rounded.Sub(c.rounder)
			r := n.MulAdd(c.low, n.MulAdd(c.high, v))
			s, square := &c.series, r.Mul(r) // even and odd terms apart, so that neither waits for the other
			even := s[12].MulAdd(square, s[10]).MulAdd(square, s[8]).MulAdd(square, s[6]).MulAdd(square, s[4]).MulAdd(square, s[2]).MulAdd(square, s[0])
			odd := s[11].MulAdd(square, s[9]).MulAdd(square, s[7]).MulAdd(square, s[5]).MulAdd(square, s[3]).MulAdd(square, s[1])
			power := rounded.ToBits().ShiftAllLeft(52).Add(s[0].ToBits()).BitsToFloat64()
			var zero lanes.F64
			vectors[i] = c.infinity.IfElse(v.Greater(c.highest), zero.IfElse(v.Less(c.lowest), odd.MulAdd(r, even).Mul(power)))
		}
	}
	lanes.Leave()
	copy(rest, tail[:])
}
