package plane

import (
	"math"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// Align improves a warp from a to b by up to so many Gauss–Newton steps (Lucas and Kanade 1981), with a free gain and
// offset. The planes must be smooth, and the warp right to a pixel or two. The correlation is 0 if it fails.
func Align(a, b Plane, w Warp, steps int) (_ Warp, correlation float64) {
	const settled = 0.01 // pixels
	fit := alignment{gain: 1, spread: math.Inf(1)}
	for range steps {
		next, ok := fit.step(a, b, w)
		if !ok {
			return w, 0
		}
		moved := next.Distance(w) * float64(max(b.Width, b.Height))
		w = next
		if moved < settled {
			break
		}
	}
	const leastArea = 0.1
	if !(w.Area() > leastArea && w.Area() < 1/leastArea) {
		return w, 0
	}
	return w, fit.correlation
}

// alignment is what the last step found of a ≈ gain·b + offset.
type alignment struct {
	gain, offset, correlation float64
	// spread is that of the residuals. Pixels far beyond it, such as a watermark's, count for little.
	spread float64
}

// The unknowns of a step are the warp's six, the gain and the offset.
const gainAt, offsetAt, unknowns = 6, 7, 8

func (fit *alignment) step(a, b Plane, w Warp) (_ Warp, ok bool) {
	design, points := fit.design(a, b, w)
	if 3*design.Rows < points || design.Rows <= unknowns {
		return w, false
	}
	products := linalg.Scatter(design)
	normal := products.Slice(0, unknowns).Columns(0, unknowns)
	moments := matrix.Column(products.Row(unknowns)[:unknowns])
	// A sky that changes only from top to bottom leaves some directions open, and the ridge holds those.
	ridge := 1e-5*(normal.At(2, 2)+normal.At(5, 5)) + 1e-6
	linalg.AddToDiagonal(normal, func(i int) float64 {
		if i < gainAt {
			return ridge
		}
		return 1e-6
	})
	factor, err := linalg.CholeskyInPlace(normal)
	if err != nil {
		return w, false
	}
	solution := factor.Solve(moments).Data
	if !(solution[gainAt] > 0) {
		return w, false
	}
	unexplained := products.At(unknowns, unknowns) - linalg.Dot(solution, moments.Data)
	total := products.At(unknowns, unknowns) - math.Pow(moments.Data[offsetAt], 2)/products.At(offsetAt, offsetAt)
	fit.correlation = math.Sqrt(max(1-unexplained/(total+1e-9), 0))
	fit.gain, fit.offset = solution[gainAt], solution[offsetAt]
	fit.spread = math.Sqrt(max(unexplained, 0)/float64(design.Rows)) + 0.1
	linalg.Axpy(1/fit.gain, solution[:gainAt], w[:])
	return w, true
}

// design has a weighted row for each of some points of a that land inside b. Its last column is a's value.
func (fit *alignment) design(a, b Plane, w Warp) (design matrix.F64, points int) {
	const mostPoints, outlying = 10_000, 4
	stride := int(math.Sqrt(float64(len(a.Pix))/mostPoints)) + 1
	points = len(a.Pix) / (stride * stride)
	design = matrix.F64{Cols: unknowns + 1, Data: make([]float64, 0, (unknowns+1)*points)}
	for row := 0; row < a.Height; row += stride {
		v := (float64(row) + 0.5) / float64(a.Height)
		for column := row / stride % stride; column < a.Width; column += stride {
			u := (float64(column) + 0.5) / float64(a.Width)
			value, dx, dy, inside := b.slope(w.At(u, v))
			if !inside {
				continue
			}
			target := float64(a.Pix[row*a.Width+column])
			distance := (target - fit.gain*value - fit.offset) / (outlying * fit.spread)
			weight := 1 / (1 + distance*distance)
			dx *= weight
			dy *= weight
			design.Data = append(design.Data, dx*u, dx*v, dx, dy*u, dy*v, dy, weight*value, weight, weight*target)
			design.Rows++
		}
	}
	return design, points
}

// slope returns the bilinear value and its gradient, at coordinates from 0 to 1.
func (p Plane) slope(u, v float64) (value, dx, dy float64, inside bool) {
	x, y := u*float64(p.Width)-0.5, v*float64(p.Height)-0.5
	if !(x >= 0 && y >= 0 && x < float64(p.Width-1) && y < float64(p.Height-1)) {
		return 0, 0, 0, false
	}
	corner := p.Pix[int(y)*p.Width+int(x):]
	right, down := x-math.Floor(x), y-math.Floor(y)
	riseAbove := float64(corner[1] - corner[0])
	riseBelow := float64(corner[p.Width+1] - corner[p.Width])
	above := float64(corner[0]) + right*riseAbove
	below := float64(corner[p.Width]) + right*riseBelow
	dx = (riseAbove + down*(riseBelow-riseAbove)) * float64(p.Width)
	dy = (below - above) * float64(p.Height)
	return above + down*(below-above), dx, dy, true
}
