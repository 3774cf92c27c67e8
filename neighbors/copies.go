package neighbors

import (
	"hash/maphash"
	"slices"
	"unsafe"

	"facefold/internal/parallel"
	"facefold/matrix"
)

// copies lists, for each distinct row in order of appearance, the rows equal
// to it. Searching for one of each keeps m copies from costing m² distances.
type copies [][]int32

func groupCopies(x matrix.F32) copies {
	seed, hashes := maphash.MakeSeed(), make([]uint64, x.Rows)
	parallel.Range(x.Rows, 1024, func(from, to int) {
		for i := from; i < to; i++ {
			hashes[i] = maphash.Bytes(seed, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x.Row(i)))), 4*x.Cols))
		}
	})
	all, groups := sequence(x.Rows), make(copies, 0, x.Rows)
	byHash := make(map[uint64]int32, x.Rows)
	for i, hash := range hashes {
		if g, seen := byHash[hash]; seen && slices.Equal(x.Row(i), x.Row(int(groups[g][0]))) {
			groups[g] = append(groups[g], int32(i))
		} else {
			byHash[hash] = int32(len(groups))
			groups = append(groups, all[i:i+1:i+1])
		}
	}
	return groups
}

func (c copies) distinct(x matrix.F32) matrix.F32 {
	firsts := make([]int, len(c))
	for g, group := range c {
		firsts[g] = int(group[0])
	}
	return x.Gather(firsts)
}

// expand turns the lists of the distinct rows into lists of k for all rows.
func (c copies) expand(distinct Lists, rows, k int) Lists {
	lists := newLists(rows, k)
	lists.Approximate, lists.Recall = distinct.Approximate, distinct.Recall
	parallel.Range(len(c), 1024, func(from, to int) {
		for g := from; g < to; g++ {
			near, squared := distinct.Row(g)
			for _, i := range c[g] {
				lists.insertGroup(i, c[g], 0)
				for r, other := range near {
					lists.insertGroup(i, c[other], squared[r])
				}
			}
		}
	})
	return lists
}

func (l *Lists) insertGroup(i int32, group []int32, squared float32) {
	for _, j := range group {
		if j != i && !l.insert(int(i), j, squared) {
			return
		}
	}
}
