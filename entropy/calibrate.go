package entropy

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// A measurement is a sample with its calibrated dimension.
//
// Curvature and uneven density bias the dimension and the entropy in proportion
// to the squared edge length. Smaller subsets have longer edges, so a straight
// line through their figures leads to those at length zero. Edges
// bias them in proportion to the length itself.
type measurement struct {
	*sample
	whole      profile
	steps      ladder
	replicates *replicates
	// trust is how far along that line to go, from 0 to 1: few rows cannot show its slope.
	trust float64
	// uneven is the variance of the log density beyond chance, and edged how sure it is, from 0 to 1, that there is any.
	uneven, edged float64
	// correction is the logarithm of the factor by which that changes the dimension.
	correction           float64
	dimension, low, high float64
}

// usualBias is the relative bias to be expected of data that cannot show its own.
const usualBias = 0.5

func measure(ctx context.Context, x matrix.F32, options Options) (*measurement, error) {
	s, err := newSample(ctx, x, options)
	if err != nil {
		return nil, err
	}
	m := &measurement{sample: s, whole: s.profiles(make([]uint8, s.x.Rows))[0], steps: s.ladder(s.x.Rows)}
	if m.replicates, err = s.replicate(ctx, options.Seed); err != nil {
		return nil, err
	}
	noise := m.replicates.variance(func(l ladder, p profile) float64 {
		_, bias := m.growth(l, p)
		return bias
	})
	if len(m.replicates.ladder.sizes) >= 4 {
		m.trust = usualBias * usualBias / (usualBias*usualBias + noise)
	}
	_, bias := m.growth(m.steps, m.whole)
	m.correction = m.trust * bias

	// The line itself errs by a little over half the square of what it corrects.
	centre, doubt := m.logDimension(m.steps, m.whole), 2.0/3*m.correction*m.correction+usualBias*(1-m.trust)
	margin := m.replicates.margin(s.x.Rows, m.logDimension) + doubt
	// Angles are the more precise witness on a flat manifold, and read high on a
	// curved one. They count in full inside the interval, and not at all twice as far off.
	gap := math.Log(s.dimensionFromAngles()) - centre
	pull := math.Copysign(min(math.Abs(gap), max(2*margin-math.Abs(gap), 0)), gap)
	m.findUnevenness(math.Exp(centre))
	margin += 1.2 * m.edged * min(math.Abs(m.correction), 0.1) // the doubt above covers a larger one
	allowed := func(logDimension float64) float64 { return min(math.Exp(logDimension), s.highest()) }
	m.dimension, m.low, m.high = allowed(centre+pull), allowed(centre-margin), allowed(centre+margin)
	return m, nil
}

// findUnevenness uses that, at an even density, the log volume out to the j-th neighbour has the variance ψ′(j).
func (m *measurement) findUnevenness(dimension float64) {
	logVolumes := seq.Map(m.reaches, func(reach float64) float64 { return math.Log(reach) * min(dimension, m.highest()) / m.gamma })
	chance := 0.25 / math.Sqrt(float64(m.x.Rows)) * max(1, dimension*dimension/16) // curvature adds to it
	m.uneven = max(stat.Variance(logVolumes, nil)-mathext.Zeta(2, float64(m.depth)), 0)
	m.edged = m.trust * min(max(m.uneven/chance-1, 0), 1)
}

// ladder returns the subset sizes through which n rows are calibrated.
func (s *sample) ladder(n int) ladder { return newLadder(n, s.k, s.depth, 8, listShrink) }

// stepGrowths returns 1/m between each size of the ladder and the next, and the
// typical squared edge length there, in shares.
func (s *sample) stepGrowths(l ladder, p profile) (growths, squares []float64) {
	shares := l.perRow(p.shares)
	for q := range len(shares) - 1 {
		thinning := math.Log((float64(l.sizes[q]) - 0.5) / (float64(l.sizes[q+1]) - 0.5))
		growths = append(growths, math.Log(shares[q+1]/shares[q])/s.gamma/thinning)
		squares = append(squares, math.Pow(shares[q]*shares[q+1], 1/s.gamma))
	}
	return growths, squares
}

// growth returns the mean of 1/m over the ladder, and the share of it that is bias.
func (s *sample) growth(l ladder, p profile) (mean, bias float64) {
	growths, squares := s.stepGrowths(l, p)
	mean, excess := meanAndExcess(squares, growths, l)
	mean = max(mean, 1e-9) // all distances are equal
	return mean, excess / mean
}

// meanAndExcess fits y on x, and returns how far y's mean lies above the line's value at zero.
func meanAndExcess(x, y []float64, l ladder) (mean, excess float64) {
	// A smaller subset's edges average more neighbours.
	weights := seq.Map(l.sizes[:len(x)], func(size int) float64 { return float64(l.sizes[0]) / float64(size) })
	mean = stat.Mean(y, weights)
	if len(x) < 3 || x[len(x)-1] < x[0]*(1+1e-6) {
		return mean, 0
	}
	atZero, _ := stat.LinearRegression(x, y, weights, false)
	return mean, mean - atZero
}

