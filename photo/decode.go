package photo

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"strings"

	"facefold/internal/memory"
	"facefold/photo/internal/scaledjpeg"
)

// The largest photo that [Decode] accepts.
const (
	MaxPixels = 250_000_000
	MaxSide   = 100_000
)

// Decode returns the photo in data, turned upright, with white behind whatever
// is transparent. The format is told by the content. Of an animation, it
// returns the first frame.
//
// A large photo may come back smaller, but with no side below minSide. A
// minSide of 0 asks for the full size.
func Decode(data []byte, minSide int) (*image.RGBA, error) {
	f, size, err := readHeader(data)
	if err != nil {
		return nil, err
	}
	decoded, err := f.decodeWithin(data, size, minSide)
	if err != nil {
		return nil, err
	}
	img := flatten(decoded)
	if f.orientation != nil {
		img = f.orientation(data).apply(img)
	}
	return img, nil
}

// shrinkFor leaves half as much again as minSide, so that the caller's own
// filter, and not the decoder's, shapes what an encoder sees.
func shrinkFor(size image.Point, minSide int) int {
	shrink := 1
	for minSide > 0 && shrink < 8 && min(size.X, size.Y)/(2*shrink) >= minSide+minSide/2 {
		shrink *= 2
	}
	return shrink
}

func (f *format) decodeWithin(data []byte, size image.Point, minSide int) (img image.Image, err error) {
	fits := func(shrink int) error {
		const bytesPerPixel = 12 // the decoder's image, ours, and a turned copy
		return memory.Check(fmt.Sprintf("a photo of %d×%d pixels", size.X, size.Y), float64(bytesPerPixel*size.X*size.Y/(shrink*shrink)))
	}
	if shrink := shrinkFor(size, minSide); f.name == "JPEG" && fits(shrink) == nil {
		if img, err := scaledjpeg.Decode(data, shrink); err == nil {
			return img, nil
		}
	}
	if err := fits(1); err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil { // one odd file among thousands must not end the run
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = f.unreadable(err)
		}
	}()
	return f.decode(data)
}

// Size returns the width and height of the upright photo in data, from its header.
func Size(data []byte) (image.Point, error) {
	f, size, err := readHeader(data)
	if err == nil && f.orientation != nil {
		size = f.orientation(data).size(size)
	}
	return size, err
}

// Preview returns a JPEG, which any browser shows, of the photo in data, with no side above maxSide.
func Preview(data []byte, maxSide int) ([]byte, error) {
	size, err := Size(data)
	if err != nil {
		return nil, err
	}
	img, err := Decode(data, max(maxSide*min(size.X, size.Y)/max(size.X, size.Y), 1))
	if err != nil {
		return nil, err
	}
	var preview bytes.Buffer
	zoom := min(1, float64(maxSide)/float64(max(img.Rect.Dx(), img.Rect.Dy())))
	err = jpeg.Encode(&preview, scale(img, zoom), &jpeg.Options{Quality: 92})
	return preview.Bytes(), err
}

func readHeader(data []byte) (*format, image.Point, error) {
	f := formatOf(data)
	if len(data) == 0 {
		return nil, image.Point{}, errors.New("the file is empty: copy it again")
	} else if f == nil {
		return nil, image.Point{}, errors.New("the content is not JPEG, PNG, HEIC, AVIF, WebP, GIF, TIFF, BMP, PGM or PPM: save it as one of these")
	}
	size, err := f.size(data)
	switch {
	case err != nil:
		err = f.unreadable(err)
	case size.X < 1 || size.Y < 1:
		err = f.unreadable(errors.New("it has no pixels"))
	case isTooLarge(size):
		err = fmt.Errorf("the photo has %d×%d pixels, and the limit is %d megapixels and %d a side: save a smaller copy", size.X, size.Y, MaxPixels/1_000_000, MaxSide)
	}
	return f, size, err
}

func isTooLarge(size image.Point) bool {
	return float64(size.X)*float64(size.Y) > MaxPixels || max(size.X, size.Y) > MaxSide
}

func (f *format) unreadable(cause error) error {
	if errors.Is(cause, io.ErrUnexpectedEOF) || errors.Is(cause, io.EOF) || errors.Is(cause, jpeg.FormatError("short Huffman data")) {
		return fmt.Errorf("the %s file is cut short: copy it again", f.name)
	}
	detail, _, _ := strings.Cut(cause.Error(), "\n")
	return fmt.Errorf("the %s file is damaged or of an unusual kind (%s): copy it again, or save it as an ordinary JPEG", f.name, detail)
}
