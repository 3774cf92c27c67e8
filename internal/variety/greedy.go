package variety

import (
	"container/heap"
	"math"
	"slices"
)

// coverage is what the items chosen so far cover. Each of its terms can reach about 1.
type coverage struct {
	*Chooser
	similarities []float32 // of each anchor to the chosen item that stands best for it
	counts       [][]int   // of the chosen items in each group of each grouping
}

func (c *Chooser) newCoverage() *coverage {
	covered := &coverage{Chooser: c, similarities: make([]float32, len(c.graph.anchors))}
	for _, g := range c.groups {
		covered.counts = append(covered.counts, make([]int, len(g.members)))
	}
	return covered
}

func (c *coverage) gain(item int) float64 {
	var looks float32
	for _, e := range c.graph.edges[item] {
		looks += max(e.similarity-c.similarities[e.anchor], 0)
	}
	gain := float64(looks) / float64(len(c.similarities))
	for grouping, g := range c.groups {
		// The mean over an item's groups keeps a crowd from outweighing all else.
		for _, number := range g.of[item] {
			count := float64(c.counts[grouping][number])
			step := (math.Sqrt(count+1) - math.Sqrt(count)) / math.Sqrt(float64(c.Count))
			gain += g.weights[number] * step / float64(len(g.of[item]))
		}
	}
	return gain
}

func (c *coverage) add(item int) {
	for _, e := range c.graph.edges[item] {
		c.similarities[e.anchor] = max(c.similarities[e.anchor], e.similarity)
	}
	for _, g := range c.groupsOf(item) {
		c.counts[g.grouping][g.number]++
	}
}

// greedy adds items of the pool to those at the start, by their gain in coverage plus the weighted mean merit.
func (c *Chooser) greedy(start, pool []int, weight float64) []int {
	covered := c.newCoverage()
	for _, item := range start {
		covered.add(item)
	}
	gain := func(item int) float64 { return covered.gain(item) + weight*c.merits[item]/float64(c.Count) }
	chosen := slices.Clone(start)
	offers := make(offerHeap, len(pool))
	for i, item := range pool {
		offers[i] = offer{item: item, gain: gain(item), chosen: len(chosen)}
	}
	heap.Init(&offers)
	for len(chosen) < c.Count && len(offers) > 0 {
		// A gain can only fall, so one that is up to date and still the highest needs no look at the others.
		if best := &offers[0]; best.chosen < len(chosen) {
			best.gain, best.chosen = gain(best.item), len(chosen)
			heap.Fix(&offers, 0)
			continue
		}
		item := heap.Pop(&offers).(offer).item
		covered.add(item)
		chosen = append(chosen, item)
	}
	return chosen
}

// offer is an item's gain when so many were chosen.
type offer struct {
	item, chosen int
	gain         float64
}

// offerHeap has the highest gain first, and of equal ones the first item.
type offerHeap []offer

func (h offerHeap) Len() int      { return len(h) }
func (h offerHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *offerHeap) Push(o any)   { *h = append(*h, o.(offer)) }

func (h offerHeap) Less(i, j int) bool {
	return h[i].gain > h[j].gain || h[i].gain == h[j].gain && h[i].item < h[j].item
}

func (h *offerHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
