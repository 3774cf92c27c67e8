package photo

import "image"

const (
	// PatchGrid is the number of patches along each side of a photo.
	PatchGrid = 8

	// PatchSide is the width and height of a patch, unless the photo itself is smaller.
	PatchSide = 48
)

// Patches are small grey parts of a photo, which show the focus and the noise that a reduced image hides.
// There is one for each cell of a square grid over the photo, row after row. In a small photo they overlap.
//
// They are at the scale of a large screen: a photo's own, halved until its short side is below 2,200 pixels.
// The grid and each patch may be mirrored or transposed, as the file stores them.
type Patches []*image.Gray

// Examine returns the image that [Source.Render] does, and the photo's patches.
//
// A JPEG is read only once. Of a large HEIC file with tiles and a thumbnail only a few tiles are decoded. Patches of
// those stand for the cells whose tiles are about as detailed, and the image is the thumbnail, sharpened, and cleared
// of any grain that they lack.
func (s *Source) Examine(minSide int) (*image.RGBA, Patches, error) {
	if s.err != nil {
		return nil, nil, s.err
	}
	if shrink := shrinkFor(s.size, minSide); s.format.name == "JPEG" && shrink > 1 {
		if coefficients, ok := s.readJPEG(shrink, true); ok {
			if parts, err := coefficients.Parts(); err == nil {
				img, err := s.Render(minSide)
				return img, reduced(parts, s.size), err
			}
		}
	}
	if s.format.name == "HEIC" && s.size.X*s.size.Y > mostPixelsWhole {
		if img, parts, ok := examineThumbnail(s.data, minSide); ok {
			return img, reduced(parts, s.size), nil
		}
	}
	img, err := s.Render(minSide)
	if err != nil {
		return nil, nil, err
	}
	whole := img
	if area(img.Rect) < s.size.X*s.size.Y {
		if whole, err = s.Render(0); err != nil {
			return nil, nil, err
		}
	}
	return img, patchesOf(whole), nil
}

// patchesOf returns the patches of an image that is at its full size.
func patchesOf(img *image.RGBA) Patches {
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

// patchShrink is how many pixels of a photo make one of a patch, along each side. A camera's finest pixels are
// always soft, from its lens and its colour filter. Measured there, a photo would look worse than its own small copy.
func patchShrink(size image.Point) int {
	const leastSide = 1100
	shrink := 1
	for min(size.X, size.Y)/(2*shrink) >= leastSide {
		shrink *= 2
	}
	return shrink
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
	for shrink := patchShrink(size); shrink > 1; shrink /= 2 {
		for i, part := range parts {
			parts[i] = halved(part)
		}
	}
	return parts
}

// halved returns the means of the squares of 2×2 pixels.
func halved(grey *image.Gray) *image.Gray {
	out := image.NewGray(image.Rectangle{Max: grey.Rect.Size().Div(2)})
	for y := range out.Rect.Dy() {
		upper, lower := grey.Pix[2*y*grey.Stride:], grey.Pix[(2*y+1)*grey.Stride:]
		row := out.Pix[y*out.Stride:][:out.Stride]
		for x := range row {
			row[x] = uint8((uint(upper[2*x]) + uint(upper[2*x+1]) + uint(lower[2*x]) + uint(lower[2*x+1]) + 2) / 4)
		}
	}
	return out
}
