package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/filenames"
	"facefold/internal/grid"
	"facefold/internal/parallel"
	"facefold/internal/sheet"
	"facefold/matrix"
)

// IsParquetFolder tells whether path is a folder of Parquet parts, and not one
// of photos that also holds a table.
func IsParquetFolder(path string) bool {
	parts, err := parquetParts(path)
	return err == nil && len(parts) > 0
}

// Part is one file of a table.
type Part struct {
	Path string
	Rows int
}

// ParquetParts lists the files of a folder of Parquet parts, in the order in which they are read. For a file it is nil.
func ParquetParts(folder string) (parts []Part, err error) {
	paths, _ := parquetParts(folder) // the reader of the table says what is wrong
	for _, path := range paths {
		file, err := sheet.OpenParquet(path)
		if err != nil {
			return nil, grid.InFile(path, err)
		}
		parts = append(parts, Part{path, file.Rows})
		_ = file.Close() // nothing was written
	}
	return parts, nil
}

// parquetParts lists the parts in a folder, with part.2 before part.10.
func parquetParts(folder string) (parts []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != "." && strings.IndexAny(entry.Name(), "._") == 0: // drafts, and writers' own records
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case filenames.PhotoExtension(path) != "":
			return errors.New("it holds photos, not Parquet parts")
		case sheet.FormatOf(path) == sheet.Parquet:
			parts = append(parts, filepath.Join(folder, path))
		}
		return nil
	})
	slices.SortFunc(parts, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	return parts, err
}

// parquetReader reads parts that all have the columns of the first.
type parquetReader struct {
	*featureSource
	sample featureGrid
	plan   featureColumns
	total  int    // rows in all parts
	kept   *block // room for all rows, if they are read whole
}

func (s *featureSource) readParquet(ctx context.Context, parts []string) (err error) {
	r := parquetReader{featureSource: s}
	eachPart := func(read func(path string, file *sheet.ParquetFile) error) error {
		for _, path := range parts {
			file, err := sheet.OpenParquet(path)
			if err == nil {
				err = read(path, file)
				_ = file.Close() // nothing was written
			}
			if err != nil && len(parts) > 1 {
				return grid.InFile(filepath.Base(path), err)
			} else if err != nil {
				return err
			}
		}
		return nil
	}
	if err := eachPart(r.survey); err != nil || r.total == 0 {
		return err
	}
	if id := r.plan.id; len(parts) > 1 && id >= 0 && r.sample.IsIndex(id) && r.sample.Profiles[id].IsWhole() {
		r.plan.id = -1 // a data frame's index starts again in each part
	}
	if err := eachPart(func(_ string, file *sheet.ParquetFile) error { return r.readPart(ctx, file) }); err != nil || r.kept == nil {
		return err
	}
	return s.deliver(r.kept)
}

// survey counts a part's rows, and lets the first rows of all show what each column is for.
func (r *parquetReader) survey(path string, file *sheet.ParquetFile) (err error) {
	if r.total += min(file.Rows, maxItems+1); r.total > maxItems {
		return errTooManyItems
	}
	if r.sample.Grid != nil || file.Rows == 0 {
		return nil
	}
	first, err := r.openSheet(path)
	if err != nil {
		return err
	}
	defer first.Close()
	r.sample = sampleOf(first)
	r.plan, err = r.sample.planFeatures(r.FeatureOptions)
	return err
}

