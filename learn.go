package facefold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// LearnRequest gives ratings, and says how to learn from them. If it gives none, they are the project's.
type LearnRequest struct {
	// Ratings are the paths of ratings files. A folder stands for the stars of its photos,
	// or if it has none for its tables, each by a rater of the file's name.
	// Stars that mark only favourites are learned against the unstarred photos, and give a ranking.
	Ratings []string
	// Tables are further ratings, which may lie in memory. All are one set.
	Tables []table.Source
	Layout ratings.Layout
	// Given takes the place of both, for ratings by item.
	Given []score.Ratings
	// Rater, unless empty, asks for that rater's taste.
	Rater string
	// Groups fills Settings.Groups.
	Groups Labels
	// Describe holds words for the high and the low end of the scale. It fills Settings.Axes.
	Describe [][2]string
	Settings score.Settings
}

// Check reports a request that cannot be right for any library with these options.
func (r LearnRequest) Check(options library.Options) error {
	photos, err := options.Photos.Complete()
	switch method := r.Settings.Method; {
	case err != nil:
		return err
	case r.Describe != nil && method != "" && method != score.Auto && method != score.Kernel:
		return errors.New("LearnRequest.Describe works with the methods auto and kernel")
	case r.Describe != nil && !photos.CanDescribe():
		return fmt.Errorf("LearnRequest.Describe needs Settings.Encoder %s or %s", encoder.SigLIP2, encoder.SigLIP2Large)
	case r.Given != nil && len(r.Ratings)+len(r.Tables) > 0:
		return errors.New("ratings are given by item or in tables, not both")
	}
	return cmp.Or(r.Layout.Check(), r.Settings.Check())
}

// Dataset is items joined to their ratings. Its jobs share one fit, so it is not for concurrent use.
type Dataset struct {
	Library *library.Library
	Items   *library.Collection
	// Procedures says how the ratings of a column were collected, by its name. It leads [Summary.Methods].
	Procedures map[string]string

	notify   library.Notifier
	settings score.Settings
	files    []*ratings.Records
	columns  []ratedColumn
	// favourites is nil unless the one column of ratings marks only those.
	favourites *score.Favourites
	prepared   *score.Items
	fits       []*score.Fit
	scores     *Scores
}

// Learn joins a library's items to their ratings.
// It reads the small files first, so that a mistake in them shows before the photos are embedded.
func Learn(ctx context.Context, lib *library.Library, r LearnRequest) (*Dataset, error) {
	if err := r.Check(lib.Options()); err != nil {
		return nil, err
	}
	r, err := r.withTables(ctx, lib)
	if err != nil {
		return nil, err
	}
	files, err := r.openTables()
	if err != nil {
		return nil, err
	}
	groups, err := r.Groups.open(r)
	if err != nil {
		return nil, err
	}
	d := &Dataset{Library: lib, notify: lib.Options().Notify, settings: r.Settings}
	if d.Items, err = files.load(ctx, lib); err != nil {
		return nil, err
	}
	if groups != nil {
		if d.settings.Groups, err = groups.of(ctx, d.Items, d.notify); err != nil {
			return nil, err
		}
	}
	if err := d.addWords(ctx, r.Describe); err != nil {
		return nil, err
	}
	if r.Given != nil {
		return d, d.give(r.Rater, r.Given)
	}
	files.sayDropped(d.Items, d.notify)
	files.countAsUsed(r.Groups.From)
	if err := d.Join(r.Rater, files.read...); err != nil {
		return d, err
	}
	return d, d.noticeFavourites(r.Tables)
}

// addWords gives the settings the built-in words, and an axis for each description.
func (d *Dataset) addWords(ctx context.Context, descriptions [][2]string) (err error) {
	source := d.Items.Source
	view, describer := source.Describer()
	if view < 0 && descriptions != nil {
		const format = "LearnRequest.Describe needs SigLIP 2's pooled view, from photos, from embed, " +
			"or as an array or file named pooled; the input has %s"
		return fmt.Errorf(format, source)
	}
	if d.settings.Words == nil {
		if d.settings.Words, err = source.Words(); err != nil {
			return err
		}
	}
	for _, ends := range descriptions {
		direction, err := encoder.DescribeAxis(ctx, describer, ends[0], ends[1], d.Library.Options().Report)
		if err != nil {
			return err
		}
		d.settings.Axes = append(slices.Clip(d.settings.Axes), score.Axis{View: view, Direction: direction})
	}
	return nil
}

// Ratings returns each column of ratings.
func (d *Dataset) Ratings() []score.Ratings {
	return seq.Map(d.columns, func(c ratedColumn) score.Ratings { return c.byItem })
}

// ratingsByRow is [Dataset.Ratings] as the numerics take them.
func (d *Dataset) ratingsByRow() []score.Ratings {
	return seq.Map(d.columns, func(c ratedColumn) score.Ratings { return c.Ratings })
}

// Fits returns a fit for each column of ratings, and makes them the first time.
// A fit knows only the items that have features, and counts them as the rows of the views.
func (d *Dataset) Fits(ctx context.Context) (_ []*score.Fit, err error) {
	if d.fits != nil {
		return d.fits, nil
	}
	if d.prepared == nil {
		if d.prepared, err = score.Prepare(ctx, d.Items.Views, d.settings); err != nil {
			return nil, err
		}
	}
	fits, err := d.fit(ctx)
	if err == nil {
		d.fits = fits
	} else if len(d.files) == 1 {
		err = fmt.Errorf("%s: %w", d.files[0].Path, err)
	}
	return d.fits, err
}

func (d *Dataset) fit(ctx context.Context) ([]*score.Fit, error) {
	if d.favourites == nil {
		return d.prepared.FitTogether(ctx, d.ratingsByRow()...)
	}
	fit, err := d.prepared.FitFavourites(ctx, *d.favourites)
	return []*score.Fit{fit}, err
}
