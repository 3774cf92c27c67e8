package catalogue

import (
	"context"
	"fmt"

	"facefold/internal/memory"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// mostCopied is the size in bytes above which features are mapped. Fewer are not worth laying out anew.
var mostCopied = 64 << 20

// Copy returns the rows of the entries, one under another, as a matrix for each view. It is nil if there are none.
func Copy(ctx context.Context, entries []*Entry) ([]matrix.F32, error) {
	rows, widths := shapeOf(entries)
	columns := total(widths)
	work := fmt.Sprintf("holding %d features for each of %d photos", columns, rows)
	if err := memory.Check(work, 4*float64(columns)*float64(rows)); err != nil {
		return nil, err
	}
	var all []matrix.F32
	for _, width := range widths {
		all = append(all, matrix.New[float32](rows, width))
	}
	tops := make([]int, len(entries))
	for i := 1; i < len(entries); i++ {
		tops[i] = tops[i-1] + entries[i-1].Rows
	}
	const entriesPerTask = 256
	return all, parallel.Try(ctx, len(entries), entriesPerTask, func(from, to int) error {
		for i := from; i < to; i++ {
			views, err := entries[i].views()
			if err != nil {
				return err
			}
			for v, view := range views {
				copy(all[v].Data[tops[i]*widths[v]:], view.Data)
			}
		}
		return nil
	})
}

// shapeOf returns the number of rows, and of each view's columns.
func shapeOf(entries []*Entry) (rows int, widths []int) {
	for _, e := range entries {
		rows += e.Rows
		switch {
		case e.segment != nil:
			widths = e.segment.widths
		case e.held != nil:
			widths = widthsOf(e.held)
		}
	}
	return rows, widths
}

func total(widths []int) (columns int) {
	for _, width := range widths {
		columns += width
	}
	return columns
}

// Lend is [Copy] for the last use of a shelf, and takes no memory for many rows. They are then mapped
// and read-only, and valid until release is called. Rows that do not lie in order are first written so.
func (s *Shelf) Lend(ctx context.Context, entries []*Entry) (views []matrix.F32, release func(), err error) {
	rows, widths := shapeOf(entries)
	if 4*rows*total(widths) <= mostCopied {
		views, err = Copy(ctx, entries)
		return views, func() {}, err
	}
	first := firstInOrder(entries)
	moved := first == nil
	if moved {
		if err := s.rewrite(ctx, entries); err != nil {
			return nil, nil, err
		}
		if first = firstInOrder(entries); first == nil { // the cache cannot be written
			views, err = Copy(ctx, entries)
			return views, func() {}, err
		}
	}
	lent := first.segment
	if views, err = lent.inPlace(first.firstRow, rows); err != nil {
		return nil, nil, err
	}
	s.save()
	s.segments.Delete(lent.name)
	lent.finish()
	if moved {
		s.closeSegments()
		_ = s.tidy(ctx, nil) // what stays is removed later
	}
	return views, lent.close, nil
}

// firstInOrder returns the first entry that has rows, if all of them follow each other in one segment.
func firstInOrder(entries []*Entry) (first *Entry) {
	next := 0
	for _, e := range entries {
		if e.Rows == 0 {
			continue
		}
		if first == nil {
			first, next = e, e.firstRow
		}
		if e.segment == nil || e.segment != first.segment || e.firstRow != next {
			return nil
		}
		next += e.Rows
	}
	return first
}

// rewrite moves the entries' rows to a new segment, as far as the cache can be written.
func (s *Shelf) rewrite(ctx context.Context, entries []*Entry) error {
	s.growing = nil
	for _, e := range entries {
		views, err := e.views()
		if err != nil {
			return err
		}
		if e.Rows > 0 && s.append(e, views) {
			s.Store(e)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}
