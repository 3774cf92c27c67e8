// Package sheet reads and writes files of rows and cells: delimited text, Excel
// workbooks, JSON Lines and Parquet. It finds the header and reads numbers as
// people write them; what the columns mean is left to its caller.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"facefold/internal/atomicfile"
)

// Limits on what is read.
const (
	MaxColumns   = 1 << 20
	maxLineBytes = 64 << 20
)

// Enough rows to tell a header from data, unless they are very wide.
const sampleRows, sampleCells = 64, 1 << 20

// ErrEmpty is the cause of the error for a file with nothing in it.
var ErrEmpty = errors.New("the file is empty")

// Row is a row with at least one filled cell.
type Row struct {
	Line  int // its place in the file, from 1
	Cells []string

	width int // with the empty cells at its end
}

// Cell returns the cell in a column, or "" if the row has none there.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Sheet is an open table.
type Sheet struct {
	// ExactRows counts the rows, empty ones too, in a format that states it.
	ExactRows int
	// Header is nil if the columns have no names. A list is spread over the
	// columns name[0], name[1]..., and in JSON Lines any row may add columns.
	Header []string
	// HeaderLine is the line before the first one that can hold data.
	HeaderLine int
	// Titles holds the rows above the data, the header among them.
	Titles []Row
	// Sample holds the first rows of data.
	Sample []Row
	// Worksheets counts those of a workbook.
	Worksheets int

	next         func() (Row, error) // ends with io.EOF
	path         string
	closers      []io.Closer
	named        bool // the format itself names the columns
	separator    byte
	tab          string // the worksheet in use
	decimalComma bool
	headerWidth  int
	classes      map[string][]string
	// extent is how far a worksheet is in use, with the formulas and merged cells that show nothing.
	extent struct{ columns, lines int }
}

// Options help to find the table in a file.
type Options struct {
	// IsName tells whether a cell is a column name that the caller knows.
	IsName func(cell string) bool
	// Tab is the worksheet to read, if a workbook has one of that name.
	Tab string
}

