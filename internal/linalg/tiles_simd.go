//go:build goexperiment.simd && (amd64 || arm64)

package linalg

import (
	"unsafe"

	"facefold/internal/lanes"
	"facefold/matrix"
)

// vectorTiler returns the kernels for AVX2 or NEON.
func vectorTiler[T matrix.Float]() *tiler[T] {
	if !lanes.Available {
		return plainTiler[T]()
	}
	return either[T](&tiler32, &tiler64)
}

var tiler32, tiler64 = narrowTiler(lanes.Width32, spread32, addTile32), narrowTiler(lanes.Width64, spread64, addTile64)

func spread32(dst, x []float32, step int) {
	out := lanes.F32s(dst)
	for i, at := 0, 0; i < len(out); i, at = i+tileRows, at+step {
		out[i] = lanes.AllF32(x[at])
	}
	lanes.Leave()
}

func addTile32(c []float32, stride int, alpha float32, band, panel []float32) {
	var s00, s01, s10, s11, s20, s21, s30, s31 lanes.F32
	x, y := unsafe.Pointer(&band[0]), unsafe.Pointer(&panel[0])
	for left := len(panel) / (4 * lanes.Width32); ; {
		a, b := (*[8]lanes.F32)(x), (*[4]lanes.F32)(y)
		s00, s01, s10, s11 = a[0].MulAdd(b[0], s00), a[0].MulAdd(b[1], s01), a[1].MulAdd(b[0], s10), a[1].MulAdd(b[1], s11)
		s20, s21, s30, s31 = a[2].MulAdd(b[0], s20), a[2].MulAdd(b[1], s21), a[3].MulAdd(b[0], s30), a[3].MulAdd(b[1], s31)
		s00, s01, s10, s11 = a[4].MulAdd(b[2], s00), a[4].MulAdd(b[3], s01), a[5].MulAdd(b[2], s10), a[5].MulAdd(b[3], s11)
		s20, s21, s30, s31 = a[6].MulAdd(b[2], s20), a[6].MulAdd(b[3], s21), a[7].MulAdd(b[2], s30), a[7].MulAdd(b[3], s31)
		if left--; left <= 0 {
			break
		}
		x, y = unsafe.Add(x, unsafe.Sizeof(*a)), unsafe.Add(y, unsafe.Sizeof(*b))
	}
	scale := lanes.AllF32(alpha)
	_ = c[3*stride+2*lanes.Width32-1]
	out := (*[2]lanes.F32)(unsafe.Pointer(&c[0]))
	out[0], out[1] = s00.MulAdd(scale, out[0]), s01.MulAdd(scale, out[1])
	out = (*[2]lanes.F32)(unsafe.Pointer(&c[stride]))
	out[0], out[1] = s10.MulAdd(scale, out[0]), s11.MulAdd(scale, out[1])
	out = (*[2]lanes.F32)(unsafe.Pointer(&c[2*stride]))
	out[0], out[1] = s20.MulAdd(scale, out[0]), s21.MulAdd(scale, out[1])
	out = (*[2]lanes.F32)(unsafe.Pointer(&c[3*stride]))
	out[0], out[1] = s30.MulAdd(scale, out[0]), s31.MulAdd(scale, out[1])
	lanes.Leave()
}

func spread64(dst, x []float64, step int) {
	out := lanes.F64s(dst)
	for i, at := 0, 0; i < len(out); i, at = i+tileRows, at+step {
		out[i] = lanes.AllF64(x[at])
	}
	lanes.Leave()
}

func addTile64(c []float64, stride int, alpha float64, band, panel []float64) {
	var s00, s01, s10, s11, s20, s21, s30, s31 lanes.F64
	x, y := unsafe.Pointer(&band[0]), unsafe.Pointer(&panel[0])
	for left := len(panel) / (4 * lanes.Width64); ; {
		a, b := (*[8]lanes.F64)(x), (*[4]lanes.F64)(y)
		s00, s01, s10, s11 = a[0].MulAdd(b[0], s00), a[0].MulAdd(b[1], s01), a[1].MulAdd(b[0], s10), a[1].MulAdd(b[1], s11)
		s20, s21, s30, s31 = a[2].MulAdd(b[0], s20), a[2].MulAdd(b[1], s21), a[3].MulAdd(b[0], s30), a[3].MulAdd(b[1], s31)
		s00, s01, s10, s11 = a[4].MulAdd(b[2], s00), a[4].MulAdd(b[3], s01), a[5].MulAdd(b[2], s10), a[5].MulAdd(b[3], s11)
		s20, s21, s30, s31 = a[6].MulAdd(b[2], s20), a[6].MulAdd(b[3], s21), a[7].MulAdd(b[2], s30), a[7].MulAdd(b[3], s31)
		if left--; left <= 0 {
			break
		}
		x, y = unsafe.Add(x, unsafe.Sizeof(*a)), unsafe.Add(y, unsafe.Sizeof(*b))
	}
	scale := lanes.AllF64(alpha)
	_ = c[3*stride+2*lanes.Width64-1]
	out := (*[2]lanes.F64)(unsafe.Pointer(&c[0]))
	out[0], out[1] = s00.MulAdd(scale, out[0]), s01.MulAdd(scale, out[1])
	out = (*[2]lanes.F64)(unsafe.Pointer(&c[stride]))
	out[0], out[1] = s10.MulAdd(scale, out[0]), s11.MulAdd(scale, out[1])
	out = (*[2]lanes.F64)(unsafe.Pointer(&c[2*stride]))
	out[0], out[1] = s20.MulAdd(scale, out[0]), s21.MulAdd(scale, out[1])
	out = (*[2]lanes.F64)(unsafe.Pointer(&c[3*stride]))
	out[0], out[1] = s30.MulAdd(scale, out[0]), s31.MulAdd(scale, out[1])
	lanes.Leave()
}
