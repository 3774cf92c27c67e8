package sheet

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"facefold/internal/must"
)

// storedCells turns what a worksheet stores into what it shows. Looking up
// single cells loads the whole worksheet, so each kind is looked for first.
type storedCells struct {
	book        *excelize.File
	tab         string
	dateStyles  map[int]bool
	hasFormulas bool           // that were saved without a value
	merged      map[int][]cell // by row, the cells that continue one above
}

type cell struct {
	column int
	text   string
}

var (
	unsavedFormula = regexp.MustCompile(`</(\w+:)?f>(</(\w+:)?c>|<(\w+:)?v ?/>|<(\w+:)?v></)`)
	// literals are the parts of a number format that are not codes.
	literals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|\\.|(?i)general`)
)

func newStoredCells(book *excelize.File, tab string) *storedCells {
	c := &storedCells{book: book, tab: tab, dateStyles: map[int]bool{}, merged: map[int][]cell{}}
	hasMerged := false
	book.Pkg.Range(func(name, content any) bool {
		if xml, _ := content.([]byte); strings.Contains(fmt.Sprint(name), "worksheets/") {
			hasMerged = hasMerged || bytes.Contains(xml, []byte("mergeCell "))
			c.hasFormulas = c.hasFormulas || bytes.Contains(xml, []byte("f>")) && unsavedFormula.Match(xml)
		}
		return true
	})
	for number := 0; ; number++ {
		style, err := book.GetStyle(number)
		if err != nil {
			break
		} else if isDate(style) {
			c.dateStyles[number] = true
		}
	}
	if hasMerged {
		c.findMerged()
	}
	return c
}

// isDate knows the built-in formats by their numbers in ECMA-376, 18.8.30.
func isDate(style *excelize.Style) bool {
	if style.CustomNumFmt != nil {
		return strings.ContainsAny(literals.ReplaceAllString(*style.CustomNumFmt, ""), "dmyhDMYH")
	}
	number := style.NumFmt
	return 14 <= number && number <= 22 || 27 <= number && number <= 36 || 45 <= number && number <= 47 || 50 <= number && number <= 58
}

// findMerged repeats a merged cell down its rows, as pandas means it. Across columns it is a title.
func (c *storedCells) findMerged() {
	const mostCells = 1 << 22
	ranges, _ := c.book.GetMergeCells(c.tab, true) // the rows report a damaged worksheet
	count := 0
	for _, merged := range ranges {
		column, top, _ := excelize.CellNameToCoordinates(merged.GetStartAxis())
		_, bottom, _ := excelize.CellNameToCoordinates(merged.GetEndAxis())
		text, _ := c.book.GetCellValue(c.tab, merged.GetStartAxis(), excelize.Options{RawCellValue: true})
		for row := top + 1; row <= bottom && column > 0 && count < mostCells; row, count = row+1, count+1 {
			c.merged[row] = append(c.merged[row], cell{column - 1, text})
		}
	}
}

func (c *storedCells) complete(row *Row) error {
	for j := 0; j < len(row.Cells) && (c.hasFormulas || len(c.dateStyles) > 0); j++ {
		name := must.Get(excelize.CoordinatesToCellName(j+1, min(row.Line, excelize.TotalRows)))
		if row.Cells[j] == "" && c.hasFormulas {
			var err error
			if row.Cells[j], err = c.book.CalcCellValue(c.tab, name, excelize.Options{RawCellValue: true}); err != nil && !strings.HasPrefix(err.Error(), "#") {
				return fmt.Errorf("the cell %s has a formula with no saved value (%w): open the workbook in a spreadsheet, and save it", name, err)
			}
		} else if serial, err := strconv.ParseFloat(row.Cells[j], 64); err == nil && len(c.dateStyles) > 0 {
			style, _ := c.book.GetCellStyle(c.tab, name) // the default is no date
			if day, err := excelize.ExcelDateToTime(serial, false); err == nil && c.dateStyles[style] {
				row.Cells[j] = strings.TrimSuffix(day.Format("2006-01-02 15:04:05"), " 00:00:00")
			}
		}
	}
	for _, merged := range c.merged[row.Line] {
		if len(row.Cells) > 0 {
			row.set(merged.column, merged.text)
		}
	}
	return nil
}
