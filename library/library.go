package library

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"facefold/encoder"
	"facefold/internal/lazy"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/photo"
)

// Library is some items, and all that is known of them. Goroutines may share it.
type Library struct {
	*holdings
	options Options
	// like, unless nil, is what a model or gallery recorded.
	like *Source

	*computed
}

// computed is what a library keeps while it is open.
type computed struct {
	features lazy.Value[*Collection]
	kept     keptValues
}

// library returns one of these holdings that has computed nothing yet.
func (h *holdings) library(options Options, like *Source) *Library {
	return &Library{holdings: h, options: options, like: like, computed: &computed{}}
}

// holdings are what a library shares with those that read its inputs in another way.
type holdings struct {
	inputs   []input
	projects []attached
	// copies is set if the features are to outlive the library.
	copies bool
	photos lazy.Value[*described]
	// embedded is the photos whose features were last looked up, so that their facts need no second look at each file.
	embedded atomic.Pointer[stamped]
	// fixedRejects, unless nil, holds the paths of the rejected photos.
	fixedRejects atomic.Pointer[map[string]bool]

	mutex    sync.Mutex
	variants map[string]*Library
	releases []func()
}

// Open finds the items of some inputs, and their project if they have one.
//
// An input is a folder of photos, one photo, a feature file, a shard, or a folder of shards. A shard is a tar, zip or
// Parquet file of photos. Of several inputs, feature files that name the same items are
// views of those, as are nameless arrays of one length. All others are more items.
func Open(ctx context.Context, paths []string, options Options) (*Library, error) {
	return New(ctx, seq.Map(paths, func(path string) Input { return Input{Path: path} }), options)
}

// New is [Open] for inputs that may lie in memory.
func New(ctx context.Context, inputs []Input, options Options) (_ *Library, err error) {
	if len(inputs) == 0 {
		return nil, errors.New("no input was given")
	}
	l := new(holdings).library(options, nil)
	if l.inputs, err = findInputs(ctx, inputs, options); err != nil {
		return nil, err
	}
	if l.projects, err = l.findProjects(); err != nil {
		return nil, err
	}
	for i := range l.inputs {
		l.inputs[i].Photos = l.withPaths(l.inputs[i].Photos)
	}
	return l, nil
}

// Of returns the library of a collection that is in memory.
func Of(items *Collection, options Options) *Library {
	inputs := []input{{Input: Input{Path: "the input", Items: items}}}
	return (&holdings{inputs: inputs}).library(options, nil)
}

// Load returns the items of some inputs, as for [Open]. Their features are the caller's own.
func Load(ctx context.Context, paths []string, options Options) (*Collection, error) {
	l, err := Open(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	l.copies = true
	return l.Features(ctx)
}

// Close lets go of the files that hold the features. No collection of the library may be used afterwards.
func (l *Library) Close() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, release := range l.releases {
		release()
	}
	l.releases = nil
}

func (h *holdings) onClose(release func()) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.releases = append(h.releases, release)
}

// Options returns those that the library was opened with.
func (l *Library) Options() Options { return l.options }

// Paths returns those of the inputs.
func (l *Library) Paths() []string {
	return seq.Map(l.inputs, func(in input) string { return in.Path })
}

// ErrNoneUsable is wrapped by the error for inputs in which no item has features.
var ErrNoneUsable = errors.New("no item can be used")

// Features returns the items with their features, which are read-only. The first call reads or embeds them.
//
// If photos must be embedded, each check first sees the items as far as their names tell,
// so that a mistake in another file shows before that wait.
func (l *Library) Features(ctx context.Context, checks ...func(*Collection) error) (*Collection, error) {
	return l.features.Get(func() (*Collection, error) {
		all, err := only(l.noticed(l.read(ctx, everything, checks)))
		if err == nil && len(all.Views) == 0 && l.inputs[0].Items == nil {
			err = fmt.Errorf("%w; %s: %s", ErrNoneUsable, all.IDs[0], all.Notes[0])
		}
		if err != nil {
			return nil, err
		}
		return all, nil
	})
}

