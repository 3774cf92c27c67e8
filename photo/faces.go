package photo

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"facefold/internal/onnxnet"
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

// Detector finds faces with YuNet (Wu, Peng and Yu, 2023). It is safe for concurrent use.
type Detector struct{ network *onnxnet.Network }

// yunetStrides are the cell sizes, in pixels, of the three grids on which YuNet answers.
var yunetStrides = [...]int{8, 16, 32}

// minScore lies between what YuNet gives most faces (above 0.85) and what it
// gives the toys and bottles that look most like one (up to about 0.8).
const minScore = 0.82

// NewDetector takes the content of face_detection_yunet_2023mar.onnx.
func NewDetector(onnx []byte) (*Detector, error) {
	model, err := onnxnet.Parse(onnx)
	if err != nil {
		return nil, fmt.Errorf("the face detector: %w", err)
	}
	var outputs []string
	for _, stride := range yunetStrides {
		for _, name := range []string{"cls", "obj", "bbox", "kps"} {
			outputs = append(outputs, fmt.Sprint(name, "_", stride))
		}
	}
	network, err := model.Load(outputs...)
	if err != nil {
		return nil, fmt.Errorf("the face detector: %w", err)
	}
	return &Detector{network}, nil
}

// candidates runs the network on a square window of img, which is black where
// it reaches outside. It returns a face for every cell that is sure enough, in
// the coordinates of img; neighbouring cells report the same face.
func (d *Detector) candidates(img *image.RGBA, window image.Rectangle) ([]Face, error) {
	side := window.Dx()
	outputs, err := d.network.Run(planarBGR(img, window), [4]int{1, 3, side, side})
	if err != nil {
		return nil, fmt.Errorf("the face detector: %w", err)
	}
	var faces []Face
	for level, stride := range yunetStrides {
		class, object, boxes, landmarks := outputs[4*level], outputs[4*level+1], outputs[4*level+2], outputs[4*level+3]
		columns, cellSize := side/stride, float64(stride)
		for cell := range class {
			face := Face{Score: math.Sqrt(float64(class[cell] * object[cell]))}
			if !(face.Score >= minScore) {
				continue
			}
			place := func(offset []float32) Point {
				return Point{
					float64(window.Min.X) + (float64(cell%columns)+float64(offset[0]))*cellSize,
					float64(window.Min.Y) + (float64(cell/columns)+float64(offset[1]))*cellSize,
				}
			}
			box := boxes[4*cell:]
			centre, halfWidth, halfHeight := place(box), math.Exp(float64(box[2]))*cellSize/2, math.Exp(float64(box[3]))*cellSize/2
			face.Box = image.Rect(round(centre.X-halfWidth), round(centre.Y-halfHeight), round(centre.X+halfWidth), round(centre.Y+halfHeight))
			for i := range face.Landmarks {
				face.Landmarks[i] = place(landmarks[10*cell+2*i:])
			}
			faces = append(faces, face)
		}
	}
	return faces, nil
}

func round(x float64) int { return int(math.Round(x)) }

func planarBGR(img *image.RGBA, window image.Rectangle) []float32 {
	area := window.Dx() * window.Dy()
	planes := make([]float32, 3*area)
	inside := window.Intersect(img.Rect)
	for y := inside.Min.Y; y < inside.Max.Y; y++ {
		row := img.Pix[img.PixOffset(inside.Min.X, y):]
		at := (y-window.Min.Y)*window.Dx() + inside.Min.X - window.Min.X
		for x := range inside.Dx() {
			planes[at+x], planes[area+at+x], planes[2*area+at+x] = float32(row[4*x+2]), float32(row[4*x+1]), float32(row[4*x])
		}
	}
	return planes
}
