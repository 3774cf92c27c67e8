package variety

import (
	"cmp"
	"math"
	"slices"

	"facefold/internal/seq"
)

// groups is a grouping, by item and by group.
type groups struct {
	members Grouping
	of      [][]int
	// weights are the square roots of the shares that the groups should have of the chosen items.
	// A share grows with the root of a group's size, so that a long event does not crowd out the short ones.
	weights []float64
}

func newGroups(members Grouping, items int) groups {
	g := groups{members: members, of: make([][]int, items)}
	total := 0.0
	for group, own := range members {
		total += math.Sqrt(float64(len(own)))
		for _, item := range own {
			g.of[item] = append(g.of[item], group)
		}
	}
	for _, own := range members {
		g.weights = append(g.weights, math.Sqrt(math.Sqrt(float64(len(own)))/total))
	}
	return g
}

// group names one group of one grouping.
type group struct{ grouping, number int }

// due lists the groups that must get a place, the smallest first, since the large ones often come with those.
// If a grouping has more groups than there are places, only those are due that are as large as one place stands for.
func (c *Chooser) due() (due []group) {
	for grouping, g := range c.groups {
		for number, members := range g.members {
			if len(g.members) <= c.Count || len(members)*c.Count >= len(c.Rows) {
				due = append(due, group{grouping, number})
			}
		}
	}
	slices.SortStableFunc(due, func(a, b group) int { return len(c.membersOf(a)) - len(c.membersOf(b)) })
	return due
}

func (c *Chooser) membersOf(g group) []int { return c.groups[g.grouping].members[g.number] }

// coverGroups adds to the kept items one of each group that is due and has none.
func (c *Chooser) coverGroups(kept []int, isBarred []bool) []int {
	due := c.due()
	isWaiting := seq.Set(due)
	var chosen []int
	take := func(item int) {
		chosen = append(chosen, item)
		for _, g := range c.groupsOf(item) {
			delete(isWaiting, g)
		}
	}
	for _, item := range kept {
		take(item)
	}
	for _, g := range due {
		if !isWaiting[g] || len(chosen) == c.Count {
			continue
		}
		members := seq.Filter(c.membersOf(g), func(item int) bool { return !isBarred[item] })
		if len(members) == 0 {
			delete(isWaiting, g)
			continue
		}
		if isTight := len(isWaiting) > c.Count-len(chosen); isTight {
			members = c.coveringMost(members, isWaiting)
		}
		take(c.bestOf(members))
	}
	return chosen
}

func (c *Chooser) groupsOf(item int) (own []group) {
	for grouping, g := range c.groups {
		for _, number := range g.of[item] {
			own = append(own, group{grouping, number})
		}
	}
	return own
}

// coveringMost returns those of the items that are in the most waiting groups.
func (c *Chooser) coveringMost(items []int, isWaiting map[group]bool) []int {
	counts := seq.Map(items, func(item int) int {
		return len(seq.Filter(c.groupsOf(item), func(g group) bool { return isWaiting[g] }))
	})
	most := slices.Max(counts)
	return seq.At(items, seq.Where(len(items), func(i int) bool { return counts[i] == most }))
}

// bestOf returns the item with the highest score or, without scores, the most typical.
func (c *Chooser) bestOf(items []int) int {
	if c.Scores != nil {
		return items[0]
	}
	center := c.graph.center(items)
	return slices.MinFunc(items, func(a, b int) int {
		return cmp.Compare(c.graph.squaredDistance(a, center), c.graph.squaredDistance(b, center))
	})
}
