package encoder

import (
	"context"
	"fmt"
	"image"
	"runtime"

	"facefold/encoder/internal/cache"
	"facefold/encoder/internal/quantized"
	"facefold/matrix"
	"facefold/photo"
)

func (c checkpoint) model(precision string, options Options) model {
	inIntegers := precision != Exact && quantized.Accelerated()
	getWeights, newVision := c.floatWeights, c.NewVision
	if inIntegers {
		getWeights, newVision = c.quantizedWeights, c.NewQuantizedVision
	}
	return model{
		recipe:    fmt.Sprintf("%s 2, integers %t, merging %t", c.name, inIntegers, precision == Fast),
		viewNames: c.ViewNames(), width: c.Side, height: c.Side, framing: photo.Head, batch: 1,
		load: func(ctx context.Context) (network, error) {
			weights, err := getWeights(ctx, options)
			if err != nil {
				return nil, err
			}
			vision := newVision(weights.Bytes)
			runtime.AddCleanup(vision, cache.Mapped.Close, weights)
			return oneByOne(func(img *image.RGBA) (matrix.F32, error) { return vision.Views(img, precision == Fast), nil }), nil
		},
	}
}

func (c checkpoint) floatWeights(ctx context.Context, options Options) (cache.Mapped, error) {
	return options.get(ctx, c.part(weightsFile, "vision.f32", c.vision))
}

// quantizedWeights makes the 8-bit weights once, and maps them from then on.
func (c checkpoint) quantizedWeights(ctx context.Context, options Options) (cache.Mapped, error) {
	name := c.name + "-vision-1.int8" // the number must change with the layout
	if mapped, ok := cache.Weights.MapLarge(name); ok {
		return mapped, nil
	}
	floats, err := c.floatWeights(ctx, options)
	if err != nil {
		return cache.Mapped{}, err
	}
	defer floats.Close()
	made := c.Quantize(floats.Bytes)
	if err := cache.Weights.WriteLarge(name, made); err != nil {
		options.Warn(cache.Unwritable(err))
	}
	return cache.Mapped{Bytes: made}, nil
}
