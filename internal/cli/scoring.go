package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/encoder"
	"facefold/score"
	"facefold/table"
)

// scoringFlags are the flags of every command that learns from ratings.
type scoringFlags struct {
	in       *inputFlags
	settings score.Settings
	ratings  string
	reading  table.RatingOptions
	rater    string
	scale    scaleValue
	group    *groupFlag
	describe []string
	without  []string
}

// addScoringFlags goes after a command's own flags, since help lists them in order.
func addScoringFlags(cmd *cobra.Command, moreMethods ...score.Method) *scoringFlags {
	f, flags := &scoringFlags{}, cmd.Flags()
	flags.SortFlags = false
	f.settings.Method, f.settings.Normalize = score.Auto, score.NormalizeAuto
	flags.StringVar(&f.ratings, "ratings", "", "the `FILE` of ratings, classes, distributions or comparisons")
	flags.StringSliceVar(&f.reading.Columns, "column", nil, "the ratings' column, or several: `NAME,...`")
	flags.StringSliceVar(&f.reading.Classes, "classes", nil, "columns to take as classes even if they are numbers: `NAME,...`")
	flags.StringVar(&f.reading.IDColumn, "id-column", "", "the `NAME` of the ratings' column that names the items")
	flags.StringVar(&f.rater, "rater", "", "learn the taste of the rater of this `NAME`, helped by the others' ratings")
	flags.Var(&f.scale, "scale", "the ends of the rating scale; scores and intervals stay inside")
	f.group = addGroupFlag(cmd, "group", "never judge an item by the ratings of its own group, such as one person's photos")
	describeFlag(cmd, &f.describe)
	f.in = addInputFlags(cmd)
	methods := append(score.Methods(), moreMethods...)
	choiceFlag(cmd, &f.settings.Method, "method", "the `METHOD`: "+words(methods), methods...)
	choiceFlag(cmd, &f.settings.Normalize, "normalize", "how features are rescaled", score.Normalizations()...)
	flags.IntVarP(&f.settings.Neighbors, "neighbors", "k", 10, "neighbours of each item in the graph")
	for _, parameter := range f.settings.Parameters.List() {
		flags.Var(optionalNumber{parameter.Value}, parameter.Name, fmt.Sprintf("by hand, for %s: %s", words(parameter.Methods), parameter.Meaning))
	}
	flags.Float64SliceVar(&f.settings.Parameters.ViewWeights, "view-weights", nil, "by hand: each view's share of the distances, `NUMBER,...`")
	flags.BoolVar(&f.settings.Extremes, "extremes", false, "favour the highest and lowest scores, at some cost to the rest")
	flags.StringSliceVar(&f.without, "without", nil, "switch off parts of auto: `PART,...` from "+words(score.Refinements()))
	flags.BoolVar(&f.settings.Large, "large", false, "take the approximate route for large data, whatever the size")
	return f
}

func words[T ~string](list []T) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", ", ")
}

// optionalNumber is the value of a flag that stays nil unless it is given.
type optionalNumber struct{ target **float64 }

func (o optionalNumber) Type() string   { return "NUMBER" }
func (o optionalNumber) String() string { return "" }

func (o optionalNumber) Set(text string) error {
	value, err := strconv.ParseFloat(text, 64)
	*o.target = &value
	return errors.Unwrap(err)
}

// job is the items and ratings that a command line names.
type job struct {
	collection *facefold.Collection
	settings   score.Settings
	file       *table.Ratings // nil without --ratings
	columns    []column
}

// loadJob reads the small files first, so that a mistake in them shows before the photos are embedded.
func (a *app) loadJob(ctx context.Context, inputs []string, f *scoringFlags) (j *job, err error) {
	j = &job{}
	if j.settings, err = a.scoringSettings(f); err != nil {
		return nil, err
	}
	if j.file, err = f.readRatings(); err != nil {
		return nil, err
	}
	if err := f.group.read(f.ratings); err != nil {
		return nil, err
	}
	if j.collection, err = a.load(ctx, inputs, f.in); err != nil {
		return nil, err
	}
	if len(j.collection.Views) == 0 {
		return nil, errors.New("no item has features")
	}
	if j.settings.Groups, err = a.groupsOf(j.collection, f.group); err != nil {
		return nil, err
	}
	if j.settings.Axes, err = a.describedAxes(ctx, j.collection.Source, f.describe); err != nil {
		return nil, err
	}
	j.columns, err = a.ratedColumns(j.collection, j.file, f.rater, j.settings.Scale)
	return j, err
}

// scoringSettings returns the settings that need no items.
func (a *app) scoringSettings(f *scoringFlags) (score.Settings, error) {
	settings := f.settings
	if settings.Seed = a.seed; f.scale.given() {
		settings.Scale = &score.Range{Min: f.scale.low, Max: f.scale.high}
	}
	for _, part := range f.without {
		settings.Without = append(settings.Without, score.Refinement(part))
	}
	if err := settings.Check(); err != nil {
		return settings, usageError{err}
	}
	if f.describe != nil && settings.Method != score.Auto && settings.Method != score.Kernel {
		return settings, usageErrorf("--describe works with the methods auto and kernel")
	}
	if f.describe != nil && f.in.Photos.Encoder != "" && f.in.Photos.Encoder != encoder.SigLIP2 {
		return settings, usageErrorf("--describe needs --encoder %s", encoder.SigLIP2)
	}
	return settings, nil
}

// describedAxes turns pairs of descriptions into directions in SigLIP 2's pooled view.
func (a *app) describedAxes(ctx context.Context, source facefold.Source, descriptions []string) (axes []score.Axis, err error) {
	const pooledColumns = 768
	view := slices.IndexFunc(source.Views, func(view facefold.ViewSource) bool {
		return view.Name == "pooled" && view.Columns == pooledColumns && (view.Encoder == nil || view.Encoder.Encoder == encoder.SigLIP2)
	})
	if view < 0 && descriptions != nil {
		return nil, fmt.Errorf("--describe needs SigLIP 2's pooled view, from photos, from embed, or as an array or file named pooled; the input has %s", source)
	}
	for pair := range slices.Chunk(descriptions, 2) {
		direction, err := encoder.DescribeAxis(ctx, pair[0], pair[1], a.encoderReport())
		if err != nil {
			return nil, err
		}
		axes = append(axes, score.Axis{View: view, Direction: direction})
	}
	return axes, nil
}

func (j *job) ratings() (ratings []score.Ratings) {
	for _, c := range j.columns {
		ratings = append(ratings, c.Ratings)
	}
	return ratings
}

// fit also returns the prepared items, which are there even if the ratings are too few.
func (j *job) fit(ctx context.Context) (*score.Items, []*score.Fit, error) {
	items, err := score.Prepare(ctx, j.collection.Views, j.settings)
	if err != nil {
		return nil, nil, err
	}
	fits, err := items.FitTogether(ctx, j.ratings()...)
	if err != nil && j.file != nil {
		err = fmt.Errorf("%s: %w", j.file.Path, err)
	}
	return items, fits, err
}

// rowIDs returns the id of each row of the views.
func (j *job) rowIDs() (ids []string) {
	for _, item := range j.collection.Usable() {
		ids = append(ids, j.collection.IDs[item])
	}
	return ids
}

func (a *app) saySummaries(fits []*score.Fit) {
	for _, fit := range fits {
		if summary := fit.Summary(); len(fits) > 1 {
			a.say("%s:\n  %s", summary.Name, strings.Join(summary.Sentences(), "\n  "))
		} else {
			a.say("%s", strings.Join(summary.Sentences(), "\n"))
		}
	}
}
