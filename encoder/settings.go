package encoder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// The values of the fields of [Settings].
const (
	SigLIP2 = "siglip2" // the default encoder
	Pixels  = "pixels"  // 64×64 grey values in [0, 1]

	CropNone = "none" // the whole photo, the default
	CropFace = "face" // each face, aligned

	Auto  = "auto"  // the fastest arithmetic on this CPU that keeps the accuracy, the default
	Exact = "exact" // float32
	Fast  = "fast"  // as Auto, on fewer tokens
)

// Settings says how photos become features. Models and galleries record it.
// An empty field stands for its default.
type Settings struct {
	Encoder   string `json:"encoder"` // SigLIP2, Pixels, or the path of an ONNX file
	Crop      string `json:"crop"`
	Precision string `json:"precision"`
	ONNX      ONNX   `json:"onnx,omitzero"`
}

// IsONNX tells whether the encoder is a file of the user's.
func (s Settings) IsONNX() bool { return strings.HasSuffix(strings.ToLower(s.Encoder), ".onnx") }

// String names the settings that decide the features.
func (s Settings) String() string {
	if s.IsONNX() {
		return fmt.Sprintf("Settings.Encoder %s (SHA-256 %.8s) Settings.Crop %s ONNX.Size %d %v", s.Encoder, s.ONNX.SHA256, s.Crop, s.ONNX.Size, s.ONNX)
	}
	return fmt.Sprintf("Settings.Encoder %s Settings.Crop %s Settings.Precision %s", s.Encoder, s.Crop, s.Precision)
}

// Complete returns s with its defaults filled in, or says which value is wrong.
func (s Settings) Complete() (Settings, error) {
	s.Encoder, s.Crop, s.Precision = cmp.Or(s.Encoder, SigLIP2), cmp.Or(s.Crop, CropNone), cmp.Or(s.Precision, Auto)
	switch {
	case checkpoints[s.Encoder].name == "" && s.Encoder != Pixels && !s.IsONNX():
		return s, fmt.Errorf("unknown encoder %q: choose siglip2, pixels or a file that ends in .onnx", s.Encoder)
	case !slices.Contains([]string{CropNone, CropFace}, s.Crop):
		return s, fmt.Errorf("unknown crop %q: choose none or face", s.Crop)
	case !slices.Contains([]string{Auto, Exact, Fast}, s.Precision):
		return s, fmt.Errorf("unknown precision %q: choose auto, exact or fast", s.Precision)
	}
	return s, nil
}

// Options says whom to tell about the work. Any of its fields may be nil,
// and any goroutine may call them.
type Options struct {
	// Progress counts the photos that are done.
	Progress func(done, total int64)
	// Download counts the bytes of a file of weights that have arrived.
	Download func(name string, done, total int64)
	// Warn is told of trouble that does not stop the work, such as a cache that cannot be written.
	Warn func(message string)
}

// orSilent replaces each nil callback with one that does nothing, and gives each warning once.
func (o Options) orSilent() Options {
	if o.Progress == nil {
		o.Progress = func(_, _ int64) {}
	}
	if o.Download == nil {
		o.Download = func(string, int64, int64) {}
	}
	warn, given := o.Warn, new(sync.Map)
	o.Warn = func(message string) {
		if _, repeated := given.LoadOrStore(message, true); warn != nil && !repeated {
			warn(message)
		}
	}
	return o
}
