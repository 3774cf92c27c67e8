package cli

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/flagnames"
	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/score"
	"facefold/table"
)

// requestFlags are the flags of every command that learns from ratings.
type requestFlags struct {
	facefold.LearnRequest
	library.Options
	seed              *uint64
	describe, without []string
}

// addRequestFlags goes after a command's own flags, since help lists them in order.
func (a *app) addRequestFlags(cmd *cobra.Command, moreMethods ...score.Method) *requestFlags {
	f, flags := &requestFlags{seed: &a.seed}, cmd.Flags()
	settings := &f.Settings
	a.requests[cmd] = f
	flags.SortFlags, settings.Method, settings.Normalize = false, score.Auto, score.NormalizeAuto
	flags.StringArrayVar(&f.Ratings, "ratings", nil, "the `FILE` of ratings, classes, distributions or comparisons, or a folder of photos with stars; repeat it for several files as one set (default the project's)")
	flags.StringSliceVar(&f.Reading.Columns, "column", nil, "the ratings' column, or several: `NAME,...`")
	flags.StringSliceVar(&f.Reading.Classes, "classes", nil, "columns to take as classes even if they are numbers: `NAME,...`")
	flags.StringVar(&f.Reading.IDColumn, "id-column", "", "the `NAME` of the ratings' column that names the items")
	flags.StringVar(&f.Reading.Name, "name", "", "build each item's name from columns, as in the `PATTERN` {image}_{level}.png")
	flags.StringVar(&f.Reading.RaterColumn, "rater-column", "", "the `NAME` of the column that says who rated")
	flags.StringVar(&f.Reading.TraitColumn, "trait-column", "", "give a score for each value in the column of this `NAME`; none averages all rows")
	choiceFlag(cmd, &f.Reading.As, "as", "what several columns are together", table.Forms()...)
	flags.StringArrayVar(&f.Reading.Where, "where", nil, "use only the rows with `COLUMN=A,B` or COLUMN!=A; may be repeated")
	flags.StringSliceVar(&f.Reading.Missing, "missing", nil, "the `VALUE,...` that mean unrated, such as 0 or -99")
	flags.StringVar(&f.Rater, "rater", "", "learn the taste of the rater of this `NAME`, helped by the others' ratings")
	flags.Var(scaleValue{&settings.Scale}, "scale", "the ends of the rating scale; scores and intervals stay inside")
	labelsFlag(cmd, &f.Groups, "group", "never judge an item by the ratings of its own group, such as one person's photos")
	describeFlag(cmd, &f.describe)
	a.addInputFlags(cmd, &f.Options)
	projectFlag(cmd, &f.Options)
	methods := append(score.Methods(), moreMethods...)
	choiceFlag(cmd, &settings.Method, "method", "the `METHOD`: "+commas(methods), methods...)
	choiceFlag(cmd, &settings.Normalize, "normalize", "how features are rescaled", score.Normalizations()...)
	flags.IntVarP(&settings.Neighbors, "neighbors", "k", 10, "neighbours of each item in the graph")
	for _, parameter := range settings.Parameters.List() {
		flags.Var(optionalNumber{parameter.Value}, parameter.Name, fmt.Sprintf("by hand, for %s: %s", commas(parameter.Methods()), parameter.Meaning))
	}
	flags.Float64SliceVar(&settings.Parameters.ViewWeights, "view-weights", nil, "by hand: each view's share of the distances, `NUMBER,...`")
	flags.BoolVar(&settings.Extremes, "extremes", false, "favour the highest and lowest scores, at some cost to the rest")
	flags.StringSliceVar(&f.without, "without", nil, "switch off parts of auto: `PART,...` from "+commas(score.Refinements()))
	flags.BoolVar(&settings.Large, "large", false, "take the approximate route for large data, whatever the size")
	return f
}

// request returns what the parsed flags ask for.
func (f *requestFlags) request() (facefold.LearnRequest, error) {
	r := f.LearnRequest
	r.Settings.Seed = *f.seed
	r.Settings.Without = seq.Map(f.without, func(part string) score.Refinement { return score.Refinement(part) })
	for ends := range slices.Chunk(f.describe, 2) {
		r.Describe = append(r.Describe, [2]string(ends))
	}
	return r, asUsage(r.Check(f.Options))
}

// needRatings refuses a command line that gives nothing to learn from.
func (f *requestFlags) needRatings(inputs []string) error {
	if f.Ratings == nil && len(library.ProjectFolders(inputs, f.Options)) == 0 {
		return usageErrorf("--ratings FILE is missing")
	}
	return nil
}

