// Package plane filters, aligns and resamples single channels of pictures.
package plane

import (
	"image"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// Plane is one channel of a picture, row after row. No method changes it.
type Plane struct {
	Width, Height int
	Pix           []float32
}

// New returns a plane of zeros.
func New(width, height int) Plane { return Plane{width, height, make([]float32, width*height)} }

// Channel weighs red, green and blue.
type Channel [3]float32

// The channels of JPEG. Grey has a chroma of 0.
var (
	Luma    = Channel{0.299, 0.587, 0.114}
	Chromas = [2]Channel{{-0.168736, -0.331264, 0.5}, {0.5, -0.418688, -0.081312}}
)

// Of returns a channel of a part of an image.
func Of(img *image.RGBA, part image.Rectangle, c Channel) Plane {
	p := New(part.Dx(), part.Dy())
	for y := range p.Height {
		pixels := img.Pix[img.PixOffset(part.Min.X, part.Min.Y+y):]
		row := p.Row(y)
		for x := range row {
			rgb := pixels[4*x : 4*x+3]
			row[x] = c[0]*float32(rgb[0]) + c[1]*float32(rgb[1]) + c[2]*float32(rgb[2])
		}
	}
	return p
}

// Row returns the plane's own memory.
func (p Plane) Row(y int) []float32 { return p.Pix[y*p.Width:][:p.Width] }

// Size returns the width and the height.
func (p Plane) Size() image.Point { return image.Pt(p.Width, p.Height) }

// Map returns the plane with each value changed.
func (p Plane) Map(change func(float32) float32) Plane {
	changed := New(p.Width, p.Height)
	for at, value := range p.Pix {
		changed.Pix[at] = change(value)
	}
	return changed
}

// Minus returns the difference of two planes of one size.
func (p Plane) Minus(q Plane) Plane {
	difference := Plane{p.Width, p.Height, slices.Clone(p.Pix)}
	linalg.Axpy(-1, q.Pix, difference.Pix)
	return difference
}

// Blurred applies a Gaussian filter, and repeats the edges.
func (p Plane) Blurred(sigma float64) Plane {
	if sigma == 0 {
		return p
	}
	radius := int(math.Ceil(2.5 * sigma))
	weights := make([]float32, 2*radius+1)
	for i := range weights {
		offset := float64(i-radius) / sigma
		weights[i] = float32(math.Exp(-offset * offset / 2))
	}
	scaleToOne(weights)
	blurred := New(p.Width, p.Height)
	padded := make([]float32, p.Width+2*radius)
	for y := range p.Height {
		clear(padded)
		down := padded[radius:][:p.Width]
		for i, weight := range weights {
			linalg.Axpy(weight, p.Row(min(max(y+i-radius, 0), p.Height-1)), down)
		}
		for i := range radius {
			padded[i] = down[0]
			padded[len(padded)-1-i] = down[p.Width-1]
		}
		for i, weight := range weights {
			linalg.Axpy(weight, padded[i:][:p.Width], blurred.Row(y))
		}
	}
	return blurred
}

func scaleToOne(weights []float32) {
	var total float32
	for _, weight := range weights {
		total += weight
	}
	linalg.Scale(1/total, weights)
}

// Band keeps what lies between two blurs.
func (p Plane) Band(fine, coarse float64) Plane { return p.Blurred(fine).Minus(p.Blurred(coarse)) }

// Resized applies a triangle filter that widens as the plane shrinks.
func (p Plane) Resized(size image.Point) Plane {
	if size == p.Size() {
		return p
	}
	return p.withHeight(size.Y).transposed().withHeight(size.X).transposed()
}

func (p Plane) withHeight(height int) Plane {
	resized := New(p.Width, height)
	step := float64(p.Height) / float64(height)
	radius := max(step, 1)
	var weights []float32
	for y := range height {
		centre := (float64(y) + 0.5) * step
		first := max(int(centre-radius+0.5), 0)
		end := min(int(centre+radius+0.5), p.Height)
		weights = weights[:0]
		for from := first; from < end; from++ {
			weights = append(weights, float32(max(1-math.Abs(float64(from)+0.5-centre)/radius, 0)))
		}
		scaleToOne(weights)
		for i, weight := range weights {
			linalg.Axpy(weight, p.Row(first+i), resized.Row(y))
		}
	}
	return resized
}

func (p Plane) transposed() Plane {
	return Plane{p.Height, p.Width, matrix.F32{Rows: p.Height, Cols: p.Width, Data: p.Pix}.Transpose().Data}
}

// Moments are the means, variances and covariance of two lists of values.
type Moments struct{ MeanA, MeanB, AA, BB, AB float64 }

// MomentsOf takes two lists of one length.
func MomentsOf(a, b []float32) (m Moments) {
	for at := range a {
		x, y := float64(a[at]), float64(b[at])
		m.MeanA += x
		m.MeanB += y
		m.AA += x * x
		m.BB += y * y
		m.AB += x * y
	}
	count := float64(max(len(a), 1))
	m.MeanA /= count
	m.MeanB /= count
	m.AA = max(m.AA/count-m.MeanA*m.MeanA, 0)
	m.BB = max(m.BB/count-m.MeanB*m.MeanB, 0)
	m.AB = m.AB/count - m.MeanA*m.MeanB
	return m
}

// Correlation is Pearson's, or 0 if a list is constant.
func (m Moments) Correlation() float64 { return m.AB / math.Sqrt(m.AA*m.BB+1e-9) }
