// Package scaledjpeg decodes a JPEG (ITU-T T.81) at a half, a quarter or an
// eighth of its size, from the lowest frequencies of each block alone, or at
// full size with the rounding of libjpeg. Go's own decoder does neither.
//
// It reads what cameras and editors write: 8-bit Huffman-coded grey or YCbCr,
// baseline or progressive, also with an odd end or a little short, as browsers
// do. Anything else, and any damage, it declines, for Go's decoder to deal with.
package scaledjpeg

import (
	"encoding/binary"
	"errors"
	"image"
	"slices"

	"facefold/internal/parallel"
)

var errDeclined = errors.New("not an ordinary, whole JPEG")

// The second bytes of the markers.
const (
	baselineFrame    = 0xc0
	extendedFrame    = 0xc1
	progressiveFrame = 0xc2
	huffmanTables    = 0xc4
	firstRestart     = 0xd0
	endOfImage       = 0xd9
	startOfScan      = 0xda
	quantisers       = 0xdb
	restartInterval  = 0xdd
	firstApplication = 0xe0
	adobe            = 0xee
)

// A component is the luma or one of the chroma channels.
type component struct {
	id, quantiser uint8
	sampling      image.Point // blocks in a unit
	columns       int         // blocks in a row, padded to whole units
	coefficients  []int16     // side×side for each block, lowest frequency first
	nonzero       []uint64    // of a progressive file: which of all 64 coefficients of each block are
	scanned       bool
	whole         *wholeBlocks // of the luma, if parts are wanted at full size

	dc, ac   *huffman // of the current scan
	previous int16    // the last DC value, to which the next is added
}

// A layout says which coefficients of a block are kept, and where.
type layout struct {
	side   int      // pixels that stand for the 8 of a block
	places [64]int8 // see [zigzag]
	needed int
}

func newLayout(side int) *layout {
	places, needed := zigzag(side)
	return &layout{side, places, needed}
}

type decoder struct {
	*layout
	parts       []image.Rectangle // that are wanted at full size
	maxPixels   int
	size, units image.Point
	progressive bool
	scans       int
	hasDetail   bool // a progressive file has given all frequencies of its luma, if not all their bits
	brokeOff    bool // the file is damaged or short, after that
	components  []*component
	huffman     [2][4]*huffman // DC, AC
	quantisers  [4][64]int32   // in zigzag order
	interval    int            // units between restart markers
}

func (d *decoder) decode(data []byte) error {
	// Every block takes at least a bit, so a header cannot claim memory that the file does not back.
	d.maxPixels = len(data) * 8 * 64
	for rest := data[min(2, len(data)):]; len(rest) >= 2 && rest[0] == 0xff; {
		marker := rest[1]
		if marker == endOfImage {
			return nil
		} else if marker == 0xff {
			rest = rest[1:] // padding
			continue
		} else if len(rest) < 4 {
			break
		}
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if end < 4 || end > len(rest) {
			break
		}
		var ok bool
		if marker == startOfScan {
			rest, ok = d.scan(rest[4:end], rest[end:])
		} else {
			rest, ok = rest[end:], d.segment(marker, rest[4:end])
		}
		if !ok {
			break
		} else if marker == startOfScan && !d.progressive && !slices.ContainsFunc(d.components, func(c *component) bool { return !c.scanned }) {
			return nil // whatever follows
		}
	}
	d.brokeOff = true
	if d.hasDetail {
		return nil
	}
	return errDeclined
}

func (d *decoder) segment(marker byte, body []byte) (ok bool) {
	switch marker {
	case baselineFrame, extendedFrame:
		return d.readFrame(body)
	case progressiveFrame:
		d.progressive = true
		return d.readFrame(body)
	case huffmanTables:
		return d.readHuffmanTables(body)
	case quantisers:
		return d.readQuantisers(body)
	case restartInterval:
		if len(body) == 2 {
			d.interval = int(binary.BigEndian.Uint16(body))
		}
		return len(body) == 2
	case adobe:
		const transform = 11 // zero there means RGB
		return len(body) <= transform || body[transform] != 0
	}
	return marker >= firstApplication
}

func (d *decoder) readFrame(body []byte) (ok bool) {
	if d.components != nil || len(body) < 6 || body[0] != 8 || body[5] != 1 && body[5] != 3 || len(body) != 6+3*int(body[5]) {
		return false
	}
	d.size = image.Pt(int(binary.BigEndian.Uint16(body[3:])), int(binary.BigEndian.Uint16(body[1:])))
	for entry := body[6:]; len(entry) > 0; entry = entry[3:] {
		c := &component{id: entry[0], sampling: image.Pt(int(entry[1]>>4), int(entry[1]&15)), quantiser: entry[2]}
		if body[5] == 1 {
			c.sampling = image.Pt(1, 1) // whatever it says, with nothing to be relative to
		}
		if c.quantiser > 3 || d.components != nil && c.sampling != image.Pt(1, 1) {
			return false
		}
		d.components = append(d.components, c)
	}
	luma := d.components[0]
	if min(luma.sampling.X, luma.sampling.Y) < 1 || max(luma.sampling.X, luma.sampling.Y) > 4 || luma.id == 'R' || min(d.size.X, d.size.Y) < 8 || d.size.X*d.size.Y > d.maxPixels {
		return false
	}
	d.units = blocksIn(d.size, luma.sampling.Mul(8))
	if len(d.parts) > 0 {
		luma.whole = newWholeBlocks(d.parts, d.units.X*luma.sampling.X, d.units.Y*luma.sampling.Y)
	}
	for _, c := range d.components {
		c.columns = d.units.X * c.sampling.X
		c.coefficients = make([]int16, c.columns*d.units.Y*c.sampling.Y*d.side*d.side)
		if d.progressive && (d.side > 1 || c.whole != nil) {
			c.nonzero = make([]uint64, c.columns*d.units.Y*c.sampling.Y)
		}
	}
	return true
}

