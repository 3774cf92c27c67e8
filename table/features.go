package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"slices"
	"strconv"

	"facefold/internal/array"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/matrix"
)

// Features are the items of a feature file. IDs, Notes, Missing and every view
// have one entry or row for each item.
type Features struct {
	IDs []string
	// Numbered is set if the file names no items, and the ids count its rows from 0.
	Numbered bool
	Views    []matrix.View
	// Notes holds each item's problem, or "".
	Notes []string
	// Fingerprints, unless nil, tell which picture each item's features are of.
	Fingerprints []string
	// Missing marks the items that have a note and no features. Their rows in Views mean nothing.
	Missing []bool
	// Encoder is the JSON that embed recorded about how it made the features, or "".
	Encoder string
	// Columns names the columns of the one view of a table with a header and no lists. It is nil for other files.
	Columns []string
	// Ignored names the columns and arrays that were not taken as features.
	Ignored []string
}

// FeatureOptions settle what a feature file leaves open.
type FeatureOptions struct {
	// IDs is a file whose first column names the rows, used if they have no names of their own.
	IDs string
	// IDTable, unless nil, is read in place of that file, and IDs only stands for it in messages.
	IDTable Source
	// Var names the arrays or list columns to read, with commas between them, or a worksheet.
	Var string
	// Transpose takes the columns of an array as its items.
	Transpose bool
	// Without names columns of a table that are no features, such as its ratings.
	// Only, if a table has all of these columns, names the only ones that are.
	Without, Only []string
}

// Names in the files that [WriteFeatures] writes.
const (
	defaultView = "features"
)

const (
	maxItems    = 200_000_000
	batchValues = 1 << 21 // in one batch of a stream
	batchRows   = 1 << 15
)

// errStopped unwinds a reader whose consumer has left the loop.
var errStopped = errors.New("stopped")

// ReadFeatures reads a feature file, or a folder of Parquet parts, whole.
func ReadFeatures(ctx context.Context, path string, options FeatureOptions) (*Features, error) {
	return readWhole(path, options, func(s *featureSource) error { return s.read(ctx, path) })
}

// readWhole joins and checks the blocks that read delivers.
func readWhole(path string, options FeatureOptions, read func(*featureSource) error) (*Features, error) {
	var all blocks
	source := featureSource{FeatureOptions: options, whole: true, emit: all.add}
	if err := read(&source); err != nil {
		return nil, grid.InFile(path, err)
	}
	b := all.join()
	features, err := b.features()
	if err == nil && !b.Numbered {
		if i := seq.FirstRepeat(b.IDs); i >= 0 {
			err = fmt.Errorf("the id %q appears twice, the second time in %s: give each row its own id", b.IDs[i], b.place(i))
		}
	}
	if err != nil {
		return nil, grid.InFile(path, err)
	}
	return features, nil
}

// StreamFeatures reads what [ReadFeatures] does in batches of a few megabytes.
// Each batch's views have their own Origin, and ids are not checked for repeats.
func StreamFeatures(ctx context.Context, path string, options FeatureOptions) iter.Seq2[*Features, error] {
	return func(yield func(*Features, error) bool) {
		source := featureSource{FeatureOptions: options, emit: func(b *block) error {
			features, err := b.features()
			if err == nil && !yield(features, nil) {
				return errStopped
			}
			return err
		}}
		if err := source.read(ctx, path); err != nil && !errors.Is(err, errStopped) {
			yield(nil, grid.InFile(path, err))
		}
	}
}

// featureSource is what the readers of all formats share: each cuts its file
// into blocks and hands them to deliver.
type featureSource struct {
	FeatureOptions
	whole bool // the blocks are kept, so a reader that knows its size should make just one
	emit  func(*block) error

	rows  int      // delivered so far
	names []string // from the IDs file, once needed
}

func (s *featureSource) read(ctx context.Context, path string) (err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.IsDir():
		var parts []string
		if parts, err = parquetParts(path); err == nil {
			err = s.readParquet(ctx, parts)
		}
	case sheet.FormatOf(path) == sheet.Parquet:
		err = s.readParquet(ctx, []string{path})
	case array.IsFile(path):
		err = s.readArrays(ctx, path)
	default:
		err = s.readSheet(ctx, path)
	}
	if err != nil {
		return err
	}
	return s.checkCount()
}

// checkCount judges the number of rows, once all have been delivered.
func (s *featureSource) checkCount() error {
	switch {
	case s.rows == 0:
		return errors.New("it has no rows of features")
	case s.names != nil && len(s.names) != s.rows:
		return s.miscount(strconv.Itoa(s.rows))
	}
	return nil
}

func (s *featureSource) miscount(rows string) error {
	return fmt.Errorf("it has %s rows, but %s has %d names: FeatureOptions.IDs needs one name for each row (FeatureOptions.Transpose takes columns as rows)", rows, s.IDs, len(s.names))
}

// blockRows returns how many rows of this width belong in one block.
func blockRows(cols int) int { return min(batchValues/max(cols, 1)+1, batchRows) }

// deliver names the rows of a block, if the file did not, and passes it on.
func (s *featureSource) deliver(b *block) (err error) {
	from := s.rows
	if s.rows += b.rows(); s.rows > maxItems {
		return errTooManyItems
	}
	b.first = from
	switch {
	case b.IDs != nil && (s.IDs == "" || !slices.Equal(b.IDs, numbers(from, s.rows))): // an index gives way to names
	case s.IDs == "":
		b.IDs, b.Numbered = numbers(from, s.rows), true
	default:
		if s.names == nil {
			if s.names, err = ReadNames(cmp.Or[Source](s.IDTable, File(s.IDs))); err != nil {
				return err
			}
		}
		if s.rows > len(s.names) {
			return s.miscount(fmt.Sprint("at least ", s.rows))
		}
		b.IDs = s.names[from:s.rows:s.rows]
	}
	if b.Notes == nil {
		b.Notes = make([]string, b.rows())
	}
	return s.emit(b)
}

var errTooManyItems = fmt.Errorf("it has more than %d rows, the limit: split it", maxItems)

// numbers returns from, from+1... as text, in one allocation.
func numbers(from, to int) []string {
	width := len(strconv.Itoa(to))
	digits := make([]byte, 0, (to-from)*width)
	for i := from; i < to; i++ {
		digits = strconv.AppendInt(digits, int64(i), 10)
	}
	out, text := make([]string, to-from), string(digits)
	width = len(strconv.Itoa(from))
	for i, wider := from, int(math.Pow10(width)); i < to; i++ {
		if i == wider {
			width, wider = width+1, wider*10
		}
		out[i-from], text = text[:width], text[width:]
	}
	return out
}
