//go:build goexperiment.simd

package lanes

import "simd/archsimd"

// The vector types.
type (
	F32 = archsimd.Float32x8
	F64 = archsimd.Float64x4
	I32 = archsimd.Int32x8
)

// How many elements of 32 and of 64 bits a vector holds.
const (
	Width32 = 8
	Width64 = 4
)

// LoadF32 reads a vector from p[i] on.
func LoadF32(p *float32, i int) F32 { return archsimd.LoadFloat32x8Array(array32(p, i)) }

// LoadF64 reads a vector from p[i] on.
func LoadF64(p *float64, i int) F64 { return archsimd.LoadFloat64x4Array(array64(p, i)) }

// LoadI32 reads a vector from p[i] on.
func LoadI32(p *int32, i int) I32 { return archsimd.LoadInt32x8Array(array32(p, i)) }

// AllF32 puts x in every lane.
func AllF32(x float32) F32 { return archsimd.BroadcastFloat32x8(x) }

// AllF64 puts x in every lane.
func AllF64(x float64) F64 { return archsimd.BroadcastFloat64x4(x) }

// AllI32 puts x in every lane.
func AllI32(x int32) I32 { return archsimd.BroadcastInt32x8(x) }

// Available tells whether this CPU can run the kernels.
var Available = archsimd.X86.AVX2() && archsimd.X86.FMA()

// Leave ends a kernel. While the upper halves of the vector registers hold
// values, Intel CPUs run Go's scalar arithmetic slowly. No vector survives it.
func Leave() { archsimd.ClearAVXUpperBits() }

// SumF32 adds up the lanes.
func SumF32(v F32) float32 {
	h := v.GetLo().Add(v.GetHi())
	h = h.ConcatAddPairs(h)
	return h.ConcatAddPairs(h).GetElem(0)
}

// SumF64 adds up the lanes.
func SumF64(v F64) float64 {
	h := v.GetLo().Add(v.GetHi())
	return h.ConcatAddPairs(h).GetElem(0)
}

// DotPairs reads each lane as two int16, and returns their dot products.
func DotPairs(x, y I32) I32 { return x.AsInt16x16().DotProductPairs(y.AsInt16x16()) }

// Above returns a bit for each lane, set where x > y.
func Above(x, y I32) uint64 { return uint64(x.Greater(y).ToBits()) }
