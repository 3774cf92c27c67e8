package photo

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"facefold/internal/parallel"
)

// Point is a position in pixels; (0, 0) is the top left corner of the first pixel.
type Point struct{ X, Y float64 }

// Face is a face that a [Detector] found.
type Face struct {
	Box image.Rectangle
	// Landmarks are the eyes, the tip of the nose and the corners of the mouth,
	// each pair from left to right as seen with the face upright.
	Landmarks [5]Point
	// Score is the detector's confidence, at most 1.
	Score float64
}

// The minSide for [Decode] that keeps small faces large enough for [Detector.Faces], and for [Detector.UprightFaces].
const (
	FaceSide        = 1000
	UprightFaceSide = 1300
)

// minScore lies between what YuNet gives most faces (above 0.85) and what it
// gives the toys and bottles that look most like one (up to about 0.8).
const minScore = 0.82

// YuNet sees faces of about 10 to 300 pixels, with room around them. So it
// gets the whole photo, small and with a margin, and then ever finer copies in tiles.
const (
	overviewWindow = 256
	overviewSide   = 192
	tileWindow     = 1088
	paddedWindow   = 640
	tileOverlap    = 128       // a face up to this size is whole in some tile
	cutMargin      = 8         // a box this near a window's edge may be part of a larger one
	zoomStep       = 4         // so a face too large for a tile has 32 pixels in the copy before
	finestZoom     = 0.45      // a face that needs more has too few pixels to be of use
	finestArea     = 6_000_000 // pixels; bounds the time that one photo takes
)

// UprightFaces is the search of the first revision of features: it knows no turned faces, and pads each tile to a square.
func (d *Detector) UprightFaces(img *image.RGBA) ([]Face, error) {
	found, err := d.pyramid(img, pyramid{least: minScore, area: finestArea, padded: true})
	return largestFirst(distinct(found)), err
}

func largestFirst(faces []Face) []Face {
	slices.SortStableFunc(faces, func(a, b Face) int { return cmp.Compare(area(b.Box), area(a.Box)) })
	return faces
}

// pyramid says how far to search.
type pyramid struct {
	least  float64 // score
	area   float64 // of the finest copy, at most
	padded bool
}

func (d *Detector) pyramid(img *image.RGBA, p pyramid) ([]Face, error) {
	size := img.Rect.Size()
	zoom := float64(overviewSide) / float64(max(size.X, size.Y))
	found, err := d.search(img, zoom, p.least, overview)
	limit := min(1, math.Sqrt(p.area/float64(size.X*size.Y)))
	// A small photo is cheap to search in full, if no face has shown clearly.
	cheap, isSure := !p.padded && area(img.Rect) <= turnedArea, func(f Face) bool { return f.Score >= turnedScore }
	for err == nil && (zoom < finestZoom*limit || cheap && zoom < limit && !slices.ContainsFunc(found, isSure)) {
		zoom = min(zoom*zoomStep, limit)
		var more []Face
		more, err = d.search(img, zoom, p.least, p.tiles)
		found = append(found, more...)
	}
	return found, err
}

// search looks through the windows of a scaled copy of img.
func (d *Detector) search(img *image.RGBA, zoom, least float64, windows func(size image.Point) []image.Rectangle) ([]Face, error) {
	scaled := scale(img, zoom)
	all := windows(scaled.Rect.Size())
	found := make([][]Face, len(all))
	err := parallel.Try(context.Background(), len(all), 1, func(w, _ int) error {
		candidates, err := d.candidates(scaled, all[w], least)
		for _, face := range candidates {
			face.Box = face.Box.Intersect(scaled.Rect)
			// A face that the window's edge cuts is whole in another window, or in a coarser copy.
			if !face.Box.Empty() && face.Box.Inset(-cutMargin).Intersect(scaled.Rect).In(all[w]) {
				found[w] = append(found[w], face.Scaled(scaled.Rect.Size(), img.Rect.Size()))
			}
		}
		return err
	})
	return slices.Concat(found...), err
}

func overview(size image.Point) []image.Rectangle { return centred(overviewWindow)(size) }

func centred(side int) func(size image.Point) []image.Rectangle {
	return func(size image.Point) []image.Rectangle {
		window := image.Rect(0, 0, side, side)
		return []image.Rectangle{window.Sub(window.Max.Sub(size).Div(2))}
	}
}

func (p pyramid) tiles(size image.Point) []image.Rectangle {
	window, side := tileWindow, func(left int) int { return min(divideUp(left, 32)*32, tileWindow) }
	if p.padded {
		window, side = paddedWindow, func(int) int { return paddedWindow }
	}
	step := window - tileOverlap - 2*cutMargin
	var windows []image.Rectangle
	for y := 0; y == 0 || y-step+window < size.Y; y += step {
		for x := 0; x == 0 || x-step+window < size.X; x += step {
			windows = append(windows, image.Rect(x, y, x+side(size.X-x), y+side(size.Y-y)))
		}
	}
	return windows
}

// distinct keeps the surest of the reports that cover each other.
func distinct(found []Face) []Face {
	slices.SortStableFunc(found, func(a, b Face) int { return cmp.Compare(b.Score, a.Score) })
	var faces []Face
	for _, face := range found {
		if !slices.ContainsFunc(faces, face.covers) {
			faces = append(faces, face)
		}
	}
	return faces
}

func (f Face) covers(other Face) bool {
	return 2*area(other.Box.Intersect(f.Box)) > min(area(other.Box), area(f.Box))
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// Scaled returns where the face is once its photo, of size from, is resized to size to.
func (f Face) Scaled(from, to image.Point) Face {
	zoomX, zoomY := float64(to.X)/float64(from.X), float64(to.Y)/float64(from.Y)
	return f.moved(func(p Point) Point { return Point{p.X * zoomX, p.Y * zoomY} })
}

func (f Face) moved(move func(Point) Point) Face {
	first, second := move(Point{float64(f.Box.Min.X), float64(f.Box.Min.Y)}), move(Point{float64(f.Box.Max.X), float64(f.Box.Max.Y)})
	f.Box = image.Rect(round(first.X), round(first.Y), round(second.X), round(second.Y))
	for i, p := range f.Landmarks {
		f.Landmarks[i] = move(p)
	}
	return f
}
