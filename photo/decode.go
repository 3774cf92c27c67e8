// Package photo finds photos in folders, decodes them upright, resizes them,
// and finds and aligns the faces in them.
//
// Every image that it returns is an opaque [image.RGBA] whose bounds start at (0, 0).
package photo

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"slices"

	"github.com/bep/imagemeta"
	"github.com/hhrutter/tiff"
	"golang.org/x/image/bmp"

	"facefold/internal/memory"
)

// The largest photo that [Decode] accepts.
const (
	MaxPixels = 250_000_000
	MaxSide   = 100_000
)

// Decode returns the photo in data, turned upright, with white behind whatever
// is transparent. The format is told by the content. Of an animation, it
// returns the first frame. The values are those stored, in whatever colour space.
//
// A large photo may come back smaller, but with no side below minSide. A
// minSide of 0 asks for the full size.
func Decode(data []byte, minSide int) (*image.RGBA, error) {
	return NewSource(data, Needs{}).Decode(minSide)
}

// DecodeOnGrey is [Decode] with grey behind whatever is transparent, against which white shows too.
func DecodeOnGrey(data []byte, minSide int) (img *image.RGBA, isTransparent bool, err error) {
	done, err := NewSource(data, Needs{}).image(minSide, manner{backdrop: onGrey})
	return done.img, done.isTransparent, err
}

// Decode is the package's [Decode].
func (s *Source) Decode(minSide int) (*image.RGBA, error) {
	done, err := s.image(minSide, manner{backdrop: onWhite})
	return done.img, err
}

// Skim is [Decode] by the quickest way: it takes a HEIC file's thumbnail if that
// is large enough, and else decodes its tiles side by side.
func (s *Source) Skim(minSide int) (*image.RGBA, error) {
	done, err := s.image(minSide, manner{backdrop: onWhite, skims: true})
	return done.img, err
}

// Render is [Decode] in sRGB, so that a picture comes out alike from every format. It follows the file's colour
// profile, and fits the highlights of an HDR photo (PQ or HLG) in below white.
func (s *Source) Render(minSide int) (*image.RGBA, error) {
	done, err := s.image(minSide, manner{backdrop: onWhite, renders: true})
	return done.img, err
}

// RenderQuickly is [Source.Skim] in sRGB, as [Source.Render] describes it.
func (s *Source) RenderQuickly(minSide int) (*image.RGBA, error) {
	done, err := s.image(minSide, manner{backdrop: onWhite, skims: true, renders: true})
	return done.img, err
}

// A manner is one of the ways to decode a photo.
type manner struct {
	backdrop       int
	skims, renders bool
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

func checkMemory(size image.Point, shrink int) error {
	const bytesPerPixel = 12 // the decoder's image, ours, and a turned copy
	what := fmt.Sprintf("a photo of %d×%d pixels", size.X, size.Y)
	return memory.Check(what, float64(bytesPerPixel*size.X*size.Y/(shrink*shrink)))
}

// Size returns the width and height of the upright photo in data, from its header.
func Size(data []byte) (image.Point, error) {
	f, size, err := readHeader(data)
	if err == nil && f.orientation != nil {
		size = f.orientation(data).size(size)
	}
	return size, err
}

// Preview returns a JPEG, which any browser shows, of the photo, with no side above maxSide.
func (s *Source) Preview(maxSide int) ([]byte, error) {
	if s.err != nil {
		return nil, s.err
	}
	img, err := s.RenderQuickly(max(maxSide*min(s.size.X, s.size.Y)/max(s.size.X, s.size.Y), 1))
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
	return fmt.Errorf("the %s file is damaged or of an unusual kind (%w): copy it again, or save it as an ordinary JPEG", f.name, cause)
}

// A format is one kind of photo file.
type format struct {
	name        string
	matches     func(head []byte) bool
	size        func(data []byte) (image.Point, error) // from the header alone
	decode      func(data []byte) (image.Image, error)
	orientation func(data []byte) orientation // nil if decode returns it upright
	coded       func(data []byte) []byte      // the picture without its metadata; nil if only decoding gives it
	colorTags   func(data []byte) colorTags   // nil if it is always sRGB
}

// headBytes is how much of a file tells its format.
const headBytes = 64

var formats = []format{
	{
		name: "JPEG", matches: startsWith("\xff\xd8\xff"), size: jpegSize, decode: decodeBy(jpeg.Decode),
		orientation: exifOrientation(imagemeta.JPEG), coded: codedJPEG, colorTags: jpegColorTags,
	},
	{
		name: "PNG", matches: startsWith("\x89PNG\r\n\x1a\n"), size: sizeBy(png.DecodeConfig), decode: decodeBy(png.Decode),
		orientation: exifOrientation(imagemeta.PNG), coded: codedPNG, colorTags: pngColorTags,
	},
	{name: "GIF", matches: startsWith("GIF87a", "GIF89a"), size: sizeBy(gif.DecodeConfig), decode: decodeBy(gif.Decode)},
	{
		name: "TIFF", matches: startsWith("II*\x00", "MM\x00*"), size: sizeBy(tiff.DecodeConfig),
		decode: decodeBy(tiff.Decode), orientation: exifOrientation(imagemeta.TIFF), colorTags: tiffColorTags,
	},
	{name: "BMP", matches: isBMP, size: sizeBy(bmp.DecodeConfig), decode: decodeBy(bmp.Decode)},
	{
		name: "WebP", matches: isWebP, size: webpSize, decode: decodeWebP,
		orientation: exifOrientation(imagemeta.WebP), coded: codedWebP, colorTags: webpColorTags,
	},
	{name: "Netpbm", matches: isNetpbm, size: netpbmSize, decode: decodeNetpbm},
	{
		name: "AVIF", matches: hasBrand("avif", "avis"), size: heifSize, decode: decodeAVIF,
		orientation: heifOrientation, coded: codedHEIF, colorTags: heifColorTags,
	},
	{
		name: "HEIC", matches: hasBrand("heic", "heix", "heim", "heis"), size: heifSize, decode: decodeHEIC,
		orientation: heifOrientation, coded: codedHEIF, colorTags: heifColorTags,
	},
}

// formatOf returns the format that a file's first bytes announce, or nil.
func formatOf(head []byte) *format {
	head = head[:min(len(head), headBytes)]
	for i := range formats {
		if formats[i].matches(head) {
			return &formats[i]
		}
	}
	return nil
}

func startsWith(signatures ...string) func([]byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(signatures, func(signature string) bool { return hasAt(head, 0, signature) })
	}
}

func hasAt(data []byte, offset int, text string) bool {
	return offset+len(text) <= len(data) && string(data[offset:offset+len(text)]) == text
}

// isBMP also asks for the zeros of a header's length, since text can begin with "BM".
func isBMP(head []byte) bool { return hasAt(head, 0, "BM") && hasAt(head, 15, "\x00\x00\x00") }

func sizeBy(decodeConfig func(io.Reader) (image.Config, error)) func([]byte) (image.Point, error) {
	return func(data []byte) (image.Point, error) {
		config, err := decodeConfig(bytes.NewReader(data))
		return image.Pt(config.Width, config.Height), err
	}
}

func decodeBy(decode func(io.Reader) (image.Image, error)) func([]byte) (image.Image, error) {
	return func(data []byte) (image.Image, error) { return decode(bytes.NewReader(data)) }
}
