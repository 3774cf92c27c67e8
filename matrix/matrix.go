// Package matrix holds the two containers that the other packages pass around:
// a dense row-major matrix, and a view, which is one named set of features.
package matrix

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"unsafe"

	"facefold/internal/seq"
)

// Float is an element type of [Dense].
type Float interface{ float32 | float64 }

// Dense is a row-major matrix. Copying it shares Data.
type Dense[T Float] struct {
	Rows, Cols int
	Data       []T
}

// F32 holds features.
type F32 = Dense[float32]

// F64 holds whatever is factorised.
type F64 = Dense[float64]

// New returns a matrix of zeros.
func New[T Float](rows, cols int) Dense[T] {
	return Dense[T]{Rows: rows, Cols: cols, Data: make([]T, rows*cols)}
}

// Identity returns the n×n identity.
func Identity(n int) F64 {
	m := New[float64](n, n)
	for i := range n {
		m.Set(i, i, 1)
	}
	return m
}

// Column returns values as a matrix of one column, sharing their memory.
func Column[T Float](values []T) Dense[T] { return Dense[T]{Rows: len(values), Cols: 1, Data: values} }

// Beside returns matrices with equally many rows, side by side. A lone matrix is returned as it is.
func Beside[T Float](parts ...Dense[T]) Dense[T] {
	if len(parts) == 1 {
		return parts[0]
	}
	out := Dense[T]{Rows: parts[0].Rows}
	for _, part := range parts {
		out.Cols += part.Cols
	}
	out.Data = make([]T, 0, out.Rows*out.Cols)
	for i := range out.Rows {
		for _, part := range parts {
			out.Data = append(out.Data, part.Row(i)...)
		}
	}
	return out
}

// Columns returns a copy of columns [from, to).
func (m Dense[T]) Columns(from, to int) Dense[T] {
	out := New[T](m.Rows, to-from)
	for i := range m.Rows {
		copy(out.Row(i), m.Row(i)[from:to])
	}
	return out
}

// Col returns a copy of column j.
func (m Dense[T]) Col(j int) []T { return m.Columns(j, j+1).Data }

// Row returns row i, sharing its memory.
func (m Dense[T]) Row(i int) []T { return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols] }

// At returns the element in row i and column j.
func (m Dense[T]) At(i, j int) T { return m.Data[i*m.Cols+j] }

// Set stores the element in row i and column j.
func (m Dense[T]) Set(i, j int, value T) { m.Data[i*m.Cols+j] = value }

// Slice returns rows [from, to), sharing their memory.
func (m Dense[T]) Slice(from, to int) Dense[T] {
	return Dense[T]{Rows: to - from, Cols: m.Cols, Data: m.Data[from*m.Cols : to*m.Cols]}
}

// Gather returns a copy of the listed rows, in that order.
func (m Dense[T]) Gather(rows []int) Dense[T] {
	out := New[T](len(rows), m.Cols)
	for i, row := range rows {
		copy(out.Row(i), m.Row(row))
	}
	return out
}

// Clone returns a copy that shares nothing with m.
func (m Dense[T]) Clone() Dense[T] {
	m.Data = slices.Clone(m.Data)
	return m
}

// GatherColumns returns a copy of the listed columns, each as a row.
func (m Dense[T]) GatherColumns(columns []int) Dense[T] {
	const band = 16 // rows read together, so that writes fill cache lines
	out := New[T](len(columns), m.Rows)
	for top := 0; top < m.Rows; top += band {
		for j, column := range columns {
			for i := top; i < min(top+band, m.Rows); i++ {
				out.Data[j*m.Rows+i] = m.Data[i*m.Cols+column]
			}
		}
	}
	return out
}

// Transpose returns a transposed copy.
func (m Dense[T]) Transpose() Dense[T] {
	all := make([]int, m.Cols)
	for j := range all {
		all[j] = j
	}
	return m.GatherColumns(all)
}

