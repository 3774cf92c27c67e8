package facefold

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/table"
)

// Labels says where each item's label, such as its group, comes from. The zero value gives none.
type Labels struct {
	// From is [ByFolder], a file of ids and labels, or a column of the ratings file.
	From string
	// Column chooses among the file's columns.
	Column string
}

// ByFolder labels each item with its folder.
const ByFolder = "folder"

// labelList is a file of labels, or stands for the folders.
type labelList struct {
	path          string
	names, labels []string
}

// read returns nil for no labels. A word that names no file is a column of the ratings, if there are any.
func (l Labels) read(ratings string) (_ *labelList, err error) {
	switch l.From {
	case "":
		return nil, nil
	case ByFolder:
		return &labelList{}, nil
	}
	if _, err := os.Stat(l.From); err != nil && ratings != "" && path.Ext(l.From) == "" {
		l = Labels{From: ratings, Column: l.From}
	}
	list := &labelList{path: l.From}
	list.names, list.labels, err = table.ReadLabels(l.From, l.Column)
	return list, err
}

// of returns the label of each row of the views, or "". A nil list gives nil.
func (l *labelList) of(items *Collection, options Options) ([]string, error) {
	if l == nil {
		return nil, nil
	}
	ids := items.RowIDs()
	if l.path == "" {
		if !slices.ContainsFunc(ids, func(id string) bool { return path.Dir(id) != "." }) {
			return nil, errors.New("the items cannot be labelled by folder, since none lies in a subfolder: give a file of labels")
		}
		return seq.Map(ids, path.Dir), nil
	}
	rows, err := items.rowsNamed(l.path, l.names, options)
	if err != nil {
		return nil, err
	}
	labels := make([]string, len(ids))
	for at, row := range rows {
		if row < 0 {
			continue
		}
		if labels[row] != "" && labels[row] != l.labels[at] {
			return nil, fmt.Errorf("%s labels %s both %q and %q: keep one", l.path, l.names[at], labels[row], l.labels[at])
		}
		labels[row] = l.labels[at]
	}
	unlabelled := seq.At(ids, seq.Where(len(ids), func(row int) bool { return labels[row] == "" }))
	options.notify(unlabelled, "No label, and so no group, for %s:", words.Count(len(unlabelled), "item"))
	return labels, nil
}

// rowsNamed returns the row in the views of each name from a file, or -1, and reports the names that match no item.
func (c *Collection) rowsNamed(file string, names []string, options Options) ([]int, error) {
	rows, err := table.NewMatcher(c.IDs).Match(names)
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
	options.notify(unknown, "No item for %s in %s:", words.Count(len(unknown), "name"), file)
	return rows, nil
}
