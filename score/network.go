package score

import (
	"context"
	"fmt"
	"slices"

	"facefold/graph"
	"facefold/internal/pick"
	"facefold/matrix"
	"facefold/neighbors"
)

// network is the neighbour graph of the items, or of a sample of them.
type network struct {
	metric metric
	items  []int // each node's item, ascending
	x      matrix.F32
	lists  neighbors.Lists
}

// mostNodes bounds the graphs whose cost grows with a basis as well as with
// their nodes. The other items are treated as new ones.
const mostNodes = 20_000

func (it *Items) nodeLimit() int {
	switch {
	case it.settings.Graph != nil:
		return it.Len()
	case it.settings.Large:
		return min(mostNodes, (it.Len()+1)/2+1)
	}
	return min(mostNodes, it.Len())
}

func (it *Items) network(ctx context.Context, m metric, nodes int) (*network, error) {
	return once(it, fmt.Sprint("network", m, nodes), func() (*network, error) {
		return it.newNetwork(ctx, m, it.sample(nodes))
	})
}

func (it *Items) newNetwork(ctx context.Context, m metric, items []int) (*network, error) {
	net := &network{metric: m, items: items, x: it.rows.in(m)}
	if len(items) < it.Len() {
		net.x = net.x.Gather(items)
	}
	options := neighbors.Options{Seed: it.settings.Seed}
	if it.settings.Large {
		options.Search = neighbors.Approximate
	}
	var err error
	net.lists, err = neighbors.All(ctx, net.x, min(it.settings.Neighbors, len(items)-1), options)
	return net, err
}

// paperGraph returns the graph that the published methods use, or the caller's.
func (it *Items) paperGraph(ctx context.Context, nodes int) (*network, *graph.Graph, error) {
	net, err := it.network(ctx, inViews, nodes)
	if err != nil || it.settings.Graph != nil {
		return net, it.settings.Graph, err
	}
	g, err := once(it, fmt.Sprint("graph", nodes), func() (*graph.Graph, error) {
		return graph.Gaussian(net.lists, graph.MeanSquaredDistance(net.x)), nil
	})
	return net, g, err
}

// shortcuts names the approximations in the network.
func (it *Items) shortcuts(net *network) (taken []string) {
	if len(net.items) < it.Len() {
		taken = append(taken, fmt.Sprintf("a graph on %d of the items", len(net.items)))
	}
	if net.lists.Approximate {
		taken = append(taken, "approximate neighbours")
	}
	return taken
}

// Duplicates names each item's set of exact and near copies by its first item.
func (it *Items) Duplicates(ctx context.Context) ([]int, error) {
	return once(it, "duplicates", func() ([]int, error) {
		net, err := it.network(ctx, inSketch, it.Len())
		if err != nil {
			return nil, err
		}
		return graph.Duplicates(net.lists), nil
	})
}

// duplicatesAmong is Duplicates for some items. In a large collection, a
// sample of the others is enough to show how close neighbours usually are.
func (it *Items) duplicatesAmong(ctx context.Context, items []int) ([]int, error) {
	if it.Len() <= mostNodes {
		sets, err := it.Duplicates(ctx)
		if err != nil {
			return nil, err
		}
		return pick.At(sets, items), nil
	}
	searched := slices.Compact(slices.Sorted(slices.Values(append(it.sample(mostNodes/2), items...))))
	net, err := it.newNetwork(ctx, inSketch, searched)
	if err != nil {
		return nil, err
	}
	sets := graph.Duplicates(net.lists)
	return tabulate(len(items), func(i int) int {
		node, _ := slices.BinarySearch(searched, items[i])
		return searched[sets[node]]
	}), nil
}

// Groups numbers the sets of items that must stay on one side of a split:
// those that the settings group, joined wherever two hold duplicates.
func (it *Items) Groups(ctx context.Context) ([]int, error) {
	copies, err := it.Duplicates(ctx)
	if err != nil {
		return nil, err
	}
	return it.joinGroups(it.rows.items, copies)
}

func (it *Items) joinGroups(items, copies []int) ([]int, error) {
	_, sets := number(copies)
	if it.settings.Groups != nil {
		names := pick.At(it.settings.Groups, items)
		_, named := number(names)
		sets = append(sets, slices.DeleteFunc(named, func(set []int) bool { return names[set[0]] == "" })...)
	}
	var edges []graph.Edge
	for _, set := range sets {
		for _, member := range set[1:] {
			edges = append(edges, graph.Edge{From: set[0], To: member, Weight: 1})
		}
	}
	joined, err := graph.FromEdges(len(items), edges)
	if err != nil {
		return nil, err
	}
	groups, _ := number(joined.Components())
	return groups, nil
}
