package encoder

import (
	"context"
	"image"
	"image/color"

	"facefold/matrix"
	"facefold/photo"
)

const pixelsSide = 64

var pixelsModel = model{
	recipe: "pixels 1", viewNames: []string{Pixels}, width: pixelsSide, height: pixelsSide, framing: photo.Head, batch: 1,
	load: func(context.Context) (network, error) { return oneByOne(greyValues), nil },
}

// greyValues gives the luma, row by row.
func greyValues(img *image.RGBA) (matrix.F32, error) {
	grey := matrix.New[float32](1, pixelsSide*pixelsSide)
	for i := range grey.Data {
		grey.Data[i] = luma(img.RGBAAt(i%pixelsSide, i/pixelsSide))
	}
	return grey, nil
}

// luma is that of ITU-R BT.601, in [0, 1].
func luma(pixel color.RGBA) float32 {
	return float32(299*int(pixel.R)+587*int(pixel.G)+114*int(pixel.B)) / (1000 * 255)
}
