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
// Such products, and so most of a factorisation, are done here in tiles of a
// few rows by two vectors.
const (
	tileRows   = 4   // but in assembly
	tileDepth  = 128 // inner terms at a time: a band stays in the L1 cache
	tilePanels = 32  // panels at a time: they stay in the L2 cache
)

// A tiler is the kernels for one precision and vector width.
type tiler[T matrix.Float] struct {
	rows, width int
	// band lays out the left operand's share of a tile, which may have too few rows.
	band func(memory []T, a block[T]) block[T]
	// addTile adds alpha times a product to the tile at the start of c.
	// The panel holds two vectors for each of an even number of inner terms.
	addTile func(c []T, stride int, alpha *T, band *block[T], panel []T)
}

// either returns the tiler of T's precision.
func either[T matrix.Float](single *tiler[float32], double *tiler[float64]) *tiler[T] {
	if t, ok := any(single).(*tiler[T]); ok {
		return t
	}
	return any(double).(*tiler[T])
}

// bestTiler returns the kernels that suit this CPU.
func bestTiler[T matrix.Float]() *tiler[T] {
	if quickest := assemblyTiler[T](); quickest != nil {
		return quickest
	}
	return vectorTiler[T]()
}

// narrowTiler's band holds four vectors for each inner term, each filled with one element.
// spread fills every fourth vector of dst from x, going by step.
func narrowTiler[T matrix.Float](width int, spread func(dst, x []T, step int), addTile func(c []T, stride int, alpha T, band, panel []T)) tiler[T] {
	return tiler[T]{
		rows: tileRows, width: width,
		band: func(memory []T, a block[T]) block[T] {
			rows, inner := a.shape()
			down, across := a.steps()
			for r := range tileRows {
				spread(memory[r*width:inner*tileRows*width], a.data[min(r, rows-1)*down:], across)
			}
			clear(memory[inner*tileRows*width : (inner+1)&^1*tileRows*width])
			return block[T]{data: memory}
		},
		addTile: func(c []T, stride int, alpha *T, band *block[T], panel []T) {
			addTile(c, stride, *alpha, band.data, panel)
		},
	}
}

func plainTiler[T matrix.Float]() *tiler[T] {
	spread := func(dst, x []T, step int) {
		for i := 0; i < len(dst); i += tileRows {
			dst[i] = x[i/tileRows*step]
		}
	}
	return new(narrowTiler(1, spread, func(c []T, stride int, alpha T, band, panel []T) {
		for r := range tileRows {
			var left, right T
			for k := range len(panel) / 2 {
				left, right = left+band[k*tileRows+r]*panel[2*k], right+band[k*tileRows+r]*panel[2*k+1]
			}
			c[r*stride] += alpha * left
			c[r*stride+1] += alpha * right
		}
	}))
}

// workspace holds the panels, a band and an edge tile, for vectors of up to 64 bytes.
type workspace [8 * (2*tilePanels*tileDepth + tileRows*tileDepth + 4*tileRows)]float64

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
	height := max((c.rows/down/t.rows+1)*t.rows, 8*t.rows)
	parallel.Range(across*((c.rows+height-1)/height), 1, func(task, _ int) {
		top, left := task/across*height, task%across*width
		bottom, right := min(top+height, c.rows), min(left+width, c.cols)
		t.addInTurn(c.part(top, bottom, left, right), alpha, a.part(top, bottom, 0, inner), b.part(0, inner, left, right))
	})
}

func (t *tiler[T]) addInTurn(c block[T], alpha T, a, b block[T]) {
	t.addSlabs(c, alpha, a, func(panels []T, from, to, left, right int) []T { return t.pack(panels, b.part(from, to, left, right)) })
}

// eachSlab cuts a right operand into parts whose panels fit the workspace.
func (t *tiler[T]) eachSlab(inner, cols int, visit func(from, to, left, right int)) {
	for left := 0; left < cols; left += 2 * t.width * tilePanels {
		for from := 0; from < inner; from += tileDepth {
			visit(from, min(from+tileDepth, inner), left, min(left+2*t.width*tilePanels, cols))
		}
	}
}

// addSlabs asks for the panels of each slab in turn, and offers room for them.
func (t *tiler[T]) addSlabs(c block[T], alpha T, a block[T], panelsOf func(room []T, from, to, left, right int) []T) {
	space := workspaces.Get().(*workspace)
	defer workspaces.Put(space)
	memory := unsafe.Slice((*T)(unsafe.Pointer(space)), unsafe.Sizeof(*space)/unsafe.Sizeof(alpha))
	room := 2 * t.width * tilePanels * tileDepth
	_, inner := a.shape()
	t.eachSlab(inner, c.cols, func(from, to, left, right int) {
		t.addSlab(c.part(0, c.rows, left, right), alpha, a.part(0, c.rows, from, to), panelsOf(memory[:room], from, to, left, right), memory[room:])
	})
}

// pack lays out a slab as panels, and returns the memory that they fill.
func (t *tiler[T]) pack(panels []T, b block[T]) []T {
	inner, width := b.shape()
	depth, cols := (inner+1)&^1, 2*t.width
	for left := 0; left < width; left += cols {
		panel := block[T]{rows: inner, cols: min(cols, width-left), stride: cols, data: panels[left*depth:][:cols*depth]}
		if panel.cols < cols || inner < depth {
			clear(panel.data)
		}
		b.part(0, inner, left, left+panel.cols).copyTo(panel)
	}
	return panels[:(width+cols-1)/cols*cols*depth]
}

func (t *tiler[T]) addSlab(c block[T], alpha T, a block[T], panels, memory []T) {
	_, inner := a.shape()
	depth, cols := (inner+1)&^1, 2*t.width
	edge, memory := block[T]{rows: t.rows, cols: cols, stride: cols, data: memory[:t.rows*cols]}, memory[t.rows*cols:]
	var band block[T]
	for top := 0; top < c.rows; top += t.rows {
		rows := min(t.rows, c.rows-top)
		band = t.band(memory, a.part(top, top+rows, 0, inner))
		for left := 0; left < c.cols; left += cols {
			panel := panels[left*depth:][:cols*depth]
			if rows == t.rows && left+cols <= c.cols {
				t.addTile(c.data[top*c.stride+left:], c.stride, &alpha, &band, panel)
				continue
			}
			out := c.part(top, top+rows, left, min(left+cols, c.cols))
			clear(edge.data)
			out.copyTo(edge)
			t.addTile(edge.data, cols, &alpha, &band, panel)
			edge.part(0, rows, 0, out.cols).copyTo(out)
		}
	}
}
