package neighbors

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
)

func sequence(n int) []int32 { return seq.Tabulate(n, func(i int) int32 { return int32(i) }) }

// searchExactly compares every pair of rows once. Each block meets itself
// first, so that no list is empty, and open to everything, when the bulk starts.
func searchExactly(ctx context.Context, s *set) error {
	if err := guessLimits(ctx, s); err != nil {
		return err
	}
	all, size := sequence(s.size()), s.blockSize()
	if err := parallel.Blocks(ctx, len(all), size, func(from, to int) { compareWithin(s, all[from:to]) }); err != nil {
		return err
	}
	count := (len(all) + size - 1) / size
	err := parallel.Blocks(ctx, count-1, 1, func(task, _ int) { // the longest tasks come first
		from := task * size
		compare(s, all[from+size:], s, all[from:from+size])
	})
	if err != nil {
		return err
	}
	return completeShortLists(ctx, s)
}

// guessLimits spares long lists most of the entries that would be pushed out
// again, by starting each row's limit at about three times its final rank. For
// the odd row where that is too tight, the list stays short.
func guessLimits(ctx context.Context, s *set) error {
	const rank = 6 // in a sample that holds two of a row's K neighbours
	if s.K < 24 || s.size() < 8*s.K {
		return nil
	}
	count := 2 * s.size() / s.K
	sample := seq.Tabulate(count, func(at int) int32 { return int32(at * s.size() / count) })
	guesses := s.withLists(rank)
	err := searchAmong(ctx, guesses, s.choose(sample, 0))
	for i := range s.state {
		s.tighten(int32(i), guesses.SquaredDistance[(i+1)*rank-1])
	}
	return err
}

// searchAmong fills the lists of s from all rows of among.
func searchAmong(ctx context.Context, s, among *set) error {
	const rowsPerTask, columnsPerTask = 512, 4096
	rows, columns := sequence(s.size()), sequence(among.size())
	bands := (len(rows) + rowsPerTask - 1) / rowsPerTask
	return parallel.Blocks(ctx, bands*((len(columns)+columnsPerTask-1)/columnsPerTask), 1, func(task, _ int) {
		top, left := task%bands*rowsPerTask, task/bands*columnsPerTask
		compare(s, rows[top:min(top+rowsPerTask, len(rows))], among, columns[left:min(left+columnsPerTask, len(columns))])
	})
}

// completeShortLists searches all rows for those whose lists are not full.
func completeShortLists(ctx context.Context, s *set) error {
	short := slices.DeleteFunc(sequence(s.x.Rows), func(i int32) bool { return s.Index[int(i+1)*s.K-1] != nobody })
	if len(short) == 0 {
		return nil
	}
	exact := s.choose(short, s.K+1)
	err := searchAmong(ctx, exact, s.withLists(0))
	for at, j := range exact.Index {
		if i := short[at/exact.K]; i != j {
			s.insert(int(i), j, exact.SquaredDistance[at])
		}
	}
	return err
}

// blockSize is how many columns are compared at a time: their codes stay in the L2 cache.
func (s *set) blockSize() int { return min(max(36<<10/s.words, 32), 512) &^ (tileCols - 1) }

// A block is some rows of a set, laid out as the columns of tiles.
type block struct {
	set     *set
	members []int32
	panels  []panel
	words   [][tileCols]word
	band    band // the rows being compared with them
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// inBlocks calls use on blocks that cover the given rows of s, each with the rows that came before it.
func inBlocks(s *set, rows []int32, use func(b *block, before []int32)) {
	b := blocks.Get().(*block)
	for from := 0; from < len(rows); from += s.blockSize() {
		b.fill(s, rows[from:min(from+s.blockSize(), len(rows))])
		use(b, rows[:from])
	}
	b.set, b.members, b.band.codes = nil, nil, [tileRows][]word{} // the pool must not keep them alive
	blocks.Put(b)
}

// compare offers each of rows, from s, and each of columns, from among, to the other.
func compare(s *set, rows []int32, among *set, columns []int32) {
	inBlocks(among, columns, func(b *block, _ []int32) { b.scan(s, rows, false) })
}

// compareWithin offers the given rows to one another.
func compareWithin(s *set, rows []int32) {
	inBlocks(s, rows, func(b *block, before []int32) {
		b.scan(s, b.members, true)
		b.scan(s, before, false)
	})
}

func (b *block) fill(s *set, members []int32) {
	count := (len(members) + tileCols - 1) / tileCols
	b.set, b.members = s, members
	b.panels = slices.Grow(b.panels[:0], count)[:count]
	b.words = slices.Grow(b.words[:0], count*s.words)[:count*s.words]
	for c := range count * tileCols {
		member := members[min(c, len(members)-1)] // the last one pads its panel
		p, lane := &b.panels[c/tileCols], c%tileCols
		p.words = b.words[c/tileCols*s.words:][:s.words]
		p.norms[lane], p.limits[lane] = s.state[member].norm, s.state[member].limit.Load()
		for w, word := range s.code(member) {
			p.words[w][slot[lane]] = word
		}
	}
}

// scan compares rows with the block. If own is set they are its members, and each pair is taken once.
func (b *block) scan(s *set, rows []int32, own bool) {
	for top := 0; top < len(rows); top += tileRows {
		for r := range tileRows {
			i := rows[min(top+r, len(rows)-1)]
			b.band.codes[r], b.band.norms[r], b.band.limits[r] = s.code(i), s.state[i].norm, s.state[i].limit.Load()
		}
		b.band.prepare()
		panels := b.panels
		if own {
			panels = panels[:top/tileCols+1]
		}
		for p := 0; p < len(panels); p++ {
			skipped, hits := filter(&b.band, panels[p:])
			if hits == 0 {
				break
			}
			for p += skipped; hits != 0; hits &= hits - 1 {
				bit := bits.TrailingZeros32(hits)
				r, c := bit/tileCols, p*tileCols+bit%tileCols
				if top+r < len(rows) && c < len(b.members) && (!own || c < top+r) {
					b.measure(s, rows[top+r], r, c)
				}
			}
		}
	}
}

// measure offers row i of s, which is row r of the band, and column c to each other.
func (b *block) measure(s *set, i int32, r, c int) {
	j := b.members[c]
	squared := linalg.SquaredDistance(s.row(i), b.set.row(j))
	if b.set.K > 0 {
		b.panels[c/tileCols].limits[c%tileCols] = b.set.offer(j, i, squared)
	}
	b.band.limits[r] = s.offer(i, j, squared)
}
