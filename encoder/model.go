package encoder

import (
	"cmp"
	"context"
	"errors"
	"image"
	"image/color"

	"facefold/internal/lazy"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/photo"
)

// model is what is known of an encoder before its weights are loaded.
type model struct {
	// recipe names all that the features depend on, and keys the cache: it must change whenever they do.
	recipe        string
	viewNames     []string
	columns       int           // of each main view, or 0 if only the network can tell
	width, height int           // of the network's input
	framing       photo.Framing // of a face
	batch         int           // the photos that the network takes best at once
	load          func(context.Context) (network, error)
}

// viewColumns returns the width of each view.
func (e *Encoder) viewColumns(ctx context.Context) ([]int, error) {
	if e.model.columns > 0 {
		return seq.Map(e.model.viewNames, func(name string) int {
			return cmp.Or(auxiliaryColumns[name], e.model.columns)
		}), nil
	}
	loaded, err := e.network(ctx)
	if err != nil {
		return nil, err
	}
	blank := image.NewRGBA(image.Rect(0, 0, e.model.width, e.model.height))
	made, err := loaded.embed(ctx, []*image.RGBA{blank})
	if err != nil {
		return nil, err
	}
	return seq.Map(made[0], func(view []float32) int { return len(view) }), nil
}

// views has the features of one image, view by view.
type views [][]float32

// rowsOf takes each row for a view.
func rowsOf(x matrix.F32) views { return seq.Tabulate(x.Rows, x.Row) }

// network runs an encoder. Several goroutines call it at once.
type network interface {
	// embed returns the views of each of some images of its model's size.
	embed(ctx context.Context, images []*image.RGBA) ([]views, error)
}

// oneByOne is a network that gains nothing from a batch.
type oneByOne func(*image.RGBA) (views, error)

func (run oneByOne) embed(ctx context.Context, images []*image.RGBA) (all []views, err error) {
	all = make([]views, len(images))
	for i := 0; i < len(images) && err == nil; i++ {
		all[i], err = run(images[i])
	}
	return all, cmp.Or(err, ctx.Err())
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
func greyValues(img *image.RGBA) (views, error) {
	grey := make([]float32, pixelsSide*pixelsSide)
	for i := range grey {
		grey[i] = luma(img.RGBAAt(i%pixelsSide, i/pixelsSide))
	}
	return views{grey}, nil
}

// luma is that of ITU-R BT.601, in [0, 1].
func luma(pixel color.RGBA) float32 {
	return float32(299*int(pixel.R)+587*int(pixel.G)+114*int(pixel.B)) / (1000 * 255)
}
