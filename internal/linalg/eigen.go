package linalg

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// stripWidth is how many columns of the eigenvectors are built together, within the cache.
const stripWidth = 32

// EigenSym returns the eigenvalues of the symmetric matrix a, ascending, and an
// orthonormal eigenvector for each, one a row.
func EigenSym(a matrix.F64) (values []float64, vectors matrix.F64, err error) {
	n := a.Rows
	diagonal, offDiagonal, reflectors := reduce(a)
	sweeps, err := diagonalise(diagonal, offDiagonal)
	if err != nil {
		return nil, matrix.F64{}, err
	}
	order := seq.Order(n, func(i, j int) int { return cmp.Compare(diagonal[i], diagonal[j]) })
	slices.Sort(diagonal)

	vectors = matrix.New[float64](n, n)
	parallel.Range(n, stripWidth, func(from, to int) {
		units := matrix.New[float64](stripWidth, n)
		for j := from; j < to; j++ {
			units.Set(j-from, j, 1)
		}
		applyReflector(reflectors, units.Slice(0, to-from))
		strip := units.Transpose()
		for _, s := range sweeps {
			rotateStrip(strip.Data[s.top*stripWidth:], s.turns)
		}
		for i, source := range order {
			copy(vectors.Row(i)[from:to], strip.Row(source))
		}
	})
	return diagonal, vectors, nil
}

// A sweep turns rows top and top+1, then top+1 and top+2, and so on.
type sweep struct {
	top   int
	turns []turn
}

// A turn takes rows (x, y) to (cos·x + sin·y, cos·y − sin·x).
type turn struct{ cos, sin float64 }

// diagonalise leaves the eigenvalues of a tridiagonal matrix in d by shifted QR
// steps, and returns the rotations that it applied.
func diagonalise(d, e []float64) ([]sweep, error) {
	norm := 0.0
	for _, value := range slices.Concat(d, e) {
		norm = max(norm, math.Abs(value))
	}
	if math.IsNaN(norm) || math.IsInf(norm, 1) {
		return nil, errors.New("the matrix holds a value that is not finite")
	}
	if norm == 0 {
		return nil, nil
	}
	Scale(1/norm, d) // after which no square overflows or vanishes
	Scale(1/norm, e)
	defer Scale(norm, d)

	var sweeps []sweep
	for bottom := len(d) - 1; bottom > 0; {
		top := bottom
		for top > 0 && math.Abs(e[top-1]) > 0x1p-53 { // the reduction has already erred by this much
			top--
		}
		switch {
		case top == bottom:
			bottom--
		case len(sweeps) > 30*len(d):
			return nil, errors.New("the eigenvalues did not converge")
		default:
			sweeps = append(sweeps, sweep{top, stepQR(d[top:bottom+1], e[top:bottom])})
		}
	}
	return sweeps, nil
}

// stepQR chases the bulge made by Wilkinson's shift from the top to the bottom.
func stepQR(d, e []float64) []turn {
	last := len(e)
	gap := (d[last-1] - d[last]) / 2
	shift := d[last] - e[last-1]*e[last-1]/(gap+math.Copysign(math.Hypot(gap, e[last-1]), gap))
	keep, bulge := d[0]-shift, e[0]
	turns := make([]turn, last)
	for i := range turns {
		c, s, length := 1.0, 0.0, math.Sqrt(keep*keep+bulge*bulge)
		if length > 1e-150 {
			c, s = keep/length, bulge/length
		}
		if i > 0 {
			e[i-1] = length
		}
		mixed := s*(d[i+1]-d[i]) + 2*c*e[i]
		d[i], d[i+1], e[i] = d[i]+s*mixed, d[i+1]-s*mixed, c*mixed-e[i]
		if i+1 < last {
			keep, bulge = e[i], s*e[i+1]
			e[i+1] *= c
		}
		turns[i] = turn{c, s}
	}
	return turns
}

// reduce writes the symmetric a as Q·T·Qᵀ with T tridiagonal, by Householder
// reflections I − u·uᵀ that clear its rows from the last one up. Row i of reflectors starts with the i elements of its u.
//
// A reflection changes a by −u·wᵀ − w·uᵀ, where w follows from a·u. That change is
// put off until the next reflection needs its own a·u, so each step reads a once.
func reduce(a matrix.F64) (diagonal, offDiagonal []float64, reflectors matrix.F64) {
	n := a.Rows
	a = a.Clone()
	diagonal, offDiagonal = make([]float64, n), make([]float64, max(n-1, 0))
	u, w, nextW := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := n - 1; i >= 0; i-- {
		row := a.Row(i)[:i+1]
		Axpy(-u[i], w[:i+1], row)
		Axpy(-w[i], u[:i+1], row)
		diagonal[i] = row[i]
		if i == 0 {
			break
		}
		nextU := row[:i]
		offDiagonal[i-1] = makeReflector(nextU)
		clear(nextW)
		for r := range i {
			line := a.Row(r)[:r+1]
			Axpy(-u[r], w[:r+1], line)
			Axpy(-w[r], u[:r+1], line)
			nextW[r] += Dot(line, nextU)
			Axpy(nextU[r], line[:r], nextW)
		}
		Axpy(-Dot(nextU, nextW)/2, nextU, nextW)
		u, w, nextW = nextU, nextW, w
	}
	return diagonal, offDiagonal, a
}

// makeReflector replaces x by the u for which (I − u·uᵀ)·x is zero but for its
// last element, and returns that element.
func makeReflector(x []float64) float64 {
	last, largest := len(x)-1, 0.0
	for _, value := range x {
		if value = math.Abs(value); !(value <= largest) {
			largest = value
		}
	}
	if largest < 1e-290 {
		clear(x)
		return 0
	}
	Scale(1/largest, x) // so that the squares neither overflow nor vanish
	norm := math.Copysign(math.Sqrt(Dot(x, x)), x[last])
	x[last] += norm
	Scale(1/math.Sqrt(norm*x[last]), x)
	return -norm * largest
}

// applyReflector multiplies each row of vectors by Qᵀ.
func applyReflector(reflectors, vectors matrix.F64) {
	for i := reflectors.Rows - 1; i > 0; i-- {
		u := reflectors.Row(i)[:i]
		for r := range vectors.Rows {
			Axpy(-Dot(u, vectors.Row(r)), u, vectors.Row(r))
		}
	}
}
