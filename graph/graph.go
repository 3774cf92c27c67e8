// Package graph joins items to their nearest neighbours, and works with the
// Laplacian of the result: solves, smoothest modes, and fusion of several graphs.
package graph

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
)

// Graph is a symmetric sparse matrix S of positive affinities, with no loops.
// It never changes, so goroutines may share it.
type Graph struct {
	start []int // node i's links are links[start[i]:start[i+1]]
	links []link
}

type link = linalg.Term

// Edge joins two nodes, both ways.
type Edge struct {
	From, To int
	Weight   float64
}

// FromEdges returns the graph of n nodes with these edges. An edge that is
// listed twice, in either direction, takes the larger weight.
func FromEdges(n int, edges []Edge) (*Graph, error) {
	for _, edge := range edges {
		if min(edge.From, edge.To) < 0 || max(edge.From, edge.To) >= n {
			return nil, fmt.Errorf("edge %d–%d lies outside a graph of %d nodes", edge.From, edge.To, n)
		}
		if edge.Weight < 0 || math.IsNaN(edge.Weight) || math.IsInf(edge.Weight, 0) {
			return nil, fmt.Errorf("edge %d–%d has weight %v: weights are finite and not negative", edge.From, edge.To, edge.Weight)
		}
	}
	return assemble(n, slices.Values(edges), slices.Max), nil
}

// Fuse returns the weighted sum of graphs on the same nodes. Each is first
// scaled to the same total weight, so that only the shares set its influence.
func Fuse(graphs []*Graph, shares []float64) (*Graph, error) {
	if len(graphs) == 0 || len(shares) != len(graphs) || !(slices.Min(shares) >= 0) {
		return nil, errors.New("fusing takes one share, not negative, for each graph")
	}
	n := graphs[0].Len()
	if slices.ContainsFunc(graphs, func(g *Graph) bool { return g.Len() != n }) {
		return nil, errors.New("graphs to be fused must have the same number of nodes")
	}
	return assemble(n, func(yield func(Edge) bool) {
		for i, g := range graphs {
			scale := shares[i] * float64(n) / floats.Sum(g.Degrees())
			for edge := range g.Edges {
				yield(Edge{edge.From, edge.To, edge.Weight * scale})
			}
		}
	}, floats.Sum), nil
}

// assemble reads edges twice, to its end. The weights listed for one pair of
// nodes are merged into one by combine.
func assemble(n int, edges func(yield func(Edge) bool), combine func(weights []float64) float64) *Graph {
	each := func(visit func(from, to int, weight float64)) {
		edges(func(edge Edge) bool {
			if edge.From != edge.To && edge.Weight > 0 {
				visit(edge.From, edge.To, edge.Weight)
				visit(edge.To, edge.From, edge.Weight)
			}
			return true
		})
	}
	start := make([]int, n+1)
	each(func(from, _ int, _ float64) { start[from+1]++ })
	for i := range n {
		start[i+1] += start[i]
	}
	links, next := make([]link, start[n]), slices.Clone(start)
	each(func(from, to int, weight float64) {
		links[next[from]] = link{Index: int32(to), Weight: weight}
		next[from]++
	})
	parallel.Range(n, nodesPerTask, func(from, to int) {
		for i := from; i < to; i++ {
			slices.SortFunc(links[start[i]:start[i+1]], func(a, b link) int {
				return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Weight, b.Weight))
			})
		}
	})
	merged := &Graph{start: make([]int, n+1), links: links[:0]}
	var weights []float64
	for i := range n {
		for at := start[i]; at < start[i+1]; at++ {
			weights = append(weights, links[at].Weight)
			if at+1 == start[i+1] || links[at+1].Index != links[at].Index {
				merged.links = append(merged.links, link{Index: links[at].Index, Weight: combine(weights)})
				weights = weights[:0]
			}
		}
		merged.start[i+1] = len(merged.links)
	}
	return merged
}

const nodesPerTask = 512

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.start) - 1 }

func (g *Graph) from(node int) []link { return g.links[g.start[node]:g.start[node+1]] }

// Edges yields each edge once, with From below To.
func (g *Graph) Edges(yield func(Edge) bool) {
	for i := range g.Len() {
		for _, l := range g.from(i) {
			if int(l.Index) > i && !yield(Edge{i, int(l.Index), l.Weight}) {
				return
			}
		}
	}
}

// Degrees returns the diagonal of D = diag(S·1).
func (g *Graph) Degrees() []float64 {
	degrees := make([]float64, g.Len())
	for i := range degrees {
		for _, l := range g.from(i) {
			degrees[i] += l.Weight
		}
	}
	return degrees
}

// Components names each node's connected component by its lowest node.
func (g *Graph) Components() []int {
	component := slices.Repeat([]int{-1}, g.Len())
	for first := range component {
		if component[first] >= 0 {
			continue
		}
		component[first] = first
		for queue := []int32{int32(first)}; len(queue) > 0; queue = queue[1:] {
			for _, l := range g.from(int(queue[0])) {
				if component[l.Index] < 0 {
					component[l.Index] = first
					queue = append(queue, l.Index)
				}
			}
		}
	}
	return component
}

// reweigh returns the same edges with other weights; weigh must be symmetric.
func (g *Graph) reweigh(weigh func(i, j int, weight float64) float64) *Graph {
	changed := &Graph{start: g.start, links: make([]link, len(g.links))}
	for i := range g.Len() {
		for at, l := range g.from(i) {
			changed.links[g.start[i]+at] = link{Index: l.Index, Weight: weigh(i, int(l.Index), l.Weight)}
		}
	}
	return changed
}

// Walk returns (P + Pᵀ)/2 for the random walk P = D⁻¹S.
func (g *Graph) Walk() *Graph {
	degrees := g.Degrees()
	return g.reweigh(func(i, j int, weight float64) float64 { return (weight/degrees[i] + weight/degrees[j]) / 2 })
}
