package duplicates

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// side is that of a thumbnail's luma, and chromaSide that of the two planes that follow it.
const side, chromaSide = 64, 16

// picture is a square of grey values.
type picture = matrix.F64

// affine maps coordinates that run from −1 to 1.
type affine [6]float64

// mismatch aligns two thumbnails, and returns how far their detail differs where it differs most: 0 for equal, about 1 for unrelated.
func mismatch(first, second []float32) float64 {
	const flat, leastOverlap, leastCorrelation = 0.004, 0.6, 0.7
	if slices.Equal(first, second) {
		return 0
	}
	a, spreadA := standardPicture(first[:side*side])
	b, spreadB := standardPicture(second[:side*side])
	if min(spreadA, spreadB) < flat {
		return math.Sqrt(float64(linalg.SquaredDistance(first, second))/float64(len(first))) / (10 * flat)
	}
	warp := affine{1, 0, 0, 0, 1, 0}
	for _, level := range []struct{ halvings, steps int }{{2, 10}, {1, 5}, {0, 2}} {
		a, b, correlation := blurred(halved(a, level.halvings), 1), blurred(halved(b, level.halvings), 1), 0.0
		for range level.steps {
			warp, correlation = warp.refined(a, b)
		}
		if !(correlation > leastCorrelation) {
			return 1
		}
	}
	moved, inside := picture{Rows: side, Cols: side, Data: slices.Clone(a.Data)}, make([]float64, side*side)
	warp.each(b, func(at int, _, _, value, _, _ float64) { moved.Data[at], inside[at] = value, 1 })
	if stat.Mean(inside, nil) < leastOverlap || warp.changesColour(first, second) {
		return 1
	}
	return worstWindow(a, moved, inside)
}

// changesColour tells whether some patch differs by more than a white balance would make it.
func (w affine) changesColour(first, second []float32) (changed bool) {
	const most = 0.12
	for from := side * side; from < len(first); from += chromaSide * chromaSide {
		plane := func(values []float32) picture {
			return blurred(matrix.Convert[float64](matrix.F32{Rows: chromaSide, Cols: chromaSide, Data: values[from:][:chromaSide*chromaSide]}), 1)
		}
		a := plane(first)
		w.each(plane(second), func(at int, _, _, value, _, _ float64) { changed = changed || math.Abs(value-a.Data[at]) > most })
	}
	return changed
}

func standardPicture(grey []float32) (picture, float64) {
	p := matrix.Convert[float64](matrix.F32{Rows: side, Cols: side, Data: grey})
	mean, sd := stat.PopMeanStdDev(p.Data, nil)
	p.Data = seq.Map(p.Data, func(value float64) float64 { return (value - mean) / sd })
	return p, sd
}

func halved(p picture, times int) picture {
	small, weight := matrix.New[float64](p.Rows>>times, p.Cols>>times), 1/float64(int(1)<<(2*times))
	for y := range p.Rows {
		for x, value := range p.Row(y) {
			small.Row(y >> times)[x>>times] += weight * value
		}
	}
	return small
}

// filtered applies symmetric weights down and across, repeating the edges.
func filtered(p picture, weight func(offset int) float64, radius int) picture {
	weights, total := seq.Tabulate(2*radius+1, func(i int) float64 { return weight(i - radius) }), 0.0
	for _, w := range weights {
		total += w
	}
	for range 2 {
		down := matrix.New[float64](p.Rows, p.Cols)
		for y := range p.Rows {
			for i, w := range weights {
				linalg.Axpy(w/total, p.Row(min(max(y+i-radius, 0), p.Rows-1)), down.Row(y))
			}
		}
		p = down.Transpose()
	}
	return p
}

func blurred(p picture, sigma float64) picture {
	return filtered(p, func(offset int) float64 { return math.Exp(-float64(offset*offset) / (2 * sigma * sigma)) }, int(2.5*sigma))
}

// each visits the pixels that the warp takes to inside p, with p's value and gradient there.
func (w affine) each(p picture, visit func(at int, u, v, value, du, dv float64)) {
	half := float64(p.Cols-1) / 2
	for at := range p.Data {
		u, v := float64(at%p.Cols)/half-1, float64(at/p.Cols)/half-1
		x, y := (w[0]*u+w[1]*v+w[2]+1)*half, (w[3]*u+w[4]*v+w[5]+1)*half
		if !(x >= 0 && y >= 0 && x < 2*half && y < 2*half) {
			continue
		}
		corner, right, down := p.Data[int(y)*p.Cols+int(x):], x-math.Floor(x), y-math.Floor(y)
		above, below := corner[0]+right*(corner[1]-corner[0]), corner[p.Cols]+right*(corner[p.Cols+1]-corner[p.Cols])
		across := (1-down)*(corner[1]-corner[0]) + down*(corner[p.Cols+1]-corner[p.Cols])
		visit(at, u, v, above+down*(below-above), across*half, (below-above)*half)
	}
}

// refined takes one Gauss–Newton step of Lucas–Kanade registration, with a free gain and offset.
// It also returns the correlation that the step expects, or NaN.
func (w affine) refined(a, b picture) (affine, float64) {
	const gain, unknowns = 6, 8
	design := matrix.F64{Cols: unknowns + 1, Data: make([]float64, 0, (unknowns+1)*len(a.Data))}
	w.each(b, func(at int, u, v, value, du, dv float64) {
		design.Rows, design.Data = design.Rows+1, append(design.Data, du*u, du*v, du, dv*u, dv*v, dv, value, 1, a.Data[at])
	})
	if 3*design.Rows < len(a.Data) {
		return w, math.NaN()
	}
	products := linalg.Scatter(design)
	normal, moments := products.Slice(0, unknowns).Columns(0, unknowns), matrix.Column(products.Row(unknowns)[:unknowns])
	linalg.AddToDiagonal(normal, func(int) float64 { return 1e-4 * float64(design.Rows) })
	factor, err := linalg.CholeskyInPlace(normal)
	if err != nil {
		return w, math.NaN()
	}
	step := factor.Solve(moments).Data
	if step[gain] <= 0 {
		return w, math.NaN()
	}
	linalg.Axpy(1/step[gain], step[:gain], w[:])
	return w, math.Sqrt(linalg.Dot(step, moments.Data) / products.At(unknowns, unknowns))
}

// worstWindow compares the band-passed pictures a window at a time, since two people in one studio differ only in the face.
func worstWindow(a, b picture, inside []float64) (worst float64) {
	const radius, edge, quiet = 4, 2, 0.5
	box := func(values []float64, radius int) []float64 {
		return filtered(picture{Rows: side, Cols: side, Data: values}, func(int) float64 { return 1 }, radius).Data
	}
	core := box(inside, edge)
	detail := func(p picture) []float64 {
		band := blurred(p, 1).Data
		linalg.Axpy(-1, blurred(p, 3).Data, band)
		for at := range band {
			if core[at] < 0.999 {
				band[at] = 0
			}
		}
		linalg.Scale(side, linalg.Normalize(band))
		return band
	}
	x, y := detail(a), detail(b)
	differences := box(seq.Tabulate(len(x), func(at int) float64 { return (x[at] - y[at]) * (x[at] - y[at]) }), radius)
	for at, energy := range box(seq.Tabulate(len(x), func(at int) float64 { return (x[at]*x[at] + y[at]*y[at]) / 2 }), radius) {
		worst = max(worst, differences[at]/(energy+quiet))
	}
	return worst
}
