package prior

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/hyperprior"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// hyperpriorCost is the negative log density at a log offset from the location, and its derivative.
func hyperpriorCost(h hyperprior.LogT, offset float64) (cost, derivative float64) {
	const freedom = 4
	room := freedom * stats.Square(h.Scale)
	return (freedom + 1) / 2.0 * math.Log1p(stats.Square(offset)/room), (freedom + 1) * offset / (room + stats.Square(offset))
}

// objective is the negative log posterior of a kernel's hyperparameters, each given as a log offset from its location.
// With families there is one more at the end: the odds of the share of the noise that a family has in common.
type objective struct {
	hyperpriors []hyperprior.LogT
	byHand      Hyperparameters
	sets        []gp.Observations
	distances   [][]matrix.F64 // squared, for each set and block
	blocks      int
	familyOf    map[int]int // may be nil
}

func (c *Collection) newObjective(hyperpriors []hyperprior.LogT, sets []gp.Observations) *objective {
	distances := seq.Map(sets, func(set gp.Observations) []matrix.F64 { return seq.Map(c.Gather(set.Items).Blocks, squaredDistances) })
	return &objective{hyperpriors, c.ByHand, sets, distances, len(c.Blocks), c.familyOf}
}

func squaredDistances(block preprocess.Block) matrix.F64 {
	dots := gp.InnerProducts(block.X)
	norms := seq.Tabulate(dots.Rows, func(i int) float64 { return dots.At(i, i) })
	for i, norm := range norms {
		for j, dot := range dots.Row(i) {
			dots.Set(i, j, max(norm+norms[j]-2*dot, 0))
		}
	}
	return dots
}

// leastNoise keeps the system positive definite in spite of float32 products.
const leastNoise = 1e-8

func (o *objective) value(offsets []float64, i int) float64 {
	const furthest = 16
	return o.hyperpriors[i].Location * math.Exp(stats.Clamp(offsets[i], -furthest, furthest))
}

// familyShare is 0 without families.
func (o *objective) familyShare(offsets []float64) float64 {
	if o.familyOf == nil {
		return 0
	}
	odds := o.value(offsets, 2+o.blocks)
	return odds / (1 + odds)
}

// inFamilies visits each two rows of one family, the upper first, with the factor of the noise that they can share.
func (o *objective) inFamilies(set gp.Observations, visit func(i, j int, factor float64)) {
	if o.familyOf == nil {
		return
	}
	families := seq.Map(set.Items, func(item int) int { return o.familyOf[item] })
	gp.InFamilies(families, func(i, j int) { visit(i, j, set.SharedSD(i)*set.SharedSD(j)) })
}

func (o *objective) prior(offsets []float64) gp.Exact {
	value := func(i int) float64 { return o.value(offsets, i) }
	rates := seq.Tabulate(o.blocks, func(b int) float64 { return value(0) * value(2+b) })
	return gp.Exact{Rates: rates, Noise: o.byHand.or(Noise, value(0)*value(1)+leastNoise)[0]}
}

// logEvidence also fills gradient, unless it is nil.
func (o *objective) logEvidence(offsets, gradient []float64) float64 {
	prior, familyShare := o.prior(offsets), o.familyShare(offsets)
	results := matrix.New[float64](len(o.sets), 1+len(offsets))
	parallel.Range(len(o.sets), 1, func(s, _ int) {
		set, result := o.sets[s], results.Row(s)
		covariance := matrix.New[float64](set.Len(), set.Len())
		for i := range set.Len() { // the upper triangle is enough
			for b, rate := range prior.Rates {
				linalg.Axpy(-rate, o.distances[s][b].Row(i)[i:], covariance.Row(i)[i:])
			}
			linalg.Exp(covariance.Row(i)[i:])
		}
		whole := covariance.Clone()
		o.inFamilies(set, func(i, j int, factor float64) { whole.Row(i)[j] += factor * familyShare * prior.Noise })
		system, err := gp.Factorize(whole, prior.Noise, set)
		if err != nil {
			result[0] = -1e30
			return
		}
		result[0] = system.LogEvidence()
		if gradient == nil {
			return
		}
		w, partial := system.Gradient(), result[1:]
		var ofFamilies float64
		o.inFamilies(set, func(i, j int, factor float64) { ofFamilies += w.At(i, j) * factor * familyShare * prior.Noise })
		if !o.byHand.has(Noise) {
			partial[1] = ofFamilies
			for i, share := range set.Noise {
				partial[1] += w.At(i, i) * share * (prior.Noise - leastNoise) / 2
			}
		}
		for i := range set.Len() {
			floats.Mul(w.Row(i)[i:], covariance.Row(i)[i:])
			for b, rate := range prior.Rates {
				partial[2+b] -= rate * linalg.Dot(w.Row(i)[i:], o.distances[s][b].Row(i)[i:])
			}
		}
		partial[0] = floats.Sum(partial[1:])
		if o.familyOf != nil {
			partial[2+o.blocks] = ofFamilies * (1 - familyShare)
		}
	})
	totals := linalg.TMul(linalg.Ones(results.Rows), results).Data
	copy(gradient, totals[1:])
	return totals[0]
}

