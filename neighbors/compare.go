package neighbors

import (
	"math/bits"
	"slices"
	"sync"

	"facefold/internal/linalg"
)

// The filter works on tiles of tileRows rows by tileCols columns, which fill the registers.
const tileRows = 4

// A panel is tileCols codes, stored word by word.
type panel struct {
	norms, limits [tileCols]int32
	words         [][tileCols]int32
}

// A band is the rows of a tile.
type band struct {
	norms, limits [tileRows]int32
	codes         [tileRows][]int32
}

// plainFilter defines the filter: bit r·tileCols + c is set if the codes of row
// r and column c are within the limit of either.
func plainFilter(b *band, p *panel) (hits uint64) {
	for r, code := range b.codes {
		for c := range tileCols {
			squared := b.norms[r] + p.norms[c]
			for w, x := range code {
				y := p.words[w][c]
				squared -= 2 * (int32(int16(x))*int32(int16(y)) + (x>>16)*(y>>16))
			}
			if squared <= max(b.limits[r], p.limits[c]) {
				hits |= 1 << (r*tileCols + c)
			}
		}
	}
	return hits
}

// blockSize is how many columns are compared at a time: their codes stay in the L2 cache.
func (s *set) blockSize() int { return min(max(48<<10/max(s.words, 1), 32), 256) &^ 15 }

// A block is some rows of a set, laid out as the columns of tiles.
type block struct {
	set     *set
	members []int32
	panels  []panel
	words   [][tileCols]int32
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// compare offers each of rows, from s, and each of columns, from among, to the other.
// If rows is nil, it compares the columns with one another.
func compare(s *set, rows []int32, among *set, columns []int32) {
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	for from := 0; from < len(columns); from += among.blockSize() {
		b.fill(among, columns[from:min(from+among.blockSize(), len(columns))])
		if rows == nil {
			b.scan(s, b.members, true)
			b.scan(s, columns[:from], false)
		}
		b.scan(s, rows, false)
	}
	b.set, b.members = nil, nil // the pool must not keep them alive
}

func (b *block) fill(s *set, members []int32) {
	count := (len(members) + tileCols - 1) / tileCols
	b.set, b.members = s, members
	b.panels = slices.Grow(b.panels[:0], count)[:count]
	b.words = slices.Grow(b.words[:0], count*s.words)[:count*s.words]
	for c := range count * tileCols {
		member := int(members[min(c, len(members)-1)]) // the last one pads its panel
		p, lane := &b.panels[c/tileCols], c%tileCols
		p.words = b.words[c/tileCols*s.words:][:s.words]
		p.norms[lane], p.limits[lane] = s.state[member].norm, s.state[member].limit.Load()
		for w, word := range s.code(member) {
			p.words[w][lane] = word
		}
	}
}

// scan compares rows with the block. If own is set they are its members, and each pair is taken once.
func (b *block) scan(s *set, rows []int32, own bool) {
	var tile band
	for top := 0; top < len(rows); top += tileRows {
		for r := range tileRows {
			i := int(rows[min(top+r, len(rows)-1)])
			tile.codes[r], tile.norms[r], tile.limits[r] = s.code(i), s.state[i].norm, s.state[i].limit.Load()
		}
		for p := range b.panels {
			if own && p*tileCols > top {
				break
			}
			for hits := filter(&tile, &b.panels[p]); hits != 0; hits &= hits - 1 {
				bit := bits.TrailingZeros64(hits)
				r, c := bit/tileCols, p*tileCols+bit%tileCols
				if top+r >= len(rows) || c >= len(b.members) || own && c >= top+r {
					continue
				}
				i, j := rows[top+r], b.members[c]
				squared := linalg.SquaredDistance(s.x.Row(int(i)), b.set.x.Row(int(j)))
				tile.limits[r] = s.offer(i, j, squared)
				if b.set.K > 0 {
					b.panels[p].limits[c%tileCols] = b.set.offer(j, i, squared)
				}
			}
		}
	}
}
