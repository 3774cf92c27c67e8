package neighbors

import (
	"math/bits"
	"slices"
	"sync"

	"facefold/internal/linalg"
)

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
