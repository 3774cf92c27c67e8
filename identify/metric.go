package identify

import (
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// A metric maps features to unit vectors in which one person's photos lie close.
//
// It standardises the columns, and then whitens by I + a·W + b·B. W is the
// covariance of photos about their person's mean, which holds pose, light and
// expression. B is that of the means, whose strongest directions are traits that
// many people share; it is all there is to learn from one photo a person.
type metric struct {
	Mean  []float32
	Scale []float32
	Axes  matrix.F32 // z becomes z − AxesᵀAxes·z
	// Lift is an extra, constant coordinate. With few columns a direction says
	// too little, and it makes the cosine follow the distance; with many it is negligible.
	Lift float32
	Unit bool // rows are first scaled to unit length
}

const (
	sharedTraitWeight = 0.05 // b, for a B whose mean eigenvalue is 1
	liftColumns       = 16   // the lift weighs as much as this many columns
)

func learnMetric(s sample) (metric, error) {
	if s.Recogniser {
		return learnRecogniserMetric(s)
	}
	s = s.thinned(rowsToLearnFrom(s.x.Cols))
	m := metric{Mean: columnMeans(s.x)}
	m.Scale = columnScales(centred(s.x, m.Mean), s.Widths)
	z := m.standardise(s.x)

	means := personMeans(z, s.members)
	within := z.Clone()
	for row, person := range s.owner {
		linalg.Axpy(-1, means.Row(person), within.Row(row))
	}
	scaleToTrace(means, sharedTraitWeight*float64(z.Cols))
	if freedom := z.Rows - means.Rows; freedom > 0 {
		scaleToTrace(within, trustIn(within, freedom)*float64(z.Cols))
		means.Rows, means.Data = means.Rows+within.Rows, append(means.Data, within.Data...)
	}
	var err error
	if m.Axes, err = dampingAxes(means); err != nil {
		return m, err
	}
	if m.Lift = float32(math.Sqrt(liftColumns * sumOfSquares(m.whiten(z).Data) / float64(len(z.Data)))); m.Lift == 0 {
		m.Lift = 1 // all photos are the same
	}
	return m, nil
}

// dampingAxes returns the axes that whiten by I + xᵀx.
func dampingAxes(x matrix.F32) (matrix.F32, error) {
	variances, axes, err := principalAxes(x)
	for i, variance := range variances {
		linalg.Scale(float32(math.Sqrt(1-1/math.Sqrt(1+variance))), axes.Row(i))
	}
	return axes, err
}

// columnScales evens out the columns and the views. The floor keeps a nearly
// constant column, or one that a few photos happen to agree on, from being blown up.
func columnScales(centred matrix.F32, widths []int) (scales []float32) {
	variances := make([]float64, centred.Cols)
	for i := range centred.Rows {
		for j, value := range centred.Row(i) {
			variances[j] += float64(value) * float64(value) / float64(centred.Rows)
		}
	}
	for _, width := range widths {
		view, floor := variances[len(scales):][:width], 1.0
		if varying := slices.DeleteFunc(slices.Sorted(slices.Values(view)), func(v float64) bool { return v == 0 }); len(varying) > 0 {
			floor = 4 * varying[len(varying)/4]
		}
		for _, variance := range view {
			scales = append(scales, float32(1/math.Sqrt(variance+floor)))
		}
	}
	return scales
}

// trustIn returns a, for a W whose mean eigenvalue is 1, by the shrinkage rule of
// Chen, Wiesel, Eldar and Hero (2010). It is near 0 if W looks like plain noise.
func trustIn(within matrix.F32, freedom int) float64 {
	trace, squares := sumOfSquares(within.Data), sumOfSquares(smallerProduct(within).Data)
	if trace == 0 {
		return 0
	}
	return max(float64(freedom+1)*(squares-trace*trace/float64(within.Cols))/(squares+trace*trace)-1, 0)
}

func scaleToTrace(x matrix.F32, trace float64) {
	if found := sumOfSquares(x.Data); found > 0 {
		linalg.Scale(float32(math.Sqrt(trace/found)), x.Data)
	}
}

func (m metric) standardise(x matrix.F32) matrix.F32 {
	if m.Unit {
		x = unitRows(x)
	}
	z := centred(x, m.Mean)
	for i := range z.Rows {
		row := z.Row(i)
		for j, scale := range m.Scale {
			row[j] *= scale
		}
	}
	return z
}

// whiten works in place.
func (m metric) whiten(z matrix.F32) matrix.F32 {
	linalg.Axpy(-1, linalg.Mul(linalg.MulT(z, m.Axes), m.Axes).Data, z.Data)
	return z
}

func (m metric) project(x matrix.F32) matrix.F32 {
	z, out := m.whiten(m.standardise(x)), matrix.New[float32](x.Rows, x.Cols+1)
	parallel.Range(x.Rows, 1024, func(from, to int) {
		for i := from; i < to; i++ {
			row := out.Row(i)
			row[copy(row, z.Row(i))] = m.Lift
			normalise(row)
		}
	})
	return out
}

// learned is the default rule, fitted. A gallery saves it, so that identifying need only search.
type learned struct {
	Metric  metric
	Rows    matrix.F32
	Centres matrix.F32 // the mean direction of each person
}

func learn(s sample) (l learned, err error) {
	if l.Metric, err = learnMetric(s); err != nil {
		return l, err
	}
	l.Rows = l.Metric.project(s.x)
	l.Centres = personMeans(l.Rows, s.members)
	for person := range l.Centres.Rows {
		normalise(l.Centres.Row(person))
	}
	return l, nil
}

// matcher scores by the mean of two cosines: to the person's centre, which
// averages noise out, and to their nearest photo, which knows their different looks.
func (l learned) matcher(s sample) *matcher {
	m := newMatcher(s, l.Rows, l.Metric.project)
	m.centres = l.Centres
	if s.Recogniser {
		m.doubts = newMatchDoubts(s)
	}
	m.score = func(person int, query []float32, distances []float64) float64 {
		nearest := slices.Min(distances)
		cosine := 1 - (nearest*nearest+float64(linalg.SquaredDistance(query, l.Centres.Row(person))))/4
		if s.Recogniser {
			return fisher(cosine) - luckOf(len(distances))
		}
		return fisher(cosine)
	}
	return m
}

// fisher is the transform that gives a cosine open ends.
func fisher(cosine float64) float64 { return math.Atanh(min(max(cosine, -1+1e-9), 1-1e-9)) }

func sumOfSquares(values []float32) (sum float64) {
	for _, value := range values {
		sum += float64(value) * float64(value)
	}
	return sum
}

func normalise(row []float32) {
	if length := math.Sqrt(sumOfSquares(row)); length > 0 {
		linalg.Scale(float32(1/length), row)
	}
}

func columnMeans(x matrix.F32) []float32 {
	sums := matrix.New[float64](1, x.Cols)
	for i := range x.Rows {
		for j, value := range x.Row(i) {
			sums.Data[j] += float64(value) / float64(x.Rows)
		}
	}
	return matrix.Convert[float32](sums).Data
}

func centred(x matrix.F32, mean []float32) matrix.F32 {
	x = x.Clone()
	linalg.AddToRows(x, -1, mean)
	return x
}

func personMeans(x matrix.F32, members [][]int) matrix.F32 {
	means := matrix.New[float32](len(members), x.Cols)
	for person, rows := range members {
		for _, row := range rows {
			linalg.Axpy(1/float32(len(rows)), x.Row(row), means.Row(person))
		}
	}
	return means
}

// rowsToLearnFrom bounds the eigenproblem of [principalAxes], whose size is the lesser of the rows and the columns.
func rowsToLearnFrom(columns int) int {
	const largestProblem = 600
	if columns > largestProblem {
		return largestProblem
	}
	return 30_000
}

// smallerProduct returns xxᵀ or xᵀx, which have the same nonzero eigenvalues.
func smallerProduct(x matrix.F32) matrix.F32 {
	if x.Rows < x.Cols {
		return linalg.Gram(x)
	}
	return linalg.Scatter(x)
}

// principalAxes returns the eigenvalues of xᵀx that stand above rounding,
// largest first, and a unit eigenvector for each, one a row. There is at least
// one: a row of zeros, if x is all zeros.
func principalAxes(x matrix.F32) (values []float64, axes matrix.F32, err error) {
	all, vectors, err := linalg.EigenSym(matrix.Convert[float64](smallerProduct(x)))
	if err != nil {
		return nil, axes, err
	}
	var order []int
	for i := len(all) - 1; i >= 0 && all[i] > max(1e-6*all[len(all)-1], 0); i-- {
		order = append(order, i)
	}
	if order == nil {
		return []float64{0}, matrix.New[float32](1, x.Cols), nil
	}
	if axes = matrix.Convert[float32](vectors.Gather(order)); x.Rows < x.Cols {
		axes = linalg.Mul(axes, x)
		for i := range axes.Rows {
			normalise(axes.Row(i))
		}
	}
	return seq.At(all, order), axes, nil
}
