package matching

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// approach brings the gap almost down to closeEnough, in a number of passes that does not grow with the pools.
//
// It is ascent on the Lagrangian dual. Each covariate has a price, and each pool takes the units whose merit,
// less the price of what they add to the gap, is highest. No other choice with the same gap has more merit.
// The prices rise along the gap, by a step that grows while it helps.
func (s *state) approach(ctx context.Context) {
	const passes = 120
	prices := make([]float64, len(s.gap))
	step := s.leastLoss * (s.sizes[0] + s.sizes[1])
	slope := s.gap // of the dual, at these prices
	for range passes {
		if ctx.Err() != nil || isClose(s.gap) {
			return
		}
		raised := floats.AddScaledTo(make([]float64, len(prices)), prices, step, slope)
		order := s.orderAt(raised)
		gap := s.gapOf(order)
		// A step that goes all the way may give up more merit than it must.
		if isClose(gap) || floats.Dot(gap, slope) <= 0 {
			step /= 3
			continue
		}
		prices, slope = raised, gap
		step *= 2
		if floats.Norm(gap, 2) < floats.Norm(s.gap, 2) {
			s.order, s.gap = order, gap
		}
	}
}

func isClose(gap []float64) bool { return floats.Norm(gap, math.Inf(1)) <= closeEnough }

// orderAt returns the units of each pool, with those first that it takes at these prices.
func (s *state) orderAt(prices []float64) [][]int {
	orders := make([][]int, len(s.pools))
	for at, p := range s.pools {
		costs := floats.MulTo(make([]float64, len(prices)), prices, s.weights(p))
		worth := make([]float64, len(p.Units))
		for i, u := range p.Units {
			// Equal units would all change sides at one price, so each is worth a little less than the last.
			tieBreak := s.leastLoss * float64(i) / float64(len(p.Units))
			worth[i] = u.Merit - tieBreak - floats.Dot(costs, u.Covariates)
		}
		orders[at] = slices.Clone(s.order[at])
		highestFirst(orders[at], worth, p.Count)
	}
	return orders
}

// highestFirst moves the count units of the highest worth to the front, by quickselect.
func highestFirst(units []int, worth []float64, count int) {
	for 0 < count && count < len(units) {
		pivot := worth[units[len(units)/2]]
		above, below := 0, len(units)
		for i := 0; i < below; {
			switch {
			case worth[units[i]] > pivot:
				units[i], units[above] = units[above], units[i]
				above++
				i++
			case worth[units[i]] < pivot:
				below--
				units[i], units[below] = units[below], units[i]
			default:
				i++
			}
		}
		if count <= above {
			units = units[:above]
		} else {
			units, count = units[below:], count-below
		}
	}
}
