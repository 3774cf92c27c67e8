package linalg

import "facefold/matrix"

// block is a window on a row-major matrix, possibly read transposed.
type block[T matrix.Float] struct {
	rows, cols, stride int // as stored
	data               []T
	transposed         bool
}

func whole[T matrix.Float](m matrix.Dense[T]) block[T] {
	return block[T]{rows: m.Rows, cols: m.Cols, stride: m.Cols, data: m.Data}
}

func (b block[T]) t() block[T] {
	b.transposed = !b.transposed
	return b
}

// shape returns the row and column counts as read.
func (b block[T]) shape() (rows, cols int) {
	if b.transposed {
		return b.cols, b.rows
	}
	return b.rows, b.cols
}

// row returns a stored row.
func (b block[T]) row(i int) []T { return b.data[i*b.stride:][:b.cols] }

// steps returns how far apart in data the rows and the columns lie, as read.
func (b block[T]) steps() (down, across int) {
	if b.transposed {
		return 1, b.stride
	}
	return b.stride, 1
}

// part returns rows [top, bottom) and columns [left, right), as read.
func (b block[T]) part(top, bottom, left, right int) block[T] {
	if b.transposed {
		top, bottom, left, right = left, right, top, bottom
	}
	b.rows, b.cols, b.data = bottom-top, right-left, b.data[min(top*b.stride+left, len(b.data)):]
	return b
}

// splitRows cuts b, as read, above row at.
func (b block[T]) splitRows(at int) (upper, lower block[T]) {
	rows, cols := b.shape()
	return b.part(0, at, 0, cols), b.part(at, rows, 0, cols)
}

// splitCols cuts b, as read, before column at.
func (b block[T]) splitCols(at int) (left, right block[T]) {
	rows, cols := b.shape()
	return b.part(0, rows, 0, at), b.part(0, rows, at, cols)
}

// quarters cuts a square block before row and column at.
func (b block[T]) quarters(at int) (b11, b12, b21, b22 block[T]) {
	upper, lower := b.splitRows(at)
	b11, b12 = upper.splitCols(at)
	b21, b22 = lower.splitCols(at)
	return b11, b12, b21, b22
}

func (b block[T]) clear() {
	for i := range b.rows {
		clear(b.row(i))
	}
}

// copyTo writes b, as read, to dst, which must not be transposed.
func (b block[T]) copyTo(dst block[T]) {
	if !b.transposed {
		for i := range b.rows {
			copy(dst.row(i), b.row(i))
		}
		return
	}
	const band = 8 // stored rows read together, so that writes fill cache lines
	top := 0
	for ; top+band <= b.rows; top += band {
		r0, r1, r2, r3 := b.row(top), b.row(top+1), b.row(top+2), b.row(top+3)
		r4, r5, r6, r7 := b.row(top+4), b.row(top+5), b.row(top+6), b.row(top+7)
		for j := range r0 {
			out := (*[band]T)(dst.data[j*dst.stride+top:])
			out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7] = r0[j], r1[j], r2[j], r3[j], r4[j], r5[j], r6[j], r7[j]
		}
	}
	for ; top < b.rows; top++ {
		for j, value := range b.row(top) {
			dst.data[j*dst.stride+top] = value
		}
	}
}

// half returns where to cut a side of length n > 16, so that the first part fills whole vectors.
func half(n int) int { return (n/2 + 15) &^ 15 }

// mirror copies the upper triangle of a square block over the lower one.
func mirror[T matrix.Float](c block[T]) {
	if c.rows <= 32 {
		for i := range c.rows {
			for j := range i {
				c.data[i*c.stride+j] = c.data[j*c.stride+i]
			}
		}
		return
	}
	c11, c12, c21, c22 := c.quarters(half(c.rows))
	mirror(c11)
	c12.t().copyTo(c21)
	mirror(c22)
}
