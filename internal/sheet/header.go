package sheet

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"facefold/internal/seq"
)

// maxTitleRows is how far down a header is looked for.
const maxTitleRows = 30

// findHeader takes the header, and any title above it, off the sample.
func (s *Sheet) findHeader(isName func(string) bool) error {
	top := s.Sample[:min(len(s.Sample), maxTitleRows)]
	body := s.Sample[len(s.Sample)/2:]
	columns := seq.Tabulate(s.Width(body), func(j int) Profile { return s.Profile(body, j) })
	if slices.Equal(top[0].Cells, []string{"0", "1"}) && len(columns) == 2 && columns[0].IsNumeric() && !columns[0].IsWhole() {
		return fmt.Errorf(`row %d, "0,1", may be a header or data: name the columns, such as "x,y"`, top[0].Line)
	}

	header, titles := s.pickHeader(top, columns, isName)
	if header >= 0 {
		s.headerWidth = top[header].width
		s.Header = seq.Map(top[header].Cells, func(name string) string { return strings.TrimSpace(strings.TrimPrefix(name, "# ")) })
	}
	if titles > 0 {
		s.HeaderLine, s.Titles, s.Sample = top[titles-1].Line, s.Sample[:titles], s.Sample[titles:]
	}
	// R and some published lists leave the column of names out of the header. Between commas, a decimal one would look the same.
	isLonger := func(row Row) bool { return len(row.Cells) == len(s.Header)+1 && row.width > s.headerWidth }
	if header >= 0 && s.separator != ',' && s.separator != 0 && columns[0].IsText() && len(seq.Filter(s.Sample, isLonger)) == len(s.Sample) && len(s.Sample) > 0 {
		s.Header = slices.Insert(s.Header, 0, "")
	}
	return nil
}

// pickHeader returns the row that is most like a header, or -1, and the number of rows before the data.
func (s *Sheet) pickHeader(top []Row, columns []Profile, isName func(string) bool) (header, titles int) {
	header = -1
	bestNames, bestFilled, inTitle := 0, 0, true
	for i, row := range top {
		if slices.ContainsFunc(row.Cells, isPhoto) {
			break
		}
		names, filled := countNames(row, isName)
		numbered := header < 0 && numbersItsColumns(row, columns)
		named := names >= 2 || names == 1 && header < 0
		if inTitle = inTitle && (named || numbered || !s.isData(row, columns)); inTitle {
			titles = i + 1
		}
		couldBe := inTitle && (names > 0 || numbered || 2*filled > len(columns))
		// Below what looks like data, such as "Rows, 4", it takes two known names.
		couldBe = couldBe || names >= 2 && bestNames < 2
		if couldBe && cmp.Or(names-bestNames, filled-bestFilled) >= 0 {
			header, bestNames, bestFilled = i, names, filled
		}
		if bestNames >= 2 && bestFilled >= len(columns) {
			break
		}
	}
	if header >= 0 {
		titles = header + 1
	}
	return header, titles
}

// countNames counts the known names in a row, up to two, and its filled cells.
func countNames(row Row, isName func(string) bool) (names, filled int) {
	for _, cell := range row.Cells {
		if !IsGap(cell) {
			filled++
			if isName(cell) {
				names++
			}
		}
	}
	return min(names, 2), filled
}

// isData tells whether a row looks like the body of the table.
func (s *Sheet) isData(row Row, columns []Profile) bool {
	if strings.HasPrefix(row.Cells[0], "# ") {
		return false
	}
	last := s.Sample[len(s.Sample)-1]
	alone := len(row.Cells) == 1 && len(columns) > 1
	numbers, words, missesPhoto := 0, 0, false
	for j, column := range columns {
		cell := strings.TrimSpace(row.Cell(j))
		value, isNumber := s.Number(cell)
		switch {
		case math.IsNaN(value):
		case column.IsNumeric() && (isNumber || len(cell) <= 5 && IsDigits(cell[:1])): // a typo, and not a name
			numbers++
		case column.IsNumeric():
			words++
		case sameSeries(cell, last.Cell(j)):
			return true // even with a typo in its number
		case column.IsPhotos():
			missesPhoto = true
		}
	}
	if numbers > 0 {
		return true
	}
	return words == 0 && !missesPhoto && !alone
}

// sameSeries tells whether two names differ only in their digits, as img7 and img12 do.
func sameSeries(a, b string) bool {
	letters := func(name string) string { return strings.Join(strings.FieldsFunc(name, isDigit), "") }
	return a != b && letters(a) != a && letters(a) == letters(b)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// numbersItsColumns recognises the header that a data frame gets by default:
// 0, 1, 2..., perhaps after the empty name of its index.
func numbersItsColumns(row Row, columns []Profile) bool {
	cells := row.Cells
	if len(cells) != len(columns) {
		return false
	}
	first, indexed := 0, cells[0] == "" && columns[0].Filled > 0 || columns[0].IsPhotos() && len(cells) > 2
	if indexed {
		if cells = cells[1:]; columns[0].IsPhotos() && len(cells) > 1 && cells[0] == "1" {
			first = 1 // the levels of a distribution
		}
	}
	for j, cell := range cells {
		if cell != strconv.Itoa(first+j) {
			return false
		}
	}
	return indexed || len(cells) > 4 || len(cells) > 1 && !columns[0].IsWhole()
}
