package gp

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// NodeBasis holds its values at the nodes of a graph, and interpolates them at
// other items by inverse distance weighting over the nearest nodes.
type NodeBasis struct {
	Block     preprocess.BlockID
	X         matrix.F32 // the nodes' features in that block
	Values    matrix.F64
	Neighbors int
	Unreached []bool // may be nil
	Items     []int  // each node's item, ascending; nil once saved
}

// Nearest visits each row with its weighted nodes: its own node, if it is one, or else those that a search finds.
func (b *NodeBasis) Nearest(ctx context.Context, f preprocess.Features, visit func(row int, nodes []int32, weights []float64)) error {
	var others []int
	for i := range f.Len() {
		if f.Items != nil {
			if node, found := slices.BinarySearch(b.Items, f.Items[i]); found {
				visit(i, []int32{int32(node)}, []float64{1})
				continue
			}
		}
		others = append(others, i)
	}
	if others == nil {
		return nil
	}
	lists, err := neighbors.Query(ctx, b.X, f.Select(b.Block).Gather(others), b.Neighbors)
	if err != nil {
		return err
	}
	const touching = 1e-20
	for at, i := range others {
		nodes, distances := lists.Row(at)
		weights := seq.Map(distances, func(distance float32) float64 { return 1 / stats.Square(float64(distance)+touching) })
		linalg.Scale(1/floats.Sum(weights), weights)
		visit(i, nodes, weights)
	}
	return nil
}

// Expand implements [Basis].
func (b *NodeBasis) Expand(ctx context.Context, f preprocess.Features) (matrix.F64, []bool, error) {
	values, unreached := matrix.New[float64](f.Len(), 1+b.Values.Cols), make([]bool, f.Len())
	err := b.Nearest(ctx, f, func(i int, nodes []int32, weights []float64) {
		values.Set(i, 0, 1)
		for n, node := range nodes {
			linalg.Axpy(weights[n], b.Values.Row(int(node)), values.Row(i)[1:])
		}
		unreached[i] = b.Unreached != nil && b.Unreached[nodes[0]]
	})
	return values, unreached, err
}

// Interpolator returns the regressor whose outputs are the nodes' values.
func (b *NodeBasis) Interpolator() *Regressor {
	return &Regressor{Basis: b, Weights: WithConstant(matrix.Identity(b.Values.Cols)).Slice(1, 1+b.Values.Cols), Noise: 1}
}
