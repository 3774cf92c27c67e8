package library

import (
	"context"
	"slices"
	"sync"

	"facefold/internal/grid"
	"facefold/ratings"
	"facefold/table"
)

// Having returns a frame with the columns of some names, or an error that lists the known ones.
// It adds the labels that the shards hold only if a name is not found otherwise, since those must be read first.
func (f *Frame) Having(ctx context.Context, names ...string) (*Frame, error) {
	if f.Check(names...) == nil {
		return f, nil
	}
	labels, err := Keep(f.library, "held labels", f.Items, func() ([]heldColumn, error) {
		return f.library.heldColumns(ctx, f.Items)
	})
	if err != nil {
		return nil, err
	}
	held := joinedTable{name: heldPrefix}
	for _, label := range labels {
		name := label.name
		if f.Has(name) {
			name = heldPrefix + "." + name
		}
		held.columns = append(held.columns, name)
	}
	held.read = func(name string) (Column, error) {
		at := grid.IndexOfName(held.columns, name)
		column, err := labels[at].read()
		if err != nil {
			return Column{}, err
		}
		column.Name = held.columns[at]
		return f.toRows(column), nil
	}
	more := f.withTable(held)
	return more, more.Check(names...)
}

// heldColumn is a label of the shards. It is told from its cells whether it has numbers, times or texts,
// as for a column of any table.
type heldColumn struct {
	name string
	read func() (Column, error)
}

func (l *Library) heldColumns(ctx context.Context, items *Collection) (columns []heldColumn, err error) {
	labels, err := items.HeldLabels(ctx, l.options.Notify)
	for _, label := range labels {
		if !slices.ContainsFunc(label.Text, func(cell string) bool { return cell != "" }) {
			continue
		}
		read := sync.OnceValues(func() (Column, error) {
			source := table.Memory{Name: "the shards' labels"}
			source.Columns = []table.ResultColumn{table.IDs("id", items.IDs), label}
			file, err := ratings.Open(source, ratings.Layout{Items: []string{"id"}})
			if err != nil {
				return Column{}, err
			}
			reader := tableReader{frame: l.Frame(items), file: file, columns: map[string]Column{}}
			return reader.column(label.Name)
		})
		columns = append(columns, heldColumn{label.Name, read})
	}
	return columns, err
}

// heldColumn returns the label of that name.
func (l *Library) heldColumn(ctx context.Context, name string) (Column, error) {
	items, err := l.List(ctx)
	if err != nil {
		return Column{}, err
	}
	frame, err := l.Frame(items).Having(ctx, name)
	if err != nil {
		return Column{}, err
	}
	return frame.Column(ctx, name)
}
