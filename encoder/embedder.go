package encoder

import (
	"context"
	"fmt"
	"slices"

	"facefold/internal/seq"
	"facefold/matrix"
)

// Embedder is the encoders that some settings ask for.
type Embedder struct {
	// Settings are those to record, with their defaults filled in.
	Settings Settings
	Encoders []*Encoder
}

// Open checks the settings. It loads no weights.
func Open(settings Settings, options Options) (*Embedder, error) {
	settings, err := settings.Complete()
	if err != nil {
		return nil, err
	}
	options = options.OrSilent()
	detector := lazily(options.loadDetector)
	embedder := &Embedder{Settings: settings}
	for _, name := range settings.encoders() {
		e := &Encoder{settings: settings, detector: detector}
		e.settings.Encoder = name
		if settings.Crop == CropOwn && registered(name).crop != CropFace {
			e.settings.Crop = CropNone
		}
		if e.model, err = openModel(&e.settings, options); err != nil {
			return nil, err
		}
		e.network = lazily(e.model.load)
		embedder.Encoders = append(embedder.Encoders, e)
	}
	if settings.IsONNX() {
		embedder.Settings = embedder.Encoders[0].settings
	}
	embedder.Settings.Device = ""
	return embedder, nil
}

// ViewNames names the views of all the encoders in turn. With several, each main view starts with its encoder's name.
func (e *Embedder) ViewNames() []string {
	_, inOrder := seq.Index(e.allViewNames())
	return inOrder
}

// Views names the matrices that all the encoders gave in turn. A view that two of them have is kept once.
func (e *Embedder) Views(all []matrix.F32) (named []matrix.View) {
	names := e.allViewNames()
	for v, name := range names {
		if !slices.Contains(names[:v], name) {
			named = append(named, matrix.View{Name: name, X: all[v], Auxiliary: IsAuxiliary(name, all[v].Cols)})
		}
	}
	return named
}

// EmptyViews returns the views without any rows, for their names and widths. Only an ONNX encoder is loaded for that.
func (e *Embedder) EmptyViews(ctx context.Context) ([]matrix.View, error) {
	var all []matrix.F32
	for _, one := range e.Encoders {
		widths, err := one.viewColumns(ctx)
		if err != nil {
			return nil, err
		}
		for _, width := range widths {
			all = append(all, matrix.F32{Cols: width})
		}
	}
	return e.Views(all), nil
}

func (e *Embedder) allViewNames() (names []string) {
	for _, one := range e.Encoders {
		for _, name := range one.model.viewNames {
			_, isAuxiliary := auxiliaryColumns[name]
			if len(e.Encoders) > 1 && name != one.settings.Encoder && !isAuxiliary {
				name = fmt.Sprintf("%s_%s", one.settings.Encoder, name)
			}
			names = append(names, name)
		}
	}
	return names
}
