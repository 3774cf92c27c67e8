package facefold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/ratings"
	"facefold/table"
)

// Labels says where each item's label, such as its group, comes from. The zero value gives none.
type Labels struct {
	// From is [ByFolder], [ByShard], a file of ids and labels, a column of the ratings file,
	// or without ratings a label that the shards hold.
	// A folder of photos stands for the names in their face regions.
	From string
	// Table takes the place of such a file.
	Table table.Source
	// Column chooses among the file's columns.
	Column string
}

// ByFolder labels each item with its folder.
const ByFolder = "folder"

// ByShard labels each item with the file that it came from.
const ByShard = "shard"

// labelList is files of labels or, without any, stands for the folders.
type labelList struct{ files []labelSource }

// labelSource is a table of labels, or the photos whose face regions have them.
type labelSource interface {
	// read adds its labels of some items, or of faces in them, to the labels by id.
	read(ctx context.Context, items *library.Collection, labelOf map[string]string, notify library.Notifier) error
}

type labelTable struct{ *ratings.File }

// open returns nil for no labels. A word that names no file is a column of the request's tables, if it has any.
func (l Labels) open(r LearnRequest) (*labelList, error) {
	sources, reading := []table.Source{table.File(l.From)}, ratings.Layout{}
	switch info, err := os.Stat(l.From); {
	case l.Table != nil:
		sources[0] = l.Table
	case l.From == "":
		return nil, nil
	case l.From == ByFolder:
		return &labelList{}, nil
	case l.From == ByShard:
		return &labelList{files: []labelSource{shardNames{}}}, nil
	case err != nil && r.Tables == nil && isColumnName(l.From):
		return &labelList{files: []labelSource{heldLabel(l.From)}}, nil
	case err == nil && info.IsDir() && !table.IsParquetFolder(l.From):
		return &labelList{files: []labelSource{regionsIn(l.From)}}, nil
	case err != nil && r.Tables != nil && path.Ext(l.From) == "":
		sources, l.Column, reading = r.Tables, l.From, r.Layout
	}
	list := &labelList{}
	for _, source := range sources {
		file, err := ratings.OpenLabels(source, l.Column, reading)
		if err != nil {
			return nil, err
		}
		list.files = append(list.files, labelTable{file})
	}
	return list, nil
}

// of returns the label of each row of the views, or "". A nil list gives nil.
func (l *labelList) of(ctx context.Context, items *library.Collection, notify library.Notifier) ([]string, error) {
	if l == nil {
		return nil, nil
	}
	ids := items.RowIDs()
	if l.files == nil {
		if !slices.ContainsFunc(ids, func(id string) bool { return path.Dir(id) != "." }) {
			return nil, errors.New(
				"the items cannot be labelled by folder, since none lies in a subfolder: give a file of labels")
		}
		return seq.Map(ids, path.Dir), nil
	}
	labelOf := map[string]string{}
	for _, file := range l.files {
		if err := file.read(ctx, items, labelOf, notify); err != nil {
			return nil, err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(labelOf)) { // a whole photo goes with its largest face that has a label
		if photo := filenames.PhotoOf(id); !items.AreFaces() && labelOf[photo] == "" {
			labelOf[photo] = labelOf[id]
		}
	}
	labels := seq.Map(ids, func(id string) string { return labelOf[id] })
	unlabelled := seq.At(ids, seq.Where(len(ids), func(row int) bool { return labels[row] == "" }))
	notify.List(unlabelled, "No label, and so no group, for %s:", words.Count(len(unlabelled), "item"))
	return labels, nil
}

func (file labelTable) read(
	_ context.Context, items *library.Collection, labelOf map[string]string, notify library.Notifier,
) error {
	read, err := file.Labels(items.WithFaces(file.Faces()...).Matcher())
	if err != nil {
		return err
	}
	notify.List(read.Unmatched, "No item for %s in %s:", words.Count(len(read.Unmatched), "name"), file.Path)
	for i, id := range read.Names {
		label := read.Columns[0].Classes[i]
		if cmp.Or(labelOf[id], label) != label {
			return fmt.Errorf("%s labels %s both %q and %q: keep one", file.Path, id, labelOf[id], label)
		}
		labelOf[id] = label
	}
	return nil
}

// rowsNamed returns the row in the views of each name from a file, or -1, and reports the names that match no item.
func rowsNamed(c *library.Collection, file string, names []string, notify library.Notifier) ([]int, error) {
	rows, err := c.Matcher().Match(names)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var unknown []string
	for at, item := range rows {
		if item < 0 {
			unknown = append(unknown, names[at])
		} else {
			rows[at] = c.Rows[item]
		}
	}
	notify.List(unknown, "No item for %s in %s:", words.Count(len(unknown), "name"), file)
	return rows, nil
}
