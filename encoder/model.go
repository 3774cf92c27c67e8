package encoder

import (
	"context"
	"errors"
	"image"
	"sync"

	"facefold/matrix"
)

// model is what is known of an encoder before its weights are loaded.
type model struct {
	// recipe names all that the features depend on, and keys the cache: it must change whenever they do.
	recipe        string
	viewNames     []string
	width, height int // of the network's input
	load          func(context.Context) (network, error)
}

// network gives the views, one a row, of an image of its model's size.
// Several goroutines call it at once.
type network func(*image.RGBA) (matrix.F32, error)

func openModel(settings *Settings, options Options) (model, error) {
	if (settings.Encoder == SigLIP2 || settings.Encoder == Pixels) && settings.ONNX != (ONNX{}) {
		return model{}, errors.New("the --onnx options need --encoder FILE.onnx")
	}
	switch settings.Encoder {
	case SigLIP2:
		return siglipModel(settings.Precision, options), nil
	case Pixels:
		return pixelsModel(), nil
	default:
		return onnxModel(settings, options)
	}
}

// lazily returns a function that calls load until it has succeeded once, so
// that an interrupted download does not spoil an Embedder.
func lazily[T any](load func(context.Context) (T, error)) func(context.Context) (T, error) {
	var (
		lock   sync.Mutex
		value  T
		loaded bool
	)
	return func(ctx context.Context) (T, error) {
		lock.Lock()
		defer lock.Unlock()
		if loaded {
			return value, nil
		}
		err := ctx.Err()
		if err == nil {
			value, err = load(ctx)
		}
		loaded = err == nil
		return value, err
	}
}
