package cli

import (
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/table"
)

// groupFlag is a flag such as --by, which gives each item a label: its folder, or one from a file.
type groupFlag struct {
	name, source, column string
	names, labels        []string
}

func addGroupFlag(cmd *cobra.Command, name, usage string) *groupFlag {
	g := &groupFlag{name: name}
	cmd.Flags().StringVar(&g.source, name, "", usage+": `folder|FILE`, the file having an id and a label in each row")
	cmd.Flags().StringVar(&g.column, name+"-column", "", "the `NAME` of the labels' column, if --"+name+" FILE has several")
	return g
}

// read reads the file, before the photos, which may take long. A word that
// names no file is a column of the ratings, if there are any.
func (g *groupFlag) read(ratings string) (err error) {
	if g.source == "" || g.source == "folder" {
		return nil
	}
	if _, err := os.Stat(g.source); err != nil && ratings != "" && path.Ext(g.source) == "" {
		g.source, g.column = ratings, g.source
	}
	g.names, g.labels, err = table.ReadLabels(g.source, g.column)
	return err
}

// groupsOf returns the label of each row of the views, "" where there is none; or nil if the flag was not given.
func (a *app) groupsOf(items *facefold.Collection, g *groupFlag) (groups []string, err error) {
	switch g.source {
	case "":
		return nil, nil
	case "folder":
		for _, item := range items.Usable() {
			groups = append(groups, path.Dir(items.IDs[item]))
		}
		if !slices.ContainsFunc(groups, func(folder string) bool { return folder != "." }) {
			return nil, fmt.Errorf("--%s folder: no item lies in a subfolder; give the labels with --%[1]s FILE", g.name)
		}
		return groups, nil
	}
	rows, err := a.rowsNamed(items, g.source, g.names)
	if err != nil {
		return nil, err
	}
	groups = make([]string, len(items.Usable()))
	for at, row := range rows {
		if row < 0 {
			continue
		}
		if groups[row] != "" && groups[row] != g.labels[at] {
			return nil, fmt.Errorf("%s labels %s both %q and %q: keep one", g.source, g.names[at], groups[row], g.labels[at])
		}
		groups[row] = g.labels[at]
	}
	var unlabelled []string
	for row, item := range items.Usable() {
		if groups[row] == "" {
			unlabelled = append(unlabelled, items.IDs[item])
		}
	}
	a.sayList(fmt.Sprintf("No label, and so no group, for %s:", plural(len(unlabelled), "item")), unlabelled)
	return groups, nil
}

// rowsNamed returns the row in the views of each name from a file, or -1, and reports the names that match no item.
func (a *app) rowsNamed(items *facefold.Collection, file string, names []string) ([]int, error) {
	rows, err := table.NewMatcher(items.IDs).Match(names)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var unknown []string
	for at, item := range rows {
		if item < 0 {
			unknown = append(unknown, names[at])
		} else {
			rows[at] = items.Rows[item]
		}
	}
	a.sayList(fmt.Sprintf("No item for %s in %s:", plural(len(unknown), "name"), file), unknown)
	return rows, nil
}
