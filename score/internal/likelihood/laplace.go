package likelihood

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/stats"
)

// laplace is Laplace's approximation for comparisons, and any ratings beside them (Chu and Ghahramani 2005).
// The items' values g have the prior's mean, and the covariance signal·(C + nugget·I).
type laplace struct {
	*gp.Moments
	terms          []term
	signal, nugget float64
	slope          float64 // the log odds of a win, for a difference of 1
	level          float64 // the variance of the constant, relative to signal
}

// term is one factor of the likelihood: a comparison, or with no loser a rating of the winner.
type term struct {
	pair
	rating, variance float64
}

func (t term) isRating() bool { return t.loser < 0 }

// of returns the value that the term is about: a difference, or an item's own.
func (t term) of(g []float64) float64 {
	if t.isRating() {
		return g[t.winner]
	}
	return g[t.winner] - g[t.loser]
}

// at returns the log likelihood at z, its derivative, and its negative second derivative.
func (t term) at(z, slope float64) (value, gradient, curvature float64) {
	if t.isRating() {
		return -stats.Square(t.rating-z) / t.variance / 2, (t.rating - z) / t.variance, 1 / t.variance
	}
	upset := 1 / (1 + math.Exp(slope*z))
	return t.weight * math.Log1p(-min(upset, 1-1e-16)), t.weight * slope * upset, t.weight * slope * slope * max(upset*(1-upset), 0.01)
}

// itemsOf lists the terms' items, as often as they occur.
func itemsOf(terms []term) (items []int) {
	for _, t := range terms {
		if items = append(items, t.winner); !t.isRating() {
			items = append(items, t.loser)
		}
	}
	return items
}

// onItems sums the terms' coefficients by item.
func onItems(terms []term, a []float64, items int) []float64 {
	sums := make([]float64, items)
	for r, t := range terms {
		if sums[t.winner] += a[r]; !t.isRating() {
			sums[t.loser] -= a[r]
		}
	}
	return sums
}

// newton climbs to the mode, where the terms' values are their prior means plus G·a.
// solve inverts I + R·G·R, for the diagonal R of roots. It returns the log posterior there.
func (l laplace) newton(terms []term, a []float64, times func(a []float64) []float64, solve func(roots, b []float64) ([]float64, error)) (float64, error) {
	const steps, settled = 50, 0.01
	roots, b, last := make([]float64, len(terms)), make([]float64, len(terms)), math.Inf(-1)
	for step, before := 0, slices.Clone(a); ; step++ {
		shifts := times(a)
		height := -linalg.Dot(a, shifts) / 2
		for r, t := range terms {
			value, gradient, curvature := t.at(t.of(l.Mean)+shifts[r], l.slope)
			height, roots[r] = height+value, math.Sqrt(curvature)
			b[r] = roots[r]*shifts[r] + gradient/roots[r]
		}
		if step > 0 && math.Abs(height-last) < settled || step == steps {
			return height, nil
		} else if height < last { // the step overshot
			floats.Add(a, before)
			linalg.Scale(0.5, a)
			continue
		}
		solved, err := solve(roots, b)
		if err != nil {
			return 0, err
		}
		last = height
		copy(before, a)
		floats.MulTo(a, roots, solved)
	}
}

// deviations returns the items' values less their prior means.
func (l laplace) deviations(alpha []float64) []float64 {
	g := l.Times(matrix.Column(alpha)).Data
	linalg.Axpy(l.nugget, alpha, g)
	floats.AddConst(l.level*floats.Sum(alpha), g)
	linalg.Scale(l.signal, g)
	return g
}

