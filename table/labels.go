package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/table/internal/array"
	"facefold/table/internal/sheet"
)

// OpenLabels is [Open] for a column of labels, which may be "" if only one can be meant.
// Of the options it takes those that name the items and choose the rows.
func OpenLabels(source Source, column string, o RatingOptions) (*RatingsFile, error) {
	options := RatingOptions{IDColumn: o.IDColumn, Name: o.Name, Where: o.Where, Var: o.Var, TraitColumn: NoTraits}
	if column != "" {
		options.Classes = []string{column}
	}
	return Open(source, options)
}

// Labels returns one column of classes, whatever they look like. items may be nil.
func (f *RatingsFile) Labels(items *Matcher) (*Ratings, error) {
	r, names, err := f.rowsOfItems(items)
	if err == nil {
		err = r.readLabels(names)
	}
	return r.Ratings, inFile(f.Path, err)
}

func (r *reading) readLabels(names []string) error {
	if person := indexOfName(r.names, "person"); r.plan.values == nil && person >= 0 && indexOfName(r.names, "confidence") >= 0 {
		r.plan.values = []int{person} // a table from people or identify
	}
	if r.plan.values == nil {
		r.plan.values = prefer(r.others(), func(j int) bool { return !r.is(ratingRole, noteRole, remarkRole)(j) })
	}
	if len(r.plan.values) != 1 {
		return fmt.Errorf("it needs one column of labels beside the names, and has %s: name the column, or remove the others", quoted(r.names))
	}
	r.plan.classes = r.plan.values
	return r.readRecords(names)
}

// ReadHeader returns the names of a table's columns, or of a file's arrays. It is an error if the first rows have cells beyond them,
// or a workbook has other worksheets.
func ReadHeader(path string) ([]string, error) {
	if array.IsFile(path) {
		file, err := array.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return seq.Map(file.Arrays, func(a *array.Array) string { return a.Name }), nil
	}
	file, err := sheet.Open(path, sheet.Options{IsName: headerTest()})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Worksheets > 1 {
		return nil, errors.New("it has several worksheets")
	}
	for row, err := range file.Rows() {
		if err != nil || len(row.Cells) > len(file.Header) {
			return nil, cmp.Or(err, errors.New("it has cells beyond its header"))
		} else if len(file.Header) > 1 && row.Line > 1000 {
			break
		}
	}
	return file.Header, nil
}

// ReadNames reads a list of items: the column that names them, or else the first.
func ReadNames(source Source) ([]string, error) {
	file, err := Open(source, RatingOptions{})
	if err != nil {
		return nil, err
	}
	names, err := readNames(file.grid)
	if err == nil && len(names) == 0 {
		err = errors.New("it lists no names")
	}
	return names, inFile(file.Path, err)
}

func readNames(g *grid) ([]string, error) {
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

// NamesIn is [RatingsFile.Names] for a path. A file that cannot be read has none.
func NamesIn(path string) []string {
	g, err := readGrid(path, RatingOptions{})
	if err != nil {
		return nil
	}
	return (&RatingsFile{grid: g}).Names()
}

// Names lists the different cells that look like the name of a photo, or of a face in one.
func (f *RatingsFile) Names() []string {
	g := f.grid
	cells := slices.Concat(seq.Map(g.rows, func(row sheet.Row) []string { return row.Cells })...)
	return seq.Filter(seq.Distinct(cells), func(cell string) bool { return filenames.PhotoExtension(filenames.PhotoOf(cell)) != "" })
}
