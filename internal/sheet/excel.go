package sheet

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"facefold/internal/memory"
	"facefold/internal/must"
	"facefold/internal/seq"
)

const maxWorkbookBytes = 1 << 30 // unpacked

func openWorkbook(file *os.File) (*excelize.File, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("this is not a whole Excel workbook without a password (%w): save it again as .xlsx", err)
	}
	unpacked := 0.0
	for _, member := range archive.File {
		unpacked += float64(member.UncompressedSize64)
	}
	if unpacked > maxWorkbookBytes {
		return nil, fmt.Errorf("it unpacks to more than %d GiB, the limit: save it as CSV", maxWorkbookBytes>>30)
	}
	if err := memory.Check("unpacking the workbook", 3*unpacked); err != nil {
		return nil, err
	}
	// With the two limits equal, nothing is unpacked into temporary files.
	return excelize.OpenReader(file, excelize.Options{RawCellValue: true, UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes})
}

// openExcel reads the worksheet that was asked for, or else the one that looks most like data.
func (s *Sheet) openExcel(file *os.File, options Options) error {
	book, err := openWorkbook(file)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, book)
	tabs := book.GetSheetList()
	s.Worksheets = len(tabs)
	if at := slices.IndexFunc(tabs, func(tab string) bool { return strings.EqualFold(tab, options.Tab) }); at >= 0 {
		tabs = tabs[at : at+1]
	}
	if len(tabs) > 1 {
		tabs = likeliestTabs(book, tabs, options.IsName)
	}
	switch len(tabs) {
	case 0:
		return ErrEmpty
	case 1:
		return s.openTab(book, tabs[0])
	}
	return fmt.Errorf("the table could be on the worksheets %q: choose with FeatureOptions.Var NAME, or save that one alone", tabs)
}

func likeliestTabs(book *excelize.File, tabs []string, isName func(string) bool) (likeliest []string) {
	best := -1
	for _, tab := range tabs {
		var trial Sheet
		if visible, _ := book.GetSheetVisible(tab); !visible || trial.openTab(book, tab) != nil || trial.start(isName) != nil {
			continue
		}
		merit, _ := countNames(Row{Cells: trial.Header}, isName)
		photos, numbers := 0, 0
		for j := range trial.Width(trial.Sample) {
			if profile := trial.Profile(trial.Sample, j); profile.IsPhotos() {
				photos = 2
			} else if profile.IsNumeric() {
				numbers = 1
			}
		}
		if merit += photos + numbers; merit > best {
			best, likeliest = merit, nil
		}
		if merit == best {
			likeliest = append(likeliest, tab)
		}
	}
	return likeliest
}

func (s *Sheet) openTab(book *excelize.File, tab string) error {
	rows, err := book.Rows(tab)
	if err != nil {
		return err
	}
	stored, line := newStoredCells(book, tab), 0
	s.tab, s.next = tab, func() (Row, error) {
		if !rows.Next() {
			return Row{}, cmp.Or(rows.Error(), io.EOF)
		}
		line++
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		row := Row{Line: line, Cells: seq.Map(cells, func(cell string) string { return strings.Map(hideControls, cell) })}
		if len(cells) > 0 {
			s.extend(len(cells), line)
		}
		err = cmp.Or(err, stored.complete(&row))
		return row, err
	}
	return nil
}

func (s *Sheet) extend(columns, lines int) {
	s.extent.columns = max(s.extent.columns, columns)
	s.extent.lines = max(s.extent.lines, lines)
}

// editCell refuses a merged cell, since its value would go to another.
func (s *Sheet) editCell(book *excelize.File, edit Edit, column int, value any) error {
	cell, err := excelize.CoordinatesToCellName(column+1, edit.Line)
	if err != nil {
		return err
	}
	if formula, _ := book.GetCellFormula(s.tab, cell); formula != "" && edit.SpareFormulas { // an error means none
		const format = "the cell %s holds a formula: give the answers a column of their own, with Layout.Values NAME"
		return fmt.Errorf(format, cell)
	}
	merged, err := book.GetMergeCells(s.tab, true)
	for _, area := range merged {
		left, top, _ := excelize.CellNameToCoordinates(area.GetStartAxis())
		right, bottom, _ := excelize.CellNameToCoordinates(area.GetEndAxis())
		if left <= column+1 && column < right && top <= edit.Line && edit.Line <= bottom {
			return fmt.Errorf("the cell %s is merged with others: unmerge them", cell)
		}
	}
	return cmp.Or(err, book.SetCellValue(s.tab, cell, value))
}

