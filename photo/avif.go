package photo

import (
	"bytes"
	"errors"
	"image"

	"github.com/gen2brain/avif"
)

func decodeAVIF(data []byte) (image.Image, error) {
	img, err := avif.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if isUnpainted(img) {
		return nil, errors.New("it has no picture")
	}
	return readHEIF(data).crop(img)
}

// isUnpainted spots a damaged picture, for which the decoder reports no error
// and returns its buffer as it got it: zeros, or bytes that cannot be colours
// premultiplied by alpha.
func isUnpainted(img image.Image) bool {
	pixels, size, blank := img.(image.RGBA64Image), img.Bounds().Size(), true
	for i := min(freedBytes, size.X*size.Y-1); i < size.X*size.Y; i++ {
		p := pixels.RGBA64At(i%size.X, i/size.X)
		if max(p.R, p.G, p.B) > p.A {
			return true
		}
		blank = blank && p.A == 0
	}
	return blank
}
