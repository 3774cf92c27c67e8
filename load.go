package facefold

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strings"

	"facefold/encoder"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/photo"
	"facefold/table"
)

// Options says how inputs are read. The zero value gives the defaults.
type Options struct {
	// Photos says how photos become features.
	Photos encoder.Settings
	// Features says how feature files are read.
	Features table.FeatureOptions
	// Like, unless nil, is what a model or gallery recorded. It fills the
	// empty fields of Photos, and features that are unlike it are refused.
	Like *Source
	// Report hears of progress and of trouble that does not stop the work.
	Report encoder.Options
	// Notify, unless nil, hears of what was left out.
	Notify func(Notice)

	found func(*Collection) error // unless nil, sees the photos before they are embedded
}

// Load reads the items of the inputs, in the order of the first.
//
// An input is a folder of photos, one photo, a feature file, a Parquet table of photos, or a folder of
// Parquet files that are parts of one. Several inputs are several views of the
// same items, joined by id; an item that one of them lacks is an error.
func Load(ctx context.Context, inputs []string, options Options) (*Collection, error) {
	return whole(options.noticed(read(ctx, inputs, options, everything)))
}

// only returns the only batch.
func only(one batches) (all *Collection, err error) {
	for all, err = range one {
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// whole is [only] for a collection that must have features.
func whole(one batches) (*Collection, error) {
	all, err := only(one)
	if err != nil {
		return nil, err
	}
	if len(all.Views) == 0 { // no features, and no Like to give them a shape
		return nil, fmt.Errorf("no item can be used; %s: %s", all.IDs[0], all.Notes[0])
	}
	return all, nil
}

// Stream is [Load] a batch at a time. Its memory does not grow with the number
// of features, as long as the inputs list their items in the same order.
// An error ends the sequence.
func Stream(ctx context.Context, inputs []string, options Options) iter.Seq2[*Collection, error] {
	return options.noticed(read(ctx, inputs, options, photosInBatch))
}

// CheckSIMD returns an error that gives the right build command if this
// program was built without the SIMD experiment, and is therefore slow.
func CheckSIMD() error { return linalg.CheckSIMD() }

// Sizes of a batch. Feature files have their own, unless everything is asked for.
const (
	everything    = math.MaxInt
	photosInBatch = 256
)

// batches yields at least one collection, none of them empty, or ends with an error.
type batches = iter.Seq2[*Collection, error]

func read(ctx context.Context, paths []string, options Options, size int) batches {
	if len(paths) == 0 {
		return seq.Once[*Collection](nil, errors.New("no input was given"))
	}
	inputs := make([]input, len(paths))
	for i, path := range paths { // all of them first, so that a typo does not wait for the embedding
		found, err := open(ctx, path, options, size)
		if err != nil {
			return seq.Once[*Collection](nil, err)
		}
		inputs[i] = input{path, found}
	}
	all := inputs[0].batches
	if len(inputs) > 1 {
		all = join(inputs)
	}
	if options.Like == nil {
		return all
	}
	return seq.Convert(all, func(c *Collection) (*Collection, error) { return c, c.conform(*options.Like) })
}

// open decides what kind of input path is, and checks what can be checked quickly.
func open(ctx context.Context, path string, options Options, size int) (batches, error) {
	files, err := options.FindPhotos(ctx, path)
	if errors.Is(err, errFeatures) {
		return tableBatches(ctx, path, options, size)
	} else if err == nil && options.found != nil {
		err = options.found(Unembedded(files))
	}
	if err != nil {
		return nil, err
	}
	embedder, err := openEmbedder(ctx, options)
	if err != nil {
		return nil, err
	}
	return embedded(ctx, embedder, files, size), nil
}

var errFeatures = errors.New("it holds features, and photos are needed here")

// FindPhotos lists the photos of an input. It is an error if there are none.
func FindPhotos(ctx context.Context, path string) ([]photo.File, error) {
	return Options{}.FindPhotos(ctx, path)
}

// FindPhotos is the function [FindPhotos], and reports what it skipped.
func (o Options) FindPhotos(ctx context.Context, path string) ([]photo.File, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w: give a folder of photos or a feature file", path, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	if !info.IsDir() && filepath.Ext(path) != "" && !photo.HasPhotoExtension(path) {
		return nil, fmt.Errorf("%s: %w", path, errFeatures)
	}
	files, skipped, err := photo.Search(ctx, path)
	if err != nil || len(files) > 0 {
		if len(skipped) > 0 {
			o.say("Skipped in %s: %v.", path, skipped)
		}
		return files, err
	}
	if table.IsParquetFolder(path) {
		return nil, fmt.Errorf("%s: %w", path, errFeatures)
	}
	if len(skipped) > 0 {
		return nil, fmt.Errorf("%s holds no photos that can be read, only %v", path, skipped)
	}
	return nil, fmt.Errorf("%s holds no photos, and no .parquet parts", path)
}

// WouldRead tells whether a file of this name, put in the folder, would count as part of that input.
func WouldRead(ctx context.Context, folder, name string) bool {
	if !strings.EqualFold(filepath.Ext(name), ".parquet") {
		return photo.HasPhotoExtension(name)
	}
	_, err := FindPhotos(ctx, folder)
	return errors.Is(err, errFeatures)
}

// Notice tells what was decided or left out, with a list if there is one.
type Notice struct {
	Text    string
	Details []string
	// Intended is set if the list is what the job is for, and no sign of trouble.
	Intended bool
}

func (o Options) say(format string, args ...any) {
	if o.Notify != nil {
		o.Notify(Notice{Text: fmt.Sprintf(format, args...)})
	}
}

// notify says nothing if there are no details.
func (o Options) notify(details []string, format string, args ...any) {
	if o.Notify != nil && len(details) > 0 {
		o.Notify(Notice{Text: fmt.Sprintf(format, args...), Details: details})
	}
}

// unusable lists the items that have no features, each with the reason.
func (c *Collection) unusable() (problems []string) {
	for item, row := range c.Rows {
		if row < 0 {
			problems = append(problems, c.IDs[item]+": "+c.Notes[item])
		}
	}
	return problems
}

// noticed passes the batches on, and at their end reports the items that have no features.
func (o Options) noticed(all batches) batches {
	return func(yield func(*Collection, error) bool) {
		var problems []string
		for batch, err := range all {
			if !yield(batch, err) || err != nil {
				return
			}
			problems = append(problems, batch.unusable()...)
		}
		o.notify(problems, "No features for %s:", words.Count(len(problems), "item"))
	}
}
