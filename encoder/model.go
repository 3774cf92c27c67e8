package encoder

import (
	"cmp"
	"context"
	"errors"
	"image"
	"image/color"

	"facefold/internal/lazy"
	"facefold/matrix"
	"facefold/photo"
)

// model is what is known of an encoder before its weights are loaded.
type model struct {
	// recipe names all that the features depend on, and keys the cache: it must change whenever they do.
	recipe        string
	viewNames     []string
	width, height int           // of the network's input
	framing       photo.Framing // of a face
	batch         int           // the photos that the network takes best at once
	load          func(context.Context) (network, error)
}

// network runs an encoder. Several goroutines call it at once.
type network interface {
	// embed returns the views, one a row, of each of some images of its model's size.
	embed(ctx context.Context, images []*image.RGBA) ([]matrix.F32, error)
}

// oneByOne is a network that gains nothing from a batch.
type oneByOne func(*image.RGBA) (matrix.F32, error)

func (run oneByOne) embed(ctx context.Context, images []*image.RGBA) (views []matrix.F32, err error) {
	views = make([]matrix.F32, len(images))
	for i := 0; i < len(images) && err == nil; i++ {
		views[i], err = run(images[i])
	}
	return views, cmp.Or(err, ctx.Err())
}

func openModel(settings *Settings, options Options) (model, error) {
	switch {
	case settings.IsONNX():
		return onnxModel(settings, options)
	case settings.ONNX != ONNX{}:
		return model{}, errors.New("the ONNX options need Settings.Encoder FILE.onnx")
	}
	return registered(settings.Encoder).model(*settings, options), nil
}

// lazily returns a function that calls load until it has succeeded once, so
// that an interrupted download does not spoil an Embedder.
func lazily[T any](load func(context.Context) (T, error)) func(context.Context) (T, error) {
	var kept lazy.Value[T]
	return func(ctx context.Context) (T, error) {
		return kept.Get(func() (none T, _ error) {
			if err := ctx.Err(); err != nil {
				return none, err
			}
			return load(ctx)
		})
	}
}

const pixelsSide = 64

func pixelsRunner(Settings, Options) runner {
	return runner{batch: 1, load: func(context.Context) (network, error) { return oneByOne(greyValues), nil }}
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
