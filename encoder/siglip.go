package encoder

import (
	"context"
	"fmt"
	"image"
	"runtime"

	"facefold/internal/cache"
	"facefold/internal/quantized"
	"facefold/internal/siglip"
	"facefold/matrix"
)

// quantizedName must change with the layout of the 8-bit weights.
const quantizedName = "siglip2-vision-1.int8"

func siglipModel(precision string, options Options) model {
	inIntegers := precision != Exact && quantized.Accelerated()
	return model{
		recipe:    fmt.Sprintf("siglip2 2, integers %t, merging %t", inIntegers, precision == Fast),
		viewNames: siglip.ViewNames(),
		width:     siglip.Side,
		height:    siglip.Side,
		load: func(ctx context.Context) (network, error) {
			getWeights, newVision := floatWeights, siglip.NewVision
			if inIntegers {
				getWeights, newVision = quantizedWeights, siglip.NewQuantizedVision
			}
			weights, err := getWeights(ctx, options)
			if err != nil {
				return nil, err
			}
			vision := newVision(weights.Bytes)
			runtime.AddCleanup(vision, cache.Mapped.Close, weights)
			return func(img *image.RGBA) (matrix.F32, error) { return vision.Views(img, precision == Fast), nil }, nil
		},
	}
}

func floatWeights(ctx context.Context, options Options) (cache.Mapped, error) {
	return options.get(ctx, visionWeights)
}

// quantizedWeights makes the 8-bit weights once, and maps them from then on.
func quantizedWeights(ctx context.Context, options Options) (cache.Mapped, error) {
	if mapped, ok := cache.Weights.MapLarge(quantizedName); ok {
		return mapped, nil
	}
	floats, err := floatWeights(ctx, options)
	if err != nil {
		return cache.Mapped{}, err
	}
	defer floats.Close()
	made := siglip.Quantize(floats.Bytes)
	if err := cache.Weights.WriteLarge(quantizedName, made); err != nil {
		options.Warn(cache.Unwritable(err))
	}
	return cache.Mapped{Bytes: made}, nil
}
