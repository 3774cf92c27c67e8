package scaledjpeg

import (
	"bytes"
	"image"
	"slices"
)

// A scan is one pass over the blocks of some components.
type scan struct {
	*decoder
	current *layout // of the block that is being read
	members []*component
	data    []byte
	reader  bitReader

	// The rest is for progressive files.
	first, last int   // the band of coefficients
	refining    bool  // it adds one bit to each
	lowBits     uint8 // left to later scans
	endedBlocks int   // to come, that have nothing new in the band
}

// scan decodes the coded data at the start of rest, and returns what follows it.
func (d *decoder) scan(header, rest []byte) (after []byte, ok bool) {
	if len(header) < 6 || len(header) != 4+2*int(header[0]) {
		return nil, false
	}
	end, band := endOfCodedData(rest), header[len(header)-3:]
	s := scan{decoder: d, current: d.layout}
	if d.huffman == [2][4]*huffman{} {
		d.huffman = standardTables()
	}
	if d.progressive {
		s.first, s.last, s.refining, s.lowBits = int(band[0]), int(band[1]), band[2]>>4 != 0, band[2]&15
	}
	if d.scans++; d.scans > mostScans || s.first > s.last || s.last > 63 {
		return nil, false
	}
	completes := d.progressive && s.last == 63 && len(d.components) > 0 && header[1] == d.components[0].id && end < len(rest)
	if s.first > 0 && d.side == 1 {
		d.hasDetail = d.hasDetail || completes
		// An eighth of the size does not show this detail, so damage to it spoils only the parts.
		if s.join(header) && s.members[0].whole != nil && len(s.members) == 1 {
			s.decode(rest[:end])
		}
		return rest[end:], true
	}
	if !s.join(header) {
		return nil, false
	}
	ok = s.decode(rest[:end])
	d.hasDetail = ok && completes || d.hasDetail && (ok || end == len(rest))
	return rest[end:], ok
}

// join takes the components that a scan's header lists, with their tables.
func (s *scan) join(header []byte) (ok bool) {
	d := s.decoder
	for entry := header[1 : len(header)-3]; len(entry) > 0; entry = entry[2:] {
		at := slices.IndexFunc(d.components, func(c *component) bool { return c.id == entry[0] })
		if at < 0 {
			return false
		}
		c := d.components[at]
		c.dc, c.ac = d.huffman[0][entry[1]>>4&3], d.huffman[1][entry[1]&3]
		opening := s.first == 0 && !s.refining
		if c.scanned == opening || c.dc == nil && opening || c.ac == nil && (s.first > 0 || !d.progressive) {
			return false
		}
		c.scanned, s.members = true, append(s.members, c)
	}
	return true
}

// mostScans is several times what any encoder writes.
const mostScans = 100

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
	s.data, s.reader, s.endedBlocks = s.data[:0], bitReader{}, 0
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
			if !s.reader.isAtEnd(length) {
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
					if s.block(c, x, y); s.reader.bytesRead() > length {
						return len(coded) == 0 && s.fillIn(unit, units)
					}
				}
			}
		}
	}
	return !s.progressive || s.reader.isAtEnd(length)
}

// fillIn gives the last few units of a file that is a little short the blocks above them.
func (s *scan) fillIn(missing int, units image.Point) (ok bool) {
	const shortBy = 20 // one unit in so many at most
	if s.progressive || len(s.members) < len(s.components) || missing < units.X || shortBy*(units.X*units.Y-missing) > units.X*units.Y {
		return false
	}
	for _, c := range s.members {
		block := s.side * s.side
		for unit := missing; unit < units.X*units.Y; unit++ {
			for y := unit / units.X * c.sampling.Y; y < (unit/units.X+1)*c.sampling.Y; y++ {
				at := (y*c.columns + unit%units.X*c.sampling.X) * block
				copy(c.coefficients[at:][:c.sampling.X*block], c.coefficients[at-c.columns*block:])
			}
		}
	}
	return true
}

func (s *scan) block(c *component, column, row int) {
	index := row*c.columns + column
	kept := c.coefficients[index*s.side*s.side:]
	if whole := c.whole.at(column, row); whole != nil {
		s.readWhole(c, index, whole, kept)
	} else {
		s.read(c, index, kept)
	}
}

func (s *scan) read(c *component, index int, kept []int16) {
	switch {
	case s.first > 0 && s.refining:
		s.nextBit(c, kept, &c.nonzero[index])
	case s.first > 0:
		s.firstBits(c, kept, &c.nonzero[index])
	case s.refining:
		kept[0] |= int16(s.take(1)) << s.lowBits
	default:
		r := s.reader.filled(s.data)
		difference := c.dc.find(r.window)
		c.previous += r.value(difference)
		kept[0], s.reader = c.previous<<s.lowBits, r.skipped(difference.bits)
		switch {
		case s.progressive:
		case s.current.side == 1:
			s.reader = skipCoefficients(s.reader, s.data, c.ac, 0)
		default:
			s.readAC(c.ac, kept)
		}
	}
}

func (s *scan) readAC(table *huffman, kept []int16) {
	r, data, places := s.reader, s.data, s.current.places[:s.current.needed]
	k := uint(0)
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
