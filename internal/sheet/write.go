package sheet

import (
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Column is a column to write. It holds Lists if those have columns, else
// Numbers if they are not nil, else Text.
type Column struct {
	Name    string
	Text    []string
	Numbers []float64 // NaN is an empty cell
	Lists   matrix.F32
}

func (c *Column) rows() int { return max(len(c.Text), len(c.Numbers), c.Lists.Rows) }

// Batches are the consecutive parts of a table, each with the same columns.
type Batches = iter.Seq2[[]Column, error]

// writer is what a format supplies to [Write].
type writer interface {
	start(columns []Column) error
	write(columns []Column) error
	finish() error
}

// Write writes a table as its batches arrive.
func Write(w io.Writer, format Format, batches Batches) error {
	var out writer
	switch format {
	case Excel:
		book := excelize.NewFile()
		defer book.Close()
		out = &excelWriter{w: w, book: book}
	case JSONLines:
		out = jsonWriter{w}
	case Parquet:
		out = &parquetWriter{w: w}
	default:
		out = &textWriter{w: w, separator: format.separator()}
	}
	var names []string
	for columns, err := range batches {
		if err != nil {
			return err
		}
		first := names == nil
		if first {
			names = flatNames(columns)
		}
		columns = seq.Map(columns, withValidText)
		if err = checkBatch(columns, names); err == nil && first {
			err = out.start(columns)
		}
		if err == nil {
			err = out.write(columns)
		}
		if err != nil {
			return err
		}
	}
	if names == nil {
		return nil
	}
	return out.finish()
}

// ValidText spells the bytes of a file's name that are not UTF-8 as a URL does, since other programs refuse a table that has any.
func ValidText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var valid []byte
	for len(text) > 0 {
		char, size := utf8.DecodeRuneInString(text)
		if char == utf8.RuneError && size == 1 {
			valid = fmt.Appendf(valid, "%%%02X", text[0])
		} else {
			valid = append(valid, text[:size]...)
		}
		text = text[size:]
	}
	return string(valid)
}

func withValidText(column Column) Column {
	if slices.ContainsFunc(column.Text, func(text string) bool { return !utf8.ValidString(text) }) {
		column.Text = seq.Map(column.Text, ValidText)
	}
	return column
}

func checkBatch(columns []Column, names []string) error {
	if len(columns) == 0 || !slices.Equal(flatNames(columns), names) {
		return fmt.Errorf("a part of the table lacks the columns %q", names)
	}
	for _, column := range columns {
		if column.rows() != columns[0].rows() {
			return fmt.Errorf("column %q has %d rows and %q has %d", column.Name, column.rows(), columns[0].Name, columns[0].rows())
		}
		if slices.ContainsFunc(column.Numbers, func(value float64) bool { return math.IsInf(value, 0) }) {
			return fmt.Errorf("column %q holds an infinite number", column.Name)
		}
	}
	return nil
}

// flatNames returns the header of a format that has no lists.
func flatNames(columns []Column) []string {
	names := []string{}
	for _, column := range columns {
		if column.Lists.Cols == 0 {
			names = append(names, column.Name)
		}
		for k := range column.Lists.Cols {
			names = append(names, Element(column.Name, k))
		}
	}
	return names
}

// eachCell passes the cells of row i to text or to number, which also gets their width in bits.
func eachCell(columns []Column, i int, text func(string), number func(value float64, bits int)) {
	for j := range columns {
		switch column := &columns[j]; {
		case column.Lists.Cols > 0:
			for _, value := range column.Lists.Row(i) {
				number(float64(value), 32)
			}
		case column.Numbers != nil:
			number(column.Numbers[i], 64)
		default:
			text(column.Text[i])
		}
	}
}

// writeLines renders rows on all cores, and writes them in order.
func writeLines(w io.Writer, columns []Column, appendRow func(dst []byte, row int) []byte) error {
	const cellsAtOnce = 1 << 14
	cells := len(columns)
	for _, column := range columns {
		cells += column.Lists.Cols
	}
	rows, step := columns[0].rows(), cellsAtOnce/cells+1
	buffers := make([][]byte, 32)
	for first := 0; first < rows; first += step * len(buffers) {
		count := min(step*len(buffers), rows-first)
		parallel.Range(count, step, func(from, to int) {
			buffer := buffers[from/step][:0]
			for i := from; i < to; i++ {
				buffer = appendRow(buffer, first+i)
			}
			buffers[from/step] = buffer
		})
		for _, buffer := range buffers[:(count+step-1)/step] {
			if _, err := w.Write(buffer); err != nil {
				return err
			}
		}
	}
	return nil
}

type textWriter struct {
	w         io.Writer
	separator byte
}

func (t *textWriter) start(columns []Column) error {
	var line []byte
	for _, name := range flatNames(columns) {
		line = append(appendQuoted(line, name, t.separator), t.separator)
	}
	_, err := t.w.Write(append(line[:max(len(line)-1, 0)], '\n'))
	return err
}

func (t *textWriter) write(columns []Column) error {
	return writeLines(t.w, columns, func(line []byte, i int) []byte {
		eachCell(columns, i,
			func(text string) { line = append(appendQuoted(line, text, t.separator), t.separator) },
			func(value float64, bits int) { line = append(AppendNumber(line, value, bits), t.separator) })
		line[len(line)-1] = '\n'
		return line
	})
}

func (*textWriter) finish() error { return nil }