// observations returns Gaussian ones with the same posterior mean as all the terms have, and that mean.
// Their variances leave out the nugget. spread is the prior's variance between items.
func (l laplace) observations(ctx context.Context, spread float64) (y, variances, g []float64, err error) {
	n, a := len(l.Mean), make([]float64, len(l.terms))
	times := func(a []float64) []float64 {
		g := l.deviations(onItems(l.terms, a, n))
		return seq.Map(l.terms, func(t term) float64 { return t.of(g) })
	}
	_, err = l.newton(l.terms, a, times, func(roots, b []float64) ([]float64, error) {
		solved, err := linalg.SolveCG(ctx, func(dst, src matrix.F64) {
			floats.MulTo(dst.Data, roots, times(floats.MulTo(dst.Data, roots, src.Data)))
			floats.Add(dst.Data, src.Data)
		}, matrix.Column(b), linalg.CGSettings{Tolerance: 1e-6})
		return solved.Data, err
	})
	alpha, precisions := onItems(l.terms, a, n), make([]float64, n)
	g = l.deviations(alpha)
	floats.Add(g, l.Mean)
	// An opponent's strength is uncertain too, the less so the more it has played.
	games := make([]float64, n)
	for _, item := range itemsOf(l.terms) {
		games[item]++
	}
	for _, t := range l.terms {
		_, _, curvature := t.at(t.of(g), l.slope)
		if t.isRating() {
			precisions[t.winner] += curvature
			continue
		}
		for _, sides := range [][2]int{{t.winner, t.loser}, {t.loser, t.winner}} {
			precisions[sides[0]] += 1 / (1/curvature + 1/(1/(l.signal*(l.nugget+spread/2))+(games[sides[1]]-1)*curvature))
		}
	}
	variances = seq.Map(precisions, func(precision float64) float64 { return 1 / max(precision, 1e-6*l.slope*l.slope) })
	return seq.Tabulate(n, func(i int) float64 { return g[i] + alpha[i]*variances[i] }), variances, g, err
}

// evidence holds some terms, with their covariances under C and under I.
type evidence struct {
	terms       []term
	shared, own matrix.F64
	spread      float64 // C's variance between items
	a           []float64
}

// newEvidence takes all the terms of a few items, since only an item's repeats show the nugget.
func (l laplace) newEvidence(random *rand.Rand) evidence {
	const most = 400
	turn := random.Perm(len(l.Mean))
	first := func(t term) int { return min(turn[t.winner], turn[max(t.loser, 0)]) }
	terms := slices.SortedStableFunc(slices.Values(l.terms), func(a, b term) int { return cmp.Compare(first(a), first(b)) })
	ratings, pairs := seq.Filter(terms, term.isRating), seq.Filter(terms, func(t term) bool { return !t.isRating() })
	terms = slices.Concat(seq.Spaced(ratings, most/2), pairs[:min(len(pairs), most)])
	items := seq.Distinct(itemsOf(terms))
	design := matrix.New[float64](len(terms), len(items))
	for r, t := range terms {
		copy(design.Row(r), seq.At(onItems([]term{t}, []float64{1}, len(l.Mean)), items))
	}
	covariance := l.Among(items)
	spread := stats.Mean(seq.Tabulate(len(items), func(i int) float64 { return covariance.At(i, i) })) - stats.Mean(covariance.Data)
	floats.AddConst(l.level, covariance.Data)
	return evidence{terms, linalg.MulT(linalg.Mul(design, covariance), design), linalg.Gram(design), max(spread, 1e-6), make([]float64, len(terms))}
}

// logEvidence is −∞ if the system cannot be factorised. Each call starts from the mode of the last.
func (l laplace) logEvidence(e evidence) float64 {
	g, logDet := e.shared.Clone(), 0.0
	linalg.Axpy(l.nugget, e.own.Data, g.Data)
	linalg.Scale(l.signal, g.Data)
	times := func(a []float64) []float64 {
		return seq.Tabulate(g.Rows, func(r int) float64 { return linalg.Dot(g.Row(r), a) })
	}
	height, err := l.newton(e.terms, e.a, times, func(roots, b []float64) ([]float64, error) {
		system := linalg.ScaleRows(g.Clone(), func(r int) float64 { return roots[r] })
		for r := range system.Rows {
			floats.Mul(system.Row(r), roots)
		}
		linalg.AddToDiagonal(system, func(int) float64 { return 1 })
		factor, err := linalg.NewCholesky(system)
		if err != nil {
			return nil, err
		}
		logDet = factor.LogDet()
		return factor.Solve(matrix.Column(b)).Data, nil
	})
	if err != nil {
		return math.Inf(-1)
	}
	return height - logDet/2
}

// tune sets one parameter by the evidence, under a log-normal prior.
func (l *laplace) tune(e evidence, parameter *float64, usual, logSD float64) {
	best, _ := stats.Minimize(func(offset float64) float64 {
		*parameter = usual * math.Exp(offset*logSD)
		return stats.Square(offset)/2 - l.logEvidence(e)
	}, -3, 3, 3, 3)
	*parameter = usual * math.Exp(best*logSD)
}
