package identify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"facefold/entropy"
	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Rule is a way to choose among the people of a gallery. The empty rule is [Auto].
// All others take the features as they are, with the views side by side.
type Rule string

// The rules.
const (
	Auto           Rule = "auto"            // cosine, in a metric learned from the gallery
	Entropy        Rule = "entropy"         // the person whose neighbour graph the photo lengthens least
	EntropyLiteral Rule = "entropy-literal" // the person whose entropy it changes least, the dimension being estimated anew
	Nearest        Rule = "1nn"             // the nearest photo
	PCA            Rule = "pca"             // the nearest photo, on 40 principal components
	TwoDPCA        Rule = "2dpca"           // the same for square images, on 5 components of their rows
)

// Rules lists every rule.
func Rules() []Rule { return []Rule{Auto, Entropy, EntropyLiteral, Nearest, PCA, TwoDPCA} }

func (r Rule) fit(s sample) (*matcher, error) {
	switch cmp.Or(r, Auto) {
	case Auto:
		l, err := learn(s)
		return l.matcher(s), err
	case Entropy:
		return leastGrowth(s), nil
	case EntropyLiteral:
		return leastEntropyChange(s), nil
	case Nearest:
		return nearestPhoto(s, unchanged), nil
	case PCA:
		return fitPCA(s)
	case TwoDPCA:
		return fitTwoDPCA(s)
	}
	return nil, fmt.Errorf("unknown rule %q: choose one of %v", r, Rules())
}

func unchanged(x matrix.F32) matrix.F32 { return x }

// lengthScores turns lengths into scores: like a negative logarithm, which suits
// the calibration, but defined for the zero of a copy and for a graph that shrinks.
func lengthScores(s sample) func(length float64) float64 {
	x := s.thinned(rowsToLearnFrom(s.x.Cols)).x
	radius := math.Sqrt(sumOfSquares(centred(x, columnMeans(x)).Data) / float64(x.Rows))
	return func(length float64) float64 { return -math.Asinh(length / cmp.Or(radius/10, 1)) }
}

func nearestPhoto(s sample, project func(matrix.F32) matrix.F32) *matcher {
	m, scoreOf := newMatcher(s, project(s.x), project), lengthScores(s)
	m.score = func(_ int, _ []float32, distances []float64) float64 { return scoreOf(slices.Min(distances)) }
	return m
}

func fitPCA(s sample) (*matcher, error) {
	const components = 40
	x := s.thinned(rowsToLearnFrom(s.x.Cols)).x
	mean := columnMeans(x)
	_, axes, err := principalAxes(centred(x, mean))
	if err != nil {
		return nil, err
	}
	axes = axes.Slice(0, min(components, axes.Rows))
	return nearestPhoto(s, func(x matrix.F32) matrix.F32 { return linalg.MulT(centred(x, mean), axes) }), nil
}

// fitTwoDPCA follows Yang, Zhang, Frangi and Yang (2004): each image matrix is
// multiplied by the leading axes of all images' rows, and the distances between
// the resulting columns are summed.
func fitTwoDPCA(s sample) (*matcher, error) {
	const components = 5
	side := int(math.Sqrt(float64(s.x.Cols)))
	if len(s.Widths) > 1 || side*side != s.x.Cols {
		return nil, fmt.Errorf("2dpca needs square images, and the features have %v columns: use Settings.Encoder pixels", s.Widths)
	}
	imageRows := func(x matrix.F32) matrix.F32 { return matrix.F32{Rows: x.Rows * side, Cols: side, Data: x.Data} }
	_, axes, err := principalAxes(imageRows(centred(s.x, columnMeans(s.x))))
	if err != nil {
		return nil, err
	}
	axes = axes.Slice(0, min(components, axes.Rows))
	m := nearestPhoto(s, func(x matrix.F32) matrix.F32 {
		columns, out := linalg.MulT(axes, imageRows(x)), matrix.New[float32](x.Rows, axes.Rows*side)
		for i := range x.Rows {
			for c := range axes.Rows {
				copy(out.Row(i)[c*side:], columns.Row(c)[i*side:][:side])
			}
		}
		return out
	})
	m.distance = func(a, b []float32) (sum float64) {
		for at := 0; at < len(a); at += side {
			sum += euclidean(a[at:at+side], b[at:at+side])
		}
		return sum
	}
	return m, nil
}

// mostEdges is the paper's k: the edges from each photo of a person to their others.
const mostEdges = 3

// leastGrowth is the entropy rule in its working form. At a fixed dimension a
// graph's length is proportional to the entropy power, so its growth stands for
// the change in entropy. Adding a photo adds its own k edges, and shortens the
// longest edge of each photo that it is nearer to: no graph is built again.
func leastGrowth(s sample) *matcher {
	k := mostEdges // the same for all, or those with fewer edges would always win
	for _, rows := range s.members {
		k = max(min(k, len(rows)-1), 1)
	}
	longest := make([]float64, s.x.Rows) // 0 for a person's only photo, which has no edge to shorten
	parallel.Range(s.x.Rows, 64, func(from, to int) {
		for row := from; row < to; row++ {
			distances := s.distances(row, s.members[s.owner[row]])
			slices.Sort(distances)
			longest[row] = distances[min(k, len(distances)-1)] // the first is to itself
		}
	})
	m, scoreOf := newMatcher(s, s.x, unchanged), lengthScores(s)
	m.score = func(person int, _ []float32, distances []float64) float64 {
		growth := 0.0
		for i, row := range s.members[person] {
			growth += min(distances[i]-longest[row], 0)
		}
		slices.Sort(distances)
		for _, edge := range distances[:k] {
			growth += edge
		}
		return scoreOf(growth)
	}
	return m
}

func (s sample) distances(from int, to []int) []float64 {
	return seq.Map(to, func(row int) float64 { return euclidean(s.x.Row(from), s.x.Row(row)) })
}

// leastEntropyChange is the rule word for word. It does badly: a dimension
// estimated from a handful of photos is mostly noise.
func leastEntropyChange(s sample) *matcher {
	between, before := make([][][]float64, len(s.members)), make([]float64, len(s.members))
	for person, rows := range s.members {
		between[person] = seq.Map(rows, func(row int) []float64 { return s.distances(row, rows) })
		before[person] = entropy.OfFew(bordered(between[person], nil), mostEdges)
	}
	m := newMatcher(s, s.x, unchanged)
	m.score = func(person int, _ []float32, distances []float64) float64 {
		return -math.Abs(entropy.OfFew(bordered(between[person], distances), mostEdges) - before[person])
	}
	return m
}

// bordered returns a matrix of distances, with one more row and column for an added point, if any.
func bordered(between [][]float64, added []float64) matrix.F64 {
	n := len(between) + min(len(added), 1)
	all := matrix.New[float64](n, n)
	for i, row := range between {
		copy(all.Row(i), row)
	}
	for i, distance := range added {
		all.Set(i, n-1, distance)
		all.Set(n-1, i, distance)
	}
	return all
}
