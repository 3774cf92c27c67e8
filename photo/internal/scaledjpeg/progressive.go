package scaledjpeg

import "math/bits"

// A progressive file sends the AC coefficients of a component in bands, the
// high bits of each first and then one more bit a scan (T.81, annex G).

// take reads up to 16 bits.
func (s *scan) take(count uint8) int {
	r := s.reader.filled(s.data)
	s.reader = r.skipped(count)
	return int(r.window >> 1 >> ((63 - count) & 63))
}

// nextInBand reads a symbol and its value. If it ends the band, of this block
// and perhaps of following ones, that is noted in s.endedBlocks.
func (s *scan) nextInBand(c *component) (zeros int, value int16) {
	r := s.reader.filled(s.data)
	next := c.ac.find(r.window)
	s.reader = r.skipped(next.bits)
	if next.step == endOfBlock {
		s.endedBlocks = 1<<next.run + s.take(next.run)
	}
	return int(next.run), r.value(next) << s.lowBits
}

func (s *scan) set(kept []int16, nonzero *uint64, k int, value int16) {
	if value != 0 && k <= s.last {
		*nonzero |= 1 << k
		if place := s.current.places[k]; place > 0 {
			kept[place] = value
		}
	}
}

func (s *scan) firstBits(c *component, kept []int16, nonzero *uint64) {
	for k := s.first; k <= s.last && s.endedBlocks == 0; k++ {
		zeros, value := s.nextInBand(c)
		k += zeros
		s.set(kept, nonzero, k, value)
	}
	s.endedBlocks = max(s.endedBlocks-1, 0)
}

// nextBit reads the coefficients that stop being zero at this bit. Runs count
// only zeros, and each older coefficient that is passed gets its own bit on the way.
func (s *scan) nextBit(c *component, kept []int16, nonzero *uint64) {
	ahead := ^uint64(0) >> (63 - s.last) >> s.first << s.first
	if s.current.side == 1 {
		s.passNextBit(c.ac, ahead, nonzero)
		return
	}
	for ahead != 0 && s.endedBlocks == 0 {
		zeros, value := s.nextInBand(c)
		if s.endedBlocks > 0 {
			break
		}
		free := ahead &^ *nonzero
		for range zeros {
			free &= free - 1
		}
		passed := free ^ (free - 1) // up to the lowest bit of free; all, if it has none
		s.correct(kept, ahead&passed&*nonzero)
		s.set(kept, nonzero, bits.TrailingZeros64(free), value)
		ahead &^= passed
	}
	s.correct(kept, ahead&*nonzero)
	s.endedBlocks = max(s.endedBlocks-1, 0)
}

// passNextBit is [scan.nextBit] for a block whose AC coefficients are not kept. It only counts their bits.
func (s *scan) passNextBit(table *huffman, ahead uint64, nonzero *uint64) {
	r, older := s.reader, *nonzero
	for ahead != 0 && s.endedBlocks == 0 {
		r = r.filled(s.data)
		next := table.find(r.window)
		r = r.skipped(next.bits)
		if next.step == endOfBlock {
			s.reader = r
			s.endedBlocks = 1<<next.run + s.take(next.run)
			r = s.reader
			break
		}
		free := ahead &^ older
		for range next.run {
			free &= free - 1
		}
		passed := free ^ (free - 1)
		if next.size > 0 {
			*nonzero |= free & -free
		}
		r = r.passed(s.data, bits.OnesCount64(ahead&passed&older))
		ahead &^= passed
	}
	s.reader = r.passed(s.data, bits.OnesCount64(ahead&older))
	s.endedBlocks = max(s.endedBlocks-1, 0)
}

// correct reads one bit for each of the coefficients in a mask.
func (s *scan) correct(kept []int16, mask uint64) {
	for ; mask != 0; mask &= mask - 1 {
		bit := int16(s.take(1)) << s.lowBits
		if place := s.current.places[bits.TrailingZeros64(mask)]; place > 0 {
			kept[place] += bit * (kept[place]>>15 | 1) // away from zero
		}
	}
}
