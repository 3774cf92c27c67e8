package scaledjpeg

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"sync"
)

// A symbol says what to do about the code at the head of the bits.
type symbol struct {
	bits uint8 // of the code and of the value after it; 0 for a code that is not in the quick table
	size uint8 // of the value
	step uint8 // how far it moves along the block's 64 coefficients
	run  uint8 // of zeros before the value
}

const (
	quickBits  = 11
	endOfBlock = 64 // as a step
)

type huffman struct {
	quick [1 << quickBits]symbol
	long  []longCode // ascending
	leaps [1 << quickBits]leap
}

// A leap passes all the AC symbols whose codes lie within quickBits, at one go.
type leap struct {
	bits, step uint8
	lastStart  uint8 // the steps before the last symbol, which must still be in the block; 64 for no leap
	_          uint8
}

func (h *huffman) makeLeaps() {
	for head := range h.leaps {
		l := leap{lastStart: 64}
		for l.bits < quickBits && l.step < endOfBlock {
			s := h.quick[head<<l.bits%len(h.quick)]
			if s.bits == 0 || l.bits+s.bits-s.size > quickBits {
				break
			}
			l = leap{bits: l.bits + s.bits, step: l.step + s.step, lastStart: l.step}
		}
		h.leaps[head] = l
	}
}

type longCode struct {
	end uint32 // the first 16 bits that come after this code
	symbol
}

func (d *decoder) readHuffmanTables(body []byte) (ok bool) {
	for len(body) > 0 {
		class, slot := body[0]>>4, body[0]&15
		if class > 1 || slot > 3 || len(body) < 17 {
			return false
		}
		counts, table, next := body[1:17], &huffman{}, uint32(0)
		body = body[17:]
		for i, count := range counts {
			length := uint8(i + 1)
			if int(count) > len(body) || next+uint32(count)<<(16-length) > 1<<16 {
				return false
			}
			for _, value := range body[:count] {
				next = table.add(next, length, value)
			}
			body = body[count:]
		}
		table.makeLeaps()
		d.huffman[class][slot] = table
	}
	return true
}

// add takes a code, padded to 16 bits, and returns the one that follows it.
func (h *huffman) add(code uint32, length, value uint8) (next uint32) {
	const sixteenZeros = 0xf0
	s := symbol{bits: length + value&15, size: value & 15, step: value>>4 + 1, run: value >> 4}
	if s.size == 0 && value != sixteenZeros {
		s.step = endOfBlock
	}
	next = code + 1<<(16-length)
	if length > quickBits {
		h.long = append(h.long, longCode{next, s})
		return next
	}
	for i := code >> (16 - quickBits); i < next>>(16-quickBits); i++ {
		h.quick[i] = s
	}
	return next
}

func (h *huffman) find(window uint64) symbol {
	if s := h.quick[window>>(64-quickBits)]; s.bits != 0 {
		return s
	}
	for _, code := range h.long {
		if uint32(window>>48) < code.end {
			return code.symbol
		}
	}
	return symbol{step: endOfBlock} // no such code: reading stalls, and the scan will not end where it should
}

// bitReader holds the next bits at the top of a word. It is passed by value to stay in registers.
type bitReader struct {
	window uint64
	held   uint // bits in the window
	next   uint // the first byte of data that is not in it
}

// blockBytes is more than any one block can read: 64 symbols of 31 bits, a bit for each coefficient, and a window.
const blockBytes = 64*4 + 32

// filled holds at least 56 bits. It has no branch, which would be mispredicted at random.
func (r bitReader) filled(data []byte) bitReader {
	r.window |= binary.BigEndian.Uint64(data[r.next:r.next+8:r.next+8]) >> (r.held & 63)
	r.next += (63 - r.held) >> 3
	r.held |= 56
	return r
}

func (r bitReader) skipped(bits uint8) bitReader {
	r.window <<= bits & 63
	r.held -= uint(bits)
	return r
}

// passed skips up to 64 bits, which need not be held.
func (r bitReader) passed(data []byte, bits int) bitReader {
	for uint(bits) > r.held {
		bits -= int(r.held)
		r = r.skipped(uint8(r.held)).filled(data)
	}
	return r.skipped(uint8(bits))
}

// bytesRead counts a byte that is begun.
func (r bitReader) bytesRead() int { return int(r.next - r.held/8) }

// isAtEnd allows for the byte or two with which some encoders pad. More is a sign of damage.
func (r bitReader) isAtEnd(length int) bool { return length-r.bytesRead() <= 2 }

// value returns the signed number that follows the code of s.
func (r bitReader) value(s symbol) int16 {
	bits := r.window << ((s.bits - s.size) & 63)
	magnitude := int32(bits >> 1 >> ((63 - s.size) & 63))
	negative := ^int32(int64(bits) >> 63) // negative numbers start with a zero
	return int16(magnitude + negative&(1-1<<(s.size&15)))
}

// standardTables returns those of T.81's annex K, which the frames of a video leave out. Go's encoder writes them.
var standardTables = sync.OnceValue(func() [2][4]*huffman {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // a buffer takes everything
	_, segment, _ := bytes.Cut(file.Bytes(), []byte{0xff, huffmanTables})
	var d decoder
	d.readHuffmanTables(segment[2:binary.BigEndian.Uint16(segment)])
	return d.huffman
})
