package identify

import (
	"cmp"
	"container/heap"
	"context"
	"slices"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// linkage joins groups of faces along a neighbour graph, the most alike first. A group goes by one of its rows.
type linkage struct {
	*grouping
	z          matrix.F32 // a unit row for each face
	means      matrix.F32 // holds the clusters' means
	clusters   []cluster
	parent     []int
	candidates [][]int
}

const linkNeighbors = 16

// newLinkage starts with a group for each name, and one for each other face.
func (g *grouping) newLinkage(z matrix.F32) *linkage {
	l := &linkage{
		grouping:   g,
		z:          z,
		means:      z.Clone(),
		clusters:   make([]cluster, z.Rows),
		parent:     seq.UpTo(z.Rows),
		candidates: slices.Clone(g.neighbours),
	}
	firstNamed := map[string]int{}
	for row, name := range g.names {
		l.clusters[row] = g.face(l.means, row)
		if first, isKnown := firstNamed[name]; isKnown {
			l.join(first, row)
		} else if name != "" {
			firstNamed[name] = row
		}
	}
	return l
}

// link joins the faces, which are the unit rows of z, until no two groups are as alike as the cut.
func (g *grouping) link(ctx context.Context, z matrix.F32, cut float64) (*linkage, error) {
	const mostSearches = 7
	l := g.newLinkage(z)
	l.joinAll(float32(cut))
	groups := l.groups()
	// A large group's neighbours are its own faces, so search again among the groups.
	for range mostSearches {
		before := len(groups)
		nearest, err := nearestRows(ctx, unitRows(l.means.Gather(groups)), l.seed)
		if err != nil {
			return nil, err
		}
		for i, group := range groups {
			l.candidates[group] = seq.At(groups, nearest[i])
		}
		l.joinAll(float32(cut))
		groups = l.groups()
		if len(groups) >= before-before/1000 {
			break
		}
	}
	return l, nil
}

// nearestRows lists the neighbours of each row.
func nearestRows(ctx context.Context, z matrix.F32, seed uint64) ([][]int, error) {
	all := make([][]int, z.Rows)
	if z.Rows < 2 {
		return all, nil
	}
	lists, err := neighbors.All(ctx, z, min(linkNeighbors, z.Rows-1), neighbors.Options{Seed: seed})
	if err != nil {
		return nil, err
	}
	for row := range all {
		nearest, _ := lists.Row(row)
		all[row] = seq.Map(nearest, func(other int32) int { return int(other) })
	}
	return all, nil
}

func (l *linkage) groups() []int {
	return seq.Where(len(l.parent), func(row int) bool { return l.parent[row] == row })
}

// owners returns the group of each row.
func (l *linkage) owners() []int { return seq.Tabulate(len(l.parent), l.find) }

func (l *linkage) find(row int) int {
	for l.parent[row] != row {
		l.parent[row] = l.parent[l.parent[row]]
		row = l.parent[row]
	}
	return row
}

// others lists the groups that a group's candidates now belong to.
func (l *linkage) others(group int) []int {
	found := seq.Distinct(seq.Map(l.candidates[group], l.find))
	return slices.DeleteFunc(found, func(other int) bool { return other == group })
}

// joinAll checks each offer again when its turn comes, since either side may have grown.
func (l *linkage) joinAll(cut float32) {
	queue := offers(seq.Map(l.groups(), l.bestOffer))
	heap.Init(&queue)
	for len(queue) > 0 && queue[0].likeness >= cut {
		group := queue[0].from
		if l.parent[group] != group {
			heap.Pop(&queue)
			continue
		}
		if now := l.bestOffer(group); now.likeness >= queue[0].likeness {
			l.join(group, now.to)
		}
		queue[0] = l.bestOffer(group)
		heap.Fix(&queue, 0)
	}
}

// bestOffer also keeps the group's list of candidates short.
func (l *linkage) bestOffer(group int) offer {
	own := &l.clusters[group]
	all := seq.Map(l.others(group), func(other int) offer {
		return offer{from: group, to: other, likeness: own.likeness(&l.clusters[other])}
	})
	slices.SortStableFunc(all, func(a, b offer) int { return cmp.Compare(b.likeness, a.likeness) })
	all = all[:min(len(all), 2*linkNeighbors)]
	l.candidates[group] = seq.Map(all, func(o offer) int { return o.to })
	for _, o := range all {
		if own.mayJoin(&l.clusters[o.to], o.likeness) {
			return o
		}
	}
	return offer{from: group, to: group, likeness: -1}
}

func (l *linkage) join(group, other int) {
	l.clusters[group].absorb(&l.clusters[other])
	l.parent[other] = group
	l.candidates[group] = append(l.candidates[group], l.candidates[other]...)
	l.candidates[other] = nil
}

type offer struct {
	from, to int
	likeness float32
}

// offers is a heap, the best first.
type offers []offer

func (o offers) Len() int           { return len(o) }
func (o offers) Less(i, j int) bool { return o[i].likeness > o[j].likeness }
func (o offers) Swap(i, j int)      { o[i], o[j] = o[j], o[i] }
func (o *offers) Push(x any)        { *o = append(*o, x.(offer)) }

func (o *offers) Pop() any {
	last := (*o)[len(*o)-1]
	*o = (*o)[:len(*o)-1]
	return last
}