// needRatingsOrWords is [requestFlags.needRatings] for a command that can start from a description.
func (f *requestFlags) needRatingsOrWords(inputs []string) error {
	if f.describe == nil && f.needRatings(inputs) != nil {
		return usageErrorf(`--ratings FILE or --describe "HIGH" "LOW" is missing`)
	}
	return nil
}

func (a *app) learn(ctx context.Context, inputs []string, f *requestFlags) (*facefold.Dataset, error) {
	request, err := f.request()
	if err != nil {
		return nil, err
	}
	lib, err := a.open(ctx, inputs, f.Options)
	if err != nil {
		return nil, err
	}
	return facefold.Learn(ctx, lib, request)
}

// open returns a library that stays open until the command ends.
func (a *app) open(ctx context.Context, inputs []string, options library.Options) (*library.Library, error) {
	lib, err := library.Open(ctx, inputs, options)
	if err == nil {
		a.libraries = append(a.libraries, lib)
	}
	return lib, err
}

func projectFlag(cmd *cobra.Command, options *library.Options) {
	const usage = "the `FOLDER` of the project, whose ratings, names and picks serve where no flag is given " +
		"(default facefold in the folder of photos)"
	cmd.Flags().StringVar(&options.Project, "project", "", usage)
}

// addInputFlags adds the flags of photos and of feature files.
func (a *app) addInputFlags(cmd *cobra.Command, options *library.Options) {
	a.addPhotoFlags(cmd, options)
	cmd.Flags().StringVar(&options.Features.IDs, "ids", "", "name the rows of a feature file by the first column of this `FILE`")
	cmd.Flags().StringVar(&options.Features.Var, "var", "", "the `NAME` of the array to read, in a feature file that holds several")
	cmd.Flags().BoolVar(&options.Features.Transpose, "transpose", false, "the feature file has a column for each item, not a row")
}

// addPhotoFlags also sends progress and notices to the console. A flag that was
// not given stays empty, so that a model's or a gallery's record can fill it.
func (a *app) addPhotoFlags(cmd *cobra.Command, options *library.Options) {
	photos, flags := &options.Photos, cmd.Flags()
	flags.StringVar(&photos.Encoder, "encoder", "", "the `ENCODER` that turns photos into features: siglip2 (the default for scores), siglip2-large, sface (for people), pixels, several of these with commas, or FILE.onnx")
	choiceFlag(cmd, &photos.Crop, "crop", "use the whole photo, or each face in it (default none, and face for sface)", encoder.CropNone, encoder.CropFace)
	choiceFlag(cmd, &photos.Precision, "precision", "the encoder's arithmetic: exact is float32, fast gives up a little accuracy (default auto)", encoder.Auto, encoder.Exact, encoder.Fast)
	choiceFlag(cmd, &photos.Device, "device", "where the encoder runs; cuda is an NVIDIA GPU (default cpu)", encoder.CPU, encoder.CUDA)
	flags.IntVar(&photos.ONNX.Size, "onnx-size", 0, "the side of an ONNX encoder's input in `PIXELS`, if its file leaves it open")
	choiceFlag(cmd, &photos.ONNX.Channels, "onnx-channels", "an ONNX encoder's channel order (default rgb)", encoder.RGB, encoder.BGR)
	flags.Var((*perChannel)(&photos.ONNX.Mean), "onnx-mean", "subtracted from an ONNX encoder's pixels of 0 to 255 (default 127.5, or 0 if the model does that itself)")
	flags.Var((*perChannel)(&photos.ONNX.Std), "onnx-std", "what they are then divided by (default 127.5, or 1)")
	flags.StringVar(&photos.ONNX.Output, "onnx-output", "", "the `NAME` of the ONNX encoder's result to take as features (default its first output)")
	cmd.MarkFlagsRequiredTogether("onnx-mean", "onnx-std")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		_, err := photos.Complete()
		return asUsage(err)
	}
	options.Notify, options.Report = a.sayNotice, a.report()
}

// report sends progress and warnings to the console.
func (a *app) report() encoder.Options {
	var downloads sync.Map
	return encoder.Options{
		Progress: a.progress("Embedding photos"),
		Warn:     func(message string) { a.warnIf(true, flagnames.In(message)) },
		Download: func(name string, done, total int64) {
			show, _ := downloads.LoadOrStore(name, a.byteProgress("Downloading "+name))
			show.(func(done, total int64))(done, total)
		},
	}
}
