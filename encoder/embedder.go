package encoder

import (
	"fmt"

	"facefold/internal/memory"
)

// Embedder is the encoders that some settings ask for.
type Embedder struct {
	// Settings are those to record, with their defaults filled in.
	Settings Settings
	Encoders []*Encoder
}

// These bound the memory that huge photos take on a machine with many cores.
const minDecoding, bytesPerDecoding = 8, 2 << 30

// Open checks the settings. It loads no weights.
func Open(settings Settings, options Options) (*Embedder, error) {
	settings, err := settings.Complete()
	if err != nil {
		return nil, err
	}
	options = options.OrSilent()
	detector := lazily(options.loadDetector)
	decoding := make(chan struct{}, max(minDecoding, memory.Available()/bytesPerDecoding))
	embedder := &Embedder{Settings: settings}
	for _, name := range settings.encoders() {
		e := &Encoder{settings: settings, detector: detector, decoding: decoding}
		e.settings.Encoder = name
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

// ViewNames names the views of all the encoders in turn. With several, each starts with its encoder's name.
func (e *Embedder) ViewNames() (names []string) {
	for _, one := range e.Encoders {
		for _, name := range one.model.viewNames {
			if len(e.Encoders) > 1 && name != one.settings.Encoder {
				name = fmt.Sprintf("%s_%s", one.settings.Encoder, name)
			}
			names = append(names, name)
		}
	}
	return names
}
