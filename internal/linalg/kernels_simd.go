//go:build goexperiment.simd && (amd64 || arm64)

package linalg

import "facefold/internal/lanes"

// The vector types cannot be type parameters without losing their inlining,
// so a kernel that both precisions need is spelled out for each.

func dot32(x, y []float32) float32 {
	if !lanes.Available {
		return plainDot(x, y)
	}
	var s0, s1, s2, s3 lanes.F32
	u, i := lanes.F32s(x), 0
	v := lanes.F32s(y)[:len(u)]
	for ; i < len(u)-3; i += 4 {
		s0, s1, s2, s3 = u[i].MulAdd(v[i], s0), u[i+1].MulAdd(v[i+1], s1), u[i+2].MulAdd(v[i+2], s2), u[i+3].MulAdd(v[i+3], s3)
	}
	for ; i < len(u); i++ {
		s0 = u[i].MulAdd(v[i], s0)
	}
	sum := lanes.SumF32(s0.Add(s1).Add(s2.Add(s3)))
	lanes.Leave()
	return sum + plainDot(x[i*lanes.Width32:], y[i*lanes.Width32:])
}

func axpy32(alpha float32, x, y []float32) {
	i := 0
	if lanes.Available {
		a, u := lanes.AllF32(alpha), lanes.F32s(x)
		v := lanes.F32s(y)[:len(u)]
		for ; i < len(u)-1; i += 2 {
			v[i], v[i+1] = u[i].MulAdd(a, v[i]), u[i+1].MulAdd(a, v[i+1])
		}
		if i < len(u) {
			v[i] = u[i].MulAdd(a, v[i])
			i++
		}
		lanes.Leave()
	}
	plainAxpy(alpha, x[i*lanes.Width32:], y[i*lanes.Width32:])
}

func dot64(x, y []float64) float64 {
	if !lanes.Available {
		return plainDot(x, y)
	}
	var s0, s1, s2, s3 lanes.F64
	u, i := lanes.F64s(x), 0
	v := lanes.F64s(y)[:len(u)]
	for ; i < len(u)-3; i += 4 {
		s0, s1, s2, s3 = u[i].MulAdd(v[i], s0), u[i+1].MulAdd(v[i+1], s1), u[i+2].MulAdd(v[i+2], s2), u[i+3].MulAdd(v[i+3], s3)
	}
	for ; i < len(u); i++ {
		s0 = u[i].MulAdd(v[i], s0)
	}
	sum := lanes.SumF64(s0.Add(s1).Add(s2.Add(s3)))
	lanes.Leave()
	return sum + plainDot(x[i*lanes.Width64:], y[i*lanes.Width64:])
}

func axpy64(alpha float64, x, y []float64) {
	i := 0
	if lanes.Available {
		a, u := lanes.AllF64(alpha), lanes.F64s(x)
		v := lanes.F64s(y)[:len(u)]
		for ; i < len(u)-1; i += 2 {
			v[i], v[i+1] = u[i].MulAdd(a, v[i]), u[i+1].MulAdd(a, v[i+1])
		}
		if i < len(u) {
			v[i] = u[i].MulAdd(a, v[i])
			i++
		}
		lanes.Leave()
	}
	plainAxpy(alpha, x[i*lanes.Width64:], y[i*lanes.Width64:])
}

func squaredDistance32(x, y []float32) float32 {
	if !lanes.Available {
		return plainSquaredDistance(x, y)
	}
	var s0, s1, s2, s3 lanes.F32
	u, i := lanes.F32s(x), 0
	v := lanes.F32s(y)[:len(u)]
	for ; i < len(u)-3; i += 4 {
		d0, d1, d2, d3 := u[i].Sub(v[i]), u[i+1].Sub(v[i+1]), u[i+2].Sub(v[i+2]), u[i+3].Sub(v[i+3])
		s0, s1, s2, s3 = d0.MulAdd(d0, s0), d1.MulAdd(d1, s1), d2.MulAdd(d2, s2), d3.MulAdd(d3, s3)
	}
	for ; i < len(u); i++ {
		d := u[i].Sub(v[i])
		s0 = d.MulAdd(d, s0)
	}
	sum := lanes.SumF32(s0.Add(s1).Add(s2.Add(s3)))
	lanes.Leave()
	return sum + plainSquaredDistance(x[i*lanes.Width32:], y[i*lanes.Width32:])
}

func rotateStrip(strip []float64, turns []turn) {
	if !lanes.Available {
		plainRotateStrip(strip, turns)
		return
	}
	const width = stripWidth / lanes.Width64
	rows := lanes.F64s(strip)
	for i := range turns {
		cos, sin := lanes.AllF64(turns[i].cos), lanes.AllF64(turns[i].sin)
		pair := (*[2 * width]lanes.F64)(rows[i*width:])
		for j := range width {
			x, y := pair[j], pair[width+j]
			pair[j], pair[width+j] = cos.MulAdd(x, sin.Mul(y)), cos.Mul(y).Sub(sin.Mul(x))
		}
	}
	lanes.Leave()
}
