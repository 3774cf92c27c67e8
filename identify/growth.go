package identify

import (
	"math"
	"slices"

	"facefold/entropy"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// mostEdges is the paper's k: the edges from each photo of a person to their others.
const mostEdges = 3

// leastGrowth is the entropy rule in its working form. At a fixed dimension a
// graph's length is proportional to the entropy power, so its growth stands for
// the change in entropy. Adding a photo adds its own k edges, and shortens the
// longest edge of each photo that it is nearer to: no graph is built again.
func leastGrowth(s sample) *matcher {
	k := mostEdges // the same for all, or those with fewer edges would always win
	for _, rows := range s.members {
		k = max(min(k, len(rows)-1), 1)
	}
	longest := make([]float64, s.x.Rows) // 0 for a person's only photo, which has no edge to shorten
	parallel.Range(s.x.Rows, 64, func(from, to int) {
		for row := from; row < to; row++ {
			distances := s.distances(row, s.members[s.owner[row]])
			slices.Sort(distances)
			longest[row] = distances[min(k, len(distances)-1)] // the first is to itself
		}
	})
	m, scoreOf := newMatcher(s, s.x, unchanged), lengthScores(s)
	m.score = func(person int, _ []float32, distances []float64) float64 {
		growth := 0.0
		for i, row := range s.members[person] {
			growth += min(distances[i]-longest[row], 0)
		}
		slices.Sort(distances)
		for _, edge := range distances[:k] {
			growth += edge
		}
		return scoreOf(growth)
	}
	return m
}

func (s sample) distances(from int, to []int) []float64 {
	distances := make([]float64, len(to))
	for i, row := range to {
		distances[i] = euclidean(s.x.Row(from), s.x.Row(row))
	}
	return distances
}

// leastEntropyChange is the rule word for word. It does badly: a dimension
// estimated from a handful of photos is mostly noise.
func leastEntropyChange(s sample) *matcher {
	between, before := make([][][]float64, len(s.members)), make([]float64, len(s.members))
	for person, rows := range s.members {
		for _, row := range rows {
			between[person] = append(between[person], s.distances(row, rows))
		}
		before[person] = entropy.OfFew(bordered(between[person], nil), mostEdges)
	}
	m := newMatcher(s, s.x, unchanged)
	m.score = func(person int, _ []float32, distances []float64) float64 {
		return -math.Abs(entropy.OfFew(bordered(between[person], distances), mostEdges) - before[person])
	}
	return m
}

// bordered returns a matrix of distances, with one more row and column for an added point, if any.
func bordered(between [][]float64, added []float64) matrix.F64 {
	n := len(between) + min(len(added), 1)
	all := matrix.New[float64](n, n)
	for i, row := range between {
		copy(all.Row(i), row)
	}
	for i, distance := range added {
		all.Set(i, n-1, distance)
		all.Set(n-1, i, distance)
	}
	return all
}
