package array

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"

	"facefold/internal/parallel"
	"facefold/matrix"
)

// Rows reads an array as a matrix with a row for each item, from the top down.
type Rows struct {
	Count, Cols int

	array    *Array
	source   io.Reader
	byColumn bool  // each column is stored in one piece
	places   []int // where each stored column belongs; nil if where it is
	done     int
}

// Rows takes the items along the first axis, or along the last if transpose
// is set, and flattens the other axes in C order. A vector is one column.
func (a *Array) Rows(transpose bool) (*Rows, error) {
	if a.Problem != nil {
		return nil, a.Problem
	}
	source, err := a.open()
	if err != nil {
		return nil, explainEOF(err)
	}
	r := &Rows{Count: a.Len(), Cols: 1, array: a, source: source}
	if len(a.Shape) < 2 || a.Len() == 0 {
		return r, nil
	}
	inner := a.Shape[1:]
	if r.Count = a.Shape[0]; transpose {
		r.Count, inner = a.Shape[len(a.Shape)-1], a.Shape[:len(a.Shape)-1]
	}
	r.Cols = a.Len() / r.Count
	r.byColumn = a.fortran != transpose && r.Cols > 1 && r.Count > 1
	if a.fortran && len(inner) > 1 && r.Cols < 1<<24 {
		r.places = cOrder(inner)
	}
	return r, nil
}

// cOrder returns the place in C order of each element stored in Fortran order.
func cOrder(shape []int) []int {
	places := []int{0}
	for _, length := range shape {
		next := make([]int, 0, len(places)*length)
		for index := range length {
			for _, place := range places {
				next = append(next, place*length+index)
			}
		}
		places = next
	}
	return places
}

// HeldBytes returns the memory that reading needs besides the rows asked for:
// a packed array that is stored by column has to be unpacked whole.
func (r *Rows) HeldBytes() int {
	if _, seekable := r.source.(io.ReaderAt); seekable || !r.byColumn {
		return 0
	}
	return r.array.Len() * r.array.size
}

// Read returns the next count rows.
func Read[T matrix.Float](ctx context.Context, r *Rows, count int) (matrix.Dense[T], error) {
	out := matrix.New[T](count, r.Cols)
	if held := r.HeldBytes(); held > 0 {
		whole := make([]byte, held)
		if _, err := io.ReadFull(r.source, whole); err != nil {
			return out, explainEOF(err)
		}
		if err := finish(r.source); err != nil {
			return out, err
		}
		r.source = bytes.NewReader(whole)
	}
	var err error
	if at, seekable := r.source.(io.ReaderAt); seekable {
		err = readAt(ctx, r, at, out)
	} else {
		err = readInOrder(ctx, r, out)
	}
	r.done += count
	if r.places != nil {
		for i := range count {
			for j, value := range slices.Clone(out.Row(i)) {
				out.Set(i, r.places[j], value)
			}
		}
	}
	return out, err
}

const valuesAtOnce = 1 << 19

func readInOrder[T matrix.Float](ctx context.Context, r *Rows, out matrix.Dense[T]) error {
	for part := range slices.Chunk(out.Data, valuesAtOnce) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := readNumbers(r.array, r.source, part); err != nil {
			return err
		}
	}
	if r.done+out.Rows < r.Count {
		return nil
	}
	return finish(r.source)
}

// readAt reads blocks of rows on all cores.
func readAt[T matrix.Float](ctx context.Context, r *Rows, source io.ReaderAt, out matrix.Dense[T]) (failure error) {
	var once sync.Once
	read := func(first int, dst []T) {
		size := int64(r.array.size)
		if err := readNumbers(r.array, io.NewSectionReader(source, int64(first)*size, int64(len(dst))*size), dst); err != nil {
			once.Do(func() { failure = err })
		}
	}
	step := valuesAtOnce/r.Cols + 1
	work := func(from, to int) { read((r.done+from)*r.Cols, out.Slice(from, to).Data) }
	if r.byColumn {
		const strip = 16 // columns read together, so that writes fill whole cache lines
		step = 1 << 13
		work = func(from, to int) {
			columns := matrix.New[T](strip, to-from)
			for left := 0; left < r.Cols; left += strip {
				width := min(strip, r.Cols-left)
				for j := range width {
					read((left+j)*r.Count+r.done+from, columns.Row(j))
				}
				for i := from; i < to; i++ {
					for j := range width {
						out.Set(i, left+j, columns.At(j, i-from))
					}
				}
			}
		}
	}
	if err := parallel.Blocks(ctx, out.Rows, step, work); err != nil {
		return err
	}
	return failure
}