func (m *measurement) logDimension(l ladder, p profile) float64 {
	mean, bias := m.growth(l, p)
	return m.trust*bias - math.Log(mean)
}

// entropy returns the entropy in nats at the given dimension, and what calibration added to it.
// order is the power of the edge length that the bias is taken to follow.
func (m *measurement) entropy(l ladder, p profile, dimension, order float64) (nats, added float64) {
	power, squares := m.gamma/dimension, l.perRow(p.shares)
	entropies := l.perRow(p.lengths)
	for q, size := range l.sizes {
		// Γ(p)/Γ(p + γ/m) is the exact form, for few rows, of p^(−γ/m).
		entropies[q] = (math.Log(entropies[q]) - logBeta(dimension, m.k, m.gamma) + logGamma(float64(size)+power) - logGamma(float64(size))) / power
		squares[q] = math.Pow(squares[q], order/m.gamma)
	}
	mean, excess := meanAndExcess(squares, entropies, l)
	return mean - m.trust*excess, -m.trust * excess
}

func (m *measurement) figures(entropyDimension int) Figures {
	at := float64(entropyDimension)
	// Edges vary the density a little, and follow the first order. Tails vary it much, and follow neither order well.
	const tailed = 0.5
	order := 2 - m.edged/(1+math.Pow(m.uneven/tailed, 6))
	nats, added := m.entropy(m.steps, m.whole, at, order)
	atEdges, _ := m.entropy(m.steps, m.whole, at, 2-m.edged)
	sampling := m.replicates.margin(m.x.Rows, func(l ladder, p profile) float64 {
		nats, _ := m.entropy(l, p, at, order)
		return nats
	})
	// The doubts are those of the dimension: a relative bias b there goes with one of m·b/2 here.
	margin := sampling + math.Abs(added*m.correction)/2 + at/2*usualBias*(1-m.trust)
	margin += math.Abs(atEdges-nats) + m.edged*(math.Abs(added)/4+min(m.uneven, 2)*at/2/math.Sqrt(float64(m.x.Rows)))
	return Figures{
		Dimension: m.dimension, DimensionLow: m.low, DimensionHigh: m.high,
		EntropyBits: nats / math.Ln2, EntropyLow: (nats - margin) / math.Ln2, EntropyHigh: (nats + margin) / math.Ln2,
		EntropyDimension: entropyDimension, Alpha: (at - m.gamma) / at,
		N: m.x.Rows, Duplicates: m.duplicates, NearDuplicates: m.nearDuplicates, Outliers: m.outliers,
		TwoNN: m.likeliest(2), MLE: m.likeliest(min(20, m.depth)),
	}
}

// likeliest returns Levina and Bickel's maximum-likelihood dimension from k
// neighbours, or 0 if they are all equally far. With two, that is the
// maximum-likelihood fit of TwoNN's Pareto law (Facco et al. 2017).
func (s *sample) likeliest(k int) float64 {
	sum := 0.0
	for i := range s.x.Rows {
		row := s.row(i)
		for _, share := range row[:k-1] {
			sum += math.Log(float64(row[k-1]) / float64(share))
		}
	}
	if sum == 0 {
		return 0
	}
	return s.gamma * float64(s.x.Rows*(k-1)) / sum
}

// dimensionFromAngles uses that independent directions in m dimensions have a
// mean squared cosine of 1/m. Once their common lean is taken out, that holds for
// the directions to a row's neighbours however far off those are, as long as
// the manifold is flat; curvature makes it read high.
func (s *sample) dimensionFromAngles() float64 {
	rows, k := min(s.x.Rows, 1000), min(s.depth, 12)
	spreads, squares := make([]float64, rows), make([]float64, rows)
	parallel.Range(rows, 64, func(from, to int) {
		directions := matrix.New[float32](k, s.x.Cols)
		for at := from; at < to; at++ {
			i := at * s.x.Rows / rows
			for j := range k {
				copy(directions.Row(j), s.x.Row(int(s.index[i*s.depth+j])))
				linalg.Axpy(-1, s.x.Row(i), directions.Row(j))
			}
			spreads[at], squares[at] = cosineMoments(linalg.Gram(directions))
		}
	})
	return s.fromGrowth(floats.Sum(squares) / max(floats.Sum(spreads), 1e-12))
}

// cosineMoments returns unbiased estimates of (tr Σ)² and tr Σ², for Σ the covariance of
// the unit vectors along those with the given products.
func cosineMoments(products matrix.F32) (spread, square float64) {
	k := float64(products.Rows)
	var total, squares, rowSquares float64
	for i := range products.Rows {
		row := 0.0
		for j, product := range products.Row(i) {
			if j != i {
				cosine := float64(product) / math.Sqrt(float64(products.At(i, i))*float64(products.At(j, j)))
				row, squares = row+cosine, squares+cosine*cosine
			}
		}
		total, rowSquares = total+row, rowSquares+row*row
	}
	lean, leanSquared := total/(k*(k-1)), (total*total-4*rowSquares+2*squares)/(k*(k-1)*(k-2)*(k-3))
	return 1 - 2*lean + leanSquared, (squares - 2*rowSquares/(k-2) + total*total/((k-1)*(k-2))) / (k * (k - 3))
}
