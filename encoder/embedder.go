package encoder

import (
	"context"
	"fmt"
	"image"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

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
	options = options.orSilent()
	model, err := openModel(&settings, options)
	if err != nil {
		return nil, err
	}
	settings.Device = ""
	return &Embedder{
		settings: settings,
		options:  options,
		model:    model,
		// The number must change whenever decoding, cropping or the layout of a result does.
		recipe:   fmt.Sprintf("%s, crop %s, %s, decoding 3, revision %d", model.recipe, settings.Crop, settings.Precision, settings.Revision),
		network:  lazily(model.load),
		detector: lazily(options.loadDetector),
		decoding: make(chan struct{}, max(minDecoding, memory.Available()/bytesPerDecoding)),
	}, nil
}

// Settings returns the settings to record, with their defaults filled in.
func (e *Embedder) Settings() Settings { return e.settings }

// ViewNames names the views of each item.
func (e *Embedder) ViewNames() []string { return slices.Clone(e.model.viewNames) }

// Embed yields the items of the files in order, at least one for each. A photo
// that cannot be used gives an item with a note; an error ends the sequence.
func (e *Embedder) Embed(ctx context.Context, files []photo.File) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		batches := slices.Collect(slices.Chunk(files, e.model.batch))
		done := 0
		for results, err := range inOrder(ctx, len(batches), runtime.GOMAXPROCS(0), func(ctx context.Context, i int) ([]result, error) {
			return e.resultsOf(ctx, batches[i])
		}) {
			if err != nil {
				yield(Item{}, err)
				return
			}
			for _, result := range results {
				e.options.Progress(int64(done+1), int64(len(files)))
				for _, item := range result.items(files[done].ID, done, len(e.model.viewNames)) {
					if !yield(item, nil) {
						return
					}
				}
				done++
			}
		}
	}
}

// leadPerWorker is how far work may run ahead of its reader: enough that one
// slow photo leaves no core idle, and little enough to bound the memory.
const leadPerWorker = 32

// inOrder yields work(0) to work(n-1), which run side by side. The first error
// ends the sequence, and no work outlives it.
func inOrder[T any](ctx context.Context, n, workers int, work func(context.Context, int) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)

		slots := seq.Tabulate(min(n, workers*leadPerWorker), func(int) chan T { return make(chan T, 1) })
		taken := make(chan struct{}, len(slots))
		var next atomic.Int64
		for range min(n, workers) {
			running.Go(func() {
				for ctx.Err() == nil {
					select {
					case taken <- struct{}{}:
					case <-ctx.Done():
						return
					}
					i := int(next.Add(1)) - 1
					if i >= n {
						return
					}
					value, err := work(ctx, i)
					if err != nil {
						stop(err)
						return
					}
					slots[i%len(slots)] <- value
				}
			})
		}
		for i := range n {
			select {
			case value := <-slots[i%len(slots)]:
				<-taken
				if !yield(value, nil) {
					return
				}
			case <-ctx.Done():
				yield(*new(T), context.Cause(ctx))
				return
			}
		}
	}
}
