package encoder

import (
	"context"
	"image"
	"image/color"

	"facefold/matrix"
	"facefold/photo"
)

// OpenThumbnails returns the encoder whose one view is a photo's 64×64 luma,
// and then 16×16 of each of its two chromas, all from 0 to 1.
func OpenThumbnails() (*Embedder, error) {
	embedder, err := Open(Settings{Encoder: Pixels}, Options{})
	if err != nil {
		return nil, err
	}
	e := embedder.Encoders[0]
	e.model.recipe += ", with chroma"
	e.network = func(context.Context) (network, error) { return oneByOne(withChroma), nil }
	return embedder, nil
}

func withChroma(img *image.RGBA) (matrix.F32, error) {
	const side = pixelsSide / 4
	grey, err := greyValues(img)
	small, chroma := photo.Resize(img, side, side), make([]float32, 2*side*side)
	for i := range side * side {
		_, blue, red := color.RGBToYCbCr(small.Pix[4*i], small.Pix[4*i+1], small.Pix[4*i+2])
		chroma[i], chroma[side*side+i] = float32(blue)/255, float32(red)/255
	}
	return matrix.F32{Rows: 1, Cols: grey.Cols + len(chroma), Data: append(grey.Data, chroma...)}, err
}
