// Package compare tells whether two photos show one picture, and which of them is the original.
//
// [Glance] aligns their thumbnails, and [Inspect] then compares their files at a size where details show.
package compare

import (
	"image"
	"math"
	"slices"

	"facefold/duplicates/internal/plane"
	"facefold/photo"
)

// The side of a thumbnail's luma, and that of its chromas and of the smoothed luma that alignment starts from.
const side, smallSide = 64, 16

// Thumbnail is a photo, or the part inside its border, squeezed into a small square.
// It has no pointers, so that a caller can store its bytes.
type Thumbnail struct {
	// Width and Height are those of the whole upright photo.
	Width, Height int32
	Exposure      photo.Exposure

	// part maps the thumbnail into the photo.
	part plane.Warp
	// The luma is stretched over a byte's range, and is darkest + level·step.
	darkest, step float32
	levels        [side * side]uint8
	smoothed      [smallSide * smallSide]uint8
	chromas       [2][smallSide * smallSide]int8
}

// Needs is what [Thumbnails] asks of a photo.
func Needs() photo.Needs { return photo.Needs{Side: 2 * side} }

// Thumbnails returns that of a whole photo and, if it has a plain border, one of the part inside.
func Thumbnails(source *photo.Source) ([]Thumbnail, error) {
	size, err := photo.Size(source.Data())
	if err != nil {
		return nil, err
	}
	img, err := source.Skim(Needs().Side)
	if err != nil {
		return nil, err
	}
	parts := []image.Rectangle{img.Rect}
	if inside := insideBorder(img); inside != img.Rect {
		parts = append(parts, inside)
	}
	thumbnails := make([]Thumbnail, len(parts))
	exposure := photo.ExposureOf(source.Data())
	for i, part := range parts {
		thumbnails[i] = Thumbnail{Width: int32(size.X), Height: int32(size.Y), Exposure: exposure}
		thumbnails[i].fill(img, part)
	}
	return thumbnails, nil
}

func (t *Thumbnail) fill(img *image.RGBA, part image.Rectangle) {
	t.part = plane.Into(part, img.Rect.Size())
	luma := plane.Of(img, part, plane.Luma).Resized(image.Pt(side, side))
	t.darkest = slices.Min(luma.Pix)
	t.step = max(slices.Max(luma.Pix)-t.darkest, 1) / math.MaxUint8
	for at, value := range luma.Pix {
		t.levels[at] = uint8((value-t.darkest)/t.step + 0.5)
	}
	for at, level := range smoothedTo(t.luma(), smallSide).Pix {
		t.smoothed[at] = uint8(level + 0.5)
	}
	for c, channel := range plane.Chromas {
		for at, value := range plane.Of(img, part, channel).Resized(image.Pt(smallSide, smallSide)).Pix {
			t.chromas[c][at] = int8(value)
		}
	}
}

func (t *Thumbnail) size() image.Point { return image.Pt(int(t.Width), int(t.Height)) }

// luma is stretched, so that a dark photo has as much contrast as any other.
func (t *Thumbnail) luma() plane.Plane { return squareOf(t.levels[:], side) }

func (t *Thumbnail) chroma(c int) plane.Plane { return squareOf(t.chromas[c][:], smallSide) }

func squareOf[T uint8 | int8](values []T, side int) plane.Plane {
	p := plane.New(side, side)
	for at, value := range values {
		p.Pix[at] = float32(value)
	}
	return p
}

func smoothedTo(p plane.Plane, side int) plane.Plane {
	return p.Resized(image.Pt(side, side)).Blurred(0.7)
}

// isFlat tells whether there is too little contrast to align by.
func (t *Thumbnail) isFlat() bool {
	const leastRange = 3
	return t.step*math.MaxUint8 < leastRange
}

// isGrey allows for the rounding of a grey photo that was saved in colour.
func (t *Thumbnail) isGrey() bool {
	isTinted := func(value int8) bool { return value < -1 || value > 1 }
	return !slices.ContainsFunc(t.chromas[0][:], isTinted) && !slices.ContainsFunc(t.chromas[1][:], isTinted)
}

// insideBorder drops the rows and columns at the edges that have a corner's colour all along.
// It returns the whole picture unless that is worth a second thumbnail.
func insideBorder(img *image.RGBA) image.Rectangle {
	const mostKept, leastSide = 0.97, 16
	inside := img.Rect
	for _, corner := range []image.Point{img.Rect.Min, img.Rect.Max.Sub(image.Pt(1, 1))} {
		inside = withoutColour(img, inside, img.Pix[img.PixOffset(corner.X, corner.Y):][:3])
	}
	if min(inside.Dx(), inside.Dy()) < leastSide || plane.Into(inside, img.Rect.Size()).Area() > mostKept {
		return img.Rect
	}
	return inside
}

func withoutColour(img *image.RGBA, r image.Rectangle, colour []uint8) image.Rectangle {
	for !r.Empty() && hasColour(img, image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+1), colour) {
		r.Min.Y++
	}
	for !r.Empty() && hasColour(img, image.Rect(r.Min.X, r.Max.Y-1, r.Max.X, r.Max.Y), colour) {
		r.Max.Y--
	}
	for !r.Empty() && hasColour(img, image.Rect(r.Min.X, r.Min.Y, r.Min.X+1, r.Max.Y), colour) {
		r.Min.X++
	}
	for !r.Empty() && hasColour(img, image.Rect(r.Max.X-1, r.Min.Y, r.Max.X, r.Max.Y), colour) {
		r.Max.X--
	}
	return r
}

// hasColour allows for the ripples that compression leaves along a border.
func hasColour(img *image.RGBA, line image.Rectangle, colour []uint8) bool {
	const mostOnAverage = 5
	total := 0
	for y := line.Min.Y; y < line.Max.Y; y++ {
		for x := line.Min.X; x < line.Max.X; x++ {
			for c, value := range img.Pix[img.PixOffset(x, y):][:3] {
				step := int(value) - int(colour[c])
				total += step * step
			}
		}
	}
	return total <= mostOnAverage*mostOnAverage*3*line.Dx()*line.Dy()
}
