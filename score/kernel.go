package score

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"facefold/internal/linalg"
	"facefold/internal/memory"
	"facefold/internal/parallel"
	"facefold/matrix"
)

const (
	// mostExactRatings is where the cube of the ratings starts to cost more than landmarks lose.
	mostExactRatings = 6000
	mostLandmarks    = 2000
)

// belief is a prior on the logarithm of a parameter. One of no spread holds it fixed.
type belief struct{ usual, spread float64 }

// cost is a Student-t penalty and its slope: few ratings keep near the usual value, and many can leave it far behind.
func (b belief) cost(offset float64) (cost, slope float64) {
	const tails = 4
	room := tails * square(b.spread)
	return (tails + 1) / 2.0 * math.Log1p(square(offset)/room), (tails + 1) * offset / (room + square(offset))
}

// kernelBeliefs are on the overall rate, the noise over that rate, and then each part's weight.
func (it *Items) kernelBeliefs() []belief {
	s := it.settings
	beliefs := []belief{{1.0 / 32, 1.5}, {0.5, 2}}
	if s.Parameters.Width != nil {
		beliefs[0] = belief{usual: it.rate(*s.Parameters.Width)}
	}
	for p := range it.rows.parts {
		part := belief{usual: 1}
		switch {
		case p >= it.space.firstAxis():
			part = belief{1, 1.5}
		case p >= it.rows.views && s.uses(Leading):
			part = belief{1, 0.7}
		case p >= it.rows.views:
			part.usual = 0
		case it.rows.views > 1 && s.Parameters.ViewWeights == nil && !slices.Contains(s.Without, ViewWeights):
			part.spread = 0.7
		}
		beliefs = append(beliefs, part)
	}
	return beliefs
}

// rate turns a width t₀ into 1/(2·t₀·t), and back. The views have a total variance of 1.
func (it *Items) rate(width float64) float64 {
	return float64(it.Len()-1) / float64(it.Len()) / (4 * width)
}

// viewRates is the kernel of this width on the views alone.
func (it *Items) viewRates(width float64) []float64 {
	return slices.Repeat([]float64{it.rate(width)}, it.rows.views)
}

// kernelSearch is the evidence as a function of each parameter's log offset from its usual value.
type kernelSearch struct {
	beliefs     []belief
	noiseByHand *float64
	sets        []observations
	distances   [][]matrix.F64 // squared, for each set and part
}

func (it *Items) newKernelSearch(sets []observations) *kernelSearch {
	k := &kernelSearch{beliefs: it.kernelBeliefs(), noiseByHand: it.settings.Parameters.Noise, sets: sets}
	for _, set := range k.sets {
		rated := it.rows.gather(set.items)
		k.distances = append(k.distances, tabulate(len(rated.parts), func(p int) matrix.F64 {
			dots := products(rated.parts[p], rated.parts[p], true)
			lengths := tabulate(dots.Rows, func(i int) float64 { return dots.At(i, i) })
			for i, length := range lengths {
				for j, dot := range dots.Row(i) {
					dots.Set(i, j, max(length+lengths[j]-2*dot, 0))
				}
			}
			return dots
		}))
	}
	return k
}

// leastNoise keeps the system positive definite in spite of float32 products.
const leastNoise = 1e-8

func (k *kernelSearch) parameters(offsets []float64) (rates []float64, noise float64) {
	const furthest = 16
	value := func(i int) float64 {
		return k.beliefs[i].usual * math.Exp(Range{-furthest, furthest}.clamp(offsets[i]))
	}
	rates = tabulate(len(offsets)-2, func(p int) float64 { return value(0) * value(2+p) })
	return rates, candidates(k.noiseByHand, value(0)*value(1)+leastNoise)[0]
}

// evidence also fills slopes, unless it is nil.
func (k *kernelSearch) evidence(offsets, slopes []float64) float64 {
	rates, noise := k.parameters(offsets)
	results := matrix.New[float64](len(k.sets), 1+len(offsets))
	parallel.Range(len(k.sets), 1, func(s, _ int) {
		set, result := k.sets[s], results.Row(s)
		prior := matrix.New[float64](set.len(), set.len())
		for p, rate := range rates {
			linalg.Axpy(-rate, k.distances[s][p].Data, prior.Data)
		}
		linalg.Exp(prior.Data)
		system, err := factorRated(prior, noise, set)
		if err != nil {
			result[0] = -1e30
			return
		}
		if result[0] = system.evidence(); slopes == nil {
			return
		}
		w, slope := system.slope(), result[1:]
		if k.noiseByHand == nil {
			for i, share := range set.noise {
				slope[1] += w.At(i, i) * share * (noise - leastNoise) / 2
			}
		}
		for at, similarity := range prior.Data {
			w.Data[at] *= similarity
		}
		for p, rate := range rates {
			slope[2+p] = -rate * linalg.Dot(w.Data, k.distances[s][p].Data) / 2
		}
		slope[0] = sum(slope[1:])
	})
	totals := linalg.TMul(ones(results.Rows), results).Data
	copy(slopes, totals[1:])
	return totals[0]
}