// Stream yields the items in batches, of about that many photos. An error ends the sequence.
// Its memory does not grow with the number of features, as long as views list their items in the same order.
func (l *Library) Stream(ctx context.Context, size int) iter.Seq2[*Collection, error] {
	return l.noticed(l.read(ctx, size, nil))
}

// noticed passes the batches on, and at their end reports the items that have no features.
func (l *Library) noticed(all batches) batches {
	if l.inputs[0].Items != nil { // the caller knows
		return all
	}
	return func(yield func(*Collection, error) bool) {
		var problems []string
		for batch, err := range all {
			if !yield(batch, err) || err != nil {
				return
			}
			for item, row := range batch.Rows {
				if row < 0 {
					problems = append(problems, batch.IDs[item]+": "+batch.Notes[item])
				}
			}
		}
		l.options.Notify.List(problems, "No features for %s:", words.Count(len(problems), "item"))
	}
}

// Like returns the library with features as a model or gallery recorded them. The record, which
// may be nil, fills what the options leave open, and features that are unlike it are refused.
func (l *Library) Like(recorded *Source) *Library {
	if recorded == nil {
		return l
	}
	return l.variant(l.options, recorded)
}

// ForFaces returns the library with the face recogniser as its encoder, unless another was chosen or recorded.
func (l *Library) ForFaces() *Library {
	options := l.options
	asked, _ := options.Photos.Complete() // embedding will say what is wrong
	switch {
	case l.like != nil:
		return l
	case asked.Crop == encoder.CropOwn: // here the items are the faces, so every encoder gets those
		options.Photos.Crop = encoder.CropFace
	case options.Photos.Encoder == "" && options.Photos.Crop != encoder.CropNone:
		options.Photos.Encoder = encoder.SFace
	default:
		return l
	}
	return l.variant(options, nil)
}

// WithoutColumns returns the library in which these columns of a table, such as its ratings, are no features.
func (l *Library) WithoutColumns(names []string) *Library {
	if len(names) == 0 || !slices.ContainsFunc(l.inputs, input.isTable) {
		return l
	}
	options := l.options
	options.Features.Without = slices.Concat(options.Features.Without, names)
	return l.variant(options, l.like)
}

// Shard returns the library of every count-th photo. The index counts from 1 to count, or from 0.
func (l *Library) Shard(index, count int) (*Library, error) {
	files, err := l.Files()
	if err != nil {
		return nil, err
	}
	name := strings.Join(l.Paths(), " with ")
	if count < 1 || count > len(files) {
		return nil, fmt.Errorf("%s holds %s, too few for %d shards", name, words.Count(len(files), "photo"), count)
	}
	files = seq.At(files, seq.Where(len(files), func(i int) bool { return (i+1)%count == index%count }))
	l.sayCombined(true)
	return l.Only(files), nil
}

// Only returns the library of one or more of the [Library.Files], in their order. It closes with this one.
func (l *Library) Only(files []photo.File) *Library {
	inputs := []input{{Path: strings.Join(l.Paths(), " with "), Photos: files}}
	part := (&holdings{inputs: inputs, projects: l.projects}).library(l.options, l.like)
	l.onClose(part.Close)
	return part
}

// Telling returns the same library, with all that it has computed, for a job whose notices go elsewhere.
func (l *Library) Telling(notify Notifier) *Library {
	same := *l
	same.options.Notify = notify
	return &same
}

// variant returns the same library for the same arguments, so that jobs share its features.
func (l *Library) variant(options Options, like *Source) *Library {
	key := fmt.Sprintf("%q %q %p", options.Photos.Encoder, options.Features.Without, like)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.variants == nil {
		l.variants = map[string]*Library{}
	}
	if l.variants[key] == nil {
		l.variants[key] = l.library(options, like)
	}
	return l.variants[key]
}
