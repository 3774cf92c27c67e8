package facefold

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/condition"
	"facefold/internal/seq"
	"facefold/library"
)

// uncertaintyColumn is the width of a score's interval, or for a class the chance that it is wrong.
const uncertaintyColumn = "uncertainty"

// order returns the column that the table is sorted by, or "", and whether the highest come first.
func (r SelectRequest) order() (column string, descends bool) {
	if r.Sort == "" && r.Like != "" {
		return library.DistanceColumn, false
	}
	return strings.CutPrefix(strings.TrimSpace(r.Sort), "-")
}

func (r SelectRequest) sorts() bool { return r.Sort != "" || r.Like != "" }

// withUncertainty adds that column, if the request names it and no table has one.
func (r SelectRequest) withUncertainty(ctx context.Context, frame *library.Frame) (*library.Frame, error) {
	if !r.uses(uncertaintyColumn) || frame.Has(uncertaintyColumn) {
		return frame, nil
	}
	upper := library.NumberColumn(slices.Repeat([]float64{1}, frame.Len()))
	lower, err := frame.Column(ctx, "probability")
	if err != nil {
		var upperErr error
		lower, err = frame.Column(ctx, "low")
		upper, upperErr = frame.Column(ctx, "high")
		if err := cmp.Or(err, upperErr); err != nil {
			return nil, fmt.Errorf("the column %s needs scores with intervals: %w", uncertaintyColumn, err)
		}
	}
	gaps := seq.Tabulate(frame.Len(), func(row int) float64 { return upper.Number(row) - lower.Number(row) })
	return frame.With(uncertaintyColumn, library.NumberColumn(gaps)), nil
}

// named keeps the picks whose ids hold the request's text, whatever its letter case, accents' coding and slashes.
func (r SelectRequest) named(picks []Pick) []Pick {
	wanted := condition.Key(strings.ReplaceAll(r.Named, `\`, "/"))
	if wanted == "" {
		return picks
	}
	return seq.Filter(picks, func(p Pick) bool { return strings.Contains(condition.Key(p.ID), wanted) })
}

// sorted orders picks by the request's column. Those without a value come last, and equal ones stay in order.
func (s *selector) sorted(ctx context.Context, picks []Pick) ([]Pick, error) {
	name, descends := s.order()
	if name == "" {
		return picks, nil
	}
	column, err := s.frame.Column(ctx, name)
	if err != nil {
		return nil, err
	}
	type key struct {
		number float64
		text   string
		place  int
	}
	var known []key
	var unknown []int
	for place, pick := range picks {
		switch {
		case !column.Has(pick.row):
			unknown = append(unknown, place)
		case column.IsNumeric():
			known = append(known, key{number: column.Number(pick.row), place: place})
		default:
			known = append(known, key{text: column.Texts(pick.row)[0], place: place})
		}
	}
	slices.SortFunc(known, func(a, b key) int {
		order := cmp.Or(cmp.Compare(a.number, b.number), strings.Compare(a.text, b.text))
		if descends {
			order = -order
		}
		return cmp.Or(order, a.place-b.place)
	})
	places := append(seq.Map(known, func(k key) int { return k.place }), unknown...)
	return seq.At(picks, places), nil
}