// cost is the negative log posterior of the offsets. It fills slopes, unless that is nil.
func (k *kernelSearch) cost(offsets, slopes []float64) float64 {
	total, discarded := -k.evidence(offsets, slopes), slopes == nil
	if discarded {
		slopes = make([]float64, len(offsets))
	}
	for i, b := range k.beliefs {
		if b.spread == 0 {
			slopes[i] = 0
			continue
		}
		cost, slope := b.cost(offsets[i])
		total, slopes[i] = total+cost, slope-slopes[i]
	}
	return total
}

// start returns the best of a few widths and noises, since a wide kernel with
// much noise and a narrow one with little are often both local optima.
func (k *kernelSearch) start() []float64 {
	best, least := make([]float64, len(k.beliefs)), math.Inf(1)
	for _, start := range [][2]float64{{0, 0}, {0, 3}, {2, -4}, {3, -1}, {5, -4}, {7, -6}} {
		offsets := make([]float64, len(k.beliefs))
		if offsets[1] = start[1]; k.beliefs[0].spread > 0 {
			offsets[0] = start[0]
		}
		if cost := k.cost(offsets, nil); cost < least {
			best, least = offsets, cost
		}
	}
	return best
}

// climb returns the best offsets that so many evaluations find.
func (k *kernelSearch) climb(ctx context.Context, best []float64, evaluations int) []float64 {
	var last []float64
	cost, least, slopes := 0.0, math.Inf(1), make([]float64, len(best))
	evaluate := func(offsets []float64) float64 {
		if !slices.Equal(offsets, last) {
			last, cost = slices.Clone(offsets), k.cost(offsets, slopes)
		}
		if cost < least {
			best, least = last, cost
		}
		return cost
	}
	problem := optimize.Problem{
		Func:   evaluate,
		Grad:   func(dst, offsets []float64) { evaluate(offsets); copy(dst, slopes) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	// A line search that stalls has still left its best point in best.
	_, _ = optimize.Minimize(problem, best, &optimize.Settings{
		GradientThreshold: 0.1, FuncEvaluations: evaluations, Converger: &optimize.FunctionConverge{Absolute: 0.02, Iterations: 2},
	}, &optimize.LBFGS{})
	return best
}

// dropUseless removes each part, from the first given on, that the ratings do not
// clearly favour, so that a poor description or an unrelated column does no harm.
func (k *kernelSearch) dropUseless(offsets []float64, first int) (dropped bool) {
	// A handful of ratings cannot favour anything clearly, and needs the help most.
	clearly := Range{-1, 1.5}.clamp(float64(k.sets[0].len()-12) / 10)
	for i := 2 + first; i < len(k.beliefs); i++ {
		with, kept := k.evidence(offsets, nil), k.beliefs[i]
		if k.beliefs[i] = (belief{}); k.evidence(offsets, nil) < with-clearly {
			k.beliefs[i] = kept
		} else {
			dropped = true
		}
	}
	return dropped
}

// tuneKernel learns a Gaussian kernel with a rate for each part.
func (it *Items) tuneKernel(ctx context.Context, seen observations) (learner, error) {
	search := it.newKernelSearch(it.tuningSets(seen))
	offsets := search.climb(ctx, search.start(), 60)
	if search.dropUseless(offsets, it.space.firstAxis()) {
		offsets = search.climb(ctx, offsets, 30)
	}
	l := learner{method: Kernel, evidence: search.evidence(offsets, nil)}
	// Many ratings can afford a narrower kernel than a small set shows.
	const largerSetSize = 1500
	if sets := it.dealSets(seen, 2, largerSetSize); sets[0].len() > 2*tuningSetSize {
		larger := it.newKernelSearch(sets)
		larger.beliefs = search.beliefs
		offsets = larger.climb(ctx, offsets, 10)
	}
	rates, noise := search.parameters(offsets)
	l.parameters, l.rates = it.describeKernel(rates, noise), rates
	if seen.len() > mostExactRatings || it.settings.Large {
		landmarks := it.landmarks(seen, mostLandmarks)
		e, err := it.nystrom(landmarks, rates, false)
		l.shortcuts, l.solve = []string{fmt.Sprintf("%d landmark columns", len(landmarks))}, it.solver(e, noise)
		return l, err
	}
	l.solve = it.exactKernel(rates, noise)
	return l, ctx.Err()
}

// exactKernel returns the solve whose centres are the rated items.
func (it *Items) exactKernel(rates []float64, noise float64) func(context.Context, observations) (solution, error) {
	return func(ctx context.Context, seen observations) (solution, error) {
		const copies = 6
		if err := memory.Check(fmt.Sprintf("a kernel on %d ratings", seen.len()), copies*8*square(float64(seen.len()))); err != nil {
			return solution{}, err
		}
		centers := it.rows.gather(seen.items)
		kernel := newKernelBasis(centers, rates)
		prior := kernel.among(centers)
		return withEnoughNoise(noise, func(noise float64) (solution, error) { return solveOverRatings(ctx, kernel, prior, noise, seen) })
	}
}

func (it *Items) describeKernel(rates []float64, noise float64) Parameters {
	p := Parameters{Width: new(it.rate(mean(rates[:it.rows.views]))), Noise: &noise, ViewWeights: it.settings.Parameters.ViewWeights}
	if p.ViewWeights == nil && len(it.space.Views) > 1 {
		p.ViewWeights = make([]float64, len(it.space.Views))
		for part, one := range it.space.Scalers {
			p.ViewWeights[one.View] += rates[part] / sum(rates[:it.rows.views])
		}
	}
	return p
}
