package plane

import (
	"math"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// Align improves a warp from a to b by up to so many Gauss–Newton steps (Lucas and Kanade 1981), with a free gain and
// offset. The planes must be smooth, and the warp right to a pixel or two. The correlation is 0 if it fails.
// It gives up once the correlation has stopped rising, while it is still below least.
func Align(a, b Plane, w Warp, steps int, least float64) (_ Warp, correlation float64) {
	const settled, leastArea = 0.01, 0.1 // in pixels; as a share
	fit := alignment{gain: 1, spread: math.Inf(1)}
	for range steps {
		before := fit.correlation
		next, ok := fit.step(a, b, w)
		if !ok || fit.correlation+3*max(fit.correlation-before, 0) < least {
			return w, 0
		}
		moved := next.Distance(w) * float64(max(b.Width, b.Height))
		w = next
		if moved < settled {
			break
		}
	}
	if !(w.Area() > leastArea && w.Area() < 1/leastArea) || fit.correlation < least {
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
	products, count := fit.products(a, b, w)
	if count == 0 {
		return w, false
	}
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
	sum := moments.Data[offsetAt]
	total := products.At(unknowns, unknowns) - sum*sum/products.At(offsetAt, offsetAt)
	fit.correlation = math.Sqrt(max(1-unexplained/(total+1e-9), 0))
	fit.gain, fit.offset = solution[gainAt], solution[offsetAt]
	fit.spread = math.Sqrt(max(unexplained, 0)/float64(count)) + 0.1
	linalg.Axpy(1/fit.gain, solution[:gainAt], w[:])
	return w, true
}

// products sums those of the weighted regressors, and of a's value after them, over some points of a.
// It also counts the points, or gives 0 if too few land inside b.
func (fit *alignment) products(a, b Plane, w Warp) (products matrix.F64, count int) {
	const mostPoints, outlying, columns = 5000, 4, unknowns + 1
	stride := int(math.Sqrt(float64(len(a.Pix))/mostPoints)) + 1
	var sums [columns][columns]float64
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
			point := [columns]float64{dx * u, dx * v, dx, dy * u, dy * v, dy, weight * value, weight, weight * target}
			for i := range columns {
				for j := i; j < columns; j++ {
					sums[i][j] += point[i] * point[j]
				}
			}
			count++
		}
	}
	if count <= unknowns || 3*count < len(a.Pix)/(stride*stride) {
		return products, 0
	}
	products = matrix.New[float64](columns, columns)
	for i := range columns {
		for j := range columns {
			products.Set(i, j, sums[min(i, j)][max(i, j)])
		}
	}
	return products, count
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
