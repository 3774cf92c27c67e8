package table

import (
	"fmt"
	"image"
	"io"
	"iter"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/matrix"
)

// Result is a table to write. Its columns are equally long.
type Result struct {
	Columns []ResultColumn
}

// ResultColumn holds Lists, a row for each cell, or Numbers, where NaN is an empty cell, or else Text.
type ResultColumn struct {
	Name    string
	Text    []string
	Numbers []float64
	Lists   matrix.F32
	// Kind says more of the cells, to a reader that has types. It changes no file.
	Kind Kind
}

// Kind says what the cells of a column stand for. It is empty for any other text or number.
type Kind string

// The kinds of column.
const (
	WholeNumbers Kind = "whole"   // in Numbers
	TrueOrFalse  Kind = "boolean" // in Text, as "true" or "false"
	ItemIDs      Kind = "id"      // in Text
	ClassNames   Kind = "class"   // in Text, as the ratings spell them
)

// Of returns the column with a kind.
func (k Kind) Of(column ResultColumn) ResultColumn {
	column.Kind = k
	return column
}

// IDs returns a column that names an item in each row.
func IDs(name string, ids []string) ResultColumn {
	return ResultColumn{Name: name, Text: ids, Kind: ItemIDs}
}

// Counts returns the column that holds a whole number of each row.
func Counts[Row any](name string, rows []Row, of func(Row) int) ResultColumn {
	return WholeNumbers.Of(Numbers(name, rows, func(row Row) float64 { return float64(of(row)) }))
}

// Booleans returns the column that says whether each row passes a test.
func Booleans[Row any](name string, rows []Row, test func(Row) bool) ResultColumn {
	return TrueOrFalse.Of(Texts(name, rows, func(row Row) string { return strconv.FormatBool(test(row)) }))
}

// Texts returns the column that holds some text of each row.
func Texts[Row any](name string, rows []Row, of func(Row) string) ResultColumn {
	return ResultColumn{Name: name, Text: seq.Map(rows, of)}
}

// Numbers returns the column that holds a number of each row.
func Numbers[Row any](name string, rows []Row, of func(Row) float64) ResultColumn {
	return ResultColumn{Name: name, Numbers: seq.Map(rows, of)}
}

// WriteFile writes the table in the format that the extension names, atomically.
func (r Result) WriteFile(path string) error { return WriteResultFile(path, seq.Once(r, nil)) }

// WriteCSV writes the table as CSV. Text that a spreadsheet would run as a
// formula gets a leading apostrophe, which this package's readers remove.
func (r Result) WriteCSV(w io.Writer) error { return WriteResultCSV(w, seq.Once(r, nil)) }

// WriteResultFile is [Result.WriteFile] for a table that arrives in parts with the same columns.
func WriteResultFile(path string, parts iter.Seq2[Result, error]) error {
	return Writer{}.File(path, parts)
}

// WriteResultCSV is [Result.WriteCSV] for a table that arrives in parts with the same columns.
func WriteResultCSV(w io.Writer, parts iter.Seq2[Result, error]) error { return Writer{}.CSV(w, parts) }

// Writer is [WriteResultFile] and [WriteResultCSV] with options.
type Writer struct {
	// BOM starts delimited text with a byte-order mark, without which Excel garbles accents. Most scripts trip over one.
	BOM bool
}

// File is [WriteResultFile].
func (o Writer) File(path string, parts iter.Seq2[Result, error]) error {
	if err := CheckResultPath(path); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return o.write(w, sheet.FormatOf(path), parts) })
}

// CSV is [WriteResultCSV].
func (o Writer) CSV(w io.Writer, parts iter.Seq2[Result, error]) error {
	return o.write(w, sheet.CSV, parts)
}

func (o Writer) write(w io.Writer, format sheet.Format, parts iter.Seq2[Result, error]) error {
	if o.BOM && slices.Contains([]sheet.Format{sheet.CSV, sheet.TSV, sheet.Text}, format) {
		if _, err := io.WriteString(w, "\ufeff"); err != nil {
			return err
		}
	}
	return sheet.Write(w, format, sheetBatches(parts))
}

// CheckResultPath tells, before any long work, whether the extension names a table format.
func CheckResultPath(path string) error {
	if !sheet.FormatOf(path).CanWrite() {
		return fmt.Errorf("%s: a table cannot be written as %q: use .csv, .tsv, .txt, .xlsx, .jsonl or .parquet", path, filepath.Ext(path))
	}
	return nil
}

func sheetBatches(parts iter.Seq2[Result, error]) sheet.Batches {
	return seq.Convert(parts, func(part Result) ([]sheet.Column, error) {
		return seq.Map(part.Columns, func(c ResultColumn) sheet.Column {
			return sheet.Column{Name: c.Name, Text: c.Text, Numbers: c.Numbers, Lists: c.Lists}
		}), nil
	})
}

// BoxColumns returns the columns that place each face in its photo. An empty box has empty cells.
func BoxColumns(boxes []image.Rectangle) (columns []ResultColumn) {
	for j, name := range BoxNames {
		columns = append(columns, Numbers(name, boxes, func(box image.Rectangle) float64 {
			if box.Empty() {
				return math.NaN()
			}
			return float64([...]int{box.Min.X, box.Min.Y, box.Dx(), box.Dy()}[j])
		}))
		columns[j].Kind = WholeNumbers
	}
	return columns
}

// OrientationName is that of the [OrientationColumn].
const OrientationName = "orientation"

// OrientationColumn returns the column that says which Exif orientation each box is for. It has an empty cell for 0.
func OrientationColumn(orientations []int) ResultColumn {
	numbers := seq.Map(orientations, func(orientation int) float64 {
		if orientation == 0 {
			return math.NaN()
		}
		return float64(orientation)
	})
	return ResultColumn{Name: OrientationName, Numbers: numbers, Kind: WholeNumbers}
}

// BoxNames are those of the columns.
var BoxNames = [...]string{"x", "y", "width", "height"}

// SpellScore writes a score without needless digits.
func SpellScore(value float64) string { return sheet.FormatNumber(value) }

// ErrEmpty is the cause of the error for a table with nothing in it, not even a header.
var ErrEmpty = sheet.ErrEmpty
