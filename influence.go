package facefold

import (
	"cmp"
	"context"
	"fmt"
	"math"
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
		output := max(slices.Index(column.Classes, column.Estimates[item].Class), 0)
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

// Reasons says in words what set an item's score in one column, the largest part first.
func (s *Scores) Reasons(ctx context.Context, column, item int) ([]string, error) {
	c, row := s.Columns[column], s.Items.Rows[item]
	if c.fit == nil || row < 0 {
		return nil, nil
	}
	parts, err := c.fit.Parts(ctx, row)
	switch {
	case err != nil:
		return nil, err
	case c.Summary.Method == score.Description:
		return []string{"The description alone set its score."}, nil
	case c.Summary.Favourites != nil && parts.Rated:
		return []string{"Its own stars set its place."}, nil
	case c.Summary.Favourites != nil:
		return []string{"Its likeness to the favourites set its place."}, nil
	case c.Classes != nil && parts.Rated:
		return []string{"Its own label set its class."}, nil
	case c.Classes != nil:
		return []string{"The other items' labels set its class."}, nil
	}
	type reason struct {
		name   string
		effect float64
	}
	reasons := []reason{{"the other items' ratings", parts.Others}}
	if c.Summary.OnlyCompares() {
		reasons[0].name = "the other comparisons"
	}
	if parts.Rated {
		reasons = append(reasons, reason{c.ownAnswers(item), parts.Own})
	}
	if parts.Description != 0 {
		reasons = append(reasons, reason{"the description", parts.Description})
	}
	if c.Summary.Related != nil {
		reasons = append(reasons, reason{c.Summary.Helpers(), parts.Related})
	}
	if parts.Group != 0 {
		reasons = append(reasons, reason{"the ratings in its group", parts.Group})
	}
	slices.SortStableFunc(reasons, func(a, b reason) int { return cmp.Compare(math.Abs(b.effect), math.Abs(a.effect)) })
	sentences := []string{
		fmt.Sprintf("Its score was set most by %s (%+.2g from the mean).", reasons[0].name, reasons[0].effect),
	}
	for _, r := range reasons[1:] {
		sentences = append(sentences, fmt.Sprintf("Then %s (%+.2g).", r.name, r.effect))
	}
	return sentences, nil
}

// ownAnswers names what was said of an item itself.
func (c ScoreColumn) ownAnswers(item int) string {
	at := slices.IndexFunc(c.Given, func(t score.Truth) bool { return t.Item == item })
	switch {
	case at < 0 && c.Summary.Comparisons > 0:
		return "its own comparisons"
	case at < 0:
		return "its own rating"
	case c.Given[at].Count == 1:
		return fmt.Sprintf("its own rating of %.4g", c.Given[at].Value)
	}
	return fmt.Sprintf("its own ratings, whose mean is %.3g", c.Given[at].Value)
}

// Table has a row for each influence.
func (all Influences) Table() table.Result {
	rating := table.Numbers("rating", all, func(i Influence) float64 { return i.Value })
	if slices.ContainsFunc(all, func(i Influence) bool { return i.Class != "" }) {
		rating = table.Texts("rating", all, func(i Influence) string { return cmp.Or(i.Class, table.SpellScore(i.Value)) })
	}
	return withOf(seq.Map(all, func(i Influence) string { return i.Of }),
		table.IDs("id", seq.Map(all, func(i Influence) string { return i.ID })), rating,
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
	rows := append(seq.Spaced(seq.UpTo(len(s.Items.Usable())), others), s.Items.Rows[item])
	fits, err := s.wordColumns(ctx, seq.Map(e, func(f Factor) string { return f.Name }), rows)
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
