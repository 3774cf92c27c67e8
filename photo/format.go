package photo

import (
	"bytes"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"

	"github.com/bep/imagemeta"
	"github.com/hhrutter/tiff"
	"golang.org/x/image/bmp"
)

// A format is one kind of photo file.
type format struct {
	name        string
	matches     func(head []byte) bool
	size        func(data []byte) (image.Point, error) // from the header alone
	decode      func(data []byte) (image.Image, error)
	orientation func(data []byte) orientation // nil if decode returns it upright
}

// headBytes is how much of a file tells its format.
const headBytes = 64

var formats = []format{
	{"JPEG", startsWith("\xff\xd8\xff"), sizeBy(jpeg.DecodeConfig), decodeBy(jpeg.Decode), exifOrientation(imagemeta.JPEG)},
	{"PNG", startsWith("\x89PNG\r\n\x1a\n"), sizeBy(png.DecodeConfig), decodeBy(png.Decode), exifOrientation(imagemeta.PNG)},
	{"GIF", startsWith("GIF87a", "GIF89a"), sizeBy(gif.DecodeConfig), decodeBy(gif.Decode), nil},
	{"TIFF", startsWith("II*\x00", "MM\x00*"), sizeBy(tiff.DecodeConfig), decodeBy(tiff.Decode), exifOrientation(imagemeta.TIFF)},
	{"BMP", isBMP, sizeBy(bmp.DecodeConfig), decodeBy(bmp.Decode), nil},
	{"WebP", isWebP, webpSize, decodeWebP, exifOrientation(imagemeta.WebP)},
	{"Netpbm", isNetpbm, netpbmSize, decodeNetpbm, nil},
	{"AVIF", hasBrand("avif", "avis"), heifSize, decodeAVIF, heifOrientation},
	{"HEIC", hasBrand("heic", "heix", "heim", "heis"), heifSize, decodeHEIC, heifOrientation},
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
		for _, signature := range signatures {
			if hasAt(head, 0, signature) {
				return true
			}
		}
		return false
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
