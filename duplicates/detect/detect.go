// Package detect decides, from lists of nearest neighbours, which rows are copies of each other. Every job asks it:
// picking, scoring, evaluating and entropy differ in their [Strictness], and not in their rule.
//
// Two rows are copies if they are equal, if a gap that chance does not explain lies between them and all others, or
// if they are so much closer than the rows around them that chance would seldom put them there.
package detect

import (
	"cmp"
	"math"
	"slices"

	"facefold/graph"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/neighbors"
)

// Strictness says how much evidence it takes. On the same lists, each level finds all that the one before does.
type Strictness int

// The levels.
const (
	// Identical takes only equal rows.
	Identical Strictness = iota
	// Certain also takes rows inside a gap. Where there are no copies, it nearly always finds none.
	Certain
	// Strict also takes rows that are far closer than their surroundings, as recompressed photos are.
	Strict
	// Normal reaches to small crops and the frames of a burst.
	Normal
	// Lenient is for where a missed copy costs more than a false one.
	Lenient
)

// closeness bounds the ratio of two copies' distance to the reach of their lists.
type closeness struct {
	chance  float64 // that a row has another so close, though it is no copy
	loosest float64 // holds in high dimensions, where chance would allow nearly any ratio
}

// ratio follows from the chance rᵐ that one of k neighbours in m dimensions lies within a share r of the reach.
func (c closeness) ratio(k int, dimension float64) float64 {
	return min(c.loosest, math.Pow(c.chance/float64(k), 1/dimension))
}

var closenessAt = [...]closeness{Strict: {0.002, 0.3}, Normal: {0.005, 0.6}, Lenient: {0.02, 0.6}}

// Options controls [New].
type Options struct {
	Strictness Strictness
	// Columns is that of the rows that were searched, which bounds their dimension.
	Columns int
	// Distance, unless nil, measures two rows more fully than the search did. Any goroutine may call it.
	Distance func(a, b int) float64
	// Others, unless 0, is the number of rows that the lists' neighbours are among. The lists are then those of
	// rows from outside, and serve only [Detector.Judge].
	Others int
	// SquaredRadius, unless 0, makes copies of all rows that lie so close. [BurstRadius] finds one.
	SquaredRadius float32
}

// Detector judges the neighbours in some lists. Goroutines may share it.
type Detector struct {
	lists     neighbors.Lists
	distance  func(a, b int) float64
	isOutside bool // the neighbours have no lists of their own
	// Within these squared distances, each row's own and one for all, neighbours are copies at any ratio.
	radii        []float32
	commonRadius float64
	reaches      []float64 // each row's distance to its last neighbour
	leastReach   float64
	ratio        float64 // the most that copies have
}

// New takes the neighbours of some rows among themselves. The lists must not change while the detector is in use.
func New(lists neighbors.Lists, options Options) *Detector {
	n := rowsOf(lists)
	d := &Detector{lists: lists, distance: options.Distance, radii: make([]float32, n), reaches: make([]float64, n)}
	d.isOutside = options.Others > 0
	parallel.Range(n, 256, func(from, to int) {
		for row := from; row < to; row++ {
			d.reaches[row] = math.Sqrt(d.squaredDistance(row, lists.K-1))
		}
	})
	usualReach := math.SmallestNonzeroFloat32
	if positive := seq.Filter(d.reaches, func(reach float64) bool { return reach > 0 }); len(positive) > 0 {
		usualReach = median(positive)
	}
	// A long burst is its own surroundings, so no reach counts as much below the usual one.
	d.leastReach = usualReach / 2
	d.commonRadius = float64(options.SquaredRadius)
	if options.Strictness >= Certain && lists.K > 1 {
		d.radii = gapRadii(lists)
	}
	if options.Strictness >= Strict {
		dimension := max(min(graph.Dimension(lists), float64(cmp.Or(options.Others, n)-1), float64(options.Columns)), 1)
		d.ratio = closenessAt[options.Strictness].ratio(lists.K, dimension)
		// A copy differs from its original by as much where rows crowd as anywhere else.
		anywhere := closenessAt[Strict].ratio(lists.K, dimension) * usualReach
		d.commonRadius = max(d.commonRadius, anywhere*anywhere)
	}
	return d
}

func rowsOf(lists neighbors.Lists) int { return len(lists.Index) / lists.K }

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (d *Detector) neighbor(row, rank int) int { return int(d.lists.Index[row*d.lists.K+rank]) }

func (d *Detector) squaredDistance(row, rank int) float64 {
	if d.distance == nil {
		return float64(d.lists.SquaredDistance[row*d.lists.K+rank])
	}
	distance := d.distance(row, d.neighbor(row, rank))
	return distance * distance
}

// Judge tells whether a row's neighbour of some rank, counting from 0, is a copy of it.
// ratio is their distance over the reach of their lists, so the lower it is, the more alike they are.
func (d *Detector) Judge(row, rank int) (ratio float64, isCopy bool) {
	squared := d.squaredDistance(row, rank)
	reach := d.reaches[row]
	if !d.isOutside {
		reach = (reach + d.reaches[d.neighbor(row, rank)]) / 2
	}
	ratio = math.Sqrt(squared) / max(reach, d.leastReach)
	return ratio, ratio <= d.ratio || squared <= max(float64(d.radii[row]), d.commonRadius)
}

// IsCopy tells whether a new row copies its nearest, from its squared distances to as many rows as the lists hold.
func (d *Detector) IsCopy(squaredDistances []float32) bool {
	nearest := math.Sqrt(float64(squaredDistances[0]))
	reach := math.Sqrt(float64(squaredDistances[len(squaredDistances)-1]))
	return nearest <= d.ratio*max(reach, d.leastReach) || nearest*nearest <= d.commonRadius
}

// Firsts lists the rows that are no copy of an earlier row in their list.
func (d *Detector) Firsts() []int {
	return seq.Where(len(d.reaches), func(row int) bool {
		for rank := range d.lists.K {
			if d.neighbor(row, rank) > row {
				continue
			}
			if _, isCopy := d.Judge(row, rank); isCopy {
				return false
			}
		}
		return true
	})
}

// Sets names each row's set of copies, and of their copies, by its lowest row.
func (d *Detector) Sets() ([]int, error) {
	var edges []graph.Edge
	for row := range d.reaches {
		for rank := range d.lists.K {
			if _, isCopy := d.Judge(row, rank); isCopy {
				edges = append(edges, graph.Edge{From: row, To: d.neighbor(row, rank), Weight: 1})
			}
		}
	}
	joined, err := graph.FromEdges(len(d.reaches), edges)
	if err != nil {
		return nil, err
	}
	return joined.Components(), nil
}
