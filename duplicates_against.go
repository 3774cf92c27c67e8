package facefold

import (
	"context"
	"errors"

	"facefold/duplicates"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/table"
)

// Leaks are the items of one library that another has too, as a test set should not have those of a training set.
type Leaks struct {
	Items, Others *library.Collection
	// Pairs are in the order of the items, and for each the closest comes first.
	Pairs []Leak
	// ByPhotos is set if the photos have decided, and not only their features.
	ByPhotos bool
}

// Leak is an item, and one of the other library that is a copy of it or a frame of the same moment.
type Leak struct {
	Item, Other int
	// Likeness runs from 0 to 1.
	Likeness float64
}

// FindLeaks finds the duplicates between two libraries, and none within either. The request has no scores.
func FindLeaks(ctx context.Context, lib, against *library.Library, r DuplicatesRequest) (*Leaks, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	if r.Scores != nil || r.Column != "" {
		return nil, errors.New("between two sets no item is the best: leave out Scored.Scores and its column")
	}
	overlap, err := lib.Against(ctx, against, r.Likeness, r.Seed)
	if err != nil {
		return nil, err
	}
	items, others := overlap.Items.Usable(), overlap.Others.Usable()
	pairs := seq.Map(overlap.Matches, func(m duplicates.Match) Leak {
		return Leak{Item: items[m.Row], Other: others[m.Other], Likeness: duplicates.Rounded(m.Likeness)}
	})
	return &Leaks{Items: overlap.Items, Others: overlap.Others, Pairs: pairs, ByPhotos: overlap.ByPhotos}, nil
}

// Leaked lists the items that are in a pair.
func (l *Leaks) Leaked() []int {
	return seq.Distinct(seq.Map(l.Pairs, func(pair Leak) int { return pair.Item }))
}

// Table has a row for each pair.
func (l *Leaks) Table() table.Result {
	return table.Result{Columns: []table.ResultColumn{
		table.IDs("id", seq.Map(l.Pairs, func(pair Leak) string { return l.Items.IDs[pair.Item] })),
		table.Texts("other", l.Pairs, func(pair Leak) string { return l.Others.IDs[pair.Other] }),
		table.Numbers("likeness", l.Pairs, func(pair Leak) float64 { return pair.Likeness }),
	}}
}
