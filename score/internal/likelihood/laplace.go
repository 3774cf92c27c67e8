package likelihood

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/lazy"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/stats"
)

// laplace is Laplace's approximation for comparisons, and any ratings beside them (Chu and Ghahramani 2005).
// The items' values g have the prior's mean, and the covariance signal·(C + nugget·D).
// D has 1 on its diagonal, and sharedInGroup between the items of one group.
type laplace struct {
	*gp.Moments
	terms          []term
	groups         []int // of the items; nil if they have none
	signal, nugget float64
	slope          float64 // the log odds of a win, for a difference of 1
	level          float64 // the variance of the constant, relative to signal
}

// sharedInGroup is the share of an item's own deviation that it has in common with its copies and lookalikes.
const sharedInGroup = 0.8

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

// mode climbs to the mode by Newton's method. The items' values there are their prior means plus deviations(alpha).
func (l laplace) mode(ctx context.Context, tolerance float64) (alpha []float64, err error) {
	const steps, settled = 50, 0.01
	items, count := len(l.Mean), len(l.terms)
	a, before := make([]float64, count), make([]float64, count)
	roots, b := make([]float64, count), make([]float64, count)
	last := math.Inf(-1)
	for range steps {
		shifts := l.shifts(a)
		height := -linalg.Dot(a, shifts) / 2
		for r, t := range l.terms {
			value, gradient, curvature := t.at(t.of(l.Mean)+shifts[r], l.slope)
			height += value
			roots[r] = math.Sqrt(curvature)
			b[r] = roots[r]*shifts[r] + gradient/roots[r]
		}
		if math.Abs(height-last) < settled {
			break
		}
		if height < last { // the step overshot
			floats.Add(a, before)
			linalg.Scale(0.5, a)
			continue
		}
		// The step inverts I + R·G·R, for the terms' covariance G and the diagonal R of roots.
		solved, err := linalg.SolveCG(ctx, func(dst, src matrix.F64) {
			floats.MulTo(dst.Data, roots, l.shifts(floats.MulTo(dst.Data, roots, src.Data)))
			floats.Add(dst.Data, src.Data)
		}, matrix.Column(b), linalg.CGSettings{Tolerance: tolerance})
		if err != nil {
			return make([]float64, items), err
		}
		last = height
		copy(before, a)
		floats.MulTo(a, roots, solved.Data)
	}
	return onItems(l.terms, a, items), nil
}

// shifts multiplies a coefficient for each term by the terms' covariance.
func (l laplace) shifts(a []float64) []float64 {
	g := l.deviations(onItems(l.terms, a, len(l.Mean)))
	return seq.Map(l.terms, func(t term) float64 { return t.of(g) })
}

// deviations returns the items' values less their prior means.
func (l laplace) deviations(alpha []float64) []float64 {
	g := l.Times(matrix.Column(alpha)).Data
	linalg.Axpy(l.nugget, l.timesD(alpha), g)
	floats.AddConst(l.level*floats.Sum(alpha), g)
	linalg.Scale(l.signal, g)
	return g
}

func (l laplace) timesD(alpha []float64) []float64 {
	if l.groups == nil {
		return alpha
	}
	sums := make([]float64, slices.Max(l.groups)+1)
	for i, group := range l.groups {
		sums[group] += alpha[i]
	}
	return seq.Tabulate(
		len(alpha),
		func(i int) float64 { return sharedInGroup*sums[l.groups[i]] + (1-sharedInGroup)*alpha[i] },
	)
}

// observations returns Gaussian ones with the same posterior mean as all the terms have, and that mean.
// Their variances leave out the nugget. spread is the prior's variance between items.
func (l laplace) observations(ctx context.Context, spread float64) (y, variances, g []float64, err error) {
	alpha, err := l.mode(ctx, 1e-6)
	n := len(alpha)
	precisions := make([]float64, n)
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
	// A regressor takes each item's own deviation for independent noise, so what a group shares is left out of them.
	shared := stats.Minus(l.timesD(alpha), alpha)
	y = seq.Tabulate(n, func(i int) float64 { return g[i] + alpha[i]*variances[i] - l.signal*l.nugget*shared[i] })
	return y, variances, g, err
}

// explained returns what the features explain of each item's value, given only some of the terms.
func (l laplace) explained(ctx context.Context, terms []term) ([]float64, error) {
	l.terms = terms
	alpha, err := l.mode(ctx, 0.01) // these values are only correlated with others
	f := l.Times(matrix.Column(alpha)).Data
	linalg.Scale(l.signal, f)
	floats.Add(f, l.Mean)
	return f, err
}

// fidelity returns [Fit.Fidelity], measured on the items of the terms.
func (l laplace) fidelity() func(context.Context, float64, *rand.Rand) (float64, error) {
	var all lazy.Value[[]float64]
	return func(ctx context.Context, share float64, random *rand.Rand) (float64, error) {
		whole, err := all.Get(func() ([]float64, error) { return l.explained(ctx, l.terms) })
		if err != nil {
			return 0, err
		}
		_, answers := seq.Group(seq.Map(l.terms, func(t term) int { return t.answer }))
		chosen := random.Perm(len(answers))[:max(int(share*float64(len(answers))), 1)]
		part, err := l.explained(ctx, seq.At(l.terms, slices.Concat(seq.At(answers, chosen)...)))
		return stats.Correlation(part, whole), err
	}
}
