// Package preprocess turns views into the [Features] that the priors work on.
// A [Preprocessor] is learned from a collection, and applied to new items later.
package preprocess

import (
	"context"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Kind says where a block of features came from.
type Kind int

// The kinds, in the order that their blocks have.
const (
	ScaledView         Kind = iota // one of the caller's main views
	LeadingComponents              // the first few principal components
	AuxiliaryMeasures              // an auxiliary view, unless its rows have length 1
	AuxiliaryEmbedding             // one whose rows have; it stands among the others in the views' order
	WordProjections                // the main directions among everyday words
	AxisProjection                 // the place along an [Axis]
	AuxiliaryTask                  // what another column predicts, in a model of format 1 or 2
)

// IsAuxiliary tells whether the block is an auxiliary view.
func (k Kind) IsAuxiliary() bool { return k == AuxiliaryMeasures || k == AuxiliaryEmbedding }

// Block is some columns of features, which share a length scale in a kernel.
type Block struct {
	Kind Kind
	View int // for one of the caller's views
	// X has no rows in a view of a whole collection, which would be as large as the view itself.
	// [Features.Gather] and [Features.InBatches] fill it in for the rows that they are asked for.
	X      matrix.F32
	source rowSource // nil if X has its rows
}

// rowSource makes a block's rows when they are asked for.
type rowSource interface {
	read(at []int, dst linalg.Window)
}

// read writes the listed rows to dst.
func (b Block) read(at []int, dst linalg.Window) {
	if b.source != nil {
		b.source.read(at, dst)
		return
	}
	for i, row := range at {
		copy(dst.Row(i), b.X.Row(row))
	}
}

// beside returns the listed rows of some blocks, side by side.
func beside(blocks []Block, at []int) matrix.F32 {
	x := matrix.New[float32](len(at), columnsIn(blocks))
	parallel.Range(len(at), BatchRows, func(from, to int) {
		window := linalg.Window{F32: x.Slice(from, to)}
		for _, block := range blocks {
			window.First += window.Width
			window.Width = block.X.Cols
			block.read(at[from:to], window)
		}
	})
	return x
}

func columnsIn(blocks []Block) (columns int) {
	for _, block := range blocks {
		columns += block.X.Cols
	}
	return columns
}

// Features has a row for each of some items.
type Features struct {
	Blocks []Block
	// PCAScores stand in for the views wherever only neighbourhoods matter.
	PCAScores matrix.F32
	// Items gives the rows' places in the collection, and is nil for new items.
	Items []int
	// Discrete is set if different items can have equal rows.
	Discrete bool
}

// Len returns the number of rows.
func (f Features) Len() int { return f.PCAScores.Rows }

// Of returns the blocks of one kind.
func (f Features) Of(kind Kind) []matrix.F32 {
	return seq.Map(seq.Filter(f.Blocks, func(b Block) bool { return b.Kind == kind }), func(b Block) matrix.F32 { return b.X })
}

// With returns the features with more blocks, and leaves f as it is.
func (f Features) With(kind Kind, blocks ...matrix.F32) Features {
	for _, x := range blocks {
		f.Blocks = append(f.Blocks[:len(f.Blocks):len(f.Blocks)], Block{Kind: kind, X: x})
	}
	return f
}

// Gather returns a copy of the listed rows.
func (f Features) Gather(at []int) Features { return f.gather(at, matrix.New[float32]) }

// Slice returns the rows [from, to) of a batch, without copying them.
func (f Features) Slice(from, to int) Features {
	f.Blocks = seq.Map(f.Blocks, func(b Block) Block {
		return Block{Kind: b.Kind, View: b.View, X: b.X.Slice(from, to)}
	})
	f.PCAScores = f.PCAScores.Slice(from, to)
	if f.Items != nil {
		f.Items = f.Items[from:to]
	}
	return f
}

func (f Features) gather(at []int, newMatrix func(rows, cols int) matrix.F32) Features {
	rowsOf := func(b Block) matrix.F32 {
		x := newMatrix(len(at), b.X.Cols)
		b.read(at, linalg.Whole(x))
		return x
	}
	return Features{
		Blocks:    seq.Map(f.Blocks, func(b Block) Block { return Block{Kind: b.Kind, View: b.View, X: rowsOf(b)} }),
		PCAScores: rowsOf(Block{X: f.PCAScores}),
		Items:     seq.IfAny(f.Items, at),
		Discrete:  f.Discrete,
	}
}

// BatchRows is the most rows that a batch has.
const BatchRows = 512

// BatchSize returns the rows of a batch. Long rows come in smaller ones, which stay in the CPU's cache.
func (f Features) BatchSize() int {
	const mostValues, step = 1 << 19, 24 // a step fills whole tiles of a product
	return min(max(mostValues/f.width()/step, 1)*step, BatchRows)
}

func (f Features) width() int { return columnsIn(f.Blocks) + f.PCAScores.Cols }

// InBatches visits the listed rows a batch at a time, on all cores, so that
// memory does not grow with their number. from is the batch's place in at.
// A later batch overwrites the features of an earlier one, so visit must not keep them.
func (f Features) InBatches(ctx context.Context, at []int, visit func(from int, batch Features) error) error {
	return parallel.Try(ctx, len(at), f.BatchSize(), func(from, to int) error {
		memory, release := linalg.Borrow[float32](to-from, f.width())
		defer release()
		return visit(from, f.gather(at[from:to], func(rows, cols int) matrix.F32 {
			x := matrix.F32{Rows: rows, Cols: cols, Data: memory.Data[:rows*cols]}
			memory.Data = memory.Data[rows*cols:]
			return x
		}))
	})
}

// BlockID selects the features in which distances are measured: the block of that number, or as below.
type BlockID int

// The selections that are no single block.
const (
	PCAScores BlockID = -1
	AllViews  BlockID = -2
)

func (f Features) selected(id BlockID) []Block {
	switch id {
	case PCAScores:
		return []Block{{X: f.PCAScores}}
	case AllViews:
		return seq.Filter(f.Blocks, func(b Block) bool { return b.Kind == ScaledView })
	}
	return f.Blocks[id : id+1]
}

// Columns returns the number of features that id names.
func (f Features) Columns(id BlockID) int { return columnsIn(f.selected(id)) }

// Select returns a copy of the listed rows of the features that id names.
func (f Features) Select(id BlockID, at []int) matrix.F32 { return beside(f.selected(id), at) }
