package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/ratings"
	"facefold/score"
)

// requestFlags are the flags of every command that learns from ratings.
type requestFlags struct {
	tasks.Learning
	describe, without []string
}

// add goes after a command's own flags, since help lists them in order.
func (f *requestFlags) add(cmd *cobra.Command, moreMethods ...score.Method) {
	flags := cmd.Flags()
	settings, layout := &f.Learn.Settings, &f.Learn.Layout
	flags.SortFlags, settings.Method, settings.Normalize = false, score.Auto, score.NormalizeAuto
	flags.StringArrayVar(&f.Learn.Ratings, "ratings", nil,
		"the `FILE` of ratings, classes, distributions or comparisons, or a folder of photos with stars; "+
			"repeat it for several files as one set (default the project's)")
	flags.StringSliceVar(&layout.Values, "column", nil, "the ratings' column, or several: `NAME,...`")
	flags.StringSliceVar(&layout.Classes, "classes", nil,
		"columns to take as classes even if they are numbers: `NAME,...`")
	flags.StringArrayVar(&layout.Items, "id-column", nil,
		"the `NAME` of the ratings' column that names the items; repeat it for the items of a comparison")
	flags.StringVar(&layout.Name, "name", "",
		"build each item's name from columns, as in the `PATTERN` {image}_{level}.png")
	flags.StringVar(&layout.Rater, "rater-column", "", "the `NAME` of the column that says who rated")
	flags.StringVar(&layout.Trait, "trait-column", "",
		"give a score for each value in the column of this `NAME`; none averages all rows")
	choiceFlag(cmd, &layout.Form, "as", "what several columns are together", ratings.Forms()...)
	flags.StringArrayVar(&layout.Where, "where", nil,
		"use only the rows with `COLUMN=A,B`, !=, >, >=, < or <=; may be repeated")
	flags.StringSliceVar(&layout.Missing, "missing", nil, "the `VALUE,...` that mean unrated, such as 0 or -99")
	flags.StringVar(&f.Learn.Rater, "rater", "",
		"learn the taste of the rater of this `NAME`, helped by the others' ratings")
	flags.Var(scaleValue{&settings.Scale}, "scale", "the ends of the rating scale; scores and intervals stay inside")
	labelsFlag(cmd, &f.Learn.Groups, "group",
		"never judge an item by the ratings of its own group, such as one person's photos")
	describeFlag(cmd, &f.describe)
	addInputFlags(cmd, &f.Options)
	projectFlag(cmd, &f.Options)
	methods := append(score.Methods(), moreMethods...)
	choiceFlag(cmd, &settings.Method, "method", "the `METHOD`: "+commas(methods), methods...)
	choiceFlag(cmd, &settings.Normalize, "normalize", "how features are rescaled", score.Normalizations()...)
	flags.IntVarP(&settings.Neighbors, "neighbors", "k", 10, "neighbours of each item in the graph")
	for _, parameter := range settings.Parameters.List() {
		flags.Var(optionalNumber{parameter.Value}, parameter.Name, fmt.Sprintf("by hand, for %s: %s", commas(parameter.Methods()), parameter.Meaning))
	}
	flags.Float64SliceVar(&settings.Parameters.ViewWeights, "view-weights", nil, "by hand: each view's share of the distances, `NUMBER,...`")
	flags.Lookup("view-weights").DefValue = "" // else the help shows "(default [])"
	flags.BoolVar(&settings.Extremes, "extremes", false, "favour the highest and lowest scores, at some cost to the rest")
	flags.StringSliceVar(&f.without, "without", nil, "switch off parts of auto: `PART,...` from "+commas(score.Refinements()))
	flags.BoolVar(&settings.Large, "large", false, "take the approximate route for large data, whatever the size")
}

// task returns what the parsed flags ask for.
func (f *requestFlags) task(inputs []string, seed uint64) tasks.Learning {
	t := f.Learning
	t.Inputs = tasks.InputsAt(inputs...)
	t.Learn.Settings.Seed = seed
	t.Learn.Settings.Without = seq.Map(f.without, func(part string) score.Refinement { return score.Refinement(part) })
	for ends := range slices.Chunk(f.describe, 2) {
		t.Learn.Describe = append(t.Learn.Describe, [2]string(ends))
	}
	return t
}

func projectFlag(cmd *cobra.Command, options *library.Options) {
	const usage = "the `FOLDER` of the project, whose ratings, names and picks serve where no flag is given " +
		"(default facefold in the folder of photos)"
	cmd.Flags().StringVar(&options.Project, "project", "", usage)
}

// addInputFlags adds the flags of photos and of feature files.
func addInputFlags(cmd *cobra.Command, options *library.Options) {
	addPhotoFlags(cmd, options)
	cmd.Flags().StringVar(&options.Features.IDs, "ids", "", "name the rows of a feature file by the first column of this `FILE`")
	cmd.Flags().StringVar(&options.Features.Var, "var", "", "the `NAME` of the array to read, in a feature file that holds several")
	cmd.Flags().BoolVar(&options.Features.Transpose, "transpose", false, "the feature file has a column for each item, not a row")
}

// addPhotoFlags leaves a flag that was not given empty, so that a model's or a gallery's record can fill it.
func addPhotoFlags(cmd *cobra.Command, options *library.Options) {
	photos, flags := &options.Photos, cmd.Flags()
	flags.StringVar(&photos.Encoder, "encoder", "", "the `ENCODER` that turns photos into features: siglip2 (the default for scores), siglip2-large, sface (for people), pixels, several of these with commas, or FILE.onnx")
	choiceFlag(cmd, &photos.Crop, "crop", "use the whole photo, or each face in it (default own: faces for sface alone)",
		encoder.CropNone, encoder.CropFace, encoder.CropOwn)
	choiceFlag(cmd, &photos.Precision, "precision",
		"what the encoder gives up for speed, from nothing to most (default auto; high for both sizes of SigLIP 2)",
		encoder.Exact, encoder.High, encoder.Auto, encoder.Fast)
	choiceFlag(cmd, &photos.Device, "device", "where the encoder runs; cuda is an NVIDIA GPU (default cpu)", encoder.CPU, encoder.CUDA)
	flags.IntVar(&photos.ONNX.Size, "onnx-size", 0, "the side of an ONNX encoder's input in `PIXELS`, if its file leaves it open")
	choiceFlag(cmd, &photos.ONNX.Channels, "onnx-channels", "an ONNX encoder's channel order (default rgb)", encoder.RGB, encoder.BGR)
	flags.Var((*perChannel)(&photos.ONNX.Mean), "onnx-mean", "subtracted from an ONNX encoder's pixels of 0 to 255 (default 127.5, or 0 if the model does that itself)")
	flags.Var((*perChannel)(&photos.ONNX.Std), "onnx-std", "what they are then divided by (default 127.5, or 1)")
	flags.StringVar(&photos.ONNX.Output, "onnx-output", "", "the `NAME` of the ONNX encoder's result to take as features (default its first output)")
	cmd.MarkFlagsRequiredTogether("onnx-mean", "onnx-std")
}
