package table

import (
	"fmt"
	"io"
	"iter"
	"path/filepath"

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/table/internal/sheet"
)

// Result is a table to write. Its columns are equally long.
type Result struct {
	Columns []ResultColumn
}

// ResultColumn holds Numbers, where NaN is an empty cell, or else Text.
type ResultColumn struct {
	Name    string
	Text    []string
	Numbers []float64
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
	if err := CheckResultPath(path); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return sheet.Write(w, sheet.FormatOf(path), sheetBatches(parts)) })
}

// WriteResultCSV is [Result.WriteCSV] for a table that arrives in parts with the same columns.
func WriteResultCSV(w io.Writer, parts iter.Seq2[Result, error]) error {
	return sheet.Write(w, sheet.CSV, sheetBatches(parts))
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
		return seq.Map(part.Columns, func(c ResultColumn) sheet.Column { return sheet.Column{Name: c.Name, Text: c.Text, Numbers: c.Numbers} }), nil
	})
}
