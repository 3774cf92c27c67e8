package photo

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// Point is a position in pixels; (0, 0) is the top left corner of the first pixel.
type Point struct{ X, Y float64 }

// Face is a face that a [Detector] found.
type Face struct {
	Box image.Rectangle
	// Landmarks are the eyes, the tip of the nose and the corners of the mouth,
	// each pair from left to right as seen in the photo.
	Landmarks [5]Point
	// Score is the detector's confidence, at most 1.
	Score float64
}

// FaceSide is the minSide for [Decode] that keeps small faces large enough to find.
const FaceSide = 1300

// YuNet sees faces of about 10 to 300 pixels, with room around them. So it
// gets the whole photo, small and with a margin, and then ever finer copies in tiles.
const (
	overviewWindow = 256
	overviewSide   = 192
	tileWindow     = 640
	tileOverlap    = 128       // a face up to this size is whole in some tile
	cutMargin      = 8         // a box this near a window's edge may be part of a larger one
	zoomStep       = 4         // so a face too large for a tile has 32 pixels in the copy before
	finestZoom     = 0.45      // a face that needs more has too few pixels to be of use
	finestArea     = 6_000_000 // pixels; bounds the time that one photo takes
)

// Faces returns the faces in img, largest first.
func (d *Detector) Faces(img *image.RGBA) ([]Face, error) {
	size := img.Rect.Size()
	zoom := float64(overviewSide) / float64(max(size.X, size.Y))
	found, err := d.search(img, zoom, overview)
	limit := min(1, math.Sqrt(finestArea/float64(size.X*size.Y)))
	for err == nil && zoom < finestZoom*limit {
		zoom = min(zoom*zoomStep, limit)
		var more []Face
		more, err = d.search(img, zoom, tiles)
		found = append(found, more...)
	}
	if err != nil {
		return nil, err
	}
	faces := distinct(found)
	slices.SortStableFunc(faces, func(a, b Face) int { return cmp.Compare(area(b.Box), area(a.Box)) })
	return faces, nil
}

// search looks through the windows of a scaled copy of img.
func (d *Detector) search(img *image.RGBA, zoom float64, windows func(size image.Point) []image.Rectangle) ([]Face, error) {
	scaled := scale(img, zoom)
	var faces []Face
	for _, window := range windows(scaled.Rect.Size()) {
		candidates, err := d.candidates(scaled, window)
		if err != nil {
			return nil, err
		}
		for _, face := range candidates {
			face.Box = face.Box.Intersect(scaled.Rect)
			// A face that the window's edge cuts is whole in another window, or in a coarser copy.
			if !face.Box.Empty() && face.Box.Inset(-cutMargin).Intersect(scaled.Rect).In(window) {
				faces = append(faces, face.Scaled(scaled.Rect.Size(), img.Rect.Size()))
			}
		}
	}
	return faces, nil
}

func overview(size image.Point) []image.Rectangle {
	window := image.Rect(0, 0, overviewWindow, overviewWindow)
	return []image.Rectangle{window.Sub(window.Max.Sub(size).Div(2))}
}

func tiles(size image.Point) []image.Rectangle {
	const step = tileWindow - tileOverlap - 2*cutMargin
	var windows []image.Rectangle
	for y := 0; y == 0 || y-step+tileWindow < size.Y; y += step {
		for x := 0; x == 0 || x-step+tileWindow < size.X; x += step {
			windows = append(windows, image.Rect(x, y, x+tileWindow, y+tileWindow))
		}
	}
	return windows
}

// distinct keeps the surest of the reports that cover each other.
func distinct(found []Face) []Face {
	slices.SortStableFunc(found, func(a, b Face) int { return cmp.Compare(b.Score, a.Score) })
	var faces []Face
	for _, face := range found {
		covers := func(kept Face) bool {
			return 2*area(kept.Box.Intersect(face.Box)) > min(area(kept.Box), area(face.Box))
		}
		if !slices.ContainsFunc(faces, covers) {
			faces = append(faces, face)
		}
	}
	return faces
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// Scaled returns where the face is once its photo, of size from, is resized to size to.
func (f Face) Scaled(from, to image.Point) Face {
	zoomX, zoomY := float64(to.X)/float64(from.X), float64(to.Y)/float64(from.Y)
	corner := func(p image.Point) image.Point { return image.Pt(round(float64(p.X)*zoomX), round(float64(p.Y)*zoomY)) }
	f.Box = image.Rectangle{corner(f.Box.Min), corner(f.Box.Max)}
	for i, p := range f.Landmarks {
		f.Landmarks[i] = Point{p.X * zoomX, p.Y * zoomY}
	}
	return f
}