// Convert returns a copy of m with another element type.
func Convert[To, From Float](m Dense[From]) Dense[To] {
	out := New[To](m.Rows, m.Cols)
	for i, value := range m.Data {
		out.Data[i] = To(value)
	}
	return out
}

// MarshalBinary writes the row and column counts as uint64, then the
// elements, all little-endian. Saved models and galleries rely on this layout.
func (m Dense[T]) MarshalBinary() ([]byte, error) {
	data := make([]byte, 0, shapeBytes+binary.Size(m.Data))
	data = binary.LittleEndian.AppendUint64(data, uint64(m.Rows))
	data = binary.LittleEndian.AppendUint64(data, uint64(m.Cols))
	return binary.Append(data, binary.LittleEndian, m.Data)
}

const shapeBytes = 16

// UnmarshalBinary reads what [Dense.MarshalBinary] wrote.
func (m *Dense[T]) UnmarshalBinary(data []byte) error {
	if len(data) < shapeBytes {
		return errors.New("a matrix is cut short")
	}
	rows, cols := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:])
	body, width := data[shapeBytes:], binary.Size(T(0))
	if rows >= 1<<31 || cols >= 1<<31 || len(body)%width != 0 || rows*cols != uint64(len(body)/width) {
		return errors.New("a matrix does not have the size that it states")
	}
	*m = New[T](int(rows), int(cols))
	copy(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(m.Data))), len(body)), body) // every supported CPU is little-endian
	return nil
}

// View is one named set of features, a row for each item. Several views of
// the same items have their rows in the same order.
type View struct {
	Name string
	X    F32
	// Origin, unless nil, was subtracted from every row of X, so that float32
	// keeps the digits that vary. Distances within a view do not depend on it.
	Origin []float64
	// Auxiliary marks a view that may tell something of a score, but not how alike two items are.
	// A row of zeros in it stands for unknown.
	Auxiliary bool
}

// MainViews leaves out the auxiliary views.
func MainViews(views []View) []View {
	return seq.Filter(views, func(v View) bool { return !v.Auxiliary })
}

// NewView rounds x to float32. A column that lies far from zero for its
// spread, such as a timestamp, is first moved to zero and noted in Origin.
func NewView(name string, x F64) View {
	view := View{Name: name, X: Convert[float32](x), Origin: farOrigin(x)}
	if view.Origin == nil {
		return view
	}
	for i := range x.Rows {
		for j, value := range x.Row(i) {
			view.X.Set(i, j, float32(value-view.Origin[j]))
		}
	}
	return view
}

// farOrigin returns the lowest value of each column that float32 would
// blur, and zero for the others; nil if there is no such column.
func farOrigin(x F64) []float64 {
	const spreadsAway = 64
	if x.Rows == 0 {
		return nil
	}
	low, high := slices.Clone(x.Row(0)), slices.Clone(x.Row(0))
	rounds := make([]bool, x.Cols)
	for i := range x.Rows {
		for j, value := range x.Row(i) {
			low[j], high[j] = min(low[j], value), max(high[j], value)
			rounds[j] = rounds[j] || float64(float32(value)) != value
		}
	}
	var origin []float64
	for j := range low {
		if rounds[j] && math.Abs(low[j]) > spreadsAway*(high[j]-low[j]) {
			if origin == nil {
				origin = make([]float64, x.Cols)
			}
			origin[j] = low[j]
		}
	}
	return origin
}

// ReadRow stores the true values of row i, origin included, in dst.
func (v View) ReadRow(i int, dst []float64) {
	for j, value := range v.X.Row(i) {
		dst[j] = float64(value)
	}
	for j, offset := range v.Origin {
		dst[j] += offset
	}
}

// Gather returns the view of the listed items, in that order.
func (v View) Gather(rows []int) View {
	v.X = v.X.Gather(rows)
	return v
}

// GatherViews is [View.Gather] for each of the views.
func GatherViews(views []View, rows []int) []View {
	return seq.Map(views, func(v View) View { return v.Gather(rows) })
}
