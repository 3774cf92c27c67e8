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

// closeEnough is the standardised mean difference at which matching stops.
const closeEnough = 0.05

// Choose returns the units taken from each pool. It starts from the best, and trades them until no standardised
// mean difference is above 0.05, or no trade helps. Its time is linear in the units.
func Choose(ctx context.Context, pools []Pool) [][]int {
	// Prices leave a gap that a few swaps close, however large the groups are.
	const mostSwaps = 100
	s := newState(pools)
	s.approach(ctx)
	for range mostSwaps {
		if ctx.Err() != nil || isClose(s.gap) || !s.swap() {
			break
		}
	}
	chosen := make([][]int, len(pools))
	for at, p := range pools {
		chosen[at] = slices.Sorted(slices.Values(s.order[at][:p.Count]))
	}
	return chosen
}

type state struct {
	pools     []Pool
	order     [][]int // of each pool's units, the taken ones first
	sizes     [2]float64
	scales    []float64
	gap       []float64 // side 0's standardised means less side 1's
	leastLoss float64   // a difference in merit that hardly counts
}

func newState(pools []Pool) *state {
	s := &state{pools: pools}
	var all []Unit
	for _, p := range pools {
		all = append(all, p.Units...)
		s.order = append(s.order, seq.UpTo(len(p.Units)))
		s.sizes[p.Side] += float64(p.Count)
	}
	merits := seq.Map(all, func(u Unit) float64 { return math.Abs(u.Merit) })
	s.leastLoss = 1e-3 * cmp.Or(stat.PopStdDev(merits, nil), 1)
	for j := range all[0].Covariates {
		values := seq.Map(all, func(u Unit) float64 { return u.Covariates[j] })
		s.scales = append(s.scales, 1/cmp.Or(stat.PopStdDev(values, nil), 1))
	}
	s.gap = s.gapOf(s.order)
	return s
}

// weights tell what each covariate of a unit that is taken from p adds to the gap.
func (s *state) weights(p Pool) []float64 {
	sign := 1.0
	if p.Side == 1 {
		sign = -1
	}
	return floats.ScaleTo(make([]float64, len(s.scales)), sign/s.sizes[p.Side], s.scales)
}

func (s *state) gapOf(order [][]int) []float64 {
	gap := make([]float64, len(s.scales))
	for at, p := range s.pools {
		weights := s.weights(p)
		for _, unit := range order[at][:p.Count] {
			for j, value := range p.Units[unit].Covariates {
				gap[j] += weights[j] * value
			}
		}
	}
	return gap
}

// trade is the swap of two places in a pool's order. Its value is the balance that it buys for each unit of merit.
type trade struct {
	pool, leaving, entering int
	value                   float64
}

// swap makes the trade of the highest value, and tells whether any narrows the gap.
func (s *state) swap() bool {
	var best trade
	for pool := range s.pools {
		if found := s.bestTrade(pool); found.value > best.value {
			best = found
		}
	}
	if best.value == 0 {
		return false
	}
	order := s.order[best.pool]
	order[best.leaving], order[best.entering] = order[best.entering], order[best.leaving]
	s.gap = s.gapOf(s.order)
	return true
}

func (s *state) bestTrade(pool int) (best trade) {
	const leavers = 32 // only those that widen the gap most are tried
	p, order := s.pools[pool], s.order[pool]
	weights := s.weights(p)
	direction := floats.MulTo(make([]float64, len(weights)), weights, s.gap)
	widening := make([]float64, len(order))
	for place, unit := range order {
		widening[place] = floats.Dot(direction, p.Units[unit].Covariates)
	}
	taken := seq.UpTo(p.Count)
	highestFirst(taken, widening, leavers)
	before := floats.Norm(s.gap, 2)
	// A gain is worth no merit once the gap is well inside the limit.
	useful := before * (1 - closeEnough/2/floats.Norm(s.gap, math.Inf(1)))
	for _, leaving := range taken[:min(p.Count, leavers)] {
		old := p.Units[order[leaving]]
		for entering := p.Count; entering < len(order); entering++ {
			next := p.Units[order[entering]]
			loss := max(old.Merit-next.Merit, s.leastLoss)
			// A norm is convex, so no trade gains more than its slope promises.
			if promised := (widening[leaving] - widening[entering]) / before; promised <= best.value*loss {
				continue
			}
			squares := 0.0
			for j, weight := range weights {
				difference := s.gap[j] + weight*(next.Covariates[j]-old.Covariates[j])
				squares += difference * difference
			}
			if gain := min(before-math.Sqrt(squares), useful); gain > 1e-9 && gain > best.value*loss {
				best = trade{pool, leaving, entering, gain / loss}
			}
		}
	}
	return best
}
