package linalg

import "facefold/matrix"

// The products here stay on the caller's core and write in place.
// They serve work that has a photo, or a batch of rows, on each core.

// Window is some of the columns of a matrix.
type Window struct {
	matrix.F32
	First, Width int
}

// Whole is the window on all of m.
func Whole(m matrix.F32) Window { return Window{m, 0, m.Cols} }

// Row returns the part of row i that shows.
func (w Window) Row(i int) []float32 { return w.F32.Row(i)[w.First:][:w.Width] }

func (w Window) block() block[float32] { return whole(w.F32).part(0, w.Rows, w.First, w.First+w.Width) }

// AddMul adds alpha·a·b to w.
func (w Window) AddMul(alpha float32, a, b Window) {
	bestTiler[float32]().addInTurn(w.block(), alpha, a.block(), b.block())
}

// AddMulT adds alpha·a·bᵀ to w.
func (w Window) AddMulT(alpha float32, a, b Window) {
	bestTiler[float32]().addInTurn(w.block(), alpha, a.block(), b.block().t())
}

// Packed is a right operand laid out once, for many products.
type Packed struct {
	Cols  int
	inner int
	slabs [][]float32
}

// PackT prepares bᵀ.
func PackT(b matrix.F32) Packed {
	t, p := bestTiler[float32](), Packed{Cols: b.Rows, inner: b.Cols}
	t.eachSlab(b.Cols, b.Rows, func(from, to, left, right int) {
		room := make([]float32, (to-from+1)*(right-left+2*t.width))
		p.slabs = append(p.slabs, t.pack(room, whole(b).t().part(from, to, left, right)))
	})
	return p
}

// AddMul adds a times the operand to c.
func (p Packed) AddMul(c, a matrix.F32) { p.AddScaledMul(c, 1, a) }

// AddScaledMul adds alpha·a times the operand to c. It ignores the columns of a that the operand has no row for.
func (p Packed) AddScaledMul(c matrix.F32, alpha float32, a matrix.F32) {
	next := 0
	left := whole(a).part(0, a.Rows, 0, p.inner)
	bestTiler[float32]().addSlabs(whole(c), alpha, left, func([]float32, int, int, int, int) []float32 {
		next++
		return p.slabs[next-1]
	})
}
