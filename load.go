package facefold

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"facefold/encoder"
	"facefold/internal/linalg"
	"facefold/internal/seq"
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
}

// Load reads the items of the inputs, in the order of the first.
//
// An input is a folder of photos, one photo, a feature file, or a folder of
// Parquet files that are parts of one. Several inputs are several views of the
// same items, joined by id; an item that one of them lacks is an error.
func Load(ctx context.Context, inputs []string, options Options) (*Collection, error) {
	return whole(options.noticed(read(ctx, inputs, options, everything)))
}

// whole returns the only batch.
func whole(one batches) (all *Collection, err error) {
	for all, err = range one {
		if err != nil {
			return nil, err
		}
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
