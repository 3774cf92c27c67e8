package neighbors

// The filter works on tiles of tileRows rows by tileCols columns, which fill the registers.
const tileRows, tileCols = 4, 8

// A word is four elements of a code.
type word = [4]int16

// A panel is the columns of a tile. Its codes are stored word by word, column c in place slot[c].
type panel struct {
	norms, limits [tileCols]int32
	words         [][tileCols]word
}

// slot undoes the order in which AVX2 adds neighbouring lanes.
var slot = [tileCols]int{0, 1, 4, 5, 2, 3, 6, 7}

// A band is the rows of a tile.
type band struct {
	norms, limits [tileRows]int32
	codes         [tileRows][]word
	spread        [][tileRows][16]int16 // each word four times over, since Go's broadcasts are slow
}

// plainFilter defines the filter. It returns the first panel with a hit, or no
// hits: bit r·tileCols + c is set if the codes of row r and column c are within
// the limit of either.
func plainFilter(b *band, panels []panel) (at int, hits uint32) {
	for at := range panels {
		p := &panels[at]
		for r, code := range b.codes {
			for c := range tileCols {
				var dot int32
				for w, x := range code {
					for e, y := range p.words[w][slot[c]] {
						dot += int32(x[e]) * int32(y)
					}
				}
				if b.norms[r]+p.norms[c]-2*dot <= max(b.limits[r], p.limits[c]) {
					hits |= 1 << (r*tileCols + c)
				}
			}
		}
		if hits != 0 {
			return at, hits
		}
	}
	return 0, 0
}
