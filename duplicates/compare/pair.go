package compare

import (
	"image"
	"math"

	"facefold/duplicates/internal/plane"
	"facefold/photo"
)

// version is one of two photos that may show one picture.
type version struct {
	data   []byte
	size   image.Point // of the whole photo
	coding photo.Coding
	// img may be smaller than the photo.
	img           *image.RGBA
	isTransparent bool
	isOnGrey      bool
	isGrey        bool
}

func (v *version) pixels() float64 { return float64(v.size.X) * float64(v.size.Y) }

// decode makes img at least so many pixels large, if the photo is.
func (v *version) decode(pixels float64) (err error) {
	if v.img != nil && (v.img.Rect.Size() == v.size || float64(v.img.Rect.Dx()*v.img.Rect.Dy()) >= pixels) {
		return nil
	}
	// Decoding leaves half as much again as it is asked for.
	minSide := int(float64(min(v.size.X, v.size.Y)) * math.Sqrt(pixels/v.pixels()) / 1.5)
	if v.isOnGrey {
		v.img, v.isTransparent, err = photo.DecodeOnGrey(v.data, minSide)
	} else {
		v.img, err = photo.Decode(v.data, minSide)
	}
	return err
}

func (v *version) channel(c plane.Channel) plane.Plane { return plane.Of(v.img, v.img.Rect, c) }

// toImage maps the photo into img, whose last row and column may stand for more or fewer pixels than the others.
func (v *version) toImage() plane.Warp {
	decoded := v.img.Rect.Size()
	shrink := math.Round(float64(v.size.X) / float64(decoded.X))
	return plane.Warp{
		float64(v.size.X) / shrink / float64(decoded.X), 0, 0,
		0, float64(v.size.Y) / shrink / float64(decoded.Y), 0,
	}
}

// pair is two photos, and how the first lies in the second.
type pair struct {
	a, b *version
	warp plane.Warp
}

func (p pair) swapped() pair { return pair{p.b, p.a, p.warp.Inverse()} }

// openPair decodes two photos to at least so many pixels.
func openPair(first, second []byte, match Match, pixels float64) (p pair, err error) {
	p = pair{&version{data: first}, &version{data: second}, match.warp}
	for i, v := range []*version{p.a, p.b} {
		v.coding, v.isGrey, v.isOnGrey = photo.CodingOf(v.data), match.isGrey[i], true
		if v.size, err = photo.Size(v.data); err != nil {
			return p, err
		}
		if err := v.decode(pixels); err != nil {
			return p, err
		}
	}
	// Where only one is transparent, the other may be that one on white.
	for _, v := range []*version{p.a, p.b} {
		if v.isTransparent && p.a.isTransparent != p.b.isTransparent {
			v.img, v.isOnGrey = nil, false
			err = v.decode(pixels)
		}
	}
	return p, err
}

func (p pair) isTurned() bool {
	orientation, _ := nearestOrientation(p.warp)
	return orientation != plane.Identity
}

// density is how many of b's pixels there are along a line, for each of a's.
func (p pair) density() float64 { return math.Sqrt(p.warp.Area() * p.b.pixels() / p.a.pixels()) }

// commonSize is a size for a's picture at which both have a pixel for each, and which has at most so many.
func (p pair) commonSize(pixels float64) image.Point {
	across, down := p.warp.Extent(p.b.size)
	across = min(across, float64(p.a.size.X))
	down = min(down, float64(p.a.size.Y))
	zoom := min(math.Sqrt(pixels/(across*down)), 1)
	return image.Pt(max(int(zoom*across+0.5), 1), max(int(zoom*down+0.5), 1))
}

// shrunk returns a channel of each picture with the same density of pixels. That of a has the given size.
func (p pair) shrunk(c plane.Channel, size image.Point) (a, b plane.Plane) {
	across, down := p.warp.Inverse().Extent(size)
	sizeB := image.Pt(max(int(across+0.5), 1), max(int(down+0.5), 1))
	return p.a.channel(c).Resized(size), p.b.channel(c).Resized(sizeB)
}

// betweenImages is the warp from one decoded image to the other.
func (p pair) betweenImages() plane.Warp {
	return p.a.toImage().Inverse().Then(p.warp).Then(p.b.toImage())
}

// overlaid returns a channel of both pictures in a's frame, at that size.
func (p pair) overlaid(c plane.Channel, size image.Point) (a, b plane.Plane) {
	a, b = p.shrunk(c, size)
	return a, b.Warped(p.betweenImages(), size)
}

// align refines the thumbnails' warp up to that size, and returns the luma as [pair.overlaid] does.
func (p *pair) align(size image.Point) (a, b plane.Plane) {
	a, b = p.shrunk(plane.Luma, size)
	warp := alignFromCoarse(a, b, p.betweenImages())
	p.warp = p.a.toImage().Then(warp).Then(p.b.toImage().Inverse())
	// Most copies have the whole picture, and then the warp is known exactly.
	const negligible = 0.3 // pixels
	if orientation, distance := nearestOrientation(p.warp); distance*float64(max(size.X, size.Y)) < negligible {
		p.warp = orientation
	}
	return a, b.Warped(p.betweenImages(), size)
}

func alignFromCoarse(a, b plane.Plane, warp plane.Warp) plane.Warp {
	const steps, factor = 6, 3
	if max(a.Width, a.Height) > factor*side {
		smaller := func(p plane.Plane) plane.Plane {
			return p.Resized(image.Pt(max(p.Width/factor, 1), max(p.Height/factor, 1)))
		}
		warp = alignFromCoarse(smaller(a), smaller(b), warp)
	}
	if refined, correlation := plane.Align(a.Blurred(1), b.Blurred(1), warp, steps, 0); correlation > 0 {
		return refined
	}
	return warp
}
