package linalg

import (
	"runtime"
	"sync"
	"unsafe"

	"facefold/internal/parallel"
	"facefold/matrix"
)

// GoMLX copies its operands and cannot add to a result in place, which makes it
// several times slower than it could be until every side is some hundreds long.
// Such products, and so most of a factorisation, are done here in tiles of four
// rows by two vectors.
const (
	tileRows   = 4
	tileDepth  = 128 // inner terms at a time: a band stays in the L1 cache
	tilePanels = 32  // panels at a time: they stay in the L2 cache
)

// A tiler is the kernels for one precision and vector width.
type tiler[T matrix.Float] struct {
	width int
	// spread fills every fourth vector of dst with one element of x, going by step.
	spread func(dst, x []T, step int)
	// addTile adds alpha times a product to the tile at the start of c. For each of an
	// even number of inner terms, band holds four vectors and panel two.
	addTile func(c []T, stride int, alpha T, band, panel []T)
}

func plainTiler[T matrix.Float]() *tiler[T] {
	return &tiler[T]{
		width: 1,
		spread: func(dst, x []T, step int) {
			for i := 0; i < len(dst); i += tileRows {
				dst[i] = x[i/tileRows*step]
			}
		},
		addTile: func(c []T, stride int, alpha T, band, panel []T) {
			for r := range tileRows {
				var left, right T
				for k := range len(panel) / 2 {
					left, right = left+band[k*tileRows+r]*panel[2*k], right+band[k*tileRows+r]*panel[2*k+1]
				}
				c[r*stride] += alpha * left
				c[r*stride+1] += alpha * right
			}
		},
	}
}

// workspace holds a band, an edge tile and the panels, for vectors of up to 32 bytes.
type workspace [4 * (tileRows*tileDepth + 2*tileRows + 2*tilePanels*tileDepth)]float64

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// addProduct is the package's addProduct. How it is cut into tasks changes no sum.
func (t *tiler[T]) addProduct(c block[T], alpha T, a, b block[T]) {
	_, inner := a.shape()
	if c.rows*c.cols*inner <= 1<<20 {
		t.addInTurn(c, alpha, a, b)
		return
	}
	width := 2 * t.width * tilePanels
	across := (c.cols + width - 1) / width
	down := max(c.rows/512, (2*runtime.GOMAXPROCS(0)+across-1)/across)
	height := max((c.rows/down+tileRows)&^(tileRows-1), 8*tileRows)
	parallel.Range(across*((c.rows+height-1)/height), 1, func(task, _ int) {
		top, left := task/across*height, task%across*width
		bottom, right := min(top+height, c.rows), min(left+width, c.cols)
		t.addInTurn(c.part(top, bottom, left, right), alpha, a.part(top, bottom, 0, inner), b.part(0, inner, left, right))
	})
}

func (t *tiler[T]) addInTurn(c block[T], alpha T, a, b block[T]) {
	space := workspaces.Get().(*workspace)
	defer workspaces.Put(space)
	memory := unsafe.Slice((*T)(unsafe.Pointer(space)), unsafe.Sizeof(*space)/unsafe.Sizeof(alpha))
	_, inner := a.shape()
	for left := 0; left < c.cols; left += 2 * t.width * tilePanels {
		right := min(left+2*t.width*tilePanels, c.cols)
		for from := 0; from < inner; from += tileDepth {
			to := min(from+tileDepth, inner)
			t.addSlab(c.part(0, c.rows, left, right), alpha, a.part(0, c.rows, from, to), b.part(from, to, left, right), memory)
		}
	}
}

// addSlab adds a product whose right operand fits the workspace.
func (t *tiler[T]) addSlab(c block[T], alpha T, a, b block[T], memory []T) {
	_, inner := a.shape()
	depth, cols := (inner+1)&^1, 2*t.width
	band, memory := memory[:depth*tileRows*t.width], memory[depth*tileRows*t.width:]
	edge, panels := block[T]{rows: tileRows, cols: cols, stride: cols, data: memory[:tileRows*cols]}, memory[tileRows*cols:]
	for left := 0; left < c.cols; left += cols {
		panel := block[T]{rows: inner, cols: min(cols, c.cols-left), stride: cols, data: panels[left*depth:][:cols*depth]}
		if panel.cols < cols || inner < depth {
			clear(panel.data)
		}
		b.part(0, inner, left, left+panel.cols).copyTo(panel)
	}
	clear(band[inner*tileRows*t.width:])
	down, across := a.steps()
	for top := 0; top < c.rows; top += tileRows {
		rows := min(tileRows, c.rows-top)
		for r := range tileRows {
			t.spread(band[r*t.width:inner*tileRows*t.width], a.data[(top+min(r, rows-1))*down:], across)
		}
		for left := 0; left < c.cols; left += cols {
			panel := panels[left*depth:][:cols*depth]
			if rows == tileRows && left+cols <= c.cols {
				t.addTile(c.data[top*c.stride+left:], c.stride, alpha, band, panel)
				continue
			}
			out := c.part(top, top+rows, left, min(left+cols, c.cols))
			clear(edge.data)
			out.copyTo(edge)
			t.addTile(edge.data, cols, alpha, band, panel)
			edge.part(0, rows, 0, out.cols).copyTo(out)
		}
	}
}