// lastMergedLine returns 0 if no cells are merged.
func (s *Sheet) lastMergedLine(book *excelize.File) (last int) {
	merged, _ := book.GetMergeCells(s.tab, true) // editing a cell reports a damaged worksheet
	for _, area := range merged {
		_, bottom, _ := excelize.CellNameToCoordinates(area.GetEndAxis())
		last = max(last, bottom)
	}
	return last
}

// rewriteExcel keeps the workbook's other cells, worksheets and styles.
func (s *Sheet) rewriteExcel(w io.Writer, file *os.File, edits []Edit) error {
	book, err := openWorkbook(file)
	if err != nil {
		return err
	}
	defer book.Close()
	lastLine := max(s.extent.lines, s.HeaderLine, s.lastMergedLine(book))
	for _, edit := range edits { // a row that is to be removed is only emptied, or the formulas' ranges would shrink
		if edit.Line == 0 {
			lastLine++
			edit.Line = lastLine
		}
		for j, value := range edit.Cells {
			if err := s.editCell(book, edit, j, value); err != nil {
				return err
			}
		}
	}
	// The formulas' stored results are now out of date, and LibreOffice recalculates only those that are absent.
	if err = book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}); err == nil && s.canCalculate(book, lastLine) {
		err = book.UpdateLinkedValue()
	}
	if err != nil {
		return err
	}
	return book.Write(w)
}

// canCalculate tells whether the table could still be read without its formulas' stored results.
func (s *Sheet) canCalculate(book *excelize.File, lastLine int) bool {
	width := s.Width(s.Sample)
	for at := range lastLine * width {
		cell := must.Get(excelize.CoordinatesToCellName(1+at%width, min(1+at/width, excelize.TotalRows)))
		if formula, _ := book.GetCellFormula(s.tab, cell); formula != "" { // an error means that there is none
			if _, err := book.CalcCellValue(s.tab, cell); err != nil {
				return false
			}
		}
	}
	return true
}

// excelWriter streams a workbook of one worksheet.
type excelWriter struct {
	w      io.Writer
	book   *excelize.File
	stream *excelize.StreamWriter
	rows   int
}

func (e *excelWriter) start(columns []Column) (err error) {
	header := seq.Map(flatNames(columns), func(name string) Column { return Column{Text: []string{name}} })
	if len(header) > excelize.MaxColumns {
		return fmt.Errorf("a worksheet holds %d columns at most: write .parquet or .csv", excelize.MaxColumns)
	}
	if e.stream, err = e.book.NewStreamWriter("Sheet1"); err != nil {
		return err
	}
	return e.write(header)
}

func (e *excelWriter) write(columns []Column) error {
	if e.rows+columns[0].rows() > excelize.TotalRows {
		return fmt.Errorf("a worksheet holds %d rows at most: write .parquet or .csv", excelize.TotalRows)
	}
	var cells []any
	var err error
	for i := 0; i < columns[0].rows() && err == nil; i++ {
		cells, e.rows = cells[:0], e.rows+1
		eachCell(columns, i, func(text string) {
			if text == "" {
				cells = append(cells, nil)
			} else {
				cells = append(cells, strings.Map(showControls, text))
			}
		}, func(value float64, bits int) {
			switch {
			case math.IsNaN(value):
				cells = append(cells, nil)
			case bits == 32:
				cells = append(cells, float32(value))
			default:
				cells = append(cells, value)
			}
		})
		err = e.stream.SetRow(fmt.Sprint("A", e.rows), cells)
	}
	return err
}

// XML cannot hold most control characters, so a worksheet shows their pictures, as ␛.
var showControls, hideControls = controlPictures(0, '␀'), controlPictures('␀', 0)

func controlPictures(from, to rune) func(rune) rune {
	return func(r rune) rune {
		if code := r - from; 0 <= code && code < ' ' && !strings.ContainsRune("\t\n\r", code) {
			return to + code
		}
		return r
	}
}

func (e *excelWriter) finish() error { return errors.Join(e.stream.Flush(), e.book.Write(e.w)) }
