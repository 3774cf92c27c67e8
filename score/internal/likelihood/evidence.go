package likelihood

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// The evidence of comparisons comes from expectation propagation (Rasmussen and Williams 2006, section 3.6).
// Laplace's approximation would not do: it counts against an item's own deviation, the more so the larger that is.

// choiceVariance is that of the normal error of a comparison whose probit is closest to the logistic curve.
const choiceVariance = 1.7 * 1.7

// evidence holds some terms, with their covariances under C and under the nugget.
type evidence struct {
	terms       []term
	shared, own matrix.F64
	spread      float64 // C's variance between items
	repeats     bool    // some item is in several terms
	// sites stand in for the terms. Each evaluation starts from those of the last.
	sites []site
}

// site is a Gaussian observation of a term's value.
type site struct{ mean, precision float64 }

// newEvidence takes all the terms of a few items, since only an item's repeats show the nugget.
func (l laplace) newEvidence(random *rand.Rand) evidence {
	const most = 400
	turn := random.Perm(len(l.Mean))
	first := func(t term) int { return min(turn[t.winner], turn[max(t.loser, 0)]) }
	terms := slices.SortedStableFunc(
		slices.Values(l.terms),
		func(a, b term) int { return cmp.Compare(first(a), first(b)) },
	)
	ratings := seq.Filter(terms, term.isRating)
	pairs := seq.Filter(terms, func(t term) bool { return !t.isRating() })
	terms = slices.Concat(seq.Spaced(ratings, most/4), pairs[:min(len(pairs), most)])

	items := seq.Distinct(itemsOf(terms))
	columnOf := seq.Places(items)
	groupOf, members := seq.Group(items)
	if l.groups != nil {
		groupOf, members = seq.Group(seq.At(l.groups, items))
	}
	design, byGroup := matrix.New[float64](len(terms), len(items)), matrix.New[float64](len(terms), len(members))
	add := func(r, item int, sign float64) {
		design.Row(r)[columnOf[item]] += sign
		byGroup.Row(r)[groupOf[columnOf[item]]] += sign
	}
	for r, t := range terms {
		add(r, t.winner, 1)
		if !t.isRating() {
			add(r, t.loser, -1)
		}
	}
	covariance := l.Among(items)
	variances := seq.Tabulate(len(items), func(i int) float64 { return covariance.At(i, i) })
	spread := stats.Mean(variances) - stats.Mean(covariance.Data)
	floats.AddConst(l.level, covariance.Data)
	answers := len(seq.Distinct(seq.Map(terms, func(t term) int { return t.answer })))
	own := linalg.Gram(design)
	if len(members) < len(items) {
		linalg.Scale(1-sharedInGroup, own.Data)
		linalg.Axpy(sharedInGroup, linalg.Gram(byGroup).Data, own.Data)
	}
	return evidence{
		terms: terms, shared: linalg.MulT(linalg.Mul(design, covariance), design), own: own,
		spread: max(spread, 1e-6), repeats: len(members) < 2*answers, sites: make([]site, len(terms)),
	}
}

// logEvidence is −∞ if the system cannot be factorised.
func (l laplace) logEvidence(e evidence) (total float64) {
	const rounds, settled, step = 12, 0.1, 0.8
	g := e.shared.Clone()
	linalg.Axpy(l.nugget, e.own.Data, g.Data)
	linalg.Scale(l.signal, g.Data)
	for r, t := range e.terms {
		if e.sites[r].precision == 0 {
			e.sites[r], _ = t.site(t.of(l.Mean), g.At(r, r), l.slope)
		}
	}
	for range rounds {
		system := g.Clone()
		linalg.AddToDiagonal(system, func(r int) float64 { return 1 / e.sites[r].precision })
		factor, err := linalg.CholeskyInPlace(system)
		if err != nil {
			return math.Inf(-1)
		}
		residuals := seq.Tabulate(len(e.terms), func(r int) float64 { return e.sites[r].mean - e.terms[r].of(l.Mean) })
		alpha := factor.Solve(matrix.Column(residuals)).Data
		total = -(factor.LogDet() + linalg.Dot(residuals, alpha)) / 2
		inverseDiagonal := linalg.SquaredNorms(factor.IntoInverseFactor().Transpose())
		moved := 0.0
		for r, t := range e.terms {
			if t.isRating() {
				continue
			}
			// The other terms give this one's value a mean and a variance.
			old, d := e.sites[r], inverseDiagonal[r]
			mean, variance := old.mean-alpha[r]/d, max(1/d-1/old.precision, 0)
			next, logLikelihood := t.site(mean, variance, l.slope)
			total += logLikelihood + (stats.Square(alpha[r])/d-math.Log(d))/2
			e.sites[r] = old.toward(next, step)
			// The evidence is stationary at the fixed point, so its error is of the order of these squares.
			pull := next.precision*(next.mean-mean) - old.precision*(old.mean-mean)
			moved += stats.Square(pull) * variance / stats.Square(1+variance*next.precision)
		}
		if moved < settled {
			break
		}
	}
	return total
}

// site returns the observation that has the term's effect on a normal value with this mean and variance.
// For a comparison, it also returns the log likelihood.
func (t term) site(mean, variance, slope float64) (site, float64) {
	const leastCurvature = 1e-6
	if t.isRating() {
		return site{t.rating, 1 / t.variance}, 0
	}
	total := variance + choiceVariance/stats.Square(slope)
	z := mean / math.Sqrt(total)
	mills := inverseMills(z)
	curvature := t.weight * stats.Clamp(mills*(z+mills), leastCurvature, 1) / total
	own := site{mean + math.Sqrt(total)/(z+mills), curvature / (1 - variance*curvature)}
	return own, t.weight * logNormalCDF(z)
}

func logNormalCDF(z float64) float64 {
	if z > 0 {
		return math.Log(distuv.UnitNormal.CDF(z))
	}
	return distuv.UnitNormal.LogProb(z) - math.Log(inverseMills(z))
}

// toward moves a part of the way, since all the sites move at once.
func (s site) toward(next site, step float64) site {
	kept, added := (1-step)*s.precision, step*next.precision
	return site{(kept*s.mean + added*next.mean) / (kept + added), kept + added}
}
