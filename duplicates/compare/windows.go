package compare

import (
	"image"
	"math"
	"slices"

	"facefold/duplicates/internal/plane"
)

// window has the mean squares and the mean product of two aligned, band-passed pictures in one small square.
type window struct {
	cell       image.Point // the first of its two by two
	aa, bb, ab float64
}

// windowsOf returns those that the warp takes to inside b's picture. Each overlaps half of the next.
// It keeps clear of both pictures' edges, where a filter sees past the one and not the other.
func windowsOf(a, b plane.Plane, w plane.Warp, cellSide int) (windows []window) {
	columns, rows := a.Width/cellSide, a.Height/cellSide
	cells := make([]window, columns*rows)
	for y := range rows * cellSide {
		rowA, rowB := a.Row(y), b.Row(y)
		for column := range columns {
			var aa, bb, ab float32
			for x := column * cellSide; x < (column+1)*cellSide; x++ {
				aa += rowA[x] * rowA[x]
				bb += rowB[x] * rowB[x]
				ab += rowA[x] * rowB[x]
			}
			cells[y/cellSide*columns+column].add(window{aa: float64(aa), bb: float64(bb), ab: float64(ab)}, 1)
		}
	}
	const edge = 3 // pixels
	margin := edge / float64(min(a.Width, a.Height))
	isInside := func(cell image.Point) bool {
		u, v := float64(cell.X*cellSide)/float64(a.Width), float64(cell.Y*cellSide)/float64(a.Height)
		return w.Covers(u, v, margin) && plane.Identity.Covers(u, v, margin)
	}
	for y := range rows - 1 {
		for x := range columns - 1 {
			sum := window{cell: image.Pt(x, y)}
			inside := true
			for _, step := range [4]image.Point{{0, 0}, {0, 1}, {1, 0}, {1, 1}} {
				sum.add(cells[(y+step.Y)*columns+x+step.X], 1/float64(4*cellSide*cellSide))
				inside = inside && isInside(sum.cell.Add(step.Mul(2)))
			}
			if inside {
				windows = append(windows, sum)
			}
		}
	}
	return windows
}

func (w *window) add(other window, weight float64) {
	w.aa += weight * other.aa
	w.bb += weight * other.bb
	w.ab += weight * other.ab
}

func sumOf(windows []window) (sum window) {
	for _, w := range windows {
		sum.add(w, 1)
	}
	return sum
}

func (w window) energy() float64 { return (w.aa + w.bb) / 2 }

func (w window) correlation() float64 { return w.ab / math.Sqrt(w.aa*w.bb+1e-9) }

// difference is the mean square of a less b, once their contrasts are as equal as a change of tone could make them.
// It is twice the energy for pictures that have nothing in common.
func (w window) difference() float64 {
	const mostGain = 1.6
	gain := min(max(math.Sqrt((w.bb+1e-9)/(w.aa+1e-9)), 1/mostGain), mostGain)
	return max(gain*w.aa+w.bb/gain-2*w.ab, 0)
}

// quantile returns 0 for no windows.
func quantile(windows []window, share float64, value func(window) float64) float64 {
	if len(windows) == 0 {
		return 0
	}
	values := make([]float64, len(windows))
	for i, w := range windows {
		values[i] = value(w)
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)-1))]
}
