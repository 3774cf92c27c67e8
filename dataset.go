package facefold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"facefold/encoder"
	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/score"
	"facefold/table"
)

// Request names some items and their ratings, and says how to learn from them.
type Request struct {
	// Inputs are read as by [Load].
	Inputs []string
	Options
	// Ratings are the ratings files, if there are any. Several are one set. A folder stands for the stars of its photos.
	Ratings []string
	Reading table.RatingOptions
	// Rater, unless empty, asks for that rater's taste.
	Rater string
	// Groups fills Settings.Groups.
	Groups Labels
	// Describe holds words for the high and the low end of the scale. It fills Settings.Axes.
	Describe [][2]string
	Settings score.Settings
}

// Check reports a request that cannot be right for any files.
func (r Request) Check() error {
	photos, err := r.Photos.Complete()
	switch method := r.Settings.Method; {
	case err != nil:
		return err
	case r.Describe != nil && method != "" && method != score.Auto && method != score.Kernel:
		return errors.New("Request.Describe works with the methods auto and kernel")
	case r.Describe != nil && !photos.CanDescribe():
		return fmt.Errorf("Request.Describe needs Settings.Encoder %s or %s", encoder.SigLIP2, encoder.SigLIP2Large)
	}
	return cmp.Or(r.Reading.Check(), r.Settings.Check())
}

// ratingFiles are a request's tables, and what they say of some items.
type ratingFiles struct {
	tables []*table.RatingsFile
	ids    []string
	read   []*table.Ratings
}

func (r Request) openRatings(ctx context.Context) (files ratingFiles, err error) {
	r.Reading.Var = r.Features.Var
	for i, path := range r.Ratings {
		if slices.ContainsFunc(r.Ratings[:i], func(other string) bool { return atomicfile.SameFile(path, other) }) {
			return files, fmt.Errorf("%s is given twice, and its ratings would count double", path)
		}
		file, err := r.openRatingsFile(ctx, path)
		if err != nil {
			return files, err
		}
		files.tables = append(files.tables, file)
	}
	return files, nil
}

func (r Request) openRatingsFile(ctx context.Context, path string) (*table.RatingsFile, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if table.IsParquetFolder(path) {
			return nil, fmt.Errorf("%s is a folder of Parquet parts, and ratings come in files: give each part as Request.Ratings, with a column of ids", path)
		}
		return r.openStars(ctx, path)
	}
	return table.OpenRatings(path, r.Reading)
}

// readFor settles the tables' meaning, unless it is settled for the same items already.
func (f *ratingFiles) readFor(items *Collection) error {
	if slices.Equal(f.ids, items.IDs) || f.tables == nil {
		return nil
	}
	f.ids, f.read = items.IDs, nil
	matcher := items.Matcher()
	for _, file := range f.tables {
		ratings, err := file.Read(matcher)
		if err != nil {
			return err
		}
		f.read = append(f.read, ratings)
	}
	return nil
}

// among returns the columns of features that have the name of a column of ratings, and would give the ratings away.
func (f *ratingFiles) among(items *Collection) (names []string) {
	for _, file := range f.read {
		for _, column := range file.Columns {
			for v := 0; items != nil && v < len(items.Source.Views) && !strings.HasPrefix(column.Name, "column "); v++ {
				names = append(names, seq.Filter(items.Source.Views[v].Header, func(name string) bool { return strings.EqualFold(name, column.Name) })...)
			}
		}
	}
	return names
}

// Dataset is items joined to their ratings. Its jobs share one fit, so it is not for concurrent use.
type Dataset struct {
	Items *Collection

	options  Options
	settings score.Settings
	files    []*table.Ratings
	columns  []ratedColumn
	prepared *score.Items
	fits     []*score.Fit
	scores   *Scores
}

// Open reads the small files first, so that a mistake in them shows before the photos are embedded.
func Open(ctx context.Context, r Request) (*Dataset, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	files, err := r.openRatings(ctx)
	if err != nil {
		return nil, err
	}
	groups, err := r.Groups.open(r)
	if err != nil {
		return nil, err
	}
	loading := r.Options
	for _, file := range files.tables { // they may be in the table of features too
		same := slices.ContainsFunc(r.Inputs, func(input string) bool { return atomicfile.SameFile(input, file.Path) })
		loading.Features.Without = slices.Concat(loading.Features.Without, file.Mentioned(same))
	}
	if len(r.Inputs) == 1 && r.Photos.Crop != encoder.CropFace {
		loading.found = files.readFor
	}
	items, err := Load(ctx, r.Inputs, loading)
	if err == nil {
		err = files.readFor(items)
	}
	if leaked := files.among(items); err == nil && leaked != nil {
		loading.Features.Without = append(loading.Features.Without, leaked...)
		items, err = Load(ctx, r.Inputs, loading)
	}
	if err == nil && groups != nil {
		r.Settings.Groups, err = groups.of(items, r.Options)
	}
	if err != nil {
		return nil, err
	}
	d, err := NewDataset(ctx, items, r)
	if err != nil {
		return nil, err
	}
	return d, d.Join(r.Rater, files.read...)
}

// NewDataset is [Open] for items that are already loaded, and ratings by row of
// their views. Of the request it takes the options, descriptions and settings.
func NewDataset(ctx context.Context, items *Collection, r Request, ratings ...score.Ratings) (*Dataset, error) {
	d := &Dataset{Items: items, options: r.Options, settings: r.Settings}
	for _, column := range ratings {
		d.columns = append(d.columns, ratedColumn{Ratings: column})
	}
	view, describer := items.Source.describer()
	if view < 0 && r.Describe != nil {
		return nil, fmt.Errorf("Request.Describe needs SigLIP 2's pooled view, from photos, from embed, or as an array or file named pooled; the input has %s", items.Source)
	}
	if d.settings.Words == nil {
		var err error
		if d.settings.Words, err = items.Source.Words(); err != nil {
			return nil, err
		}
	}
	for _, ends := range r.Describe {
		direction, err := encoder.DescribeAxis(ctx, describer, ends[0], ends[1], r.Report)
		if err != nil {
			return nil, err
		}
		d.settings.Axes = append(slices.Clip(d.settings.Axes), score.Axis{View: view, Direction: direction})
	}
	return d, nil
}

// Ratings returns each column of ratings, by row of the views.
func (d *Dataset) Ratings() []score.Ratings {
	return seq.Map(d.columns, func(c ratedColumn) score.Ratings { return c.Ratings })
}

// Fits returns a fit for each column of ratings, and makes them the first time.
func (d *Dataset) Fits(ctx context.Context) (_ []*score.Fit, err error) {
	if d.fits != nil {
		return d.fits, nil
	}
	if d.prepared == nil {
		if d.prepared, err = score.Prepare(ctx, d.Items.Views, d.settings); err != nil {
			return nil, err
		}
	}
	fits, err := d.prepared.FitTogether(ctx, d.Ratings()...)
	if err == nil {
		d.fits = fits
	} else if len(d.files) == 1 {
		err = fmt.Errorf("%s: %w", d.files[0].Path, err)
	}
	return d.fits, err
}
