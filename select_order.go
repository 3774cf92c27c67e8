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
	known := seq.Where(len(picks), func(place int) bool { return column.Has(picks[place].row) })
	if column.IsNumeric() {
		sortBy(known, descends, func(place int) float64 { return column.Number(picks[place].row) }, cmp.Compare)
	} else {
		sortBy(known, descends, func(place int) string { return column.Texts(picks[place].row)[0] }, cmp.Compare)
	}
	unknown := seq.Where(len(picks), func(place int) bool { return !column.Has(picks[place].row) })
	return seq.At(picks, append(known, unknown...)), nil
}

func bestFirst(a, b Pick) int {
	if order := cmp.Compare(b.Score, a.Score); order != 0 {
		return order
	}
	return cmp.Or(a.Item-b.Item, cmp.Compare(a.ID, b.ID))
}

// sortedBestFirst returns a new list.
func sortedBestFirst(picks []Pick) []Pick {
	places := seq.UpTo(len(picks))
	scoreOf := func(place int) float64 { return picks[place].Score }
	sortBy(places, true, scoreOf, func(a, b int) int { return bestFirst(picks[a], picks[b]) })
	return seq.At(picks, places)
}

// sortBy looks up each place's value only once, which is several times quicker.
// It leaves equal values, and NaN, to breakTie.
func sortBy[Value cmp.Ordered](places []int, descends bool, valueOf func(int) Value, breakTie func(a, b int) int) {
	type key struct {
		value Value
		place int
	}
	keys := seq.Map(places, func(place int) key { return key{valueOf(place), place} })
	direction := 1
	if descends {
		direction = -1
	}
	slices.SortFunc(keys, func(a, b key) int {
		switch {
		case a.value < b.value:
			return -direction
		case a.value > b.value:
			return direction
		}
		return breakTie(a.place, b.place)
	})
	for i, k := range keys {
		places[i] = k.place
	}
}
