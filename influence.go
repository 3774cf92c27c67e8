package facefold

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"facefold/internal/seq"
	"facefold/score"
	"facefold/table"
)

// Influence is how far a rated item moved a score. Its Item is a place in the collection.
type Influence struct {
	score.Effect
	ID string
	// Of names the column of scores or the class, if there are several.
	Of string
}

// Influences lists rated items, from the one that most raised a score to the one that most lowered it.
type Influences []Influence

// Find returns the item that a name refers to, as in a ratings file.
func (c *Collection) Find(name string) (int, error) {
	items, err := c.Matcher().Match([]string{name})
	if err != nil {
		return 0, err
	}
	return items[0], nil
}

// Influences returns the other rated items that most raised and most lowered an item's score, up to count each way.
func (s *Scores) Influences(ctx context.Context, item, count int) (all Influences, err error) {
	row, usable := s.Items.Rows[item], s.Items.Usable()
	if row < 0 {
		return nil, fmt.Errorf("%s has no score: %s", s.Items.IDs[item], s.Items.Notes[item])
	}
	for _, column := range s.Columns {
		if column.fit == nil {
			return nil, score.ErrNoEffects
		}
		output := max(slices.Index(column.Classes, column.Estimates[row].Class), 0)
		effects, err := column.fit.Effects(ctx, row, output)
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(effects, func(a, b score.Effect) int { return cmp.Compare(b.Effect, a.Effect) })
		for rank, e := range effects {
			if e.Item = usable[e.Item]; rank < count && e.Effect > 0 || rank >= len(effects)-count && e.Effect < 0 {
				all = append(all, Influence{e, s.Items.IDs[e.Item], s.nameOf(column, output)})
			}
		}
	}
	return all, nil
}

// Table has a row for each influence.
func (all Influences) Table() table.Result {
	rating := table.Numbers("rating", all, func(i Influence) float64 { return i.Value })
	if slices.ContainsFunc(all, func(i Influence) bool { return i.Class != "" }) {
		rating = table.Texts("rating", all, func(i Influence) string { return cmp.Or(i.Class, table.SpellScore(i.Value)) })
	}
	return withOf(seq.Map(all, func(i Influence) string { return i.Of }),
		table.Texts("id", all, func(i Influence) string { return i.ID }), rating,
		table.Numbers("effect", all, func(i Influence) float64 { return i.Effect.Effect }))
}

// Traits returns up to count of the built-in words that speak for an item's score, and as many that speak against it.
// They clearly go with the scores, and fit this item better than most.
func (s *Scores) Traits(ctx context.Context, e Explanation, item, count int) (raising, lowering []string, err error) {
	const others = 200
	e = seq.Filter(e, func(f Factor) bool { return f.IsClear() && f.Of == "" })
	if len(e) == 0 || s.Items.Rows[item] < 0 {
		return nil, nil, nil
	}
	rows := append(seq.Spaced(seq.UpTo(len(s.Columns[0].Estimates)), others), s.Items.Rows[item])
	fits, err := s.Items.wordColumns(ctx, seq.Map(e, func(f Factor) string { return f.Name }), rows, Options{})
	for w, fit := range fits {
		if seq.MidRank(slices.Sorted(slices.Values(fit.Values)), fit.Values[len(rows)-1]) < 0.75 {
			continue
		} else if e[w].Correlation > 0 {
			raising = append(raising, fit.Name)
		} else {
			lowering = append(lowering, fit.Name)
		}
	}
	return raising[:min(count, len(raising))], lowering[:min(count, len(lowering))], err
}
