//go:build goexperiment.simd

package linalg

import "simd"

// CheckSIMD reports a build that would run many times slower than it should.
func CheckSIMD() error { return nil }

// The vector types cannot be type parameters without losing their inlining,
// so a kernel that both precisions need is spelled out for each.

func dot32(x, y []float32) float32 {
	var s0, s1, s2, s3 simd.Float32s
	w := s0.Len()
	for ; len(x) >= 4*w && len(y) >= 4*w; x, y = x[4*w:], y[4*w:] {
		s0 = simd.LoadFloat32s(x).MulAdd(simd.LoadFloat32s(y), s0)
		s1 = simd.LoadFloat32s(x[w:]).MulAdd(simd.LoadFloat32s(y[w:]), s1)
		s2 = simd.LoadFloat32s(x[2*w:]).MulAdd(simd.LoadFloat32s(y[2*w:]), s2)
		s3 = simd.LoadFloat32s(x[3*w:]).MulAdd(simd.LoadFloat32s(y[3*w:]), s3)
	}
	for ; len(x) >= w && len(y) >= w; x, y = x[w:], y[w:] {
		s0 = simd.LoadFloat32s(x).MulAdd(simd.LoadFloat32s(y), s0)
	}
	return sumLanes32(s0.Add(s1).Add(s2.Add(s3))) + plainDot(x, y)
}

// sumLanes32 ends a kernel's vector part.
func sumLanes32(v simd.Float32s) (sum float32) {
	var lanes [16]float32
	v.Store(lanes[:])
	leaveVectorCode()
	for i := 0; i < v.Len(); i += 2 {
		sum += lanes[i] + lanes[i+1]
	}
	return sum
}

func axpy32(alpha float32, x, y []float32) {
	a := simd.BroadcastFloat32s(alpha)
	w := a.Len()
	for ; len(x) >= 4*w && len(y) >= 4*w; x, y = x[4*w:], y[4*w:] {
		simd.LoadFloat32s(x).MulAdd(a, simd.LoadFloat32s(y)).Store(y)
		simd.LoadFloat32s(x[w:]).MulAdd(a, simd.LoadFloat32s(y[w:])).Store(y[w:])
		simd.LoadFloat32s(x[2*w:]).MulAdd(a, simd.LoadFloat32s(y[2*w:])).Store(y[2*w:])
		simd.LoadFloat32s(x[3*w:]).MulAdd(a, simd.LoadFloat32s(y[3*w:])).Store(y[3*w:])
	}
	for ; len(x) >= w && len(y) >= w; x, y = x[w:], y[w:] {
		simd.LoadFloat32s(x).MulAdd(a, simd.LoadFloat32s(y)).Store(y)
	}
	leaveVectorCode()
	plainAxpy(alpha, x, y)
}

func dot64(x, y []float64) float64 {
	var s0, s1, s2, s3 simd.Float64s
	w := s0.Len()
	for ; len(x) >= 4*w && len(y) >= 4*w; x, y = x[4*w:], y[4*w:] {
		s0 = simd.LoadFloat64s(x).MulAdd(simd.LoadFloat64s(y), s0)
		s1 = simd.LoadFloat64s(x[w:]).MulAdd(simd.LoadFloat64s(y[w:]), s1)
		s2 = simd.LoadFloat64s(x[2*w:]).MulAdd(simd.LoadFloat64s(y[2*w:]), s2)
		s3 = simd.LoadFloat64s(x[3*w:]).MulAdd(simd.LoadFloat64s(y[3*w:]), s3)
	}
	for ; len(x) >= w && len(y) >= w; x, y = x[w:], y[w:] {
		s0 = simd.LoadFloat64s(x).MulAdd(simd.LoadFloat64s(y), s0)
	}
	return sumLanes64(s0.Add(s1).Add(s2.Add(s3))) + plainDot(x, y)
}

// sumLanes64 ends a kernel's vector part.
func sumLanes64(v simd.Float64s) (sum float64) {
	var lanes [8]float64
	v.Store(lanes[:])
	leaveVectorCode()
	for i := 0; i < v.Len(); i += 2 {
		sum += lanes[i] + lanes[i+1]
	}
	return sum
}

func axpy64(alpha float64, x, y []float64) {
	a := simd.BroadcastFloat64s(alpha)
	w := a.Len()
	for ; len(x) >= 4*w && len(y) >= 4*w; x, y = x[4*w:], y[4*w:] {
		simd.LoadFloat64s(x).MulAdd(a, simd.LoadFloat64s(y)).Store(y)
		simd.LoadFloat64s(x[w:]).MulAdd(a, simd.LoadFloat64s(y[w:])).Store(y[w:])
		simd.LoadFloat64s(x[2*w:]).MulAdd(a, simd.LoadFloat64s(y[2*w:])).Store(y[2*w:])
		simd.LoadFloat64s(x[3*w:]).MulAdd(a, simd.LoadFloat64s(y[3*w:])).Store(y[3*w:])
	}
	for ; len(x) >= w && len(y) >= w; x, y = x[w:], y[w:] {
		simd.LoadFloat64s(x).MulAdd(a, simd.LoadFloat64s(y)).Store(y)
	}
	leaveVectorCode()
	plainAxpy(alpha, x, y)
}

func squaredDistance32(x, y []float32) float32 {
	var s0, s1 simd.Float32s
	w := s0.Len()
	for ; len(x) >= 2*w && len(y) >= 2*w; x, y = x[2*w:], y[2*w:] {
		d0 := simd.LoadFloat32s(x).Sub(simd.LoadFloat32s(y))
		d1 := simd.LoadFloat32s(x[w:]).Sub(simd.LoadFloat32s(y[w:]))
		s0, s1 = d0.MulAdd(d0, s0), d1.MulAdd(d1, s1)
	}
	return sumLanes32(s0.Add(s1)) + plainSquaredDistance(x, y)
}
