// Package grid holds a table as text, with what its columns' names and cells say of them.
package grid

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"facefold/internal/memory"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
)

// Limits on a table that is held as text: ratings, labels or names.
const (
	MaxRows  = 20_000_000
	maxCells = 100_000_000
)

// Grid is a table of text with what is known of each column.
type Grid struct {
	*sheet.Sheet
	// Body is the rows below the header.
	Body     []sheet.Row
	Names    []string
	Roles    []Role
	Profiles []sheet.Profile
	// InMemory is set if there is no file to edit.
	InMemory bool
}

// New takes over the rows.
func New(file *sheet.Sheet, rows []sheet.Row) *Grid {
	g := &Grid{Sheet: file, Names: seq.Tabulate(file.Width(rows), file.Name)}
	g.Roles = seq.Map(g.Names, RoleOf)
	return g.WithRows(rows)
}

// WithRows returns the same columns with other rows.
func (g Grid) WithRows(rows []sheet.Row) *Grid {
	g.Body, g.Profiles = rows, make([]sheet.Profile, len(g.Names))
	parallel.Range(len(g.Names), 1+(1<<12)/(len(rows)+1), func(from, to int) {
		for j := from; j < to; j++ {
			g.Profiles[j] = g.Profile(rows, j)
		}
	})
	return &g
}

// Read reads a whole table. The names are those of columns that the caller expects, and tab that of a worksheet.
func Read(path, tab string, names ...string) (*Grid, error) {
	file, err := sheet.Open(path, sheet.Options{IsName: HeaderTest(names...), Tab: tab})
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
	needed := float64(bytes + lines*(bytesPerRow+width*bytesPerCell))
	if err := memory.Check(fmt.Sprintf("reading %d rows", lines), needed); err != nil {
		return nil, err
	}
	rows := make([]sheet.Row, 0, max(lines, 0))
	for row, err := range file.Rows() {
		if err != nil {
			return nil, err
		}
		rows, width = append(rows, row), max(width, len(row.Cells), len(file.Header))
		if err := checkGridSize(len(rows), width); err != nil {
			return nil, err
		}
	}
	return New(file, rows), nil
}

func checkGridSize(rows, width int) error {
	if rows > MaxRows || rows*width > maxCells {
		return fmt.Errorf("it has more than %d rows or %d cells, the limit", MaxRows, maxCells)
	}
	return nil
}

// Where lists the columns that pass a test.
func (g *Grid) Where(test func(j int) bool) []int { return seq.Where(len(g.Names), test) }

// First returns the first column that passes the earliest test that any passes, or -1.
func (g *Grid) First(tests ...func(j int) bool) int {
	for _, test := range tests {
		for j := range g.Names {
			if test(j) {
				return j
			}
		}
	}
	return -1
}

// Is returns the test for having one of the roles.
func (g *Grid) Is(roles ...Role) func(j int) bool {
	return func(j int) bool { return slices.Contains(roles, g.Roles[j]) }
}

// IsUnnamed tells whether a column has no heading.
func (g *Grid) IsUnnamed(j int) bool { return j >= len(g.Header) || g.Header[j] == "" }

// IsBlank tells whether a column has neither a heading nor a cell.
func (g *Grid) IsBlank(j int) bool { return g.IsUnnamed(j) && g.Profiles[j].Filled == 0 }

// Filled lists the columns that are not blank.
func (g *Grid) Filled() []int { return g.Where(func(j int) bool { return !g.IsBlank(j) }) }

// HoldsPhotos tells whether most cells are names of photos.
func (g *Grid) HoldsPhotos(j int) bool { return g.Profiles[j].IsPhotos() }

// HoldsDates goes by the first row.
func (g *Grid) HoldsDates(j int) bool { return len(g.Body) > 0 && date.MatchString(g.Body[0].Cell(j)) }

// IsNumbers allows for a stray word, such as "Total".
func (g *Grid) IsNumbers(j int) bool {
	return g.Profiles[j].Numbers > 0 && 10*g.Profiles[j].Numbers >= 8*g.Profiles[j].Filled
}

