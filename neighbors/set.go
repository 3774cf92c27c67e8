package neighbors

import (
	"math"
	"sync"
	"sync/atomic"

	"facefold/internal/parallel"
	"facefold/matrix"
)

// A set is rows with their codes and the nearest neighbours found for them so
// far. Those depend on which pairs were compared and not on the order, so any
// number of goroutines may add to them.
type set struct {
	Lists
	grid   *grid
	x      matrix.F32
	words  int // in a code
	codes  []word
	norms  []int32 // the codes' squared lengths
	chosen []int32 // the rows of x that are in the set; nil for all
	state  []rowState
}

type rowState struct {
	lock  sync.Mutex    // guards the row's list
	norm  int32         // a copy, to spare a cache miss
	limit atomic.Int32  // no code further away than this can enter the list
	worst atomic.Uint32 // the bits of the squared distance that limit stands for
}

const nobody = math.MaxInt32 // the index in an unfilled place

// newSet keeps k neighbours for each row; with k = 0, the rows are only searched among.
func newSet(g *grid, x matrix.F32, k int) *set {
	s := &set{grid: g, x: x, words: max((x.Cols+3)/4, 1), norms: make([]int32, x.Rows)}
	s.codes = make([]word, x.Rows*s.words)
	parallel.Range(x.Rows, 256, func(from, to int) {
		for i := from; i < to; i++ {
			s.norms[i] = g.encode(x.Row(i), s.code(int32(i)))
		}
	})
	return s.withLists(k)
}

// withLists returns a set of the same rows, with empty lists of k places.
func (s set) withLists(k int) *set {
	s.Lists, s.state = newLists(s.size(), k), make([]rowState, s.size())
	for i := range s.state {
		s.state[i].norm = s.norms[s.source(int32(i))]
		if k > 0 {
			s.state[i].worst.Store(math.MaxUint32)
			s.state[i].limit.Store(math.MaxInt32)
		}
	}
	return &s
}

// choose is [set.withLists] for some of the rows, which it numbers from 0.
func (s set) choose(rows []int32, k int) *set {
	s.chosen = rows
	return s.withLists(k)
}

func (s *set) size() int {
	if s.chosen != nil {
		return len(s.chosen)
	}
	return s.x.Rows
}

// source returns where row i is in x.
func (s *set) source(i int32) int {
	if s.chosen != nil {
		return int(s.chosen[i])
	}
	return int(i)
}

func (s *set) row(i int32) []float32 { return s.x.Row(s.source(i)) }

func (s *set) code(i int32) []word { return s.codes[s.source(i)*s.words:][:s.words] }

func newLists(rows, k int) Lists {
	l := Lists{K: k, Recall: 1, Index: make([]int32, rows*k), SquaredDistance: make([]float32, rows*k)}
	for i := range l.Index {
		l.Index[i], l.SquaredDistance[i] = nobody, float32(math.Inf(1))
	}
	return l
}

// offer proposes j as a neighbour of row i, and returns the row's limit.
func (s *set) offer(i, j int32, squared float32) int32 {
	state := &s.state[i]
	if math.Float32bits(squared) <= state.worst.Load() { // bits order as the distances do
		state.lock.Lock()
		if last := &s.SquaredDistance[int(i+1)*s.K-1]; s.insert(int(i), j, squared) && *last <= math.MaxFloat32 {
			s.tighten(i, *last)
		}
		state.lock.Unlock()
	}
	return state.limit.Load()
}

// tighten turns away from row i whatever is further than squared.
func (s *set) tighten(i int32, squared float32) {
	s.state[i].worst.Store(math.Float32bits(squared))
	s.state[i].limit.Store(s.grid.limit(squared))
}

// insert puts j in its place in row i's list, unless it is too far or already there.
func (l *Lists) insert(i int, j int32, squared float32) bool {
	index, distance := l.Row(i)
	distance = distance[:len(index)]
	at := len(index) - 1
	if squared > distance[at] || squared == distance[at] && j >= index[at] {
		return false
	}
	lastIndex, lastDistance := index[at], distance[at]
	for ; at > 0 && distance[at-1] > squared; at-- {
		index[at], distance[at] = index[at-1], distance[at-1]
	}
	for ; at > 0 && distance[at-1] == squared && index[at-1] > j; at-- {
		index[at], distance[at] = index[at-1], distance[at-1]
	}
	if at > 0 && index[at-1] == j { // seldom, so it is cheaper to undo the moves than to look first
		copy(index[at:], index[at+1:])
		copy(distance[at:], distance[at+1:])
		index[l.K-1], distance[l.K-1] = lastIndex, lastDistance
		return false
	}
	index[at], distance[at] = j, squared
	return true
}
