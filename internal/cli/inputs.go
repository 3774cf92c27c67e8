package cli

import (
	"context"
	"fmt"
	"iter"
	"sync"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/encoder"
)

// inputFlags holds the flags that say how an INPUT is read. A flag that was
// not given stays empty, so that a model's or a gallery's record can fill it.
type inputFlags struct{ facefold.Options }

// addInputFlags adds the flags of photos and of feature files.
func addInputFlags(cmd *cobra.Command) *inputFlags {
	in, flags := addPhotoFlags(cmd), cmd.Flags()
	flags.StringVar(&in.Features.IDs, "ids", "", "name the rows of a feature file by the first column of this `FILE`")
	flags.StringVar(&in.Features.Var, "var", "", "the `NAME` of the array to read, in a feature file that holds several")
	flags.BoolVar(&in.Features.Transpose, "transpose", false, "the feature file has a column for each item, not a row")
	return in
}

// addPhotoFlags adds only the flags of photos.
func addPhotoFlags(cmd *cobra.Command) *inputFlags {
	in := &inputFlags{}
	cmd.Flags().StringVar(&in.Photos.Encoder, "encoder", "", "the `ENCODER` that turns photos into features: siglip2 (the default), pixels or FILE.onnx")
	choiceFlag(cmd, &in.Photos.Crop, "crop", "use the whole photo, or each face in it (default none)", encoder.CropNone, encoder.CropFace)
	choiceFlag(cmd, &in.Photos.Precision, "precision", "the encoder's arithmetic: exact is float32, fast gives up a little accuracy (default auto)", encoder.Auto, encoder.Exact, encoder.Fast)
	addONNXFlags(cmd, &in.Photos.ONNX)
	return in
}

// options returns the flags' values, with progress and warnings going to the console.
func (a *app) options(in *inputFlags) (facefold.Options, error) {
	if _, err := in.Photos.Complete(); err != nil {
		return facefold.Options{}, usageError{err}
	}
	options := in.Options
	options.Report = a.encoderReport()
	return options, nil
}

func (a *app) encoderReport() encoder.Options {
	var downloads sync.Map
	return encoder.Options{
		Progress: a.progress("Embedding photos"),
		Warn:     func(message string) { a.say("%s", message) },
		Download: func(name string, done, total int64) {
			show, _ := downloads.LoadOrStore(name, a.byteProgress("Downloading "+name))
			show.(func(done, total int64))(done, total)
		},
	}
}

// load reads all the items, and reports those that have no features.
func (a *app) load(ctx context.Context, inputs []string, in *inputFlags) (*facefold.Collection, error) {
	options, err := a.options(in)
	if err != nil {
		return nil, err
	}
	items, err := facefold.Load(ctx, inputs, options)
	if err != nil {
		return nil, err
	}
	a.sayUnusable(unusable(items))
	return items, nil
}

// stream is [app.load] a batch at a time.
func (a *app) stream(ctx context.Context, inputs []string, in *inputFlags) iter.Seq2[*facefold.Collection, error] {
	return func(yield func(*facefold.Collection, error) bool) {
		options, err := a.options(in)
		if err != nil {
			yield(nil, err)
			return
		}
		var problems []string
		for batch, err := range facefold.Stream(ctx, inputs, options) {
			if !yield(batch, err) || err != nil {
				return
			}
			problems = append(problems, unusable(batch)...)
		}
		a.sayUnusable(problems)
	}
}

func unusable(items *facefold.Collection) (problems []string) {
	for item, row := range items.Rows {
		if row < 0 {
			problems = append(problems, fmt.Sprintf("%s: %s", items.IDs[item], items.Notes[item]))
		}
	}
	return problems
}

func (a *app) sayUnusable(problems []string) {
	a.sayList(fmt.Sprintf("No features for %s:", plural(len(problems), "item")), problems)
}
