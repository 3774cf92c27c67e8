package photo

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"

	"github.com/gen2brain/heic"
)

// Two things that the decoder's Go wrapper gets wrong are put right here.
const (
	// libheif pads each row to this many samples, so that the wrapper's buffer is too small for a narrow picture.
	shortestRow = 64
	// The wrapper frees the buffer that it returns, and the allocator writes over its start.
	freedBytes = 32
)

func decodeHEIC(data []byte) (image.Image, error) {
	h := readHEIF(data)
	img, err := heic.Decode(bytes.NewReader(widened(data, h.coded.X)))
	if err != nil {
		return nil, err
	}
	switch img := img.(type) {
	case *image.Gray:
		img.Rect.Max.X, img.Stride = h.coded.X, libheifStride(h.coded.X, 1)
		mendStart(img.Pix, img.Stride)
	case *image.NRGBA:
		img.Rect.Max.X, img.Stride = h.coded.X, libheifStride(h.coded.X, 4)
		mendStart(img.Pix, img.Stride)
	case *image.YCbCr:
		if img.Rect.Max.X = h.coded.X; h.coded.X < 2*shortestRow {
			findPlanes(img)
		}
		mendStart(img.Y, img.YStride)
		if !h.whole {
			h.colors = jpegColors // libheif has converted the tiles to join them
		}
		return h.crop(h.colors.toRGBA(img))
	}
	return h.crop(img)
}

// widened returns a copy of the file that claims to be wide enough for padded
// rows, and that asks for no crop or turn, which could make it narrow again.
func widened(data []byte, width int) []byte {
	data = bytes.Clone(data)
	for _, property := range primaryProperties(data) {
		switch {
		case property.kind == "ispe" && len(property.body) >= 8:
			binary.BigEndian.PutUint32(property.body[4:], uint32(max(width, 2*shortestRow)))
		case slices.Contains([]string{"clap", "irot", "imir"}, property.kind):
			copy(property.whole[4:], "irot\x00")
		}
	}
	return data
}

func libheifStride(samples, sampleBytes int) int {
	return divideUp(max(samples, shortestRow)*sampleBytes, 16) * 16
}

// findPlanes points a narrow picture's planes at where they really lie in the buffer.
func findPlanes(img *image.YCbCr) {
	size, step := img.Rect.Size(), chromaSteps[img.SubsampleRatio]
	img.YStride, img.CStride = libheifStride(size.X, 1), libheifStride(divideUp(size.X, step.X), 1)
	img.Y = slices.Concat(img.Y, img.Cb, img.Cr)
	img.Cb = img.Y[img.YStride*size.Y:]
	img.Cr = img.Cb[img.CStride*divideUp(size.Y, step.Y):]
}

// mendStart fills the overwritten pixels from the row below.
func mendStart(pix []uint8, stride int) { copy(pix[:freedBytes], pix[stride:]) }
