package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/array"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
)

// ReadHeader returns the names of a table's columns, or of a file's arrays.
// It is an error if the first rows have cells beyond them,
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
	file, err := sheet.Open(path, sheet.Options{IsName: grid.HeaderTest()})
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
	content := source.Content()
	g, err := content.namesGrid()
	if err != nil {
		return nil, grid.InFile(content.Name, err)
	}
	names, err := readNames(g)
	if err == nil && len(names) == 0 {
		err = errors.New("it lists no names")
	}
	return names, grid.InFile(content.Name, err)
}

// namesGrid takes the array of ids from a file of arrays.
func (m Memory) namesGrid() (*grid.Grid, error) {
	if !m.IsFile() {
		return m.Grid(), nil
	} else if !array.IsFile(m.Name) {
		return grid.Read(m.Name, "")
	}
	file, err := array.Open(m.Name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	vectors := seq.Filter(file.Arrays, (*array.Array).IsVector)
	vectors = seq.Prefer(vectors, func(a *array.Array) bool {
		return grid.RoleOf(a.Name) == grid.ID || grid.RoleOf(a.Name) == grid.Photo
	})
	if len(vectors) != 1 {
		return nil, fmt.Errorf("it needs one vector of names, and holds %s", grid.ListArrays(file.Arrays))
	}
	return grid.OfArrays(nil, vectors)
}

func readNames(g *grid.Grid) ([]string, error) {
	j := g.NamingColumn()
	if j < 0 {
		isText := func(j int) bool { return !g.IsIndex(j) && g.Profiles[j].IsText() && g.IsIndex(0) }
		j = g.First(isText, func(j int) bool { return !g.IsBlank(j) })
	}
	names := g.Cells(j)
	if i := slices.IndexFunc(names, func(name string) bool { return strings.TrimSpace(name) == "" }); i >= 0 {
		return nil, fmt.Errorf("row %d has no name", g.Body[i].Line)
	}
	return names, nil
}
