package encoder

import (
	"context"
	"fmt"
	"image"
	"iter"
	"runtime"
	"slices"

	"facefold/internal/memory"
	"facefold/internal/seq"
	"facefold/photo"
)

// Item is the features of one photo, or of one face in it.
type Item struct {
	// ID is the photo's id. The faces of a photo with several are ID#1, ID#2 and so on.
	ID string
	// File is the photo's position in the list given to [Embedder.Embed].
	File int
	// Views follows [Embedder.ViewNames]. It is nil if there are no features, and Note then says why.
	Views [][]float32
	// Box holds the face, in the upright photo's pixels. It is empty for a whole photo.
	Box  image.Rectangle
	Note string
}

// Embedder gives the features of photos. It is safe for concurrent use.
type Embedder struct {
	settings Settings
	options  Options
	parts    []*part
}

// part is one of an Embedder's encoders. Each has its own entries in the cache.
type part struct {
	settings Settings
	options  Options
	model    model
	recipe   string
	network  func(context.Context) (network, error)
	detector func(context.Context) (*photo.Detector, error)
	decoding chan struct{} // a place for each photo that is in memory at its full size
}

// These bound the memory that huge photos take on a machine with many cores.
const minDecoding, bytesPerDecoding = 8, 2 << 30

// Open checks the settings. It loads no weights.
func Open(_ context.Context, settings Settings, options Options) (*Embedder, error) {
	settings, err := settings.Complete()
	if err != nil {
		return nil, err
	}
	e := &Embedder{settings: settings, options: options.orSilent()}
	detector, decoding := lazily(e.options.loadDetector), make(chan struct{}, max(minDecoding, memory.Available()/bytesPerDecoding))
	for _, name := range settings.encoders() {
		p := &part{settings: settings, options: e.options, detector: detector, decoding: decoding}
		p.settings.Encoder = name
		if p.model, err = openModel(&p.settings, e.options); err != nil {
			return nil, err
		}
		// The number must change whenever decoding, cropping or the layout of a result does.
		p.recipe = fmt.Sprintf("%s, crop %s, %s, decoding 3, revision %d", p.model.recipe, settings.Crop, settings.Precision, settings.Revision)
		p.network, e.parts = lazily(p.model.load), append(e.parts, p)
	}
	if settings.IsONNX() {
		e.settings = e.parts[0].settings
	}
	e.settings.Device = ""
	return e, nil
}

// Settings returns the settings to record, with their defaults filled in.
func (e *Embedder) Settings() Settings { return e.settings }

// ViewNames names the views of each item. With several encoders, each starts with its encoder's name.
func (e *Embedder) ViewNames() (names []string) {
	for _, p := range e.parts {
		for _, name := range p.model.viewNames {
			if len(e.parts) > 1 && name != p.settings.Encoder {
				name = p.settings.Encoder + "_" + name
			}
			names = append(names, name)
		}
	}
	return names
}

// Embed yields the items of the files in order, at least one for each. A photo
// that cannot be used gives an item with a note; an error ends the sequence.
func (e *Embedder) Embed(ctx context.Context, files []photo.File) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		size := slices.Max(seq.Map(e.parts, func(p *part) int { return p.model.batch }))
		for items, err := range inOrder(ctx, (len(files)+size-1)/size, runtime.GOMAXPROCS(0), func(ctx context.Context, i int) ([]Item, error) {
			return e.itemsOf(ctx, files[i*size:min((i+1)*size, len(files))], i*size)
		}) {
			if err != nil {
				yield(Item{}, err)
				return
			}
			e.options.Progress(int64(items[len(items)-1].File+1), int64(len(files)))
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// itemsOf joins the encoders' views. A photo that fails in one has none.
func (e *Embedder) itemsOf(ctx context.Context, files []photo.File, first int) ([]Item, error) {
	joined := make([][]Item, len(files))
	for _, p := range e.parts {
		results, err := p.resultsOf(ctx, files)
		if err != nil {
			return nil, err
		}
		for i, result := range results {
			switch items := result.items(files[i].ID, first+i, len(p.model.viewNames)); {
			case joined[i] == nil || items[0].Views == nil:
				joined[i] = items
			case len(items) != len(joined[i]):
				joined[i] = []Item{{ID: files[i].ID, File: first + i, Note: "it changed while it was read"}}
			case joined[i][0].Views != nil:
				for crop, item := range items {
					joined[i][crop].Views = append(joined[i][crop].Views, item.Views...)
				}
			}
		}
	}
	return slices.Concat(joined...), nil
}
