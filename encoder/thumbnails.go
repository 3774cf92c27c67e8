package encoder

import (
	"context"
	"image"
	"image/color"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/photo"
)

// Thumbnails returns, through the cache, each photo's 64×64 luma, and then 16×16 of each of its two chromas, all from 0 to 1.
// A photo that cannot be read has nil.
func Thumbnails(ctx context.Context, paths []string, options Options) (all [][]float32, err error) {
	e, err := Open(ctx, Settings{Encoder: Pixels}, options)
	if err != nil {
		return nil, err
	}
	e.parts[0].recipe += ", with chroma"
	e.parts[0].network = func(context.Context) (network, error) { return oneByOne(withChroma), nil }
	for item, err := range e.Embed(ctx, seq.Map(paths, func(path string) photo.File { return photo.File{Path: path} })) {
		if err != nil {
			return nil, err
		} else if all = append(all, nil); item.Views != nil {
			all[len(all)-1] = item.Views[0]
		}
	}
	return all, nil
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
