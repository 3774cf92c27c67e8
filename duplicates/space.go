package duplicates

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// space measures distances with the main directions flattened. Those are shared
// by whole kinds of photo, and the minor ones tell one picture from another.
type space struct {
	views           []matrix.View
	centers, scales [][]float32 // standardise each view's columns
	basis           matrix.F32  // damped; empty if all the rows are equal
	scores          matrix.F32  // principal components, each times its damping
	damping         []float32
}

func newSpace(views []matrix.View, seed uint64) (*space, error) {
	const sampled, components = 4000, 192
	s, n := &space{views: views}, views[0].X.Rows
	rows := seq.Spaced(seq.UpTo(n), sampled)
	for _, view := range views {
		columns, center, scale := matrix.Convert[float64](view.X.Gather(rows).Transpose()), make([]float32, view.X.Cols), make([]float32, view.X.Cols)
		for j := range scale {
			mean, sd := stat.PopMeanStdDev(columns.Row(j), nil)
			if center[j], scale[j] = float32(mean), 1; sd > 1e-6*math.Abs(mean) {
				scale[j] = float32(1 / sd / math.Sqrt(float64(len(scale))))
			}
		}
		s.centers, s.scales = append(s.centers, center), append(s.scales, scale)
	}
	sample := s.standardized(rows)
	if slices.Max(linalg.SquaredNorms(sample)) == 0 {
		s.damping = []float32{1}
		return s.with(views), nil
	}
	basis, err := linalg.PrincipalComponents(sample, components, rand.New(rand.NewPCG(seed, 0)))
	if err != nil {
		return nil, err
	}
	variances := linalg.SquaredNorms(linalg.MulT(basis, sample))
	floor := variances[min(len(variances)/2, n/10)]
	for j, variance := range variances {
		s.damping = append(s.damping, float32(math.Sqrt(max(min(floor/variance, 1), 1e-4))))
		linalg.Scale(s.damping[j], basis.Row(j))
	}
	s.basis = basis
	return s.with(views), nil
}

// with returns the same space with other rows in it.
func (s *space) with(views []matrix.View) *space {
	n := views[0].X.Rows
	placed := *s
	placed.views, placed.scores = views, matrix.New[float32](n, len(s.damping))
	if s.basis.Rows == 0 {
		return &placed
	}
	all := seq.UpTo(n)
	parallel.Range(n, 512, func(from, to int) {
		copy(placed.scores.Slice(from, to).Data, linalg.MulT(placed.standardized(all[from:to]), s.basis).Data)
	})
	return &placed
}

// standardized returns some rows with their views side by side.
func (s *space) standardized(rows []int) matrix.F32 {
	x := matrix.New[float32](len(rows), len(slices.Concat(s.scales...)))
	for i, row := range rows {
		rest := x.Row(i)
		for v, view := range s.views {
			center, scale := s.centers[v], s.scales[v]
			for j, value := range view.X.Row(row) {
				rest[j] = (value - center[j]) * scale[j]
			}
			rest = rest[len(scale):]
		}
	}
	return x
}

func (s *space) distance(a, b int) float64 { return s.distanceTo(s, a, b) }

// distanceTo measures from row a to row b of other rows in the same space.
// It also counts what the components leave out.
func (s *space) distanceTo(others *space, a, b int) float64 {
	var whole, inComponents, damped float32
	for v, view := range s.views {
		other, scale := others.views[v].X.Row(b), s.scales[v]
		for j, value := range view.X.Row(a) {
			step := (value - other[j]) * scale[j]
			whole += step * step
		}
	}
	if whole == 0 {
		return 0
	}
	for j, damping := range s.damping {
		step := s.scores.At(a, j) - others.scores.At(b, j)
		damped, inComponents = damped+step*step, inComponents+step*step/(damping*damping)
	}
	return math.Sqrt(float64(damped + max(whole-inComponents, 0)))
}

// distinct returns the first of each set of equal rows, and pairs it with the others, which would crowd out its neighbours.
func (s *space) distinct() (rows []int, copies []Pair) {
	firsts := map[[4]float32]int{}
	for row := range s.scores.Rows {
		var key [4]float32
		for j, value := range s.views[0].X.Row(row) {
			key[j%len(key)] += value
		}
		if first, seen := firsts[key]; seen && s.distance(first, row) == 0 {
			copies = append(copies, Pair{A: int32(first), B: int32(row), Clear: true})
		} else {
			firsts[key], rows = row, append(rows, row)
		}
	}
	return rows, copies
}
