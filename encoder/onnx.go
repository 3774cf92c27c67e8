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
	"strings"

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
	// Output names the value that is the features: an output or any other result. The default is the first output.
	Output string `json:"output,omitempty"`
	// SHA256 identifies the file, wherever it lies.
	SHA256 string `json:"sha256"`
}

const maxONNXSize = 4096

// onnxEncoder is a model in an ONNX file.
type onnxEncoder struct {
	ONNX
	onnxnet.Layout
	file *onnxnet.Model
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
		options.Warn(fmt.Sprintf("%s gets %d×%d pixels with %s; change these if its makers say otherwise.", filepath.Base(settings.Encoder), e.Width, e.Height, e.ONNX))
	}
	if others := e.file.Outputs[1:]; settings.ONNX.Output == "" && len(others) > 0 {
		options.Warn(fmt.Sprintf("The features are its first output, %s; ONNX.Output chooses another of %s.", e.file.Outputs[0], strings.Join(others, ", ")))
	}
	settings.ONNX, e.file.Unchecked = e.ONNX, settings.Revision == FirstRevision
	if settings.Encoder, err = filepath.Abs(settings.Encoder); err != nil {
		return model{}, err
	}
	return model{
		recipe:    fmt.Sprintf("onnx 1 %s %d %s", e.SHA256, e.Size, e.ONNX),
		viewNames: []string{"onnx"}, width: e.Width, height: e.Height, batch: 1, load: e.load,
		framing: photo.Tight, // what networks that recognise faces are trained on
	}, nil
}

// Or fills in what o leaves open from recorded.
func (o ONNX) Or(recorded ONNX) ONNX {
	o.Size, o.Channels, o.SHA256 = cmp.Or(o.Size, recorded.Size), cmp.Or(o.Channels, recorded.Channels), cmp.Or(o.SHA256, recorded.SHA256)
	o.Output = cmp.Or(o.Output, recorded.Output)
	if o.Std == [3]float64{} {
		o.Mean, o.Std = recorded.Mean, recorded.Std
	}
	return o
}

// String gives the channel order, the scaling and any output.
func (o ONNX) String() string {
	list := func(v [3]float64) string {
		if v == thrice(v[0]) {
			return fmt.Sprint(v[0])
		}
		return fmt.Sprintf("%v,%v,%v", v[0], v[1], v[2])
	}
	scaling := fmt.Sprintf("ONNX.Channels %s ONNX.Mean %s ONNX.Std %s", o.Channels, list(o.Mean), list(o.Std))
	if o.Output != "" {
		return scaling + " ONNX.Output " + o.Output
	}
	return scaling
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
	if e.Output != "" && !e.file.Has(e.Output) {
		return nil, fmt.Errorf("it has no output %q: give ONNX.Output one of %s", e.Output, strings.Join(e.file.Outputs, ", "))
	}
	if err := e.completeShape(); err != nil {
		return nil, err
	}
	return e, e.completeScaling()
}

func (e *onnxEncoder) completeShape() error {
	dims := e.file.Input
	isChannels := func(n int) bool { return n == 1 || n == 3 }
	e.Planes, e.Height, e.Width = cmp.Or(dims[1], 3), dims[2], dims[3]
	if e.ChannelsLast = isChannels(dims[3]) && !isChannels(dims[1]); e.ChannelsLast {
		e.Height, e.Width, e.Planes = dims[1], dims[2], dims[3]
	}
	e.Width, e.Height = cmp.Or(e.Width, e.Size), cmp.Or(e.Height, e.Size)
	switch {
	case dims[0] > 1 || !isChannels(e.Planes):
		return fmt.Errorf("the model's input has the shape %v: export it for one grey or colour image", dims)
	case e.Width == 0 || e.Height == 0:
		return errors.New("the model leaves its input size open: state it with ONNX.Size")
	case min(e.Width, e.Height) < 0 || max(e.Width, e.Height) > maxONNXSize:
		return fmt.Errorf("the input size must be between 1 and %d pixels", maxONNXSize)
	case e.Size != 0 && e.Size != e.Width:
		return fmt.Errorf("the model takes %d×%d pixels, not %d: leave out ONNX.Size", e.Width, e.Height, e.Size)
	}
	e.Size = e.Width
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
	run, err := e.file.Load(e.Layout, cmp.Or(e.Output, e.file.Outputs[0]))
	if err != nil {
		return nil, err
	}
	return oneByOne(func(img *image.RGBA) (views, error) { return run(e.input(img), e.Width) }), nil
}

func (e *onnxEncoder) input(img *image.RGBA) matrix.F32 {
	input := matrix.New[float32](e.Width*e.Height, e.Planes)
	for i := range input.Rows {
		pixel := img.RGBAAt(i%e.Width, i/e.Width)
		values := [3]float64{float64(pixel.R), float64(pixel.G), float64(pixel.B)}
		if e.Planes == 1 {
			values[0] = 255 * float64(luma(pixel))
		} else if e.Channels == BGR {
			slices.Reverse(values[:])
		}
		for c := range e.Planes {
			input.Set(i, c, float32((values[c]-e.Mean[c])/e.Std[c]))
		}
	}
	return input
}
