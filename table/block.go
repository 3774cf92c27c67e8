package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"facefold/internal/memory"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// block is a run of rows as a file holds them: not yet checked, nor rounded to float32.
type block struct {
	Features // without Views and Missing
	views    []rawView
	first    int   // the rows before it
	filled   int   // rows read so far, by a reader that made room for more
	lines    []int // each row's place in a text file or a worksheet; nil in other formats
}

// rawView holds its numbers in narrow if float32 loses nothing, or else in wide.
type rawView struct {
	name    string
	narrow  matrix.F32
	wide    matrix.F64
	columns []string // for messages; may be nil
}

func (v *rawView) cols() int { return max(v.narrow.Cols, v.wide.Cols) }

func (b *block) rows() int { return max(b.views[0].narrow.Rows, b.views[0].wide.Rows) }

// blocks are the consecutive blocks of one file, which have the same views.
type blocks struct {
	list  []*block
	bytes int // that joining them will take
	rows  int
}

func (all *blocks) add(b *block) error {
	cols := 0
	all.list, all.rows = append(all.list, b), all.rows+b.rows()
	for _, view := range b.views {
		all.bytes, cols = all.bytes+b.rows()*view.cols()*bytesPerValue(view.wide.Cols > 0), cols+view.cols()
	}
	if len(all.list) == 1 {
		return nil
	}
	return checkMemory(all.rows, cols, all.bytes)
}

func (all *blocks) join() *block {
	joined := *all.list[0]
	if len(all.list) == 1 {
		return &joined
	}
	joined.IDs = concat(all.list, func(b *block) []string { return b.IDs })
	joined.Notes = concat(all.list, func(b *block) []string { return b.Notes })
	joined.Fingerprints = concat(all.list, func(b *block) []string { return b.Fingerprints })
	joined.lines = concat(all.list, func(b *block) []int { return b.lines })
	for k := range joined.views {
		view := &joined.views[k]
		if view.wide.Cols > 0 {
			view.wide.Rows, view.wide.Data = all.rows, concat(all.list, func(b *block) []float64 { return b.views[k].wide.Data })
		} else {
			view.narrow.Rows, view.narrow.Data = all.rows, concat(all.list, func(b *block) []float32 { return b.views[k].narrow.Data })
		}
	}
	return &joined
}

func concat[T any](list []*block, field func(*block) []T) []T {
	return slices.Concat(seq.Map(list, field)...)
}

// bytesPerItem is the memory for an id and a note.
const bytesPerItem = 48

// bytesPerValue counts the float64 that a wide value is read into as well as its float32.
func bytesPerValue(wide bool) int {
	if wide {
		return 8 + 4
	}
	return 4
}

func checkMemory(rows, cols, bytes int) error {
	return memory.Check(fmt.Sprintf("reading %d × %d features", rows, cols), float64(bytes))
}

// features checks the numbers and rounds them. A row without any number is an
// item that could not be embedded; one with only some is an error.
func (b *block) features() (*Features, error) {
	features := b.Features
	features.Missing = make([]bool, b.rows())
	if features.Encoder == noEncoder {
		features.Encoder = ""
	}
	if i := slices.Index(b.IDs, ""); i >= 0 {
		return nil, fmt.Errorf("%s has no id", b.place(i))
	}
	for _, view := range b.views {
		if err := cmp.Or(markMissing(b, &view, view.narrow, features.Missing), markMissing(b, &view, view.wide, features.Missing)); err != nil {
			return nil, err
		}
	}
	for i, missing := range features.Missing {
		if missing && features.Notes[i] == "" {
			features.Notes[i] = "no features: its row is empty or NaN"
		}
	}
	for _, view := range b.views {
		if view.wide.Cols == 0 {
			features.Views = append(features.Views, matrix.View{Name: view.name, X: view.narrow})
			continue
		}
		// A missing row takes real values, or it would hide that a column lies far from zero.
		if present := slices.Index(features.Missing, false); present >= 0 {
			for i, missing := range features.Missing {
				if missing {
					copy(view.wide.Row(i), view.wide.Row(present))
				}
			}
		}
		features.Views = append(features.Views, matrix.NewView(view.name, view.wide))
	}
	return &features, nil
}

// place names a row for a message.
func (b *block) place(i int) string {
	if b.lines != nil {
		return fmt.Sprint("row ", b.lines[i])
	}
	return fmt.Sprintf("row %d (counted from 0)", b.first+i)
}

func markMissing[T matrix.Float](b *block, view *rawView, x matrix.Dense[T], missing []bool) error {
	unusable := make([]bool, x.Rows)
	parallel.Range(x.Rows, blockRows(x.Cols)/8+1, func(from, to int) {
		for i := from; i < to; i++ {
			unusable[i] = !allFinite(x.Row(i))
		}
	})
	for i := range x.Rows {
		row := x.Row(i)
		if !unusable[i] {
			// Formats that have no empty cell hold zeros beside the note.
			missing[i] = missing[i] || b.Notes[i] != "" && b.Encoder != "" && !slices.ContainsFunc(row, func(value T) bool { return value != 0 })
			continue
		}
		if slices.ContainsFunc(row, func(value T) bool { return !math.IsNaN(float64(value)) }) {
			j := slices.IndexFunc(row, func(value T) bool { return !allFinite([]T{value}) })
			return b.badValue(view, i, j, float64(row[j]))
		}
		missing[i] = true
		clear(row)
	}
	return nil
}

// allFinite tells whether every value is a number that float32 can hold.
func allFinite[T matrix.Float](values []T) bool {
	const exponent = 0xff << 23
	var carries uint32
	for _, value := range values {
		carries |= math.Float32bits(float32(value))&exponent + 1<<23
	}
	return carries>>31 == 0
}

func (b *block) badValue(view *rawView, i, j int, value float64) error {
	place := fmt.Sprintf("%s, column %d of %q", b.place(i), j, view.name)
	if view.columns != nil {
		place = fmt.Sprintf("%s, %q", b.place(i), view.columns[j])
	}
	if !b.Numbered {
		place += fmt.Sprintf(", item %q", b.IDs[i])
	}
	if math.IsNaN(value) {
		return fmt.Errorf("%s: the value is missing (NaN or empty): fill it in, or remove its row or column", place)
	}
	return fmt.Errorf("%s: the value %g is infinite or too large: correct it, or rescale its column", place, value)
}
