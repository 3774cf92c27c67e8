package neighbors

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// A grid rounds rows to codes: vectors of int16. A row outside
// the grid's ball is first pulled onto it, which brings no two rows further apart.
type grid struct {
	centre    []float32
	radius    float64 // of the ball
	scale     float64 // grid steps to one unit
	safeScale float64 // scale, raised by what float32 can err in a distance
	slack     float64 // the most that rounding can add to a distance, in steps
}

const (
	longestCode = 23170 // so that a squared distance between codes fits an int32
	// Squared distances must neither overflow nor vanish in float32.
	largestRadius, smallestRadius = 1e18, 1e-15
)

func newGrid(x matrix.F32) (*grid, error) {
	g := &grid{centre: roughMedian(x), slack: math.Sqrt(float64(x.Cols)) + 0.1}
	radii, err := g.radii(x)
	if err != nil {
		return nil, err
	}
	g.radius = float64(slices.Max(radii))
	if g.radius < smallestRadius {
		for i := range x.Rows {
			if !slices.Equal(x.Row(i), g.centre) {
				return nil, errors.New("the rows differ by less than 1e-15, too little for float32 distances: scale them up")
			}
		}
		g.radius = 1
	}
	// A few outliers must not make the grid coarse for all the other rows.
	sample := make([]float32, 0, 1024)
	for i := 0; i < x.Rows; i += x.Rows/cap(sample) + 1 {
		sample = append(sample, radii[i])
	}
	slices.Sort(sample)
	if usual := float64(sample[len(sample)*98/100]); usual > smallestRadius {
		g.radius = min(g.radius, 4*usual)
	}
	margin := 1 + float64(x.Cols+16)*0x1p-24
	g.scale = (longestCode - g.slack) / g.radius / margin
	g.safeScale = g.scale * margin * margin
	return g, nil
}

// roughMedian returns each column's median over a few evenly spaced rows.
func roughMedian(x matrix.F32) []float32 {
	median, values := make([]float32, x.Cols), make([]float32, min(x.Rows, 31))
	for j := range median {
		for i := range values {
			values[i] = x.At(i*x.Rows/len(values), j)
		}
		slices.Sort(values)
		median[j] = values[len(values)/2]
	}
	return median
}

// radii returns each row's distance from the centre, or names a value that has none.
func (g *grid) radii(x matrix.F32) ([]float32, error) {
	radii := make([]float32, x.Rows)
	parallel.Range(x.Rows, 1024, func(from, to int) {
		for i := from; i < to; i++ {
			radii[i] = float32(math.Sqrt(float64(linalg.SquaredDistance(x.Row(i), g.centre))))
		}
	})
	if !slices.ContainsFunc(radii, func(r float32) bool { return !(r < largestRadius) }) {
		return radii, nil
	}
	at := 0
	for i, value := range x.Data {
		if value != value {
			at = i
			break
		} else if math.Abs(float64(value)) > math.Abs(float64(x.Data[at])) {
			at = i
		}
	}
	return nil, fmt.Errorf("row %d, column %d (counting from 0) holds %g, from which no distance can be measured", at/x.Cols, at%x.Cols, x.Data[at])
}

// encode writes the code of a row, and returns its squared length.
func (g *grid) encode(row []float32, code []word) (norm int32) {
	radius := math.Sqrt(float64(linalg.SquaredDistance(row, g.centre)))
	scale := float32(g.scale * g.radius / max(radius, g.radius))
	elements, centre := unsafe.Slice(&code[0][0], 4*len(code))[:len(row)], g.centre[:len(row)]
	for j, value := range row {
		const rounder = 3 << 22 // adding it leaves the nearest integer in the low bits
		element := int16(math.Float32bits((value-centre[j])*scale + rounder))
		elements[j] = element
		norm += int32(element) * int32(element)
	}
	return norm
}

// limit returns the largest squared distance that the codes of two rows can
// have if the rows' own is at most squared.
func (g *grid) limit(squared float32) int32 {
	steps := math.Sqrt(float64(squared)+0x1p-126)*g.safeScale + g.slack
	if steps*steps >= math.MaxInt32 {
		return math.MaxInt32
	}
	return int32(steps * steps)
}
