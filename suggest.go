package facefold

import (
	"context"
	"errors"

	"facefold/internal/seq"
	"facefold/library"
	"facefold/score"
	"facefold/table"
)

// SuggestRequest says what to suggest.
type SuggestRequest struct {
	Count int
	// Column chooses among the columns of ratings.
	Column int
	// Pairs asks for pairs to compare, as does a column of comparisons.
	Pairs bool
	// Top aims to find the best few items, at a cost to the scores of the rest.
	Top bool
	// Avoid lists items that are not to be suggested singly.
	Avoid []int
}

// Suggestions are what is most worth rating next, the best first.
type Suggestions struct {
	Items *library.Collection
	// Singles is set, or else Pairs.
	Singles []int
	Pairs   [][2]int
}

// ErrTopWithPairs refuses [SuggestRequest.Top] for comparisons.
var ErrTopWithPairs = errors.New("SuggestRequest.Top goes with ratings, and these are comparisons")

// Suggest chooses unrated items, or pairs. It works from no ratings onward.
func (d *Dataset) Suggest(ctx context.Context, r SuggestRequest) (*Suggestions, error) {
	inPairs := r.Pairs || d.columns[r.Column].OnlyCompares()
	if inPairs && r.Top {
		return nil, ErrTopWithPairs
	}
	var fit *score.Fit // nil while there is too little to learn from
	if fits, err := d.Fits(ctx); err == nil {
		fit = fits[r.Column]
	} else if !errors.Is(err, score.ErrTooFewRatings) {
		return nil, err
	}
	s, usable := &Suggestions{Items: d.Items}, d.Items.Usable()
	if !inPairs {
		rows, err := d.suggestRows(ctx, fit, r)
		s.Singles = append([]int{}, seq.At(usable, rows)...)
		return s, err
	}
	pairs, err := d.suggestPairs(ctx, fit, r)
	for _, pair := range pairs {
		s.Pairs = append(s.Pairs, [2]int{usable[pair[0]], usable[pair[1]]})
	}
	return s, err
}

func (d *Dataset) suggestPairs(ctx context.Context, fit *score.Fit, r SuggestRequest) ([][2]int, error) {
	if fit == nil {
		return d.prepared.SuggestPairs(ctx, r.Count, d.columns[r.Column].Pairs()...)
	}
	return fit.SuggestPairs(ctx, r.Count)
}

func (d *Dataset) suggestRows(ctx context.Context, fit *score.Fit, r SuggestRequest) ([]int, error) {
	avoid := seq.Filter(seq.At(d.Items.Rows, r.Avoid), func(row int) bool { return row >= 0 })
	switch {
	case fit == nil:
		rated := seq.Map(d.columns[r.Column].Truths(), func(t score.Truth) int { return t.Item })
		return d.prepared.Suggest(ctx, r.Count, rated, avoid)
	case r.Top:
		return fit.SuggestTop(ctx, r.Count, avoid)
	}
	return fit.Suggest(ctx, r.Count, avoid)
}

// Table has a row for each item or pair.
func (s *Suggestions) Table() table.Result {
	ids := s.Items.IDs
	if s.Singles != nil {
		return table.Result{Columns: []table.ResultColumn{table.IDs("id", seq.At(ids, s.Singles))}}
	}
	return table.Result{Columns: []table.ResultColumn{
		table.IDs("left", seq.Map(s.Pairs, func(pair [2]int) string { return ids[pair[0]] })),
		table.IDs("right", seq.Map(s.Pairs, func(pair [2]int) string { return ids[pair[1]] })),
	}}
}
