//go:build goexperiment.simd

package lanes

import "simd/archsimd"

// The vector types.
type (
	F32 = archsimd.Float32x4
	F64 = archsimd.Float64x2
	I32 = archsimd.Int32x4
)

// How many elements of 32 and of 64 bits a vector holds.
const (
	Width32 = 4
	Width64 = 2
)

// LoadF32 reads a vector from p[i] on.
func LoadF32(p *float32, i int) F32 { return archsimd.LoadFloat32x4Array(array32(p, i)) }

// LoadF64 reads a vector from p[i] on.
func LoadF64(p *float64, i int) F64 { return archsimd.LoadFloat64x2Array(array64(p, i)) }

// LoadI32 reads a vector from p[i] on.
func LoadI32(p *int32, i int) I32 { return archsimd.LoadInt32x4Array(array32(p, i)) }

// AllF32 puts x in every lane.
func AllF32(x float32) F32 { return archsimd.BroadcastFloat32x4(x) }

// AllF64 puts x in every lane.
func AllF64(x float64) F64 { return archsimd.BroadcastFloat64x2(x) }

// AllI32 puts x in every lane.
func AllI32(x int32) I32 { return archsimd.BroadcastInt32x4(x) }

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

// DotPairs reads each lane as two int16, and returns their dot products.
func DotPairs(x, y I32) I32 {
	a, b := x.ToBits().ReshapeToUint16s().BitsToInt16(), y.ToBits().ReshapeToUint16s().BitsToInt16()
	return a.MulWidenLo(b).ConcatAddPairs(a.HiToLo().MulWidenLo(b.HiToLo()))
}

// Above returns a bit for each lane, set where x > y.
func Above(x, y I32) uint64 {
	return uint64(archsimd.LoadInt32x4Array(&[4]int32{1, 2, 4, 8}).Masked(x.Greater(y)).ReduceSum())
}
