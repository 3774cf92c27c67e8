// Package matching chooses two groups whose covariates have equal means, and gives up as little merit as it can.
package matching

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
)

// Unit is one candidate.
type Unit struct {
	Merit      float64
	Covariates []float64
}

// Pool gives Count of its units, which it lists by falling merit, to side 0 or 1.
type Pool struct {
	Side, Count int
	Units       []Unit
}

// Choose returns the units taken from each pool. It starts from the best, and makes the swap that buys the most
// balance for its merit, until no standardised mean difference is above 0.05 or no swap helps.
func Choose(ctx context.Context, pools []Pool) [][]int {
	const closeEnough = 0.05
	s := state{pools: pools, order: seq.Map(pools, func(p Pool) []int { return seq.UpTo(len(p.Units)) })}
	all := slices.Concat(seq.Map(pools, func(p Pool) []Unit { return p.Units })...)
	s.leastLoss = 1e-3*stat.StdDev(seq.Map(all, func(u Unit) float64 { return math.Abs(u.Merit) }), nil) + math.SmallestNonzeroFloat32
	for j := range all[0].Covariates {
		s.scales = append(s.scales, 1/cmp.Or(stat.PopStdDev(seq.Map(all, func(u Unit) float64 { return u.Covariates[j] }), nil), 1))
	}
	for _, p := range pools {
		s.sizes[p.Side] += float64(p.Count)
	}
	s.gap = make([]float64, len(s.scales))
	for _, p := range pools {
		for _, u := range p.Units[:p.Count] {
			for j, value := range u.Covariates {
				s.gap[j] += s.weight(p, j) * value
			}
		}
	}
	for narrowed := true; narrowed && ctx.Err() == nil; {
		narrowed = floats.Norm(s.gap, math.Inf(1)) > closeEnough && s.swap()
	}
	return seq.Tabulate(len(pools), func(p int) []int { return s.order[p][:pools[p].Count] })
}

type state struct {
	pools     []Pool
	order     [][]int // of each pool's units, the taken ones first
	sizes     [2]float64
	scales    []float64
	gap       []float64 // side 0's standardised means less side 1's
	leastLoss float64
}

// weight is what a covariate of a taken unit adds to the gap.
func (s *state) weight(p Pool, j int) float64 {
	return s.scales[j] * float64(1-2*p.Side) / s.sizes[p.Side]
}

// swap tells whether it found one that narrows the gap.
func (s *state) swap() bool {
	const leavers = 32 // only those that widen the gap most are tried
	best, before := 0.0, floats.Norm(s.gap, 2)
	var order []int
	var leaving, entering int
	var narrowed []float64
	gap := make([]float64, len(s.gap))
	for at, p := range s.pools {
		unit := func(place int) Unit { return p.Units[s.order[at][place]] }
		weights := seq.Tabulate(len(gap), func(j int) float64 { return s.weight(p, j) })
		direction := floats.MulTo(make([]float64, len(gap)), weights, s.gap)
		widening := seq.Tabulate(p.Count, func(place int) float64 { return floats.Dot(direction, unit(place).Covariates) })
		for _, out := range seq.Order(p.Count, func(a, b int) int { return cmp.Compare(widening[b], widening[a]) })[:min(p.Count, leavers)] {
			for in := p.Count; in < len(p.Units); in++ {
				old, next := unit(out), unit(in)
				for j, weight := range weights {
					gap[j] = s.gap[j] + weight*(next.Covariates[j]-old.Covariates[j])
				}
				gain := before - math.Sqrt(floats.Dot(gap, gap))
				if value := gain / max(old.Merit-next.Merit, s.leastLoss); gain > 1e-9 && value > best {
					best, order, leaving, entering, narrowed = value, s.order[at], out, in, slices.Clone(gap)
				}
			}
		}
	}
	if order != nil {
		order[leaving], order[entering], s.gap = order[entering], order[leaving], narrowed
	}
	return order != nil
}
