package compare

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/duplicates/internal/plane"
	"facefold/photo"
)

// Focus tells how sharp the parts of a photo are: the strength of their fine details over that of their coarse ones.
// Every photo is first scaled to one megapixel, so its size and format matter only as far as they would on a screen.
type Focus struct {
	fine, coarse plane.Plane
	size         image.Point // of the image that was measured
	// floor is added to the energy of the coarse details, so that the noise in an empty sky does not pass for sharpness.
	floor float64
}

// FocusOf takes a file, and what [photo.Decode] made of it at [photo.FaceSide].
// A damaged or dithered file has no sharpness, since its flaws would pass for details.
func FocusOf(data []byte, img *image.RGBA) Focus {
	const commonPixels = 1e6
	if photo.CodingOf(data).IsCutShort || hasFewColours(img) {
		return Focus{}
	}
	size := img.Rect.Size()
	zoom := math.Sqrt(commonPixels / float64(size.X*size.Y))
	common := image.Pt(max(int(zoom*float64(size.X)), 1), max(int(zoom*float64(size.Y)), 1))
	luma := plane.Of(img, img.Rect, plane.Luma).Resized(common)
	// The slight blur damps noise and JPEG's blocks.
	f := Focus{fine: luma.Band(0.8, 1.6), coarse: luma.Band(3, 6), size: size}
	f.floor = 1 + energyIn(f.coarse, image.Rectangle{Max: common})/4
	return f
}

// OfFace leaves out the rim of a face's box, where the background and the hair show.
func (f Focus) OfFace(box image.Rectangle) float64 {
	return f.within(box.Inset(min(box.Dx(), box.Dy()) / 6))
}

// OfSharpestPart is that of the sharpest ninth of the photo, which need not be in one piece.
func (f Focus) OfSharpestPart() float64 {
	const across, counted = 6, 4
	// Frames differ in what their edges show.
	middle := image.Rectangle{Max: f.size}.Inset(min(f.size.X, f.size.Y) / 12)
	corner := func(column, row int) image.Point {
		return middle.Min.Add(image.Pt(column*middle.Dx()/across, row*middle.Dy()/across))
	}
	var tiles []float64
	for row := range across {
		for column := range across {
			tiles = append(tiles, f.within(image.Rectangle{Min: corner(column, row), Max: corner(column+1, row+1)}))
		}
	}
	slices.Sort(tiles)
	return stat.Mean(tiles[len(tiles)-counted:], nil)
}

// OfSubject is that of the faces, each by its area, or else that of the sharpest part.
func (f Focus) OfSubject(faces []photo.Face) float64 {
	if len(faces) == 0 {
		return f.OfSharpestPart()
	}
	var values, areas []float64
	for _, face := range faces {
		values = append(values, f.OfFace(face.Box))
		areas = append(areas, float64(face.Box.Dx()*face.Box.Dy()))
	}
	return stat.Mean(values, areas)
}

func (f Focus) within(part image.Rectangle) float64 {
	if f.fine.Pix == nil {
		return 0
	}
	scaled := func(p image.Point) image.Point {
		return image.Pt(p.X*f.fine.Width/f.size.X, p.Y*f.fine.Height/f.size.Y)
	}
	part = image.Rectangle{Min: scaled(part.Min), Max: scaled(part.Max)}
	return math.Sqrt(energyIn(f.fine, part) / (energyIn(f.coarse, part) + f.floor))
}

// energyIn is the mean square of a part of a plane.
func energyIn(p plane.Plane, part image.Rectangle) float64 {
	part = part.Intersect(image.Rectangle{Max: p.Size()})
	total := 0.0
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for _, value := range p.Row(y)[part.Min.X:part.Max.X] {
			total += float64(value * value)
		}
	}
	return total / float64(max(part.Dx()*part.Dy(), 1))
}
