package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/table/internal/array"
	"facefold/table/internal/sheet"
)

// ReadLabels reads the group of each item, such as the person shown. column
// may be "" if only one column can be meant. Items without a label are left out.
func ReadLabels(path, column string) (names, labels []string, err error) {
	names, labels, err = readLabels(path, column)
	return names, labels, inFile(path, err)
}

func readLabels(path, column string) (names, labels []string, err error) {
	var options RatingOptions
	if column != "" {
		options.Classes = []string{column}
	}
	g, options, err := readLabelGrid(path, options)
	if err != nil {
		return nil, nil, err
	}
	plan := ratingColumns{rater: -1}
	if column != "" {
		j, err := g.column(column)
		if err != nil {
			return nil, nil, err
		}
		plan.values = []int{j}
	}
	if plan.id, err = g.idColumn(options.IDColumn, plan.values); err != nil {
		return nil, nil, err
	}
	if column == "" {
		plan.values = g.where(func(j int) bool { return j != plan.id && !g.isIndex(j) && g.profiles[j].Filled > 0 })
		plan.values = prefer(plan.values, func(j int) bool { return !g.is(ratingRole, noteRole, remarkRole)(j) })
	}
	if len(plan.values) != 1 {
		return nil, nil, fmt.Errorf("it needs one column of labels beside the names, and has %s: name the column, or remove the others", quoted(g.names))
	}
	plan.classes = plan.values
	r, err := g.ratings(plan)
	if err != nil {
		return nil, nil, err
	}
	return r.Names, r.Columns[0].Classes, nil
}

// ReadNames reads a list of items: the column that names them, or else the first.
func ReadNames(path string) ([]string, error) {
	names, err := readNames(path)
	if err == nil && len(names) == 0 {
		err = errors.New("it lists no names")
	}
	return names, inFile(path, err)
}

func readNames(path string) ([]string, error) {
	g, _, err := readLabelGrid(path, RatingOptions{})
	if err != nil {
		return nil, err
	}
	j := g.namingColumn()
	if j < 0 {
		j = g.first(func(j int) bool { return !g.isIndex(j) && g.profiles[j].IsText() && g.isIndex(0) }, func(j int) bool { return !g.isBlank(j) })
	}
	names := g.cells(j)
	if i := slices.IndexFunc(names, func(name string) bool { return strings.TrimSpace(name) == "" }); i >= 0 {
		return nil, fmt.Errorf("row %d has no name", g.rows[i].Line)
	}
	return names, nil
}

// readLabelGrid reads a table, or the vectors of a file of arrays as one. It
// adds to the options what the arrays' names say.
func readLabelGrid(path string, options RatingOptions) (*grid, RatingOptions, error) {
	if !array.IsFile(path) {
		g, err := readGrid(path, options)
		return g, options, err
	}
	file, err := array.Open(path)
	if err != nil {
		return nil, options, err
	}
	defer file.Close()
	vectors, err := labelArrays(file.Arrays, options)
	if err != nil {
		return nil, options, err
	}
	ids, err := idArray(seq.Filter(file.Arrays, func(a *array.Array) bool { return !slices.Contains(vectors, a) }), vectors[0].Len())
	if err != nil {
		return nil, options, err
	}
	if asked := slices.Concat(options.Columns, options.Classes); len(asked) == 1 && vectors[0].Name == "" {
		vectors[0].Name = asked[0] // the array of a .npy file answers to any name
	}
	g, err := arrayGrid(ids, vectors)
	if err != nil {
		return nil, options, err
	}
	if ids != nil {
		options.IDColumn = g.names[0]
	}
	if len(options.Columns)+len(options.Classes) == 0 {
		for j := len(g.names) - len(vectors); j < len(g.names); j++ {
			// Whole numbers in "labels", or in MATLAB's "Y", are classes by convention.
			if g.profiles[j].IsWhole() && (g.roles[j] == labelRole || g.names[j] == "Y") {
				options.Classes = append(options.Classes, g.names[j])
			} else {
				options.Columns = append(options.Columns, g.names[j])
			}
		}
	}
	return g, options, nil
}

// labelArrays picks the vectors that hold ratings.
func labelArrays(arrays []*array.Array, options RatingOptions) ([]*array.Array, error) {
	isVector := func(a *array.Array) bool { return a.IsVector() && a.Len() > 1 }
	var chosen []*array.Array
	if len(arrays) == 1 {
		chosen = arrays
	} else if asked := slices.Concat(options.Columns, options.Classes); len(asked) > 0 {
		var err error
		if chosen, err = namedArrays(arrays, asked); err != nil {
			return nil, err
		}
	} else if chosen = seq.Filter(arrays, func(a *array.Array) bool { return isVector(a) && indexOfName(splitNames(options.Var), a.Name) >= 0 }); len(chosen) == 0 {
		chosen = prefer(seq.Filter(arrays, isVector), func(a *array.Array) bool { return roleOf(a.Name).isTarget() || key(a.Name) == "y" })
		if chosen = prefer(chosen, func(a *array.Array) bool { return roleOf(a.Name) == unknownRole }); len(chosen) > 1 {
			return nil, fmt.Errorf("the ratings could be %s: choose with RatingOptions.Columns NAME or RatingOptions.Classes NAME", listArrays(chosen))
		}
	}
	if len(chosen) == 0 || slices.ContainsFunc(chosen, func(a *array.Array) bool { return !a.IsVector() || a.Len() != chosen[0].Len() }) {
		return nil, fmt.Errorf("it needs a vector with one value for each item, and holds %s", listArrays(arrays))
	}
	return chosen, nil
}

// arrayGrid lays vectors side by side, after the ids, which may be nil.
func arrayGrid(ids *array.Array, vectors []*array.Array) (*grid, error) {
	if vectors[0].Len() > maxRecords {
		return nil, fmt.Errorf("it has more than %d values, the limit", maxRecords)
	}
	rows := make([]sheet.Row, vectors[0].Len())
	file := &sheet.Sheet{}
	for _, a := range append([]*array.Array{ids}, vectors...) {
		if a == nil {
			continue
		}
		cells, err := a.Strings()
		if err != nil {
			return nil, inArray(a, err)
		}
		for i, cell := range cells {
			rows[i] = sheet.Row{Line: i + 1, Cells: append(rows[i].Cells, cell)}
		}
		file.Header = append(file.Header, cmp.Or(a.Name, "rating"))
	}
	return newGrid(file, rows), nil
}
