package compare

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/duplicates/internal/plane"
	"facefold/internal/seq"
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
	return math.Sqrt(energyBeyondNoise(f.fine, part) / (energyIn(f.coarse, part) + f.floor))
}

// energyBeyondNoise keeps noise from passing for details, which would make a blurred photo of a dark room the sharpest.
func energyBeyondNoise(p plane.Plane, part image.Rectangle) float64 {
	// An even texture such as sand looks like noise. With this share left, its sharper frame still wins.
	const leastShare = 0.04
	energy := energyIn(p, part)
	if energy == 0 {
		return 0
	}
	// The square leaves a clean photo nearly as it is, where the quietest blocks show skin and not noise.
	noiseShare := noiseIn(p, part) / energy
	return energy * max(1-noiseShare*noiseShare, leastShare)
}

// noiseIn is the usual energy of the quiet blocks. Noise is everywhere, and edges are not.
func noiseIn(p plane.Plane, part image.Rectangle) float64 {
	const side, fewestBlocks = 20, 9
	// Blocks of mere noise differ by chance, but seldom have three times the energy of the quietest tenth.
	const quietest, chance = 0.1, 3
	// Noise that is left over counts as sharpness, so the estimate errs high.
	const margin = 1.05
	part = part.Intersect(image.Rectangle{Max: p.Size()})
	var blocks []float64
	for y := part.Min.Y; y+side <= part.Max.Y; y += side {
		for x := part.Min.X; x+side <= part.Max.X; x += side {
			blocks = append(blocks, energyIn(p, image.Rect(x, y, x+side, y+side)))
		}
	}
	if len(blocks) < fewestBlocks {
		return 0 // in so small a face, every block has an edge
	}
	slices.Sort(blocks)
	limit := chance * stat.Quantile(quietest, stat.Empirical, blocks, nil)
	quiet := seq.Filter(blocks, func(energy float64) bool { return energy <= limit })
	return margin * quiet[len(quiet)/2]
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
