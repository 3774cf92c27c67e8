package table

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/array"
	"facefold/internal/atomicfile"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
)

// CheckFeaturePath tells, before any long work, whether [WriteFeatures] knows the extension.
func CheckFeaturePath(path string) error {
	if !isNPZ(path) && !sheet.FormatOf(path).CanWrite() {
		return fmt.Errorf("%s: features cannot be written as %q: use .npz, .parquet or .csv", path, filepath.Ext(path))
	}
	return nil
}

func isNPZ(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npz") }

// WriteFeatures writes a .npz file or a table, atomically, that [ReadFeatures]
// reads back. Notes and Missing may be nil. Views are written as float32, so
// they must have no Origin.
func WriteFeatures(path string, features *Features) error {
	if err := CheckFeaturePath(path); err != nil {
		return err
	}
	f, err := features.forWriting()
	if err != nil {
		return grid.InFile(path, err)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if isNPZ(path) {
			return f.writeNPZ(w)
		}
		return sheet.Write(w, sheet.FormatOf(path), seq.Once(f.columns(), nil))
	})
}

// noEncoder is the record of features whose source is unknown.
const noEncoder = "{}"

// forWriting returns a copy in which each missing row is a note beside zeros.
func (f Features) forWriting() (*Features, error) {
	if len(f.Views) == 0 || f.Notes != nil && len(f.Notes) != len(f.IDs) || f.Missing != nil && len(f.Missing) != len(f.IDs) {
		return nil, errors.New("features need a view, and as many notes as ids")
	}
	if f.Fingerprints != nil && len(f.Fingerprints) != len(f.IDs) {
		return nil, errors.New("features need as many fingerprints as ids, or none")
	}
	f.Views, f.Notes = slices.Clone(f.Views), append(make([]string, 0, len(f.IDs)), f.Notes...)[:len(f.IDs)]
	for k := range f.Views {
		view := &f.Views[k]
		if view.Name = cmp.Or(view.Name, defaultView); view.X.Rows != len(f.IDs) || view.X.Cols == 0 || view.Origin != nil {
			return nil, fmt.Errorf("view %q needs a row of numbers for each id, and no origin", view.Name)
		}
		shared := true
		for i, missing := range f.Missing {
			if missing && slices.ContainsFunc(view.X.Row(i), func(value float32) bool { return value != 0 }) {
				if shared {
					view.X, shared = view.X.Clone(), false
				}
				clear(view.X.Row(i))
			}
		}
		if !allFinite(view.X.Data) {
			return nil, fmt.Errorf("view %q holds NaN or an infinite value", view.Name)
		}
	}
	for i, missing := range f.Missing {
		if missing {
			f.Notes[i] = cmp.Or(f.Notes[i], "no features")
		}
	}
	return &f, nil
}

func (f *Features) columns() []sheet.Column {
	columns := []sheet.Column{{Name: "id", Text: f.IDs}}
	for _, view := range f.Views {
		columns = append(columns, sheet.Column{Name: view.Name, Lists: view.X})
	}
	columns = append(columns, sheet.Column{Name: "note", Text: f.Notes})
	// In every row, so that the record survives filtering and joining in other programs.
	records := slices.Repeat([]string{cmp.Or(f.Encoder, noEncoder)}, len(f.IDs))
	columns = append(columns, sheet.Column{Name: grid.EncoderName, Text: records})
	if f.Fingerprints != nil {
		columns = append(columns, sheet.Column{Name: grid.FingerprintColumn, Text: f.Fingerprints})
	}
	return columns
}

func (f *Features) writeNPZ(w io.Writer) error {
	archive := zip.NewWriter(w)
	err := addArray(archive, "ids", f.IDs, array.WriteStrings)
	for _, view := range f.Views {
		err = cmp.Or(err, addArray(archive, view.Name, view.X, array.WriteMatrix))
	}
	err = cmp.Or(err,
		addArray(archive, "notes", f.Notes, array.WriteStrings),
		addArray(archive, grid.EncoderName, []string{cmp.Or(f.Encoder, noEncoder)}, array.WriteStrings))
	if f.Fingerprints != nil {
		err = cmp.Or(err, addArray(archive, "fingerprints", f.Fingerprints, array.WriteStrings))
	}
	return cmp.Or(err, archive.Close())
}

// addArray packs text, which is mostly padding, and stores numbers as they are.
func addArray[T any](archive *zip.Writer, name string, content T, write func(io.Writer, T) error) error {
	header := &zip.FileHeader{Name: name + ".npy"}
	if _, isText := any(content).([]string); isText {
		header.Method = zip.Deflate
	}
	member, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	return write(member, content)
}
