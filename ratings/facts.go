package ratings

import (
	"errors"
	"fmt"
	"slices"

	"facefold/internal/filenames"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
)

// Facts is a table whose rows have been matched to items, and whose columns are read as they are asked for.
// An item may have several rows.
type Facts struct {
	// IDs has the item of each row.
	IDs []string
	// Unmatched lists the rows that name no item.
	Unmatched []string

	path    string
	reading *reading
}

// ColumnNames lists the table's columns.
func (f *File) ColumnNames() []string { return f.grid.NamesOf(f.grid.Filled()) }

// Facts matches the rows to some items. The values in missing count as gaps.
func (f *File) Facts(items *Matcher, missing []string) (*Facts, error) {
	plain := f.namingByID()
	plain.layout.Missing = missing
	facts := &Facts{path: f.Path}
	_, err := plain.readEach(items, func(r *reading, ids []string) error {
		facts.IDs, facts.reading = ids, r
		facts.Unmatched = seq.Map(r.strays, stray.String)
		return nil
	})
	return facts, err
}

// namingByID returns a copy that, if it is a result, names its photos in id.
// Looking for names in its other columns would index the items in every way.
func (f *File) namingByID() *File {
	named := *f
	if f.layout.Items == nil && f.layout.Name == "" && f.isResultOfPhotos() {
		named.layout.Items = f.grid.Names[:1]
	}
	return &named
}

func (f *File) isResultOfPhotos() bool {
	if len(f.grid.Body) == 0 || f.grid.Names[0] != "id" || !f.Has(grid.FingerprintColumn) {
		return false
	}
	return filenames.PhotoExtension(filenames.PhotoOf(f.grid.Body[0].Cell(0))) != ""
}

// Fact is a column of [Facts], with an entry for each row.
type Fact struct {
	Column
	// IsWhole is set for numbers that are all whole.
	IsWhole bool
	// Doubt, unless nil, says why the column must not be used as a measure, though it looks like one.
	Doubt error
}

// Column reads one column: as numbers if it has only those, and else as text.
func (f *Facts) Column(name string) (Fact, error) {
	r := f.reading
	j, err := r.Column(name)
	if err != nil {
		return Fact{}, grid.InFile(f.path, err)
	}
	var doubt error
	if r.Profiles[j].IsNumeric() && grid.Key(name) != "person" && !r.holdsCodes(j) {
		numbers, err := r.readMeasure(j)
		doubt = grid.InFile(f.path, err)
		if numbers.Values != nil {
			return Fact{Column: numbers, IsWhole: r.Profiles[j].IsWhole(), Doubt: doubt}, nil
		}
	}
	texts, err := r.readColumn(j, true)
	return Fact{Column: texts, Doubt: doubt}, grid.InFile(f.path, err)
}

// holdsCodes tells whether digits would lose something as numbers: a leading 0, or the end of a long id.
func (r *reading) holdsCodes(j int) bool {
	const exactDigits = 15
	return slices.ContainsFunc(r.Body, func(row sheet.Row) bool {
		cell := row.Cell(j)
		return len(cell) > 1 && (cell[0] == '0' || len(cell) > exactDigits) && sheet.IsDigits(cell)
	})
}

// readMeasure reads a column of numbers. If one looks like a code for unknown, it returns them with an error.
func (r *reading) readMeasure(j int) (Column, error) {
	numbers, err := r.readColumn(j, false)
	if cause := errors.Unwrap(err); cause != nil {
		return Column{}, fmt.Errorf("%w (or, if it means unknown, pass Layout.Missing)", cause)
	} else if err != nil {
		return Column{}, err
	}
	// The missing values may be meant for the ratings, so only NA among them says that there is no code.
	if at := findCode(numbers.Values); at >= 0 && !slices.ContainsFunc(r.asked.Missing, sheet.IsGap) {
		const format = "row %[1]d, %[2]q: %[3]v lies far outside the other values: " +
			"pass Layout.Missing=%[3]v if it means unknown, or Layout.Missing NA if it is a value"
		return numbers, fmt.Errorf(format, r.Body[at].Line, numbers.Name, numbers.Values[at])
	}
	return numbers, nil
}
