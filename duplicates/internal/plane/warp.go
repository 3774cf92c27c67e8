package plane

import (
	"image"
	"math"
)

// Warp is an affine map from one picture to another. In both, each coordinate runs from 0 to 1, whatever the size.
type Warp [6]float64

// Identity leaves each point where it is.
var Identity = Warp{1, 0, 0, 0, 1, 0}

// Orientations are the ways to turn and mirror a picture, the identity first.
var Orientations = [8]Warp{
	Identity,
	{-1, 0, 1, 0, 1, 0},
	{1, 0, 0, 0, -1, 1},
	{-1, 0, 1, 0, -1, 1},
	{0, 1, 0, 1, 0, 0},
	{0, -1, 1, 1, 0, 0},
	{0, 1, 0, -1, 0, 1},
	{0, -1, 1, -1, 0, 1},
}

var corners = [4][2]float64{{0, 0}, {0, 1}, {1, 0}, {1, 1}}

// Into maps a part of a picture into the whole.
func Into(part image.Rectangle, whole image.Point) Warp {
	width, height := float64(whole.X), float64(whole.Y)
	return Warp{
		float64(part.Dx()) / width, 0, float64(part.Min.X) / width,
		0, float64(part.Dy()) / height, float64(part.Min.Y) / height,
	}
}

// At returns where a point goes.
func (w Warp) At(u, v float64) (x, y float64) { return w[0]*u + w[1]*v + w[2], w[3]*u + w[4]*v + w[5] }

// Then returns the warp that does w and then next.
func (w Warp) Then(next Warp) Warp {
	x, y := next.At(w[2], w[5])
	return Warp{
		next[0]*w[0] + next[1]*w[3], next[0]*w[1] + next[1]*w[4], x,
		next[3]*w[0] + next[4]*w[3], next[3]*w[1] + next[4]*w[4], y,
	}
}

func (w Warp) determinant() float64 { return w[0]*w[4] - w[1]*w[3] }

// Area is that of the first picture, as a share of the second's.
func (w Warp) Area() float64 { return math.Abs(w.determinant()) }

// Inverse needs an area above 0.
func (w Warp) Inverse() Warp {
	d := w.determinant()
	inverse := Warp{w[4] / d, -w[1] / d, 0, -w[3] / d, w[0] / d, 0}
	inverse[2], inverse[5] = inverse.At(-w[2], -w[5])
	return inverse
}

// Covers tells whether a point of the first picture lands inside the second, by some margin.
func (w Warp) Covers(u, v, margin float64) bool {
	x, y := w.At(u, v)
	return min(x, y, 1-x, 1-y) >= margin
}

// Overlap is the share of the first picture that lands inside the second.
func (w Warp) Overlap() float64 {
	const steps = 48
	inside := 0
	for y := range steps {
		for x := range steps {
			if w.Covers((float64(x)+0.5)/steps, (float64(y)+0.5)/steps, 0) {
				inside++
			}
		}
	}
	return float64(inside) / (steps * steps)
}

// Extent returns how many pixels of the second picture, which has that size, the first one's sides span.
func (w Warp) Extent(size image.Point) (across, down float64) {
	width, height := float64(size.X), float64(size.Y)
	return math.Hypot(w[0]*width, w[3]*height), math.Hypot(w[1]*width, w[4]*height)
}

// Distance is the furthest that two warps take a corner apart.
func (w Warp) Distance(other Warp) (furthest float64) {
	for _, corner := range corners {
		x, y := w.At(corner[0], corner[1])
		otherX, otherY := other.At(corner[0], corner[1])
		furthest = max(furthest, math.Abs(x-otherX), math.Abs(y-otherY))
	}
	return furthest
}

// Warped returns what p shows at each pixel of the warp's first picture, which has that size.
// It interpolates by Catmull and Rom's cubic, and repeats the edges.
func (p Plane) Warped(w Warp, size image.Point) Plane {
	if w == Identity && size == p.Size() {
		return p
	}
	warped := New(size.X, size.Y)
	for row := range size.Y {
		v := (float64(row) + 0.5) / float64(size.Y)
		values := warped.Row(row)
		for column := range values {
			x, y := w.At((float64(column)+0.5)/float64(size.X), v)
			values[column] = p.cubic(x*float64(p.Width)-0.5, y*float64(p.Height)-0.5)
		}
	}
	return warped
}

// Turned is [Plane.Warped] for a square and one of the [Orientations], which needs no interpolation.
func (p Plane) Turned(orientation Warp) Plane {
	turned := New(p.Width, p.Height)
	side := float64(p.Width)
	for row := range p.Height {
		for column := range p.Width {
			x, y := orientation.At((float64(column)+0.5)/side, (float64(row)+0.5)/side)
			turned.Pix[row*p.Width+column] = p.Pix[int(y*side)*p.Width+int(x*side)]
		}
	}
	return turned
}

func (p Plane) cubic(x, y float64) float32 {
	left, top := math.Floor(x), math.Floor(y)
	var columns [4]int
	for i := range columns {
		columns[i] = min(max(int(left)+i-1, 0), p.Width-1)
	}
	var rows [4]float32
	for i := range rows {
		row := p.Row(min(max(int(top)+i-1, 0), p.Height-1))
		rows[i] = spline(row[columns[0]], row[columns[1]], row[columns[2]], row[columns[3]], float32(x-left))
	}
	return spline(rows[0], rows[1], rows[2], rows[3], float32(y-top))
}

// spline runs from b, where t is 0, to c, where it is 1.
func spline(a, b, c, d, t float32) float32 {
	return b + 0.5*t*(c-a+t*(2*a-5*b+4*c-d+t*(3*(b-c)+d-a)))
}

// Bounds returns the pixels of the second picture, which has that size, within which the first one lands.
func (w Warp) Bounds(size image.Point) (bounds image.Rectangle) {
	for _, corner := range corners {
		x, y := w.At(corner[0], corner[1])
		pixel := image.Pt(int(x*float64(size.X)), int(y*float64(size.Y)))
		bounds = bounds.Union(image.Rectangle{pixel, pixel.Add(image.Pt(1, 1))})
	}
	return bounds
}
