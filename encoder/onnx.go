package encoder

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"

	"facefold/internal/onnxnet"
	"facefold/matrix"
	"facefold/photo"
)

// The orders of [ONNX.Channels].
const (
	RGB = "rgb"
	BGR = "bgr"
)

// ONNX says how an ONNX encoder wants its input. [Open] fills in what is left zero.
type ONNX struct {
	// Size is the side of the input in pixels. It is needed only if the file leaves it open.
	Size int `json:"size"`
	// Channels is RGB, the default, or BGR.
	Channels string `json:"channels"`
	// The model gets (value − Mean) / Std for values from 0 to 255, in the order
	// of Channels. If Std is zero, that is −1 to 1, as ArcFace expects; or, for a
	// model that starts by subtracting a mean itself, as SFace does, 0 to 255.
	Mean [3]float64 `json:"mean"`
	Std  [3]float64 `json:"std"`
	// SHA256 identifies the file, wherever it lies.
	SHA256 string `json:"sha256"`
}

const maxONNXSize = 4096

// onnxEncoder is a user's model, whose first output is the features.
type onnxEncoder struct {
	ONNX
	file          *onnxnet.Model
	width, height int
	planes        int // 3, or 1 for grey
	channelsLast  bool
}

// onnxModel opens the file that settings names, and records in settings all that it found.
func onnxModel(settings *Settings, options Options) (model, error) {
	data, err := os.ReadFile(settings.Encoder)
	if err != nil {
		return model{}, fmt.Errorf("%w: say where the encoder is with Settings.Encoder", err)
	}
	e, err := newONNXEncoder(data, settings.ONNX)
	if err != nil {
		return model{}, fmt.Errorf("%s: %w", settings.Encoder, err)
	}
	if settings.ONNX.Std == [3]float64{} {
		options.Warn(fmt.Sprintf("%s gets %d×%d pixels with %s; change these if its makers say otherwise.", filepath.Base(settings.Encoder), e.width, e.height, e.ONNX))
	}
	settings.ONNX = e.ONNX
	if settings.Encoder, err = filepath.Abs(settings.Encoder); err != nil {
		return model{}, err
	}
	return model{
		recipe:    fmt.Sprintf("onnx 1 %s %d %s", e.SHA256, e.Size, e.ONNX),
		viewNames: []string{"onnx"}, width: e.width, height: e.height, batch: 1, load: e.load,
		framing: photo.Tight, // what networks that recognise faces are trained on
	}, nil
}

// Or fills in what o leaves open from recorded.
func (o ONNX) Or(recorded ONNX) ONNX {
	o.Size, o.Channels, o.SHA256 = cmp.Or(o.Size, recorded.Size), cmp.Or(o.Channels, recorded.Channels), cmp.Or(o.SHA256, recorded.SHA256)
	if o.Std == [3]float64{} {
		o.Mean, o.Std = recorded.Mean, recorded.Std
	}
	return o
}

// String gives the channel order and the scaling.
func (o ONNX) String() string {
	list := func(v [3]float64) string {
		if v == thrice(v[0]) {
			return fmt.Sprint(v[0])
		}
		return fmt.Sprintf("%v,%v,%v", v[0], v[1], v[2])
	}
	return fmt.Sprintf("ONNX.Channels %s ONNX.Mean %s ONNX.Std %s", o.Channels, list(o.Mean), list(o.Std))
}

func thrice(value float64) [3]float64 { return [3]float64{value, value, value} }

func newONNXEncoder(data []byte, stated ONNX) (*onnxEncoder, error) {
	e := &onnxEncoder{ONNX: stated}
	e.SHA256 = fmt.Sprintf("%x", sha256.Sum256(data))
	if stated.SHA256 != "" && stated.SHA256 != e.SHA256 {
		return nil, fmt.Errorf("this is not the encoder that was recorded, whose SHA-256 is %s: name that file with Settings.Encoder", stated.SHA256)
	}
	var err error
	if e.file, err = onnxnet.Parse(data); err != nil {
		return nil, err
	}
	if err := e.completeShape(); err != nil {
		return nil, err
	}
	return e, e.completeScaling()
}

func (e *onnxEncoder) completeShape() error {
	dims := e.file.Input
	isChannels := func(n int) bool { return n == 1 || n == 3 }
	e.planes, e.height, e.width = cmp.Or(dims[1], 3), dims[2], dims[3]
	if e.channelsLast = isChannels(dims[3]) && !isChannels(dims[1]); e.channelsLast {
		e.height, e.width, e.planes = dims[1], dims[2], dims[3]
	}
	e.width, e.height = cmp.Or(e.width, e.Size), cmp.Or(e.height, e.Size)
	switch {
	case dims[0] > 1 || !isChannels(e.planes):
		return fmt.Errorf("the model's input has the shape %v: export it for one grey or colour image", dims)
	case e.width == 0 || e.height == 0:
		return errors.New("the model leaves its input size open: state it with ONNX.Size")
	case min(e.width, e.height) < 0 || max(e.width, e.height) > maxONNXSize:
		return fmt.Errorf("the input size must be between 1 and %d pixels", maxONNXSize)
	case e.Size != 0 && e.Size != e.width:
		return fmt.Errorf("the model takes %d×%d pixels, not %d: leave out ONNX.Size", e.width, e.height, e.Size)
	}
	e.Size = e.width
	return nil
}

func (e *onnxEncoder) completeScaling() error {
	if e.Channels = cmp.Or(e.Channels, RGB); e.Channels != RGB && e.Channels != BGR {
		return fmt.Errorf("unknown channel order %q: choose rgb or bgr", e.Channels)
	}
	if e.Std == [3]float64{} && e.Mean == [3]float64{} {
		e.Mean, e.Std = thrice(127.5), thrice(127.5)
		if e.file.CentresPixels {
			e.Mean, e.Std = thrice(0), thrice(1)
		}
	}
	for c, std := range e.Std {
		if !(std > 0) || !isFinite(float32(std+e.Mean[c])) {
			return errors.New("ONNX.Mean must be a number, and ONNX.Std one above zero")
		}
	}
	return nil
}

func isFinite(value float32) bool { return math.Abs(float64(value)) <= math.MaxFloat32 }

func (e *onnxEncoder) load(context.Context) (network, error) {
	loaded, err := e.file.Load(e.file.Outputs[0])
	if err != nil {
		return nil, err
	}
	shape := [4]int{1, e.planes, e.height, e.width}
	if e.channelsLast {
		shape = [4]int{1, e.height, e.width, e.planes}
	}
	return oneByOne(func(img *image.RGBA) (matrix.F32, error) {
		outputs, err := loaded.Run(e.input(img), shape)
		if err != nil {
			return matrix.F32{}, err
		}
		return matrix.F32{Rows: 1, Cols: len(outputs[0]), Data: outputs[0]}, nil
	}), nil
}

func (e *onnxEncoder) input(img *image.RGBA) []float32 {
	pixels := e.width * e.height
	pixelStep, planeStep := 1, pixels
	if e.channelsLast {
		pixelStep, planeStep = e.planes, 1
	}
	input := make([]float32, e.planes*pixels)
	for i := range pixels {
		pixel := img.RGBAAt(i%e.width, i/e.width)
		values := [3]float64{float64(pixel.R), float64(pixel.G), float64(pixel.B)}
		if e.planes == 1 {
			values[0] = 255 * float64(luma(pixel))
		} else if e.Channels == BGR {
			slices.Reverse(values[:])
		}
		for c := range e.planes {
			input[i*pixelStep+c*planeStep] = float32((values[c] - e.Mean[c]) / e.Std[c])
		}
	}
	return input
}
