package library

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"facefold/duplicates"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Overlap is what two libraries have in common.
type Overlap struct {
	Items, Others *Collection
	// Matches name rows of the views.
	Matches []duplicates.Match
	// ByPhotos is set if the photos have decided, and not only their features.
	ByPhotos bool
}

// Against finds the items that are in another library too. If only one of them has features already, the other's photos
// are embedded in the same way. For likeness, see [duplicates.AcrossOptions].
func (l *Library) Against(ctx context.Context, other *Library, likeness float64, seed uint64) (o Overlap, err error) {
	if _, hasNone := other.Files(); hasNone != nil {
		o.Others, o.Items, err = featuresAlike(ctx, other, l)
	} else {
		o.Items, o.Others, err = featuresAlike(ctx, l, other)
	}
	if err != nil {
		return o, err
	}
	if o.Items.AreFaces() && (o.Items.Paths != nil || o.Others.Paths != nil) {
		return o, errFaceDuplicates
	}
	options := duplicates.AcrossOptions{Likeness: likeness, Seed: seed}
	if o.ByPhotos = o.Items.Paths != nil && o.Others.Paths != nil; o.ByPhotos {
		paths := slices.Concat(l.photoReaderOf(o.Items).paths, l.photoReaderOf(o.Others).paths)
		options.Photos = &photoReader{options: l.options, paths: paths}
	}
	var first, second []matrix.View
	for v, view := range o.Items.Views {
		if !view.Auxiliary {
			first = append(first, movedTo(view, o.Others.Views[v].Origin))
			second = append(second, o.Others.Views[v])
		}
	}
	if first == nil {
		return o, errors.New("auxiliary views do not tell pictures apart: leave out FeatureOptions.Var")
	}
	o.Matches, err = duplicates.Across(ctx, first, second, options)
	return o, err
}

// featuresAlike returns those of two libraries, of which the second follows the first.
func featuresAlike(ctx context.Context, leader, follower *Library) (first, second *Collection, err error) {
	if first, err = leader.Features(ctx); err != nil {
		return nil, nil, err
	}
	if first.Source.Views != nil {
		follower = follower.Like(&first.Source)
	}
	second, err = follower.Features(ctx)
	isAsWide := func(a, b matrix.View) bool { return a.X.Cols == b.X.Cols }
	if err == nil && !slices.EqualFunc(first.Views, second.Views, isAsWide) {
		err = ErrMismatch
	}
	if errors.Is(err, ErrMismatch) {
		names := seq.Map([]*Library{follower, leader}, func(l *Library) string { return strings.Join(l.Paths(), " with ") })
		err = fmt.Errorf("%s cannot be compared with %s: %w", names[0], names[1], err)
	}
	return first, second, err
}

// movedTo returns a view whose columns are counted from another origin. Each file finds its own.
func movedTo(view matrix.View, origin []float64) matrix.View {
	if slices.Equal(view.Origin, origin) {
		return view
	}
	moved := view
	moved.X, moved.Origin = matrix.New[float32](view.X.Rows, view.X.Cols), origin
	row := make([]float64, view.X.Cols)
	for i := range view.X.Rows {
		view.ReadRow(i, row)
		for j, value := range row {
			if origin != nil {
				value -= origin[j]
			}
			moved.X.Set(i, j, float32(value))
		}
	}
	return moved
}
