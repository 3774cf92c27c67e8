package encoder

import (
	"context"
	"image"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// The layer before SFace's last convolution has so many channels at each of 7×7 places.
const (
	innerLayer    = "conv_14_dw_relu"
	innerSide     = 7
	innerChannels = 1024
	innerBands    = 3
	innerColumns  = innerBands * innerChannels
	sfaceColumns  = 128
)

// sfaceRunner runs SFace (Zhong et al. 2021), which takes RGB from 0 to 255 on ArcFace's crop.
func sfaceRunner(s Settings, options Options) runner {
	return runner{
		batch: 1,
		load: func(ctx context.Context) (network, error) {
			weights, err := options.get(ctx, recogniserWeights)
			if err != nil {
				return nil, adviceError{"Settings.Encoder sface needs the face recogniser", err}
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
		return views{linalg.Normalize(outputs[0]), linalg.Normalize(inBands(outputs[1]))}, nil
	}), nil
}

// inBands sums each channel over three bands: about the eyes, the nose and the mouth. They overlap by one row.
func inBands(layer []float32) []float32 {
	const height, stride = 3, 2
	places := matrix.F32{Rows: innerChannels, Cols: innerSide * innerSide, Data: layer}.Transpose()
	bands := matrix.New[float32](innerBands, innerChannels)
	for band := range innerBands {
		top := stride * band
		for place := top * innerSide; place < (top+height)*innerSide; place++ {
			linalg.Axpy(1, places.Row(place), bands.Row(band))
		}
	}
	return bands.Data
}
