package sheet

import (
	"path/filepath"
	"strings"
)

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
