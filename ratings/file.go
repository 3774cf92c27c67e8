package ratings

import (
	"fmt"
	"slices"

	"facefold/internal/array"
	"facefold/internal/filenames"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/shard"
	"facefold/internal/sheet"
	"facefold/table"
)

// File is a table whose meaning is not settled yet, since the items' names decide most of it.
type File struct {
	Path   string
	layout Layout
	grid   *grid.Grid
}

// Open reads a table, or the vectors of a file of arrays.
func Open(source table.Source, layout Layout) (_ *File, err error) {
	if err := layout.Check(); err != nil {
		return nil, err
	}
	content := source.Content()
	f := &File{Path: content.Name, layout: layout}
	if !content.IsFile() {
		f.grid = content.Grid()
		return f, nil
	}
	if err := shard.WithFile(f.Path, f.load); err != nil {
		return nil, grid.InFile(f.Path, err)
	}
	return f, nil
}

// load reads the file from where it lies on disk.
func (f *File) load(path string) (err error) {
	if array.IsFile(path) {
		return f.readArrays(path)
	}
	f.grid, err = grid.Read(path, f.layout.Var, f.layout.mentioned()...)
	return err
}

// Read reads a file without knowing the items, so the columns' names and looks must tell its layout.
func Read(path string, layout Layout) (*Records, error) {
	file, err := Open(table.File(path), layout)
	if err != nil {
		return nil, err
	}
	return file.Read(nil)
}

// Read returns scores, classes, distributions or comparisons, whichever the file holds. items may be nil.
func (f *File) Read(items *Matcher) (*Records, error) {
	r := f.reading(items)
	if err := r.read(); err != nil {
		return nil, grid.InFile(f.Path, err)
	}
	return r.out, nil
}

// Mentioned returns the names of the columns that the layout gives a role, and which are therefore no features.
// A column without a name is only that of the same table.
func (f *File) Mentioned(sameTable bool) (names []string) {
	l := f.layout
	for _, name := range slices.Concat(l.Values, l.Classes, []string{l.Rater, l.Trait}) {
		j, err := f.grid.Column(name)
		if name != "" && err == nil && (sameTable || !f.grid.IsUnnamed(j) && !sheet.IsDigits(f.grid.Names[j])) {
			names = append(names, f.grid.Names[j])
		}
	}
	return names
}

// Faces lists the different cells that name a numbered face in a photo.
func (f *File) Faces() []string { return facesIn(f.grid) }

// Has tells whether the table has a column of that name.
func (f *File) Has(column string) bool { return grid.IndexOfName(f.grid.Names, column) >= 0 }

func facesIn(g *grid.Grid) (names []string) {
	for _, row := range g.Body {
		for _, cell := range row.Cells {
			if filenames.PhotoOf(cell) != cell {
				names = append(names, cell)
			}
		}
	}
	return seq.Distinct(names)
}

// NamesItems tells whether the table says which item each row is about, and needs no ids from outside.
// Whole numbers count only under a name that says so, since ratings fit numbered items too. items may be nil.
func (f *File) NamesItems(items *Matcher) bool {
	r := f.reading(items)
	if r.NamingColumn() >= 0 || len(r.sides()) > 1 {
		return true
	} else if items == nil {
		return len(r.itemsByLooks()) > 0
	}
	isText := func(j int) bool { return r.Profiles[j].IsText() }
	return len(r.fits(strongWays, isText)) > 0 || !items.numbered() && r.surveyHeader() != nil
}

// readArrays lays the vectors that hold ratings side by side, and adds to the layout what their names say.
func (f *File) readArrays(path string) error {
	file, err := array.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	asked := slices.Concat(f.layout.Values, f.layout.Classes)
	vectors, err := ratedVectors(file.Arrays, asked, f.layout.Var)
	if err != nil {
		return err
	}
	others := seq.Filter(file.Arrays, func(a *array.Array) bool { return !slices.Contains(vectors, a) })
	ids, err := grid.IDArray(others, vectors[0].Len())
	if err != nil {
		return err
	}
	if len(asked) == 1 && vectors[0].Name == "" {
		vectors[0].Name = asked[0] // the array of a .npy file answers to any name
	}
	if f.grid, err = grid.OfArrays(ids, vectors); err != nil {
		return err
	}
	if ids != nil {
		f.layout.Items = f.grid.Names[:1]
	}
	if last := len(f.grid.Names) - 1; len(asked) == 0 {
		f.layout.Values = f.grid.Names[last:]
		// Whole numbers in "labels", or in MATLAB's "Y", are classes by convention.
		if f.grid.Profiles[last].IsWhole() && (f.grid.Roles[last] == grid.Label || f.grid.Names[last] == "Y") {
			f.layout.Classes = f.layout.Values
		}
	}
	return nil
}

// ratedVectors returns the arrays that were asked for, or else the one that holds ratings.
func ratedVectors(arrays []*array.Array, asked []string, variables string) (chosen []*array.Array, err error) {
	switch {
	case len(arrays) == 1:
		chosen = arrays
	case len(asked) > 0:
		chosen, err = grid.NamedArrays(arrays, asked)
	default:
		chosen = seq.Filter(arrays, func(a *array.Array) bool { return a.IsVector() && a.Len() > 1 })
		chosen = seq.Prefer(chosen, func(a *array.Array) bool {
			return grid.IndexOfName(grid.SplitNames(variables), a.Name) >= 0
		})
		chosen = seq.Prefer(chosen, func(a *array.Array) bool {
			return grid.RoleOf(a.Name).IsTarget() || grid.Key(a.Name) == "y"
		})
		chosen = seq.Prefer(chosen, func(a *array.Array) bool { return grid.RoleOf(a.Name) == grid.Unknown })
		if len(chosen) > 1 {
			const format = "the ratings could be %s: choose with Layout.Values NAME or Layout.Classes NAME"
			err = fmt.Errorf(format, grid.ListArrays(chosen))
		}
	}
	isUnlike := func(a *array.Array) bool { return !a.IsVector() || a.Len() != chosen[0].Len() }
	if err == nil && (len(chosen) == 0 || slices.ContainsFunc(chosen, isUnlike)) {
		err = fmt.Errorf("it needs a vector with one value for each item, and holds %s", grid.ListArrays(arrays))
	}
	return chosen, err
}
