package score

import (
	"context"
	"slices"

	"facefold/internal/linalg"
	"facefold/matrix"
	"facefold/neighbors"
)

// basis turns items into the numbers that a regressor is linear in. The first
// is always 1. With neither field set, the rest are the items' scaled views.
type basis struct {
	Kernel *kernelBasis `json:"kernel,omitempty"`
	Nodes  *nodeBasis   `json:"nodes,omitempty"`
}

// expand also marks the items that no rating reaches through a graph; cutOff may be nil.
func (b basis) expand(ctx context.Context, r rows) (values matrix.F64, cutOff []bool, err error) {
	switch {
	case b.Kernel != nil:
		return b.Kernel.expand(r), nil, nil
	case b.Nodes != nil:
		return b.Nodes.expand(ctx, r)
	}
	return matrix.Beside(ones(r.len()), matrix.Convert[float64](r.in(inViews))), nil, nil
}

// kernelBasis is the similarity to each of some centres c: exp(−Σₚ Ratesₚ·‖xₚ − cₚ‖²)
// over the parts p, or Σₚ Ratesₚ·xₚ·cₚ if Linear.
type kernelBasis struct {
	Centers []matrix.F32 `json:"centers"` // for each part; empty where its rate is 0
	Rates   []float64    `json:"rates"`
	Lengths []float64    `json:"lengths"` // Σₚ Ratesₚ·‖cₚ‖²
	Linear  bool         `json:"linear"`
}

func newKernelBasis(centers rows, rates []float64) *kernelBasis {
	k := &kernelBasis{Rates: rates, Centers: make([]matrix.F32, len(rates))}
	for p, rate := range rates {
		if rate > 0 {
			k.Centers[p] = centers.parts[p]
		}
	}
	k.Lengths = k.lengths(centers)
	return k
}

// Products over few columns are made in float64: it costs little, and smooth
// functions of few features need the digits.
const widestExactPart = 32

func products(a, b matrix.F32, same bool) matrix.F64 {
	switch {
	case a.Cols <= widestExactPart:
		return linalg.MulT(matrix.Convert[float64](a), matrix.Convert[float64](b))
	case same:
		return matrix.Convert[float64](linalg.Gram(a))
	}
	return matrix.Convert[float64](linalg.MulT(a, b))
}

func (k *kernelBasis) lengths(r rows) []float64 {
	lengths := make([]float64, r.len())
	for p, rate := range k.Rates {
		if rate > 0 {
			linalg.Axpy(rate, squaredLengths(matrix.Convert[float64](r.parts[p])), lengths)
		}
	}
	return lengths
}

func (k *kernelBasis) expand(r rows) matrix.F64 {
	values := matrix.New[float64](r.len(), 1+len(k.Lengths))
	for p, rate := range k.Rates {
		if rate == 0 {
			continue
		}
		part := r.parts[p]
		dots := products(part, k.Centers[p], &part.Data[0] == &k.Centers[p].Data[0] && part.Rows == k.Centers[p].Rows)
		if !k.Linear {
			rate *= 2
		}
		for i := range values.Rows {
			linalg.Axpy(rate, dots.Row(i), values.Row(i)[1:])
		}
	}
	for i, length := range k.lengths(r) {
		similarities := values.Row(i)[1:]
		if !k.Linear {
			for j, center := range k.Lengths {
				similarities[j] -= length + center
			}
			linalg.Exp(similarities)
		}
		values.Set(i, 0, 1)
	}
	return values
}

// among returns the kernel matrix of the rows that are its own centres.
func (k *kernelBasis) among(centers rows) matrix.F64 {
	return k.expand(centers).Columns(1, 1+centers.len())
}

// nodeBasis holds values at some items, the nodes. Any other item takes the
// mean over its nearest nodes, weighted so that a node gets its own values back.
type nodeBasis struct {
	Metric    metric     `json:"metric"`
	X         matrix.F32 `json:"x"`
	Values    matrix.F64 `json:"values"`
	Neighbors int        `json:"neighbors"`
	CutOff    []bool     `json:"cut_off,omitempty"`

	items []int // each node's item, ascending; nil once saved
}

func (net *network) basis(values matrix.F64) *nodeBasis {
	return &nodeBasis{Metric: net.metric, X: net.x, Values: values, Neighbors: net.lists.K, items: net.items}
}

// nearest returns the weighted nodes of each row: its own node, if it is one, or else those that a search finds.
func (b *nodeBasis) nearest(ctx context.Context, r rows, visit func(row int, nodes []int32, weights []float64)) error {
	var others []int
	for i := range r.len() {
		if r.items != nil {
			if node, found := slices.BinarySearch(b.items, r.items[i]); found {
				visit(i, []int32{int32(node)}, []float64{1})
				continue
			}
		}
		others = append(others, i)
	}
	if others == nil {
		return nil
	}
	lists, err := neighbors.Query(ctx, b.X, r.in(b.Metric).Gather(others), b.Neighbors)
	if err != nil {
		return err
	}
	const touching = 1e-20
	for at, i := range others {
		nodes, distances := lists.Row(at)
		weights := tabulate(len(nodes), func(n int) float64 { return 1 / square(float64(distances[n])+touching) })
		linalg.Scale(1/sum(weights), weights)
		visit(i, nodes, weights)
	}
	return nil
}

func (b *nodeBasis) expand(ctx context.Context, r rows) (matrix.F64, []bool, error) {
	values, cutOff := matrix.New[float64](r.len(), 1+b.Values.Cols), make([]bool, r.len())
	err := b.nearest(ctx, r, func(i int, nodes []int32, weights []float64) {
		values.Set(i, 0, 1)
		for n, node := range nodes {
			linalg.Axpy(weights[n], b.Values.Row(int(node)), values.Row(i)[1:])
		}
		cutOff[i] = b.CutOff != nil && b.CutOff[nodes[0]]
	})
	return values, cutOff, err
}

// unreached marks the nodes whose component holds none of the rated ones.
func unreached(components, rated []int) []bool {
	reached := make([]bool, len(components))
	for _, node := range rated {
		reached[components[node]] = true
	}
	return tabulate(len(components), func(node int) bool { return !reached[components[node]] })
}
