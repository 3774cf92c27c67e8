package photo

import (
	"encoding/binary"
	"image"
	"image/draw"
	"math"

	"facefold/internal/parallel"
)

// Resize scales an opaque image to w×h with a triangle filter that widens as
// it shrinks. The values are those of Pillow's bilinear resize, which is what
// most encoders were trained on.
func Resize(img *image.RGBA, w, h int) *image.RGBA {
	size := img.Rect.Size()
	if size == image.Pt(w, h) {
		same := image.NewRGBA(image.Rect(0, 0, w, h))
		draw.Draw(same, same.Rect, img, img.Rect.Min, draw.Src)
		return same
	}
	across, down := triangleTaps(size.X, w), triangleTaps(size.Y, h)

	inVectors := newVectorTaps(across)
	narrow := image.NewRGBA(image.Rect(0, 0, w, size.Y))
	parallel.Range(size.Y, rowsPerTask, func(from, to int) {
		for y := from; y < to; y++ {
			src, dst := img.Pix[y*img.Stride:], narrow.Pix[y*narrow.Stride:]
			for x := inVectors.blendAcross(dst, src); x < w; x++ {
				binary.LittleEndian.PutUint32(dst[4*x:], across[x].blend(src, 4))
			}
		}
	})
	out := image.NewRGBA(image.Rect(0, 0, w, h))
	parallel.Range(h, rowsPerTask, func(from, to int) {
		for y := from; y < to; y++ {
			dst := out.Pix[y*out.Stride:]
			for x := down[y].blendDownVectors(dst[:4*w], narrow); x < w; x++ {
				binary.LittleEndian.PutUint32(dst[4*x:], down[y].blend(narrow.Pix[4*x:], narrow.Stride))
			}
		}
	})
	return out
}

// taps are the weights of the consecutive source pixels that make one result pixel.
type taps struct {
	first   int
	weights []uint32
}

const weightBits = 22

func triangleTaps(from, to int) []taps {
	scale := float64(from) / float64(to)
	radius := max(scale, 1)
	all := make([]taps, to)
	var heights []float64
	for i := range all {
		centre := float64((float64(i) + 0.5) * scale) // the conversion forbids fusing, which would round differently
		first, end := max(int(centre-radius+0.5), 0), min(int(centre+radius+0.5), from)
		heights = heights[:0]
		total := 0.0
		for j := first; j < end; j++ {
			height := max(1-math.Abs(float64(j)-centre+0.5)/radius, 0)
			heights, total = append(heights, height), total+height
		}
		all[i] = taps{first, make([]uint32, len(heights))}
		for j, height := range heights {
			all[i].weights[j] = uint32(height/total*(1<<weightBits) + 0.5)
		}
	}
	return all
}

// blend returns the weighted mean of pixels that lie step bytes apart. Red and
// blue share one 64-bit sum, which saves a multiplication.
func (t taps) blend(pix []byte, step int) uint32 {
	const half = 1 << (weightBits - 1)
	redBlue, green := uint64(half|half<<32), uint64(half)
	at := t.first * step
	for _, weight := range t.weights {
		p := uint64(binary.LittleEndian.Uint32(pix[at : at+4 : at+4]))
		redBlue += (p&0xff | p&0xff0000<<16) * uint64(weight)
		green += (p >> 8 & 0xff) * uint64(weight)
		at += step
	}
	r, g, b := uint32(redBlue)>>weightBits, uint32(green>>weightBits), uint32(redBlue>>(32+weightBits))
	return min(r, 255) | min(g, 255)<<8 | min(b, 255)<<16 | 255<<24
}

// scale resizes both sides by one factor.
func scale(img *image.RGBA, zoom float64) *image.RGBA {
	if zoom == 1 && img.Rect.Min == (image.Point{}) {
		return img
	}
	return Resize(img, max(round(float64(img.Rect.Dx())*zoom), 1), max(round(float64(img.Rect.Dy())*zoom), 1))
}
