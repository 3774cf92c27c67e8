package smalljpeg

import (
	"bytes"
	"image"
	"slices"
)

// A scan is one pass over the blocks of some components.
type scan struct {
	*decoder
	members  []*component
	refining bool  // it adds one bit to each DC value
	lowBits  uint8 // of the DC values, left to later scans
	data     []byte
	reader   bitReader
}

// scan decodes the coded data at the start of rest, and returns what follows it.
func (d *decoder) scan(header, rest []byte) (after []byte, ok bool) {
	if len(header) < 6 || len(header) != 4+2*int(header[0]) {
		return nil, false
	}
	end := endOfCodedData(rest)
	firstCoefficient, precision := header[len(header)-3], header[len(header)-1]
	if d.progressive && firstCoefficient > 0 {
		return rest[end:], true // detail that an eighth of the size does not show
	}
	s := scan{decoder: d}
	if d.progressive {
		s.refining, s.lowBits = precision>>4 != 0, precision&15
	}
	for entry := header[1 : len(header)-3]; len(entry) > 0; entry = entry[2:] {
		at := slices.IndexFunc(d.components, func(c *component) bool { return c.id == entry[0] })
		if at < 0 {
			return nil, false
		}
		c := d.components[at]
		c.dc, c.ac = d.huffman[0][entry[1]>>4&3], d.huffman[1][entry[1]&3]
		if c.scanned != s.refining || c.dc == nil && !s.refining || c.ac == nil && !d.progressive {
			return nil, false
		}
		c.scanned, s.members = true, append(s.members, c)
	}
	return rest[end:], s.decode(rest[:end])
}

func isRestart(marker byte) bool { return marker&^7 == firstRestart }

func endOfCodedData(data []byte) int {
	for at := 0; ; at += 2 {
		found := bytes.IndexByte(data[at:], 0xff)
		if at += found; found < 0 || at+1 == len(data) {
			return len(data)
		}
		if data[at+1] != 0 && !isRestart(data[at+1]) {
			return at
		}
	}
}

// load takes the coded data up to the next restart marker, without the zero
// that follows each 0xff, so that reading bits need not look for either.
func (s *scan) load(coded []byte) (length int, rest []byte) {
	s.data, s.reader = s.data[:0], bitReader{}
	for len(coded) > 0 {
		plain, after, found := bytes.Cut(coded, []byte{0xff})
		s.data, coded = append(s.data, plain...), after[min(1, len(after)):]
		if !found || len(after) == 0 || after[0] != 0 {
			break
		}
		s.data = append(s.data, 0xff)
	}
	length = len(s.data)
	s.data = append(s.data, make([]byte, blockBytes)...)
	for _, c := range s.members {
		c.previous = 0
	}
	return length, coded
}

func (s *scan) decode(coded []byte) (ok bool) {
	units, alone := s.units, len(s.members) == 1
	if alone && s.members[0] == s.components[0] {
		units = blocksIn(s.size, image.Pt(8, 8)) // a lone component goes block by block, with no padding
	}
	s.data = make([]byte, 0, len(coded)+blockBytes)
	length := 0
	for unit := range units.X * units.Y {
		if unit == 0 || s.interval > 0 && unit%s.interval == 0 {
			if s.reader.bytesRead() != length {
				return false
			}
			length, coded = s.load(coded)
		}
		column, row := unit%units.X, unit/units.X
		for _, c := range s.members {
			blocks := c.sampling
			if alone {
				blocks = image.Pt(1, 1)
			}
			for y := row * blocks.Y; y < (row+1)*blocks.Y; y++ {
				for x := column * blocks.X; x < (column+1)*blocks.X; x++ {
					if s.block(c, c.coefficients[(y*c.columns+x)*s.side*s.side:]); s.reader.bytesRead() > length {
						return false
					}
				}
			}
		}
	}
	return s.reader.bytesRead() == length
}

func (s *scan) block(c *component, kept []int16) {
	data, table := s.data, c.ac
	r := s.reader.filled(data)
	if s.refining {
		kept[0] |= int16(r.window>>63) << s.lowBits
		s.reader = r.skipped(1)
		return
	}
	difference := c.dc.find(r.window)
	c.previous += r.value(difference)
	kept[0] = c.previous << s.lowBits
	r = r.skipped(difference.bits)
	if s.progressive {
		s.reader = r
		return
	}
	k, places := uint(0), keptPlaces[s.side]
	for k+1 < uint(len(places)) {
		r = r.filled(data)
		next := table.find(r.window)
		if k += uint(next.step); k < uint(len(places)) && places[k] > 0 {
			kept[places[k]] = r.value(next)
		}
		r = r.skipped(next.bits)
	}
	s.reader = skipCoefficients(r, data, table, k)
}

// skipCoefficients passes the rest of a block, after coefficient k. Nearly all the time goes here.
func skipCoefficients(r bitReader, data []byte, table *huffman, k uint) bitReader {
	for k < 63 {
		next := table.leaps[r.window>>(64-quickBits)] // at least 25 bits are held, so this need not wait for the filling
		if k+uint(next.lastStart) >= 63 {
			one := table.find(r.window)
			next.bits, next.step = one.bits, one.step
		}
		r = r.filled(data).skipped(next.bits)
		k += uint(next.step)
	}
	return r
}

// keptPlaces gives, for each side and for each coefficient in zigzag order up
// to the last that is kept, its place in a side×side block, or −1.
var keptPlaces = [5][]int8{
	1: {0},
	2: {0, 1, 2, -1, 3},
	4: {0, 1, 4, 8, 5, 2, 3, 6, 9, 12, -1, 13, 10, 7, -1, -1, -1, 11, 14, -1, -1, -1, -1, -1, 15},
}
