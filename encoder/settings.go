package encoder

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"facefold/internal/seq"
)

// The values of the fields of [Settings].
const (
	SigLIP2      = "siglip2"       // the default encoder
	SigLIP2Large = "siglip2-large" // more accurate, and four times as slow
	SFace        = "sface"         // a face recogniser
	Pixels       = "pixels"        // 64×64 grey values in [0, 1]

	CropNone = "none" // the whole photo
	CropFace = "face" // each face, aligned
	// CropOwn, the default, gives each encoder its own framing. SFace alone gets each face. Beside an encoder
	// of whole photos it gets the largest, and the items are the photos.
	CropOwn = "own"

	Exact = "exact" // float32
	High  = "high"  // the fastest arithmetic on this CPU that keeps the accuracy
	Auto  = "auto"  // as High, with alike tokens merged in the later blocks
	Fast  = "fast"  // as Auto, with more of them merged, and earlier

	CPU  = "cpu"  // the default device
	CUDA = "cuda" // an NVIDIA GPU, in a build with the tag cuda
)

// The values of [Settings.Revision]. Features change a little from one to the next.
const (
	// FirstRevision is meant by a record that names none.
	FirstRevision = 1
	// Revision 2 adds HEIC thumbnails, turned faces, integers on Arm and a quicker attention.

	// DetailRevision adds the view of detail, makes the formats of a picture agree, and merges alike tokens.
	DetailRevision = 3
	// LatestRevision is the default.
	LatestRevision = DetailRevision
)

// Settings says how photos become features. Models and galleries record it.
// An empty field stands for its default.
type Settings struct {
	Encoder   string `json:"encoder"` // a name above, several with commas between them, or the path of an ONNX file
	Crop      string `json:"crop"`
	Precision string `json:"precision"`
	ONNX      ONNX   `json:"onnx,omitzero"`
	// Revision lets a model go on getting the features that it was made with. The default is the latest.
	Revision int `json:"revision,omitempty"`
	// Device is not recorded: it changes the features by no more than rounding.
	Device string `json:"-"`
}

// IsONNX tells whether the encoder is a file of the user's.
func (s Settings) IsONNX() bool { return strings.HasSuffix(strings.ToLower(s.Encoder), ".onnx") }

func (s Settings) encoders() []string {
	if s.IsONNX() {
		return []string{s.Encoder}
	}
	return strings.Split(cmp.Or(s.Encoder, SigLIP2), ",")
}

// String names the settings that decide the features.
func (s Settings) String() string {
	if s.IsONNX() {
		return fmt.Sprintf("Settings.Encoder %s (SHA-256 %.8s) Settings.Crop %s ONNX.Size %d %v", s.Encoder, s.ONNX.SHA256, s.Crop, s.ONNX.Size, s.ONNX)
	}
	return fmt.Sprintf("Settings.Encoder %s Settings.Crop %s Settings.Precision %s", s.Encoder, s.Crop, s.Precision)
}

// Citation names the models and the crop, as a paper would.
func (s Settings) Citation() string {
	if s.IsONNX() {
		return fmt.Sprintf("the ONNX model %s (SHA-256 %.8s)", filepath.Base(s.Encoder), s.ONNX.SHA256)
	}
	names := seq.Map(s.encoders(), func(name string) string {
		if e := registered(name); e.citation != nil {
			return e.citation(s)
		}
		return name
	})
	return strings.Join(names, " and ") + cropCitations[s.Crop]
}

var cropCitations = map[string]string{
	CropFace: ", on aligned faces",
	CropNone: ", on whole photos",
	CropOwn:  ", on whole photos, with the recogniser on the largest face of each",
}

// ownCrop returns the one crop that all the encoders want, if they agree.
func ownCrop(entries []entry) string {
	crops := seq.Distinct(seq.Map(entries, func(e entry) string { return cmp.Or(e.crop, CropNone) }))
	if len(crops) == 1 {
		return crops[0]
	}
	return CropOwn
}

// defaultPrecision gives up no accuracy for speed if both sizes of SigLIP 2 are named,
// since the second adds only the last thousandths.
func (s Settings) defaultPrecision() string {
	if slices.Contains(s.encoders(), SigLIP2) && slices.Contains(s.encoders(), SigLIP2Large) {
		return High
	}
	return Auto
}

// Complete returns s with its defaults filled in, or says which value is wrong.
func (s Settings) Complete() (Settings, error) {
	if !s.IsONNX() {
		s.Encoder = strings.Join(strings.FieldsFunc(strings.ToLower(s.Encoder), func(r rune) bool { return r == ',' || r == ' ' }), ",")
	}
	entries := seq.Map(s.encoders(), registered)
	if s.Crop == "" || s.Crop == CropOwn {
		s.Crop = ownCrop(entries)
	}
	someUnknown := slices.ContainsFunc(entries, func(e entry) bool { return e.name == "" })
	someOnlyOnCPU := slices.ContainsFunc(entries, func(e entry) bool { return e.onGPU == nil })
	s.Encoder, s.Precision = cmp.Or(s.Encoder, SigLIP2), cmp.Or(s.Precision, s.defaultPrecision())
	s.Revision, s.Device = cmp.Or(s.Revision, LatestRevision), cmp.Or(s.Device, CPU)
	switch {
	case s.Revision < FirstRevision || s.Revision > LatestRevision:
		return s, fmt.Errorf("the features are of revision %d, and this facefold makes up to %d: install a newer facefold", s.Revision, LatestRevision)
	case !s.IsONNX() && someUnknown:
		return s, fmt.Errorf("unknown encoder %q: choose among %s, or one file that ends in .onnx",
			s.Encoder, strings.Join(Names(), ", "))
	case len(seq.Distinct(s.encoders())) < len(s.encoders()):
		return s, fmt.Errorf("Settings.Encoder %s names one twice", s.Encoder)
	case !slices.Contains([]string{CropNone, CropFace, CropOwn}, s.Crop):
		return s, fmt.Errorf("unknown crop %q: choose none, face or own", s.Crop)
	case !slices.Contains([]string{Exact, High, Auto, Fast}, s.Precision):
		return s, fmt.Errorf("unknown precision %q: choose exact, high, auto or fast", s.Precision)
	case s.Device != CPU && s.Device != CUDA:
		return s, fmt.Errorf("unknown device %q: choose cpu or cuda", s.Device)
	case s.Device == CUDA && someOnlyOnCPU:
		return s, errors.New("only SigLIP 2 runs on a GPU: use Settings.Device cpu")
	case s.Device == CUDA && s.Precision == Fast && s.Revision < DetailRevision:
		return s, errors.New("a GPU cannot make the features of an earlier release's Settings.Precision fast: " +
			"use Settings.Device cpu")
	}
	return s, nil
}

// Options says whom to tell about the work. Any of its fields may be nil,
// and any goroutine may call them.
type Options struct {
	// Progress counts the photos that are done.
	Progress func(done, total int64)
	// Looking counts the photos that are read for something other than their features, such as their thumbnails.
	Looking func(done, total int64)
	// Download counts the bytes of a file of weights that have arrived.
	Download func(name string, done, total int64)
	// Warn is told of trouble that does not stop the work, such as a cache that cannot be written.
	Warn func(message string)
}

// OrSilent replaces each nil callback with one that does nothing, and gives each warning once.
func (o Options) OrSilent() Options {
	if o.Progress == nil {
		o.Progress = func(_, _ int64) {}
	}
	if o.Looking == nil {
		o.Looking = func(_, _ int64) {}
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
