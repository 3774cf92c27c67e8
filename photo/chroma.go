package photo

import "image"

// guideChroma brings halved chroma to full size, with the edges that luma shows: around each
// sample, chroma is taken as linear in luma (the guided filter of He, Sun and Tang, 2010).
// In a thumbnail, an encoder takes blurred colour for a sign of a poor photo.
func guideChroma(src *image.YCbCr) *image.YCbCr {
	if src.SubsampleRatio != image.YCbCrSubsampleRatio420 {
		return src
	}
	size := src.Rect.Size()
	half := image.Pt(divideUp(size.X, 2), divideUp(size.Y, 2))
	luma := func(x, y int) float32 { return float32(src.Y[min(y, size.Y-1)*src.YStride+min(x, size.X-1)]) }
	coarse := newPlane(half, func(x, y int) float32 {
		return (luma(2*x, 2*y) + luma(2*x+1, 2*y) + luma(2*x, 2*y+1) + luma(2*x+1, 2*y+1)) / 4
	})
	out := image.NewYCbCr(src.Rect, image.YCbCrSubsampleRatio444)
	out.Y, out.YStride = src.Y, src.YStride
	for _, channel := range [][2][]uint8{{src.Cb, out.Cb}, {src.Cr, out.Cr}} {
		chroma := newPlane(half, func(x, y int) float32 { return float32(channel[0][y*src.CStride+x]) })
		slopes := newPlane(half, func(x, y int) float32 { return localSlope(coarse, chroma, x, y) })
		for y := range size.Y {
			for x := range size.X {
				value := chroma.doubled(x, y) + slopes.doubled(x, y)*(luma(x, y)-coarse.doubled(x, y))
				channel[1][y*out.CStride+x] = toByte(int32(value + 0.5))
			}
		}
	}
	return out
}

// localSlope regresses b on a over the nine samples around (x, y).
func localSlope(a, b plane, x, y int) float32 {
	const noise = 20 // the variance of luma, in levels, below which there is no edge
	var sumA, sumB, sumAA, sumAB float32
	for i := range 9 {
		u, v := a.at(x+i%3-1, y+i/3-1), b.at(x+i%3-1, y+i/3-1)
		sumA, sumB, sumAA, sumAB = sumA+u, sumB+v, sumAA+u*u, sumAB+u*v
	}
	return (sumAB - sumA*sumB/9) / (sumAA - sumA*sumA/9 + 9*noise)
}

// plane is one channel, whose edges continue outward.
type plane struct {
	size   image.Point
	values []float32
}

func newPlane(size image.Point, value func(x, y int) float32) plane {
	p := plane{size, make([]float32, 0, size.X*size.Y)}
	for y := range size.Y {
		for x := range size.X {
			p.values = append(p.values, value(x, y))
		}
	}
	return p
}

func (p *plane) at(x, y int) float32 {
	return p.values[min(max(y, 0), p.size.Y-1)*p.size.X+min(max(x, 0), p.size.X-1)]
}

// doubled interpolates pixel (x, y) of the plane at twice its size.
func (p *plane) doubled(x, y int) float32 {
	nearX, nearY := x>>1, y>>1
	farX, farY := nearX+x&1*2-1, nearY+y&1*2-1
	return (9*p.at(nearX, nearY) + 3*(p.at(farX, nearY)+p.at(nearX, farY)) + p.at(farX, farY)) / 16
}
