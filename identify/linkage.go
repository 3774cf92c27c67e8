package identify

import (
	"cmp"
	"container/heap"
	"context"
	"maps"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// linkWeight scales a group's mean for comparing it. At a power of 0 that is average linkage,
// which splits a person whose looks vary, and at 1 the cosine of the means, which joins lookalikes.
func linkWeight(mean []float32) float32 {
	const power = 0.6
	return float32(math.Pow(float64(linalg.Dot(mean, mean))+1e-12, -power/2))
}

// linkage joins groups of unit rows along a neighbour graph, the most alike first. A group goes by one of its rows.
type linkage struct {
	means      matrix.F32
	weights    []float32
	sizes      []int
	parent     []int
	photos     []map[int]bool // of those that show several faces
	candidates [][]int
}

const linkNeighbors = 16

// link returns each row's group. It joins none that are less alike than the cut, or that share a photo.
func link(ctx context.Context, z matrix.F32, photos []int, cut float64, seed uint64) ([]int, error) {
	const mostPasses = 8
	l := &linkage{z.Clone(), slices.Repeat([]float32{1}, z.Rows), slices.Repeat([]int{1}, z.Rows), seq.UpTo(z.Rows), make([]map[int]bool, z.Rows), make([][]int, z.Rows)}
	_, byPhoto := seq.Group(photos)
	for photo, rows := range byPhoto {
		for i := 0; i < len(rows) && len(rows) > 1; i++ {
			l.photos[rows[i]] = map[int]bool{photo: true}
		}
	}
	// A large group's neighbours are its own faces, so each pass searches again among the groups.
	for pass, before := 0, math.MaxInt; pass < mostPasses; pass++ {
		groups := seq.Where(z.Rows, func(row int) bool { return l.parent[row] == row })
		if len(groups) < 2 || len(groups) >= before-before/1000 {
			break
		}
		lists, err := neighbors.All(ctx, unitRows(l.means.Gather(groups)), min(linkNeighbors, len(groups)-1), neighbors.Options{Seed: seed})
		if err != nil {
			return nil, err
		}
		for i, group := range groups {
			nearest, _ := lists.Row(i)
			l.candidates[group] = seq.Map(nearest, func(j int32) int { return groups[j] })
		}
		l.joinAll(groups, float32(cut))
		before = len(groups)
	}
	return seq.Tabulate(z.Rows, l.find), nil
}

func (l *linkage) find(row int) int {
	for l.parent[row] != row {
		l.parent[row] = l.parent[l.parent[row]]
		row = l.parent[row]
	}
	return row
}

// joinAll checks each offer again when its turn comes, since either side may have grown.
func (l *linkage) joinAll(groups []int, cut float32) {
	queue := offers(seq.Map(groups, l.bestOffer))
	for heap.Init(&queue); len(queue) > 0 && queue[0].likeness >= cut; {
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
	var all []offer
	for _, other := range seq.Distinct(seq.Map(l.candidates[group], l.find)) {
		if other != group && !l.sharePhoto(group, other) {
			all = append(all, offer{group, other, linalg.Dot(l.means.Row(group), l.means.Row(other)) * l.weights[group] * l.weights[other]})
		}
	}
	slices.SortStableFunc(all, func(a, b offer) int { return cmp.Compare(b.likeness, a.likeness) })
	l.candidates[group] = seq.Map(all[:min(len(all), 2*linkNeighbors)], func(o offer) int { return o.to })
	return append(all, offer{group, group, -1})[0]
}

func (l *linkage) sharePhoto(a, b int) bool {
	if len(l.photos[a]) > len(l.photos[b]) {
		a, b = b, a
	}
	for photo := range l.photos[a] {
		if l.photos[b][photo] {
			return true
		}
	}
	return false
}

func (l *linkage) join(group, other int) {
	share := float32(l.sizes[other]) / float32(l.sizes[group]+l.sizes[other])
	linalg.Scale(1-share, l.means.Row(group))
	linalg.Axpy(share, l.means.Row(other), l.means.Row(group))
	l.parent[other], l.sizes[group], l.weights[group] = group, l.sizes[group]+l.sizes[other], linkWeight(l.means.Row(group))
	l.candidates[group] = append(l.candidates[group], l.candidates[other]...)
	if len(l.photos[group]) < len(l.photos[other]) {
		l.photos[group], l.photos[other] = l.photos[other], l.photos[group]
	}
	maps.Copy(l.photos[group], l.photos[other])
	l.photos[other], l.candidates[other] = nil, nil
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
