package photo

import (
	"encoding/binary"
	"errors"
	"image"
	"io"
	"slices"
)

// HEIC and AVIF are two codecs in one container, HEIF (ISO/IEC 23008-12).
// Their decoders are compiled at first use, so headers are read here.

func hasBrand(brands ...string) func(head []byte) bool {
	return func(head []byte) bool {
		if !hasAt(head, 4, "ftyp") {
			return false
		}
		for at := 8; at < min(int(binary.BigEndian.Uint32(head)), len(head)); at += 4 {
			if startsWith(brands...)(head[at:]) {
				return true
			}
		}
		return false
	}
}

// heifImage is what the container says of one of its images.
type heifImage struct {
	id          int
	coded       image.Point
	visible     image.Rectangle // codecs pad their pictures
	orientation orientation     // Exif data only repeats this
	colors      colorMatrix
	whole       bool // one HEVC picture, not a grid of them
	depth       int  // its bits a sample
	chroma      int  // its format of chroma
	tags        colorTags
	fullChroma  bool // it is decoded as heic_planes.go describes
	thumbnail   bool
	boxedColors bool // the container states the colours, and outranks the stream
}

// readHEIF returns the main image.
func readHEIF(data []byte) heifImage {
	file := openHEIF(data)
	return file.image(file.primary)
}

func (f heifFile) image(id int) heifImage {
	h := heifImage{id: id, colors: jpegColors}
	for _, property := range f.properties(id) {
		body := fields{property.body}
		switch property.kind {
		case "ispe":
			body.versionAndFlags()
			h.coded = image.Pt(body.number(4), body.number(4))
			h.visible = image.Rectangle{Max: h.coded}
		case "hvcC":
			h.readCodecHeader(property.body)
			h.fullChroma = f.isRendered || h.chroma == chroma444
		case "clap":
			h.visible = cleanAperture(body, h.coded)
		case "irot":
			for range body.number(1) & 3 {
				h.orientation = h.orientation.then(exifOrientations[8]) // a quarter turn anticlockwise
			}
		case "imir":
			sideways := body.number(1)&1 == 1
			h.orientation = h.orientation.then(orientation{mirrorX: sideways, mirrorY: !sideways})
		case "colr":
			h.readColorBox(property.body)
		}
	}
	return h
}

// readCodecHeader takes the body of an hvcC box.
func (h *heifImage) readCodecHeader(body []byte) {
	h.whole, h.depth = true, 8
	if len(body) > hvcCChromaAt+1 {
		h.chroma = int(body[hvcCChromaAt] & 3)
		h.depth += int(body[hvcCChromaAt+1] & 7)
	}
	if colors, stated := hevcColors(body); stated && !h.boxedColors {
		h.setColors(colors)
	}
}

// readColorBox takes the body of a colr box. An image may have one of each kind.
func (h *heifImage) readColorBox(body []byte) {
	switch {
	case hasAt(body, 0, "nclx"):
		numbers := fields{body[4:]}
		primaries, transfer, matrix := numbers.number(2), numbers.number(2), numbers.number(2)
		h.setColors(codedColors{primaries, transfer, matrix, numbers.number(1) >= 0x80})
		h.boxedColors = true
	case hasAt(body, 0, "prof"), hasAt(body, 0, "rICC"):
		h.tags.profile = string(body[4:])
	}
}

func (h *heifImage) setColors(c codedColors) {
	h.colors = c.colorMatrix()
	h.tags.primaries, h.tags.transfer = c.primaries, c.transfer
}

// heifColorTags returns those of the main image. A grid may leave them to its tiles.
func heifColorTags(data []byte) colorTags {
	file := openHEIF(data)
	main := file.image(file.primary)
	for _, link := range file.references("dimg") {
		if link.from == main.id && len(link.to) > 0 && main.tags == (colorTags{}) {
			return file.image(link.to[0]).tags
		}
	}
	return main.tags
}

// cleanAperture reads a crop, which is given as its size and the offset of its centre.
func cleanAperture(body fields, coded image.Point) image.Rectangle {
	fraction := func() float64 { return float64(int32(body.number(4))) / float64(max(body.number(4), 1)) }
	size := image.Pt(round(fraction()), round(fraction()))
	corner := image.Pt(int(fraction()+float64(coded.X-size.X)/2), int(fraction()+float64(coded.Y-size.Y)/2))
	return image.Rectangle{corner, corner.Add(size)}.Intersect(image.Rectangle{Max: coded})
}

// codedColors describes a picture's colours by their numbers in ITU-T H.273.
type codedColors struct {
	primaries, transfer, matrix int
	fullRange                   bool
}

func (c codedColors) colorMatrix() colorMatrix {
	switch c.matrix {
	case 1:
		return newColorMatrix(0.2126, 0.0722, c.fullRange) // BT.709
	case 9, 10:
		return newColorMatrix(0.2627, 0.0593, c.fullRange) // BT.2020
	}
	return newColorMatrix(0.299, 0.114, c.fullRange)
}

func heifOrientation(data []byte) orientation { return readHEIF(data).orientation }

func heifSize(data []byte) (image.Point, error) {
	if slices.ContainsFunc(boxes(data), func(b box) bool { return b.cutShort && (b.kind == "mdat" || b.kind == "meta") }) {
		return image.Point{}, io.ErrUnexpectedEOF
	}
	h := readHEIF(data)
	if isTooLarge(h.coded) {
		return h.coded, nil // however little of it shows
	}
	return h.visible.Size(), nil
}

func (h heifImage) crop(img image.Image) (image.Image, error) {
	if !h.visible.In(img.Bounds()) {
		return nil, errors.New("it is smaller than it says")
	}
	return img.(interface {
		SubImage(image.Rectangle) image.Image
	}).SubImage(h.visible), nil
}
