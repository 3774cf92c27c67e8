//go:build goexperiment.simd

package lanes

import "simd/archsimd"

type (
	// F32 is a vector of float32.
	F32 = archsimd.Float32x8
	// U32 is a vector of uint32.
	U32 = archsimd.Uint32x8
	// F64 is a vector of float64.
	F64 = archsimd.Float64x4
)

// How many elements of 32 and of 64 bits a vector holds.
const (
	Width32 = 8
	Width64 = 4
)

// AllF32 puts x in every lane.
func AllF32(x float32) F32 { return archsimd.BroadcastFloat32x8(x) }

// AllF64 puts x in every lane.
func AllF64(x float64) F64 { return archsimd.BroadcastFloat64x4(x) }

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

// HighestF32 puts the largest lane in every lane.
func HighestF32(v F32) F32 {
	v = v.Max(v.ConcatPermute128Scalars(1, 0, v))
	v = v.Max(v.ToBits().PermuteScalarsGrouped(2, 3, 0, 1).BitsToFloat32())
	return v.Max(v.ToBits().PermuteScalarsGrouped(1, 0, 3, 2).BitsToFloat32())
}

// TotalF32 puts the sum of the lanes in every lane.
func TotalF32(v F32) F32 {
	v = v.ConcatAddPairsGrouped(v)
	v = v.Add(v.ConcatPermute128Scalars(1, 0, v))
	return v.ConcatAddPairsGrouped(v)
}

// AllU32 puts x in every lane.
func AllU32(x uint32) U32 { return archsimd.BroadcastUint32x8(x) }

// Widen loads float32 as float64.
func Widen(x *Half) F64 { return archsimd.LoadFloat32x4Array(x).ConvertToFloat64() }

// Narrow stores float64 as float32.
func Narrow(dst *Half, v F64) { v.ConvertToFloat32().StoreArray(dst) }
