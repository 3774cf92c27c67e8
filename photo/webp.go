package photo

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"slices"

	"golang.org/x/image/riff"
	"golang.org/x/image/webp"
)

func isWebP(head []byte) bool { return hasAt(head, 0, "RIFF") && hasAt(head, 8, "WEBP") }

func webpSize(data []byte) (image.Point, error) {
	return sizeBy(webp.DecodeConfig)(firstWebPFrame(data))
}

// decodeWebP does the colour conversion itself: lossy WebP is in video range,
// which Go's image types would read as full range, washing the photo out.
func decodeWebP(data []byte) (image.Image, error) {
	videoColors := newColorMatrix(0.299, 0.114, false)
	img, err := webp.Decode(bytes.NewReader(firstWebPFrame(data)))
	switch img := img.(type) {
	case *image.YCbCr:
		return videoColors.toRGBA(img), err
	case *image.NYCbCrA:
		out := (*image.NRGBA)(videoColors.toRGBA(&img.YCbCr))
		for y := range out.Rect.Dy() {
			for x := range out.Rect.Dx() {
				out.Pix[out.PixOffset(x, y)+3] = img.A[img.AOffset(x, y)]
			}
		}
		return out, err
	}
	return img, err
}

// firstWebPFrame repacks an animation's first frame as a still, which is all
// that the decoder reads.
func firstWebPFrame(data []byte) []byte {
	const frameHeaderBytes, alphaFlag = 16, 0x10
	frame := riffChunk(data, "ANMF")
	if len(frame) < frameHeaderBytes {
		return data
	}
	size, chunks := frame[6:12], frame[frameHeaderBytes:]
	flags := make([]byte, 4)
	if hasAt(chunks, 0, "ALPH") {
		flags[0] = alphaFlag
	}
	still := slices.Concat([]byte("RIFF....WEBPVP8X\x0a\x00\x00\x00"), flags, size, chunks)
	binary.LittleEndian.PutUint32(still[4:], uint32(len(still)-8))
	return still
}

func riffChunk(data []byte, name string) (body []byte) {
	_, chunks, err := riff.NewReader(bytes.NewReader(data))
	for err == nil && body == nil {
		id, _, chunk, next := chunks.Next()
		if err = next; err == nil && string(id[:]) == name {
			body, err = io.ReadAll(chunk)
		}
	}
	return body
}
