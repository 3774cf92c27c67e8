package encoder

import (
	"context"
	"fmt"
	"image"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// The layer before SFace's last convolution has so many channels at each of 7×7 places.
const (
	innerLayer    = "conv_14_dw_relu"
	innerSide     = 7
	innerChannels = 1024
	innerGrid     = 3
	innerColumns  = innerGrid * innerGrid * innerChannels
	sfaceColumns  = 128
)

// sfaceRunner runs SFace (Zhong et al. 2021), which takes RGB from 0 to 255 on ArcFace's crop.
func sfaceRunner(s Settings, options Options) runner {
	return runner{
		batch: 1,
		load: func(ctx context.Context) (network, error) {
			weights, err := options.get(ctx, recogniserWeights)
			if err != nil {
				return nil, fmt.Errorf("Settings.Encoder sface needs the face recogniser: %w", err)
			}
			defer weights.Close()
			e, err := newONNXEncoder(weights.Bytes, ONNX{Std: thrice(1)})
			if err != nil {
				return nil, err
			}
			if s.Crop == CropOwn {
				return e.loadWithInnerLayer()
			}
			return e.load(ctx)
		},
	}
}

// loadWithInnerLayer gives [FaceView] and [InnerFaceView]. The output is trained to ignore all but who the person is,
// and an inner layer still shows the shape of their features.
func (e *onnxEncoder) loadWithInnerLayer() (network, error) {
	run, err := e.file.Load(e.Layout, e.file.Outputs[0], innerLayer)
	if err != nil {
		return nil, err
	}
	return oneByOne(func(img *image.RGBA) (views, error) {
		outputs, err := run(e.input(img), e.Width)
		if err != nil {
			return nil, err
		}
		return views{linalg.Normalize(outputs[0]), linalg.Normalize(pooled(outputs[1]))}, nil
	}), nil
}

// pooled sums each channel over a grid of windows that overlap by one place.
func pooled(layer []float32) []float32 {
	const window, stride = 3, 2
	channels := matrix.F32{Rows: innerChannels, Cols: innerSide * innerSide, Data: layer}
	places := channels.Transpose()
	cells := matrix.New[float32](innerGrid*innerGrid, innerChannels)
	for cell := range cells.Rows {
		top, left := stride*(cell/innerGrid), stride*(cell%innerGrid)
		for y := top; y < top+window; y++ {
			for x := left; x < left+window; x++ {
				linalg.Axpy(1, places.Row(y*innerSide+x), cells.Row(cell))
			}
		}
	}
	return cells.Data
}
