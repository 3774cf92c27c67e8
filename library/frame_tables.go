package library

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"facefold/internal/condition"
	"facefold/internal/filenames"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/ratings"
)

// Join returns the frame with the columns of a table, in which an item or a face may have several rows.
// The values in missing mean unknown. The rows are matched when a column is first asked for, and notify, which may
// be nil, then hears of those that name no item.
func (f *Frame) Join(file *ratings.File, missing []string, notify Notifier) *Frame {
	table := &tableReader{frame: f, file: file, missing: missing, notify: notify, columns: map[string]Column{}}
	return f.withTable(joinedTable{name: tableName(file.Path), columns: file.ColumnNames(), read: table.column})
}

func tableName(path string) string { return filenames.Stem(filepath.Base(path)) }

// tableReader turns the columns of a table into those of a frame, and keeps them.
type tableReader struct {
	frame   *Frame
	file    *ratings.File
	missing []string
	notify  Notifier

	mutex   sync.Mutex
	facts   *ratings.Facts
	rowsOf  [][]int // the table's rows that count for each row of the frame
	columns map[string]Column
}

func (t *tableReader) column(name string) (Column, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if column, isRead := t.columns[name]; isRead {
		return column, nil
	}
	if t.facts == nil {
		if err := t.match(); err != nil {
			return Column{}, err
		}
	}
	names := t.file.ColumnNames()
	fact, err := t.facts.Column(names[grid.IndexOfName(names, name)])
	if err != nil {
		return Column{}, err
	}
	t.columns[name] = columnOfFact(fact).gather(len(t.rowsOf), func(row int) []int { return t.rowsOf[row] })
	return t.columns[name], nil
}

// PrepareTable does ahead of time the matching that [Frame.Join] leaves for later, where any error will show.
func (l *Library) PrepareTable(items *Collection, file *ratings.File, missing []string) {
	_, _ = l.matchTable(items, file, missing)
}

// matchedTable is a table, and the rows of it that count for each item. It is read-only.
type matchedTable struct {
	facts  *ratings.Facts
	rowsOf [][]int
}

func (l *Library) matchTable(items *Collection, file *ratings.File, missing []string) (matchedTable, error) {
	type version struct {
		items   *Collection
		file    *ratings.File
		missing string
	}
	return Keep(l, "table "+file.Path, version{items, file, fmt.Sprintf("%q", missing)}, func() (matchedTable, error) {
		matcher := items.WithFaces(file.Faces()...).Matcher()
		facts, err := file.Facts(matcher, missing)
		if err != nil {
			return matchedTable{}, err
		}
		rowsOf := make([][]int, len(items.IDs))
		for row, id := range facts.IDs {
			item, _ := matcher.Item(id)
			if item >= len(items.IDs) {
				item, _ = matcher.Item(filenames.PhotoOf(id))
			}
			rowsOf[item] = append(rowsOf[item], row)
		}
		return matchedTable{facts, rowsOf}, nil
	})
}

func (t *tableReader) match() error {
	items := t.frame.Items
	matched, err := t.frame.library.matchTable(items, t.file, t.missing)
	if err != nil {
		return err
	}
	facts := matched.facts
	t.notify.List(facts.Unmatched, "No item for %s in %s:", words.Count(len(facts.Unmatched), "row"), t.file.Path)
	t.facts, t.rowsOf = facts, slices.Clip(matched.rowsOf)
	for _, face := range t.frame.faces {
		rowsNamed := func(id string) []int {
			return seq.Filter(t.rowsOf[face.Item], func(row int) bool { return facts.IDs[row] == id })
		}
		t.rowsOf = append(t.rowsOf, append(rowsNamed(face.ID), rowsNamed(items.IDs[face.Item])...))
	}
	return nil
}

// columnOfFact has an entry for each row of the table.
func columnOfFact(fact ratings.Fact) (column Column) {
	times := condition.Times(fact.Classes)
	switch {
	case fact.IsWhole:
		column = WholeNumberColumn(fact.Values)
	case fact.Classes == nil:
		column = NumberColumn(fact.Values)
	case times != nil:
		column = LabelColumn(times)
		column.Kind = Times
	default:
		column = LabelColumn(fact.Classes)
	}
	column.Name, column.doubt = fact.Name, fact.Doubt
	return column
}
