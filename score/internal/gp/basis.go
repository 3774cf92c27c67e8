package gp

import (
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// Basis is the functions that a [Regressor] is linear in. The first is the constant 1.
type Basis interface {
	// Expand returns the functions' values, a row for each item. unreached, which
	// may be nil, marks the items that no rating reaches through a graph.
	Expand(context.Context, preprocess.Features) (values matrix.F64, unreached []bool, err error)
}

// Design returns the design matrix: the basis's values at the listed items.
func (in Inputs) Design(ctx context.Context, basis Basis, items []int) (matrix.F64, error) {
	size := in.BatchSize()
	batches := make([]matrix.F64, (len(items)+size-1)/size)
	err := in.InBatches(ctx, items, func(from int, batch preprocess.Features) (err error) {
		batches[from/size], _, err = basis.Expand(ctx, batch)
		return err
	})
	if err != nil {
		return matrix.F64{}, err
	}
	data := seq.Map(batches, func(batch matrix.F64) []float64 { return batch.Data })
	return matrix.F64{Rows: len(items), Cols: batches[0].Cols, Data: slices.Concat(data...)}, nil
}

// LinearBasis is the columns of the scaled views.
type LinearBasis struct{}

// Expand implements [Basis].
func (LinearBasis) Expand(_ context.Context, f preprocess.Features) (matrix.F64, []bool, error) {
	x := matrix.Beside(f.Of(preprocess.ScaledView)...)
	return matrix.Beside(linalg.Ones(f.Len()), matrix.Convert[float64](x)), nil, nil
}

// KernelBasis is a kernel at each of some centres c: exp(−Σᵦ Ratesᵦ·‖xᵦ − cᵦ‖²)
// over the blocks b, or Σᵦ Ratesᵦ·xᵦ·cᵦ if Linear.
type KernelBasis struct {
	Centers []matrix.F32 // for each block; empty where its rate is 0
	Rates   []float64
	Norms   []float64 // Σᵦ Ratesᵦ·‖cᵦ‖²
	Linear  bool

	packing sync.Once
	packed  [][]linalg.Packed // for each strip of centres and each block that has many columns
}

// NewKernelBasis returns the Gaussian kernel. Blocks that have no rate are ignored.
func NewKernelBasis(centers preprocess.Features, rates []float64) *KernelBasis {
	k := &KernelBasis{Rates: rates, Centers: make([]matrix.F32, len(rates))}
	for b, rate := range rates {
		if rate > 0 {
			k.Centers[b] = centers.Blocks[b].X
		}
	}
	k.Norms = k.norms(centers)
	return k
}

func (k *KernelBasis) norms(f preprocess.Features) []float64 {
	norms := make([]float64, f.Len())
	for b, rate := range k.Rates {
		if rate > 0 {
			linalg.Axpy(rate, squaredNorms(f.Blocks[b].X), norms)
		}
	}
	return norms
}

// With so few columns, inner products are taken in float64: that costs little, and smooth functions of few features need the digits.
const fewColumns = 32

func squaredNorms(a matrix.F32) []float64 {
	if a.Cols <= fewColumns {
		return linalg.SquaredNorms(matrix.Convert[float64](a))
	}
	return linalg.SquaredNorms(a)
}

// InnerProducts returns a·aᵀ.
func InnerProducts(a matrix.F32) matrix.F64 {
	if a.Cols <= fewColumns {
		return linalg.Gram(matrix.Convert[float64](a))
	}
	return matrix.Convert[float64](linalg.Gram(a))
}

// Expand implements [Basis].
func (k *KernelBasis) Expand(_ context.Context, f preprocess.Features) (matrix.F64, []bool, error) {
	values := matrix.New[float64](f.Len(), 1+len(k.Norms))
	k.expandInto(values, f)
	return values, nil, nil
}

func (k *KernelBasis) expandInto(values matrix.F64, f preprocess.Features) {
	for i := range values.Rows {
		values.Set(i, 0, 1)
	}
	k.fill(values, f, false)
}

// Matrix returns the kernel between the items and the centres.
func (k *KernelBasis) Matrix(f preprocess.Features) matrix.F64 {
	values := matrix.New[float64](f.Len(), len(k.Norms))
	k.fill(values, f, false)
	return values
}

// Gram is [KernelBasis.Matrix] of the centres themselves, for half the work.
func (k *KernelBasis) Gram(centers preprocess.Features) matrix.F64 {
	values := matrix.New[float64](len(k.Norms), len(k.Norms))
	k.fill(values, centers, true)
	linalg.Mirror(values)
	return values
}

// side is that of the squares in which a kernel is computed.
const side = 512

// pack lays the centres out for their products once, and not for each batch.
func (k *KernelBasis) pack() {
	k.packed = make([][]linalg.Packed, (len(k.Norms)+side-1)/side)
	parallel.Range(len(k.Norms), side, func(left, right int) {
		strip := make([]linalg.Packed, len(k.Rates))
		for b, rate := range k.Rates {
			if rate != 0 && k.Centers[b].Cols > fewColumns {
				strip[b] = linalg.PackT(k.Centers[b].Slice(left, right))
			}
		}
		k.packed[left/side] = strip
	})
}

// fill writes the kernel to the last columns of values, in squares that stay in the CPU's cache.
func (k *KernelBasis) fill(values matrix.F64, f preprocess.Features, upperOnly bool) {
	k.packing.Do(k.pack)
	norms, across := k.norms(f), (len(k.Norms)+side-1)/side
	parallel.Range((values.Rows+side-1)/side*across, 1, func(task, _ int) {
		top, left := task/across*side, task%across*side
		if upperOnly && left < top {
			return
		}
		bottom, right := min(top+side, values.Rows), min(left+side, len(k.Norms))
		k.fillSquare(values, f, norms, square{top, bottom, left, right})
	})
}

// square is the rows [top, bottom) of some items, and the centres [left, right).
type square struct{ top, bottom, left, right int }

func (k *KernelBasis) fillSquare(values matrix.F64, f preprocess.Features, norms []float64, s square) {
	fine, releaseFine := k.fineProducts(f, s)
	defer releaseFine()
	rough, releaseRough := linalg.Borrow[float32](s.bottom-s.top, s.right-s.left)
	defer releaseRough()
	clear(rough.Data)
	for b, rate := range k.Rates {
		if rate != 0 && k.Centers[b].Cols > fewColumns {
			x := f.Blocks[b].X.Slice(s.top, s.bottom)
			k.packed[s.left/side][b].AddScaledMul(rough, float32(k.productFactor(b)), x)
		}
	}
	for i := range rough.Rows {
		row := values.Row(s.top + i)[values.Cols-len(k.Norms):][s.left:s.right]
		linalg.Widen(row, rough.Row(i))
		if fine.Rows > 0 {
			linalg.Axpy(1, fine.Row(i), row)
		}
		if !k.Linear {
			linalg.Subtract(row, k.Norms[s.left:s.right], norms[s.top+i])
			linalg.Exp(row)
		}
	}
}

// fineProducts sums the inner products of the blocks that have few columns. Without any, it has no rows.
func (k *KernelBasis) fineProducts(f preprocess.Features, s square) (fine matrix.F64, release func()) {
	release = func() {}
	for b, rate := range k.Rates {
		if rate == 0 || k.Centers[b].Cols > fewColumns {
			continue
		}
		if fine.Rows == 0 {
			fine, release = linalg.Borrow[float64](s.bottom-s.top, s.right-s.left)
			clear(fine.Data)
		}
		x, centers := f.Blocks[b].X.Slice(s.top, s.bottom), k.Centers[b].Slice(s.left, s.right)
		linalg.AddMulT(fine, k.productFactor(b), matrix.Convert[float64](x), matrix.Convert[float64](centers))
	}
	return fine, release
}

// productFactor multiplies the inner products of a block.
func (k *KernelBasis) productFactor(b int) float64 {
	if k.Linear {
		return k.Rates[b]
	}
	return 2 * k.Rates[b]
}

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
	lists, err := neighbors.Query(ctx, b.X, f.Select(b.Block, others), b.Neighbors)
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