func blocksIn(size, block image.Point) image.Point {
	return image.Pt((size.X+block.X-1)/block.X, (size.Y+block.Y-1)/block.Y)
}

func (d *decoder) readQuantisers(body []byte) (ok bool) {
	for len(body) > 0 {
		width, slot := 1+int(body[0]>>4), body[0]&15
		if width > 2 || slot > 3 || len(body) <= 64*width {
			return false
		}
		for k := range 64 {
			d.quantisers[slot][k] = int32(body[(k+1)*width])
			if width == 2 {
				d.quantisers[slot][k] += 256 * int32(body[2*k+1])
			}
		}
		body = body[1+64*width:]
	}
	return true
}

// ratios is indexed by the luma blocks in a unit.
var ratios = map[image.Point]image.YCbCrSubsampleRatio{
	{1, 1}: image.YCbCrSubsampleRatio444, {2, 1}: image.YCbCrSubsampleRatio422,
	{1, 2}: image.YCbCrSubsampleRatio440, {2, 2}: image.YCbCrSubsampleRatio420,
	{4, 1}: image.YCbCrSubsampleRatio411, {4, 2}: image.YCbCrSubsampleRatio410,
}

// picture takes a layout that is no larger than the decoder's own.
func (d *decoder) picture(l *layout) image.Image {
	var planes []*image.Gray
	for _, c := range d.components {
		planes = append(planes, l.plane(lowest(c.coefficients, d.side, l.side), c.columns, d.quantisers[c.quantiser]))
	}
	bounds := image.Rect(0, 0, (d.size.X*l.side+4)/8, (d.size.Y*l.side+4)/8)
	if len(planes) == 1 {
		return planes[0].SubImage(bounds)
	}
	ratio, known := ratios[d.components[0].sampling]
	if !known {
		ratio, planes[1], planes[2] = image.YCbCrSubsampleRatio444, d.enlarged(planes[1]), d.enlarged(planes[2])
	}
	return &image.YCbCr{
		Y: planes[0].Pix, Cb: planes[1].Pix, Cr: planes[2].Pix,
		YStride: planes[0].Stride, CStride: planes[1].Stride,
		SubsampleRatio: ratio, Rect: bounds,
	}
}

// enlarged repeats the samples of a chroma plane, as libjpeg does at an unusual ratio.
func (d *decoder) enlarged(chroma *image.Gray) *image.Gray {
	by := d.components[0].sampling
	out := image.NewGray(image.Rect(0, 0, chroma.Rect.Dx()*by.X, chroma.Rect.Dy()*by.Y))
	for i := range out.Pix {
		out.Pix[i] = chroma.Pix[i/out.Stride/by.Y*chroma.Stride+i%out.Stride/by.X]
	}
	return out
}

// plane turns rows of so many blocks into pixels. The quantiser's steps are in zigzag order.
func (l *layout) plane(coefficients []int16, columns int, steps [64]int32) *image.Gray {
	side := l.side
	if side == 1 {
		return blockMeans(coefficients, columns, steps[0])
	}
	var quantisers [64]int32
	for k, place := range l.places {
		if place >= 0 {
			quantisers[place] = steps[k]
		}
	}
	rows := len(coefficients) / (columns * side * side)
	out := image.NewGray(image.Rect(0, 0, columns*side, rows*side))
	parallel.Range(rows, 64, func(from, to int) {
		var block [64]int32
		for row := from; row < to; row++ {
			blocks, pixels := coefficients[row*columns*side*side:][:columns*side*side], out.Pix[row*side*out.Stride:]
			for column := inverseVectors(pixels, out.Stride, blocks, &quantisers, side); column < columns; column++ {
				for i, coefficient := range blocks[column*side*side:][:side*side] {
					block[i&63] = int32(coefficient) * quantisers[i&63]
				}
				inverseCosine(&block, side)
				putBlock(pixels[column*side:], out.Stride, &block, side)
			}
		}
	})
	return out
}

func putBlock(plane []uint8, stride int, block *[64]int32, side int) {
	for y := range side {
		pixels := plane[y*stride:][:side]
		for x := range pixels {
			pixels[x] = toPixel(block[(y*side+x)&63])
		}
	}
}

// blockMeans is the plane at an eighth of the size, which needs no transform.
func blockMeans(coefficients []int16, columns int, step int32) *image.Gray {
	out := image.NewGray(image.Rect(0, 0, columns, len(coefficients)/columns))
	for i, coefficient := range coefficients {
		out.Pix[i] = toPixel((int32(coefficient)*step + 4) >> 3)
	}
	return out
}

// toPixel takes a value around zero.
func toPixel(value int32) uint8 { return uint8(min(max(value+128, 0), 255)) }