// Open reads a table up to its first rows.
func Open(path string, options Options) (*Sheet, error) {
	file, err := atomicfile.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Sheet{path: path, closers: []io.Closer{file}}
	switch format := FormatOf(path); format {
	case Excel:
		err = s.openExcel(file, options)
	case JSONLines:
		s.openJSONLines(file)
	case JSON:
		err = s.openJSON(file)
	case Parquet:
		err = s.openParquet(file)
	default:
		err = s.openText(file, format)
	}
	if err == nil {
		err = s.start(options.IsName)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the file.
func (s *Sheet) Close() {
	for _, closer := range s.closers {
		_ = closer.Close() // nothing was written
	}
}

func (s *Sheet) start(isName func(string) bool) (err error) {
	if s.Sample, err = s.readSample(); err != nil {
		return err
	}
	if len(s.Sample) == 0 && s.Header == nil {
		return ErrEmpty
	}
	if s.named {
		return nil
	}
	s.decimalComma = s.separator != 0 && usesDecimalComma(s.Sample, s.separator)
	return s.findHeader(isName)
}

func (s *Sheet) readSample() (sample []Row, err error) {
	for cells := 0; len(sample) < sampleRows && (cells < sampleCells || len(sample) < 4); {
		row, err := s.nextFilled()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		sample, cells = append(sample, row), cells+len(row.Cells)
	}
	return sample, nil
}

// nextFilled returns the next row that is not empty, less its trailing empty cells.
func (s *Sheet) nextFilled() (Row, error) {
	for {
		row, err := s.next()
		if err != nil {
			return Row{}, err
		}
		row.width = len(row.Cells)
		for len(row.Cells) > 0 && strings.TrimSpace(row.Cells[len(row.Cells)-1]) == "" {
			row.Cells = row.Cells[:len(row.Cells)-1]
		}
		if len(row.Cells) > MaxColumns {
			return Row{}, tooWide(row.Line)
		}
		if len(row.Cells) > 0 {
			return row, nil
		}
	}
}

func tooWide(line int) error {
	return fmt.Errorf("row %d has more than %d columns, the limit", line, MaxColumns)
}

// Rows yields the rows of data, the sample first. It can be used once.
func (s *Sheet) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for i := 0; ; i++ {
			var row Row
			var err error
			if i < len(s.Sample) {
				row = s.Sample[i]
			} else if row, err = s.nextFilled(); errors.Is(err, io.EOF) {
				return
			}
			// Most often this is a decimal comma, or a comma in a name, that split a cell in two.
			// A header line with as many cells only leaves some columns without a name.
			isLonger := len(row.Cells) > len(s.Header) && row.width != s.headerWidth
			if s.separator != 0 && s.Header != nil && isLonger {
				err = fmt.Errorf("row %d has %d cells but the header names %d: name every column, and put quotes around a value that contains %q",
					row.Line, len(row.Cells), len(s.Header), s.separator)
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// Size tells, where that is quick to learn, about how many rows a large table
// has and how many bytes of text. It returns zeros otherwise.
func (s *Sheet) Size() (rows, size int) {
	const large, mostCounted = 1 << 20, 1 << 29
	format := FormatOf(s.path)
	info, err := os.Stat(s.path)
	if err != nil || info.Size() < large || format == Excel || format == Parquet {
		return s.ExactRows, 0
	}
	file, err := atomicfile.Open(s.path)
	if err != nil {
		return 0, 0
	}
	defer file.Close()
	counted := 0
	for buffer := make([]byte, large); err == nil && counted < mostCounted; {
		var n int
		n, err = file.Read(buffer)
		rows, counted = rows+bytes.Count(buffer[:n], []byte{'\n'}), counted+n
	}
	return int(float64(rows) * float64(info.Size()) / float64(max(counted, 1))), int(info.Size())
}

// Width returns the number of columns that the header and the rows span.
func (s *Sheet) Width(rows []Row) int {
	width := max(len(s.Header), s.extent.columns)
	for _, row := range rows {
		width = max(width, len(row.Cells))
	}
	return width
}

// Name returns a column's name, or "column N", counted from 1, if it has none.
func (s *Sheet) Name(column int) string {
	if column < len(s.Header) && s.Header[column] != "" {
		return s.Header[column]
	}
	return fmt.Sprint("column ", column+1)
}

// Element returns the name of the column that holds one element of a list.
func Element(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index) }

// ListOf undoes [Element]. It returns "" for any other name.
func ListOf(name string) string {
	open := strings.LastIndexByte(name, '[')
	if open < 1 || !strings.HasSuffix(name, "]") || !IsDigits(name[open+1:len(name)-1]) {
		return ""
	}
	return name[:open]
}

// fields gives a column to each value of a format that names its values row by row.
type fields struct {
	sheet   *Sheet
	scalars map[string]int
	lists   map[string][]int
}

func (s *Sheet) newFields() *fields {
	s.named = true
	return &fields{sheet: s, scalars: map[string]int{}, lists: map[string][]int{}}
}

func (f *fields) add(name string) int {
	f.sheet.Header = append(f.sheet.Header, name)
	return len(f.sheet.Header) - 1
}

func (f *fields) scalar(name string) int {
	if _, known := f.scalars[name]; !known {
		f.scalars[name] = f.add(name)
	}
	return f.scalars[name]
}

// element must be asked for a list's elements in order.
func (f *fields) element(list string, index int) int {
	columns := f.lists[list]
	if index == len(columns) {
		columns = append(columns, f.add(Element(list, index)))
		f.lists[list] = columns
	}
	return columns[index]
}

func (r *Row) set(column int, cell string) {
	for len(r.Cells) <= column {
		r.Cells = append(r.Cells, "")
	}
	r.Cells[column] = cell
}

// Format is a way of storing a table.
type Format int

// The formats. A file of unknown format is read as text.
const (
	Unknown Format = iota
	CSV
	TSV
	Text
	Excel
	JSONLines
	JSON // an array of objects, which is only read
	Parquet
)

// FormatOf returns the format that a file's extension names.
func FormatOf(path string) Format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv", "":
		return CSV
	case ".tsv", ".tab":
		return TSV
	case ".txt":
		return Text
	case ".xlsx", ".xlsm":
		return Excel
	case ".jsonl", ".ndjson":
		return JSONLines
	case ".json":
		return JSON
	case ".parquet", ".pq":
		return Parquet
	}
	return Unknown
}

func (f Format) separator() byte {
	if f == TSV || f == Text {
		return '\t'
	}
	return ','
}
