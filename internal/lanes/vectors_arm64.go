//go:build goexperiment.simd

package lanes

import "simd/archsimd"

type (
	// F32 is a vector of float32.
	F32 = archsimd.Float32x4
	// U32 is a vector of uint32.
	U32 = archsimd.Uint32x4
	// F64 is a vector of float64.
	F64 = archsimd.Float64x2
)

// How many elements of 32 and of 64 bits a vector holds.
const (
	Width32 = 4
	Width64 = 2
)

// AllF32 puts x in every lane.
func AllF32(x float32) F32 { return archsimd.BroadcastFloat32x4(x) }

// AllF64 puts x in every lane.
func AllF64(x float64) F64 { return archsimd.BroadcastFloat64x2(x) }

// Available tells whether this CPU can run the kernels.
const Available = true

// Leave ends a kernel, which takes nothing on NEON.
func Leave() {}

// SumF32 adds up the lanes.
func SumF32(v F32) float32 {
	v = v.ConcatAddPairs(v)
	return v.ConcatAddPairs(v).GetElem(0)
}

// SumF64 adds up the lanes.
func SumF64(v F64) float64 { return v.ConcatAddPairs(v).GetElem(0) }

// HighestF32 puts the largest lane in every lane.
func HighestF32(v F32) F32 { return AllF32(v.ReduceMax()) }

// TotalF32 puts the sum of the lanes in every lane.
func TotalF32(v F32) F32 {
	v = v.ConcatAddPairs(v)
	return v.ConcatAddPairs(v)
}

// AllU32 puts x in every lane.
func AllU32(x uint32) U32 { return archsimd.BroadcastUint32x4(x) }

// Widen loads float32 as float64.
func Widen(x *Half) F64 { return AllF32(x[0]).SetElem(1, x[1]).ConvertLo2ToFloat64() }

// Narrow stores float64 as float32.
func Narrow(dst *Half, v F64) {
	rounded := v.ConvertToFloat32()
	dst[0], dst[1] = rounded.GetElem(0), rounded.GetElem(1)
}
