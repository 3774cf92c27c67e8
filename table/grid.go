package table

import (
	"fmt"
	"slices"
	"strconv"

	"facefold/internal/memory"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/table/internal/sheet"
)

// Limits on a table that is held as text: ratings, labels or names.
const maxRecords, maxCells = 20_000_000, 100_000_000

// grid is a table of text with what is known of each column.
type grid struct {
	*sheet.Sheet
	rows     []sheet.Row
	names    []string
	roles    []role
	profiles []sheet.Profile
	inMemory bool // there is no file to edit

	// A stacked table has a row for each cell of some columns of the file. These say which.
	stacked      bool
	stackedNames []string
	cellColumns  []int
}

func newGrid(file *sheet.Sheet, rows []sheet.Row) *grid {
	g := &grid{Sheet: file, names: seq.Tabulate(file.Width(rows), file.Name)}
	g.roles = seq.Map(g.names, roleOf)
	return g.withRows(rows)
}

// withRows returns the same columns with other rows.
func (g grid) withRows(rows []sheet.Row) *grid {
	g.rows, g.profiles = rows, make([]sheet.Profile, len(g.names))
	parallel.Range(len(g.names), 1+(1<<12)/(len(rows)+1), func(from, to int) {
		for j := from; j < to; j++ {
			g.profiles[j] = g.Profile(rows, j)
		}
	})
	return &g
}

// readGrid reads a whole table.
func readGrid(path string, options RatingOptions) (*grid, error) {
	file, err := sheet.Open(path, sheet.Options{IsName: headerTest(options.names()...), Tab: options.Var})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	width := file.Width(file.Sample)
	lines, bytes := file.Size()
	if err := checkGridSize(lines, width); err != nil {
		return nil, err
	}
	const bytesPerRow, bytesPerCell = 160, 32 // as text, and again as ratings
	if err := memory.Check(fmt.Sprintf("reading %d rows", lines), float64(bytes+lines*(bytesPerRow+width*bytesPerCell))); err != nil {
		return nil, err
	}
	var rows []sheet.Row
	for row, err := range file.Rows() {
		if err != nil {
			return nil, err
		}
		rows, width = append(rows, row), max(width, len(row.Cells), len(file.Header))
		if err := checkGridSize(len(rows), width); err != nil {
			return nil, err
		}
	}
	return newGrid(file, rows), nil
}

func checkGridSize(rows, width int) error {
	if rows > maxRecords || rows*width > maxCells {
		return fmt.Errorf("it has more than %d rows or %d cells, the limit", maxRecords, maxCells)
	}
	return nil
}

// where lists the columns that pass a test.
func (g *grid) where(test func(j int) bool) []int { return seq.Where(len(g.names), test) }

// first returns the first column that passes the earliest test that any passes, or -1.
func (g *grid) first(tests ...func(j int) bool) int {
	for _, test := range tests {
		for j := range g.names {
			if test(j) {
				return j
			}
		}
	}
	return -1
}

// is returns the test for having one of the roles.
func (g *grid) is(roles ...role) func(j int) bool {
	return func(j int) bool { return slices.Contains(roles, g.roles[j]) }
}

func (g *grid) isUnnamed(j int) bool { return j >= len(g.Header) || g.Header[j] == "" }

func (g *grid) isBlank(j int) bool { return g.isUnnamed(j) && g.profiles[j].Filled == 0 }

func (g *grid) filled() []int { return g.where(func(j int) bool { return !g.isBlank(j) }) }

func (g *grid) holdsPhotos(j int) bool { return g.profiles[j].IsPhotos() }

// isNumbers allows for a stray word, such as "Total".
func (g *grid) isNumbers(j int) bool {
	return g.profiles[j].Numbers > 0 && 10*g.profiles[j].Numbers >= 8*g.profiles[j].Filled
}

// isIndex recognises the row labels that a data frame writes.
func (g *grid) isIndex(j int) bool {
	return g.roles[j] == indexRole && (g.profiles[j].IsWhole() || g.profiles[j].IsText()) ||
		j == 0 && g.Header != nil && g.Header[0] == "" && g.profiles[0].Filled > 0
}

// counts tells whether a column counts the rows, from 0 or from 1.
func (g *grid) counts(j int) bool {
	start := 0
	for i, row := range g.rows {
		if i == 0 && row.Cell(j) == "1" {
			start = 1
		}
		if row.Cell(j) != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

// namingColumn returns the column that names the items by its name or by holding photos, or -1.
func (g *grid) namingColumn() int {
	named := func(j int) bool {
		p := g.profiles[j]
		return g.is(photoRole, idRole)(j) && (p.Filled > 0 || len(g.rows) == 0) && (p.IsText() || p.Whole == p.Numbers || key(g.names[j]) == "id")
	}
	photos := func(j int) bool { return g.profiles[j].IsPhotos() }
	return g.first(
		func(j int) bool { return named(j) && photos(j) },
		photos,
		func(j int) bool { return named(j) && g.roles[j] == photoRole },
		func(j int) bool { return named(j) && key(g.names[j]) == "id" && !g.counts(j) },
		func(j int) bool { return named(j) && g.profiles[j].IsText() },
		named,
	)
}

// column finds a column by its name, or by its number counted from 1.
func (g *grid) column(name string) (int, error) {
	if j := indexOfName(g.names, name); j >= 0 {
		if slices.Contains(g.names[j+1:], g.names[j]) {
			return 0, fmt.Errorf("two columns are named %q: rename one, or give its number", name)
		}
		return j, nil
	}
	for _, title := range slices.Backward(g.Titles) { // a header of several rows
		if j := indexOfName(title.Cells, name); j >= 0 && j < len(g.names) && len(title.Cells) > 1 && !sheet.IsDigits(name) {
			return j, nil
		}
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(g.names) {
		return number - 1, nil
	}
	return 0, fmt.Errorf("it has no column %q, only %s", name, quoted(g.names))
}

func (g *grid) namesOf(columns []int) []string { return seq.At(g.names, columns) }

func (g *grid) cells(j int) []string {
	return seq.Map(g.rows, func(row sheet.Row) string { return row.Cell(j) })
}

// optional returns nil for the column -1.
func (g *grid) optional(j int) []string {
	if j < 0 {
		return nil
	}
	return g.cells(j)
}
