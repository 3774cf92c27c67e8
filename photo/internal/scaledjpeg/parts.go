package scaledjpeg

import "image"

// Parts returns the luma of the parts that were asked for, at full size. Each has the bounds that it has in the photo.
func (c Coefficients) Parts() ([]*image.Gray, error) {
	d, parts := c.d, c.d.parts
	luma := d.components[0]
	whole := luma.whole
	packed := fullSize.plane(whole.coefficients, whole.columns, d.quantisers[luma.quantiser])
	greys := make([]*image.Gray, len(parts))
	for i, part := range parts {
		if part.Empty() || !part.In(image.Rectangle{Max: d.size}) {
			return nil, errDeclined
		}
		x := 8*whole.columnOf[part.Min.X/8] + part.Min.X%8
		y := 8*whole.rowOf[part.Min.Y/8] + part.Min.Y%8
		greys[i] = &image.Gray{Pix: packed.Pix[packed.PixOffset(x, y):], Stride: packed.Stride, Rect: part}
	}
	return greys, nil
}

var fullSize = newLayout(8)

// wholeBlocks holds all 64 coefficients of the blocks whose row and column both meet a part.
// They are packed into a smaller picture, without the other rows and columns.
type wholeBlocks struct {
	columnOf, rowOf []int // in the packed picture, or −1
	columns         int
	coefficients    []int16
}

func newWholeBlocks(parts []image.Rectangle, columns, rows int) *wholeBlocks {
	w := &wholeBlocks{}
	w.columnOf, w.columns = pack(columns, parts, func(p image.Point) int { return p.X })
	w.rowOf, rows = pack(rows, parts, func(p image.Point) int { return p.Y })
	w.columns = max(w.columns, 1)
	w.coefficients = make([]int16, 64*w.columns*rows)
	return w
}

// pack numbers those blocks along one axis that meet a part.
func pack(blocks int, parts []image.Rectangle, along func(image.Point) int) (numbers []int, count int) {
	isMet := make([]bool, blocks)
	for _, part := range parts {
		for block := max(along(part.Min)/8, 0); block < blocks && 8*block < along(part.Max); block++ {
			isMet[block] = true
		}
	}
	numbers = make([]int, blocks)
	for block := range numbers {
		numbers[block] = -1
		if isMet[block] {
			numbers[block] = count
			count++
		}
	}
	return numbers, count
}

// at returns the coefficients of a block, or nil if it is not kept whole.
func (w *wholeBlocks) at(column, row int) []int16 {
	if w == nil || w.rowOf[row] < 0 || w.columnOf[column] < 0 {
		return nil
	}
	return w.coefficients[64*(w.rowOf[row]*w.columns+w.columnOf[column]):]
}

// readWhole reads all of a block, and copies its lowest frequencies to kept.
func (s *scan) readWhole(c *component, index int, whole, kept []int16) {
	s.current = fullSize
	s.read(c, index, whole)
	s.current = s.layout
	for row := range s.side {
		copy(kept[row*s.side:][:s.side], whole[8*row:])
	}
}