// IsIndex recognises the row labels that a data frame writes.
func (g *Grid) IsIndex(j int) bool {
	return g.Roles[j] == Index && (g.Profiles[j].IsWhole() || g.Profiles[j].IsText()) ||
		j == 0 && g.Header != nil && g.Header[0] == "" && g.Profiles[0].Filled > 0
}

// Counts tells whether a column counts the rows, from 0 or from 1.
func (g *Grid) Counts(j int) bool {
	start := 0
	for i, row := range g.Body {
		if i == 0 && row.Cell(j) == "1" {
			start = 1
		}
		if row.Cell(j) != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

// NamingColumn returns the column that names the items by its name or by holding photos, or -1.
func (g *Grid) NamingColumn() int {
	named := func(j int) bool {
		p := g.Profiles[j]
		holdsNames := p.IsText() || p.Whole == p.Numbers || Key(g.Names[j]) == "id"
		return g.Is(Photo, ID)(j) && (p.Filled > 0 || len(g.Body) == 0) && holdsNames
	}
	photos := func(j int) bool { return g.Profiles[j].IsPhotos() }
	return g.First(
		func(j int) bool { return named(j) && photos(j) },
		photos,
		func(j int) bool { return named(j) && g.Roles[j] == Photo },
		func(j int) bool { return named(j) && Key(g.Names[j]) == "id" && !g.Counts(j) },
		func(j int) bool { return named(j) && g.Profiles[j].IsText() },
		named,
	)
}

// Column finds a column by its name, or by its number counted from 1.
func (g *Grid) Column(name string) (int, error) {
	if j := IndexOfName(g.Names, name); j >= 0 {
		if slices.Contains(g.Names[j+1:], g.Names[j]) {
			return 0, fmt.Errorf("two columns are named %q: rename one, or give its number", name)
		}
		return j, nil
	}
	for _, title := range slices.Backward(g.Titles) { // a header of several rows
		if j := IndexOfName(title.Cells, name); j >= 0 && j < len(g.Names) && len(title.Cells) > 1 && !sheet.IsDigits(name) {
			return j, nil
		}
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(g.Names) {
		return number - 1, nil
	}
	return 0, fmt.Errorf("it has no column %q, only %s", name, words.Some(g.Names))
}

// NamesOf returns the names of some columns.
func (g *Grid) NamesOf(columns []int) []string { return seq.At(g.Names, columns) }

// Cells returns a column of the body.
func (g *Grid) Cells(j int) []string {
	return seq.Map(g.Body, func(row sheet.Row) string { return row.Cell(j) })
}

// Optional returns nil for the column -1.
func (g *Grid) Optional(j int) []string {
	if j < 0 {
		return nil
	}
	return g.Cells(j)
}

// Under returns the table below one of its first rows, with that as its header.
func (g *Grid) Under(header sheet.Row) *Grid {
	file := *g.Sheet
	file.Header, file.HeaderLine = seq.Map(header.Cells, strings.TrimSpace), header.Line
	isBelow := func(row sheet.Row) bool { return row.Line > header.Line }
	return New(&file, seq.Filter(slices.Concat(g.Titles, g.Body), isBelow))
}

// NumberAt returns the number in a cell, or NaN for a gap.
func (g *Grid) NumberAt(row sheet.Row, j int) (float64, error) {
	value, ok := g.Number(row.Cell(j))
	if !ok {
		return math.NaN(), NotANumber(row.Line, g.Names[j], row.Cell(j))
	}
	return value, nil
}

var date = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

// NotANumber is the error for such a cell.
func NotANumber(line int, column, cell string) error {
	advice := "correct it"
	if date.MatchString(cell) {
		advice = "it is a date, as a spreadsheet makes of 4.5 or 4/5: format the cell as a number, and type it again"
	} else if strings.ContainsAny(cell, ",. \u00a0\u202f") && strings.Trim(cell, "0123456789-,. \u00a0\u202f") == "" {
		advice = "write it with one kind of decimal mark, and none between thousands"
	}
	return fmt.Errorf("row %d, %q: %.80q is not a number: %s", line, column, cell, advice)
}

// IsNumber is true of a gap too.
func (g *Grid) IsNumber(cell string) bool {
	_, ok := g.Number(cell)
	return ok
}
