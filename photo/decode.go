package photo

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
)

// MaxPixels is the size of the largest photo that [Decode] accepts.
const MaxPixels = 250_000_000

// Decode returns the photo in data, turned upright, with white behind whatever
// is transparent. The format is told by the content. Of an animation, it
// returns the first frame.
//
// A large photo may come back smaller, but with no side below minSide. A
// minSide of 0 asks for the full size.
func Decode(data []byte, _ int) (*image.RGBA, error) {
	f, _, err := readHeader(data)
	if err != nil {
		return nil, err
	}
	decoded, err := f.decode(data)
	if err != nil {
		return nil, f.unreadable(err)
	}
	img := flatten(decoded)
	if f.orientation != nil {
		img = f.orientation(data).apply(img)
	}
	return img, nil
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
	case size.X > MaxPixels/size.Y:
		err = fmt.Errorf("the photo has %d×%d pixels, and the limit is %d megapixels: save a smaller copy", size.X, size.Y, MaxPixels/1_000_000)
	}
	return f, size, err
}

func (f *format) unreadable(cause error) error {
	if errors.Is(cause, io.ErrUnexpectedEOF) || errors.Is(cause, io.EOF) {
		return fmt.Errorf("the %s file is cut short: copy it again", f.name)
	}
	return fmt.Errorf("the %s file is damaged or of an unusual kind (%w): copy it again, or save it as an ordinary JPEG", f.name, cause)
}
