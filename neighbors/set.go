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
	grid  *grid
	x     matrix.F32
	words int // in a code
	codes []word
	state []rowState
}

type rowState struct {
	lock  sync.Mutex    // guards the row's list
	norm  int32         // the code's squared length
	limit atomic.Int32  // no code further away than this can enter the list
	worst atomic.Uint32 // the bits of the list's last distance
}

const nobody = math.MaxInt32 // the index in an unfilled place

// newSet keeps k neighbours for each row; with k = 0, the rows are only searched among.
func newSet(g *grid, x matrix.F32, k int) *set {
	s := &set{grid: g, x: x, words: max((x.Cols+3)/4, 1), state: make([]rowState, x.Rows)}
	s.codes = make([]word, x.Rows*s.words)
	s.Lists = newLists(x.Rows, k)
	parallel.Range(x.Rows, 256, func(from, to int) {
		for i := from; i < to; i++ {
			s.state[i].norm = g.encode(x.Row(i), s.code(i))
			if k > 0 {
				s.state[i].worst.Store(math.MaxUint32)
				s.state[i].limit.Store(math.MaxInt32)
			}
		}
	})
	return s
}

func newLists(rows, k int) Lists {
	l := Lists{K: k, Index: make([]int32, rows*k), SquaredDistance: make([]float32, rows*k)}
	for i := range l.Index {
		l.Index[i], l.SquaredDistance[i] = nobody, float32(math.Inf(1))
	}
	return l
}

func (s *set) code(i int) []word { return s.codes[i*s.words : (i+1)*s.words] }

// offer proposes j as a neighbour of row i, and returns the row's limit.
func (s *set) offer(i, j int32, squared float32) int32 {
	state := &s.state[i]
	if math.Float32bits(squared) <= state.worst.Load() { // bits order as the distances do
		state.lock.Lock()
		if last := &s.SquaredDistance[int(i+1)*s.K-1]; s.insert(int(i), j, squared) && *last <= math.MaxFloat32 {
			state.worst.Store(math.Float32bits(*last))
			state.limit.Store(s.grid.limit(*last))
		}
		state.lock.Unlock()
	}
	return state.limit.Load()
}

// insert puts j in its place in row i's list, unless it is too far or already there.
func (l *Lists) insert(i int, j int32, squared float32) bool {
	index, distance := l.Row(i)
	at := len(index)
	for at > 0 && distance[at-1] > squared {
		at--
	}
	for at > 0 && distance[at-1] == squared && index[at-1] > j {
		at--
	}
	if at == len(index) || at > 0 && index[at-1] == j {
		return false
	}
	copy(index[at+1:], index[at:])
	copy(distance[at+1:], distance[at:])
	index[at], distance[at] = j, squared
	return true
}