func (r *parquetReader) readPart(ctx context.Context, file *sheet.ParquetFile) error {
	if file.Rows == 0 {
		return nil
	}
	cursors := map[string]*sheet.ParquetColumn{}
	for _, column := range file.Columns {
		cursors[column.Name] = column
	}
	views, cols := make([][]parquetSpan, len(r.plan.views)), 0
	for k, view := range r.plan.views {
		var err error
		if views[k], err = r.spans(view, cursors); err != nil {
			return err
		}
		cols += len(view.columns)
	}
	for from, step := 0, blockRows(cols)/8+1; from < file.Rows; from += step {
		rows := min(step, file.Rows-from)
		b, err := r.room(views, rows, cols)
		if err != nil {
			return err
		}
		first := b.filled
		b.filled += rows
		for k, spans := range views {
			view := b.views[k]
			if view.wide.Cols > 0 {
				err = cmp.Or(err, readSpans(ctx, spans, view.wide.Slice(first, b.filled)))
			} else {
				err = cmp.Or(err, readSpans(ctx, spans, view.narrow.Slice(first, b.filled)))
			}
		}
		if err = cmp.Or(err, r.readTexts(cursors, b, rows)); err == nil && !r.whole {
			err = r.deliver(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// parquetSpan is a Parquet column and the columns of a view that it fills.
type parquetSpan struct {
	*sheet.ParquetColumn
	left, width int
}

func (r *parquetReader) spans(view viewColumns, cursors map[string]*sheet.ParquetColumn) (spans []parquetSpan, err error) {
	if list := cursors[view.name]; list != nil && list.IsList {
		return []parquetSpan{{list, 0, len(view.columns)}}, nil
	}
	for left, name := range r.sample.NamesOf(view.columns) {
		if cursors[name] == nil {
			return nil, lacksColumn(cmp.Or(sheet.ListOf(name), name))
		}
		spans = append(spans, parquetSpan{cursors[name], left, 1})
	}
	return spans, nil
}

func lacksColumn(name string) error {
	return fmt.Errorf("it lacks the column %q, which the first part has: keep only the parts of one table in the folder", name)
}

// room returns a block with space for more rows.
func (r *parquetReader) room(views [][]parquetSpan, rows, cols int) (*block, error) {
	if r.kept != nil {
		return r.kept, nil
	}
	b := r.plan.newBlock()
	if r.whole {
		rows, r.kept = r.total, b
	}
	for k, spans := range views {
		view, width := rawView{name: r.plan.views[k].name}, len(r.plan.views[k].columns)
		wide := slices.ContainsFunc(spans, func(span parquetSpan) bool { return !span.FitsFloat32() })
		if err := checkMemory(rows, cols, rows*(bytesPerItem+width*bytesPerValue(wide))); err != nil {
			return nil, err
		}
		if view.columns = r.sample.NamesOf(r.plan.views[k].columns); wide {
			view.wide = matrix.New[float64](rows, width)
		} else {
			view.narrow = matrix.New[float32](rows, width)
		}
		b.views = append(b.views, view)
	}
	return b, nil
}

func readSpans[T matrix.Float](ctx context.Context, spans []parquetSpan, x matrix.Dense[T]) error {
	return parallel.Try(ctx, len(spans), 16, func(from, to int) (err error) {
		for k := from; k < to && err == nil; k++ {
			err = sheet.ReadNumbers(spans[k].ParquetColumn, x, spans[k].left, spans[k].width)
		}
		return err
	})
}

func (r *parquetReader) readTexts(cursors map[string]*sheet.ParquetColumn, b *block, rows int) error {
	var records []string
	for _, text := range []struct {
		column int
		into   *[]string
	}{{r.plan.id, &b.IDs}, {r.plan.note, &b.Notes}, {r.plan.fingerprint, &b.Fingerprints}, {r.plan.encoder, &records}} {
		if text.column < 0 {
			continue
		}
		name := r.sample.Names[text.column]
		if cursors[name] == nil && text.column == r.plan.fingerprint { // a part from release 0.2.0
			*text.into = append(*text.into, make([]string, rows)...)
			continue
		} else if cursors[name] == nil {
			return lacksColumn(name)
		}
		texts, err := cursors[name].Texts(rows)
		if err != nil {
			return err
		}
		*text.into = append(*text.into, texts...)
	}
	if slices.ContainsFunc(records, r.plan.isOtherEncoder) {
		return errOtherEncoder
	}
	return nil
}
