package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"facefold/internal/atomicfile"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
)

// Lines is a CSV file with one record a line. Each line is read by itself, so a
// damaged one spoils no other, and each that is not replaced is written back as it was.
type Lines struct {
	Header  []string
	Records []Line

	above []string // the lines before the header
	comma rune
}

// Line is one record.
type Line struct {
	// Number counts the file's lines from 1. It is 0 for a new record.
	Number int
	// Cells is nil if the line is empty or damaged.
	Cells []string
	// Damage says why it cannot be read, or is nil.
	Damage error

	text string
}

// maxLinesSize is room for tens of millions of records.
const maxLinesSize = 2 << 30

// ReadLines takes the first line that has one of the usual or the other columns for the header.
// A file that is missing or empty has the usual columns, and no records.
func ReadLines(path string, columns []string, others ...string) (*Lines, error) {
	texts, err := readTextLines(path)
	if err != nil {
		return nil, grid.InFile(path, err)
	}
	l := &Lines{comma: ','}
	for i, text := range texts {
		switch {
		case l.Header != nil:
			l.Records = append(l.Records, l.parse(i+1, text))
		case !l.takeHeader(text, slices.Concat(columns, others)):
			l.above = append(l.above, text)
		}
	}
	if l.Header != nil {
		return l, nil
	}
	if strings.TrimSpace(strings.Join(texts, "")) != "" {
		return nil, fmt.Errorf("%s has no header: put %q in its first line", path, strings.Join(columns, ","))
	}
	return &Lines{Header: slices.Clone(columns), comma: ','}, nil
}

func readTextLines(path string) ([]string, error) {
	file, err := atomicfile.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxLinesSize {
		return nil, errors.New("it is larger than 2 GiB, the limit")
	}
	content, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n"), err
}

// takeHeader also settles the separator.
func (l *Lines) takeHeader(text string, columns []string) bool {
	for _, comma := range ",;\t" {
		cells, err := splitLine(text, comma)
		isKnown := func(name string) bool { return grid.IndexOfName(cells, name) >= 0 }
		if err == nil && len(cells) > 1 && slices.ContainsFunc(columns, isKnown) {
			l.Header, l.comma = seq.Map(cells, strings.TrimSpace), comma
			return true
		}
	}
	return false
}

func splitLine(text string, comma rune) ([]string, error) {
	if !strings.Contains(text, `"`) { // a reader for each line would take most of the time
		return strings.Split(text, string(comma)), nil
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = comma
	return reader.Read()
}

func (l *Lines) parse(number int, text string) Line {
	line := Line{Number: number, text: text}
	cells, err := splitLine(text, l.comma)
	switch {
	case err != nil:
		line.Damage = errors.New("its quotation marks do not pair up")
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		line.Damage = errors.New("it is not text in UTF-8")
	case len(cells) > len(l.Header) && strings.TrimSpace(strings.Join(cells[len(l.Header):], "")) != "":
		line.Damage = errors.New("it has more cells than the header")
	case strings.TrimSpace(strings.Join(cells, "")) != "":
		line.Cells = seq.Map(cells, sheet.Unguard)
	}
	return line
}

// Cell returns a record's cell in the column of that name, or "".
func (l *Lines) Cell(record Line, column string) string {
	if j := grid.IndexOfName(l.Header, column); 0 <= j && j < len(record.Cells) {
		return record.Cells[j]
	}
	return ""
}

// Append adds a record, and any column that the header lacks.
func (l *Lines) Append(columns, cells []string) error {
	record := Line{}
	for k, name := range columns {
		if strings.ContainsAny(cells[k], "\r\n\x00") {
			return fmt.Errorf("%q cannot be stored, since it holds a line break", cells[k])
		}
		if grid.IndexOfName(l.Header, name) < 0 {
			l.Header = append(l.Header, name)
		}
		record.Cells = append(record.Cells, make([]string, len(l.Header)-len(record.Cells))...)
		record.Cells[grid.IndexOfName(l.Header, name)] = cells[k]
	}
	record.text = l.join(record.Cells)
	l.Records = append(l.Records, record)
	return nil
}

func (l *Lines) join(cells []string) string {
	var text bytes.Buffer
	writer := csv.NewWriter(&text)
	writer.Comma = l.comma
	guarded := seq.Map(cells, func(cell string) string { return sheet.Guard(sheet.ValidText(cell)) })
	_ = writer.WriteAll([][]string{guarded}) // into memory
	return strings.TrimSuffix(text.String(), "\n")
}

// WriteFile replaces the file atomically.
func (l *Lines) WriteFile(path string) error {
	texts := slices.Concat(l.above, []string{l.join(l.Header)}, seq.Map(l.Records, func(r Line) string { return r.text }))
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Join(texts, "\n")+"\n")
		return err
	})
}

// Table returns the records that can be read.
func (l *Lines) Table(name string) Memory {
	whole := seq.Filter(l.Records, func(record Line) bool { return record.Cells != nil && record.Damage == nil })
	m := Memory{Name: name, Lines: seq.Map(whole, func(record Line) int { return record.Number })}
	for j, column := range l.Header {
		m.Columns = append(m.Columns, Texts(column, whole, func(record Line) string {
			return sheet.Row{Cells: record.Cells}.Cell(j)
		}))
	}
	return m
}

// Has tells whether the header has a column of that name.
func (l *Lines) Has(column string) bool { return grid.IndexOfName(l.Header, column) >= 0 }

// Number reads a cell as the readers of tables do. One that says it is unknown gives NaN.
func (l *Lines) Number(cell string) (float64, bool) { return new(sheet.Sheet).Number(cell) }
