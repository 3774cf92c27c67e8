package photo

import (
	"bytes"
	"math/bits"
)

// hevcColors returns the colours that an HEVC stream states for itself (ITU-T H.265, 7.3.2.2 and E.2.1).
// config is the body of an hvcC box. It is not ok if the stream says nothing, or has more than a still picture needs.
func hevcColors(config []byte) (colors codedColors, ok bool) {
	_, sps, _ := bytes.Cut(config[min(23, len(config)):], []byte{0x42, 0x01}) // the header of a sequence parameter set
	r := bitFields{data: bytes.ReplaceAll(sps, []byte{0, 0, 3}, []byte{0, 0})}
	if r.take(4); r.take(3) != 0 { // sub-layers
		return colors, false
	}
	r.at += 1 + 96 // nesting; profile, tier and level
	if r.codes(1); r.codes(1) == 3 {
		r.take(1) // separate colour planes
	}
	r.codes(2)             // size
	r.codes(4 * r.take(1)) // crop
	r.codes(3)             // depths, order count
	r.take(1)
	r.codes(3 + 6) // buffering, block sizes
	if scaled := r.take(1); r.take(scaled) == 1 {
		r.skipScalingLists()
	}
	if r.take(2); r.take(1) == 1 { // PCM
		r.take(8)
		r.codes(2)
		r.take(1)
	}
	for set := range min(r.codes(1), 64) { // reference pictures
		if set > 0 && r.take(1) == 1 {
			return colors, false
		}
		for range min(r.codes(1)+r.codes(1), 32) {
			r.codes(1)
			r.take(1)
		}
	}
	if r.take(1) == 1 || r.take(3)&1 == 0 { // long-term references, or no usability information
		return colors, false
	}
	if r.take(1) == 1 && r.take(8) == 255 { // aspect ratio
		r.take(32)
	}
	r.take(r.take(1)) // overscan
	if r.take(1) == 0 {
		return colors, false
	}
	colors.fullRange = r.take(4)&1 == 1
	if r.take(1) == 1 {
		colors.primaries, colors.transfer, colors.matrix = r.take(8), r.take(8), r.take(8)
	}
	return colors, r.at <= 8*len(r.data)
}

// bitFields reads bits, and zeros past the end.
type bitFields struct {
	data []byte
	at   int
}

func (r *bitFields) take(count int) (value int) {
	for range count {
		value <<= 1
		if r.at < 8*len(r.data) {
			value |= int(bits.RotateLeft8(r.data[r.at/8], r.at%8+1) & 1)
		}
		r.at++
	}
	return value
}

// codes reads some Exp-Golomb codes, and returns the last.
func (r *bitFields) codes(count int) (value int) {
	for range count {
		zeros := 0
		for zeros < 31 && r.take(1) == 0 {
			zeros++
		}
		value = 1<<zeros - 1 + r.take(zeros)
	}
	return value
}

func (r *bitFields) skipScalingLists() {
	for size, lists := range []int{6, 6, 6, 2} {
		for range lists {
			if r.take(1) == 0 {
				r.codes(1)
			} else {
				r.codes(min(64, 16<<(2*size)) + size/2)
			}
		}
	}
}
