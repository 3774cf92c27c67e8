// Package preprocess turns views into the [Features] that the priors work on.
// A [Preprocessor] is learned from a collection, and applied to new items later.
package preprocess

import (
	"context"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Kind says where a block of features came from.
type Kind int

// The kinds, in the order that their blocks have.
const (
	ScaledView        Kind = iota // one of the caller's views
	LeadingComponents             // the first few principal components
	WordProjections               // the main directions among everyday words
	AxisProjection                // the place along an [Axis]
	AuxiliaryTask                 // what another column predicts, in a model of format 1 or 2
)

// Block is some columns of features, which share a length scale in a kernel.
type Block struct {
	Kind Kind
	View int // for a ScaledView
	X    matrix.F32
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
func (f Features) Gather(at []int) Features {
	blocks := seq.Map(f.Blocks, func(b Block) Block { return Block{b.Kind, b.View, b.X.Gather(at)} })
	return Features{blocks, f.PCAScores.Gather(at), seq.IfAny(f.Items, at), f.Discrete}
}

// BatchRows is the size of a batch.
const BatchRows = 512

// InBatches visits the listed rows a batch at a time, on all cores, so that
// memory does not grow with their number. from is the batch's place in at.
func (f Features) InBatches(ctx context.Context, at []int, visit func(from int, batch Features) error) error {
	return parallel.Try(ctx, len(at), BatchRows, func(from, to int) error { return visit(from, f.Gather(at[from:to])) })
}

// BlockID selects the features in which distances are measured: the block of that number, or as below.
type BlockID int

// The selections that are no single block.
const (
	PCAScores BlockID = -1
	AllViews  BlockID = -2
)

// Select returns the features that id names.
func (f Features) Select(id BlockID) matrix.F32 {
	switch id {
	case PCAScores:
		return f.PCAScores
	case AllViews:
		return matrix.Beside(f.Of(ScaledView)...)
	}
	return f.Blocks[id].X
}