// cost also fills gradient, unless it is nil.
func (o *objective) cost(offsets, gradient []float64) float64 {
	total := -o.logEvidence(offsets, gradient)
	if gradient == nil {
		gradient = make([]float64, len(offsets))
	}
	for i, h := range o.hyperpriors {
		if h.Scale == 0 {
			gradient[i] = 0
			continue
		}
		cost, derivative := hyperpriorCost(h, offsets[i])
		total, gradient[i] = total+cost, derivative-gradient[i]
	}
	return total
}

// bestStart tries a few widths and noises, since a wide kernel with much noise
// and a narrow one with little are often both local optima.
func (o *objective) bestStart() []float64 {
	best, least := make([]float64, len(o.hyperpriors)), math.Inf(1)
	for _, start := range [][2]float64{{0, 0}, {0, 3}, {2, -4}, {3, -1}, {5, -4}, {7, -6}} {
		offsets := make([]float64, len(o.hyperpriors))
		for i, offset := range start {
			if o.hyperpriors[i].Scale > 0 {
				offsets[i] = offset
			}
		}
		if cost := o.cost(offsets, nil); cost < least {
			best, least = offsets, cost
		}
	}
	return best
}

func (o *objective) optimize(ctx context.Context, start []float64, evaluations int) []float64 {
	return minimize(ctx, o.cost, start, evaluations)
}

// minimize returns the best point that L-BFGS finds in so many evaluations. f fills in its gradient.
func minimize(ctx context.Context, f func(x, gradient []float64) float64, best []float64, evaluations int) []float64 {
	var last []float64
	cost, least, gradient := 0.0, math.Inf(1), make([]float64, len(best))
	evaluate := func(offsets []float64) float64 {
		if !slices.Equal(offsets, last) {
			last, cost = slices.Clone(offsets), f(offsets, gradient)
		}
		if cost < least {
			best, least = last, cost
		}
		return cost
	}
	problem := optimize.Problem{
		Func:   evaluate,
		Grad:   func(dst, offsets []float64) { evaluate(offsets); copy(dst, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	// A line search that stalls has still left its best point in best.
	_, _ = optimize.Minimize(problem, best, &optimize.Settings{
		GradientThreshold: 0.1, FuncEvaluations: evaluations, Converger: &optimize.FunctionConverge{Absolute: 0.02, Iterations: 2},
	}, &optimize.LBFGS{})
	return best
}

// loosened widens the hyperpriors, and optimises again.
func (o *objective) loosened(ctx context.Context, offsets []float64) []float64 {
	const wider = 3
	for i := range o.hyperpriors {
		o.hyperpriors[i].Scale *= wider
	}
	return o.optimize(ctx, offsets, 40)
}

// dropUnfavoured fixes at 0 each block beside the views that does not clearly raise the evidence, so that
// a poor description, or main directions that are only the lighting do no harm.
func (c *Collection) dropUnfavoured(o *objective, offsets []float64) (dropped bool) {
	for b, block := range c.Blocks {
		kept := o.hyperpriors[2+b]
		if block.Kind == preprocess.ScaledView || kept.Location == 0 {
			continue
		}
		with := o.logEvidence(offsets, nil)
		o.hyperpriors[2+b] = hyperprior.LogT{}
		if o.logEvidence(offsets, nil) < with-c.marginToKeep(block.Kind, o.sets[0].Len()) {
			o.hyperpriors[2+b] = kept
		} else {
			dropped = true
		}
	}
	return dropped
}

// marginToKeep is the log evidence that a block must add.
func (c *Collection) marginToKeep(kind preprocess.Kind, ratings int) float64 {
	// The bar is lower for a handful of ratings, which need the help most.
	margin := stats.Clamp(float64(ratings-12)/10, -1, 1.5)
	switch believed := c.Hyperpriors(); {
	case believed.Firm && (kind == preprocess.LeadingComponents || kind == preprocess.WordProjections):
		return -3 // on such features they nearly always help
	case kind == preprocess.AuxiliaryEmbedding:
		return -3 // it has too many directions for any to fit the ratings by chance
	case kind == preprocess.AuxiliaryMeasures:
		return 2 // most traits owe them nothing, and by chance they often add 1
	case kind == preprocess.AxisProjection && margin > 0:
		return believed.AxisMargin * margin
	case kind == preprocess.LeadingComponents:
		// They usually help, unless they hold most of the variance already.
		return stats.Clamp(min(20*(c.leadingShare()-0.6), float64(ratings-40)/20), -1, 0.5)
	}
	return margin
}
