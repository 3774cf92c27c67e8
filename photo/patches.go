package photo

import (
	"image"

	"facefold/photo/internal/scaledjpeg"
)

const (
	// PatchGrid is the number of patches along each side of a photo.
	PatchGrid = 8

	// PatchSide is the width and height of a patch, unless the photo itself is smaller.
	PatchSide = 64
)

// Patches are small grey parts of a photo at its full size, which show the focus and the noise that a reduced image
// hides. There is one for each cell of a square grid over the photo, row after row. In a small photo they overlap.
//
// The grid and each patch may be mirrored or transposed, as the file stores them. A photo of more than about 30
// megapixels has its patches reduced by a whole factor, to the scale of a photo of about 12.
type Patches []*image.Gray

// Examine returns the image that [Skim] does, and the photo's patches.
//
// A JPEG is read only once. Of a HEIC file with tiles and a thumbnail only a few tiles are decoded, and patches of
// those stand for the cells whose tiles are about as detailed.
func Examine(data []byte, minSide int) (*image.RGBA, Patches, error) {
	f, size, err := readHeader(data)
	if err != nil {
		return nil, nil, err
	}
	if shrink := shrinkFor(size, minSide); f.name == "JPEG" && shrink > 1 && checkMemory(size, shrink) == nil {
		if decoded, parts, err := scaledjpeg.DecodeWithParts(data, shrink, patchPlaces(size)); err == nil {
			img, _ := f.finish(data, decoded, onWhite)
			return img, reduced(parts, size), nil
		}
	}
	img, err := Skim(data, minSide)
	if err != nil {
		return nil, nil, err
	}
	whole := img
	if area(img.Rect) < size.X*size.Y {
		if f.name == "HEIC" {
			if parts, ok := sampleTiles(data); ok {
				return img, reduced(parts, size), nil
			}
		}
		if whole, err = Skim(data, 0); err != nil {
			return nil, nil, err
		}
	}
	return img, PatchesOf(whole), nil
}

// PatchesOf returns the patches of an image that is at its full size.
func PatchesOf(img *image.RGBA) Patches {
	var parts []*image.Gray
	for _, place := range patchPlaces(img.Rect.Size()) {
		parts = append(parts, Grey(img, place.Add(img.Rect.Min)))
	}
	return reduced(parts, img.Rect.Size())
}

// Grey returns the luma of a part of an image, with JPEG's weights. It has the bounds of that part.
func Grey(img *image.RGBA, part image.Rectangle) *image.Gray {
	part = part.Intersect(img.Rect)
	grey := image.NewGray(part)
	for y := part.Min.Y; y < part.Max.Y; y++ {
		pixels := img.Pix[img.PixOffset(part.Min.X, y):]
		row := grey.Pix[grey.PixOffset(part.Min.X, y):][:part.Dx()]
		for x := range row {
			p := pixels[4*x : 4*x+3 : 4*x+3]
			row[x] = uint8((19595*uint32(p[0]) + 38470*uint32(p[1]) + 7471*uint32(p[2]) + 1<<15) >> 16)
		}
	}
	return grey
}

// patchShrink is how many pixels of a photo make one of a patch, along each side.
// Beyond about 12 megapixels, finer pixels show more of the lens and the sensor, and not more of the focus.
func patchShrink(size image.Point) int {
	const usualShortSide = 3000
	return max(round(float64(min(size.X, size.Y))/usualShortSide), 1)
}

// patchPlaces returns where a photo's patches lie.
func patchPlaces(size image.Point) []image.Rectangle {
	return spreadOver(image.Rectangle{Max: size}, PatchGrid, PatchSide*patchShrink(size))
}

// spreadOver returns a square at the centre of each of count×count cells, row after row, moved or cut to lie within
// bounds. Mirrored or transposed, they cover the same pixels.
func spreadOver(bounds image.Rectangle, count, side int) []image.Rectangle {
	size := image.Pt(min(side, bounds.Dx()), min(side, bounds.Dy()))
	var places []image.Rectangle
	for row := range count {
		for column := range count {
			corner := bounds.Min
			corner.X += startInCell(column, count, size.X, bounds.Dx())
			corner.Y += startInCell(row, count, size.Y, bounds.Dy())
			places = append(places, image.Rectangle{corner, corner.Add(size)})
		}
	}
	return places
}

// startInCell centres a side on one of count equal cells of a length.
func startInCell(cell, count, side, length int) int {
	if opposite := count - 1 - cell; opposite < cell {
		return length - side - startInCell(opposite, count, side, length) // so that both halves round alike
	}
	centre := (2*cell + 1) * length / (2 * count)
	return min(max(centre-side/2, 0), length-side)
}

// reduced turns parts of a photo of a size into its patches.
func reduced(parts []*image.Gray, size image.Point) Patches {
	shrink := patchShrink(size)
	if shrink == 1 {
		return parts
	}
	patches := make(Patches, len(parts))
	for i, part := range parts {
		patches[i] = meansOfSquares(part, shrink)
	}
	return patches
}

func meansOfSquares(grey *image.Gray, side int) *image.Gray {
	out := image.NewGray(image.Rectangle{Max: grey.Rect.Size().Div(side)})
	for y := range out.Rect.Dy() {
		for x := range out.Rect.Dx() {
			sum := side * side / 2
			for row := y * side; row < (y+1)*side; row++ {
				for _, level := range grey.Pix[row*grey.Stride+x*side:][:side] {
					sum += int(level)
				}
			}
			out.Pix[y*out.Stride+x] = uint8(sum / (side * side))
		}
	}
	return out
}
