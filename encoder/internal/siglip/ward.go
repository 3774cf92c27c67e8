package siglip

import (
	"math"
	"slices"

	"facefold/internal/seq"
	"facefold/matrix"
)

var never = float32(math.Inf(1))

// wardJoins returns the first count steps of Ward's clustering of the tokens, whose Gram matrix it overwrites.
// Each step adds least to the squared distances of the patches from their tokens. A register is never joined.
//
// The tokens are compared as they are. Once normalised, as keys are, the few huge ones that
// gather the attention look alike, and merging two of them does ten times the usual harm.
func (s *tokenSet) wardJoins(gram matrix.F32, count int) []join {
	costs, sizes := s.wardCosts(gram), slices.Clone(s.sizes)
	nearest := seq.Tabulate(costs.Rows, func(token int) int { return lowest(costs.Row(token)) })
	least := seq.Tabulate(costs.Rows, func(token int) float32 { return costs.Row(token)[nearest[token]] })
	var joins []join
	for range count {
		first := lowest(least)
		if !(least[first] < never) {
			break
		}
		j := join{from: max(first, nearest[first]), into: min(first, nearest[first])}
		joins = append(joins, j)
		updateCosts(costs, sizes, j)
		// A join brings no other token nearer, so only those that were nearest to the two must look again.
		for token, partner := range nearest {
			if partner == j.from || partner == j.into || token == j.from || token == j.into {
				nearest[token] = lowest(costs.Row(token))
				least[token] = costs.Row(token)[nearest[token]]
			}
		}
	}
	return joins
}

// wardCosts turns a Gram matrix into the cost of joining each pair, a·b/(a+b)·|x-y|² for sizes a and b.
func (s *tokenSet) wardCosts(gram matrix.F32) matrix.F32 {
	squares := seq.Tabulate(gram.Rows, func(token int) float32 { return gram.Row(token)[token] })
	for i, a := range s.sizes {
		row := gram.Row(i)
		for j, b := range s.sizes {
			row[j] = a * b / (a + b) * (squares[i] + squares[j] - 2*row[j])
			if i == j || s.isRegister[i] || s.isRegister[j] {
				row[j] = never
			}
		}
	}
	return gram
}

// updateCosts follows a join, by the formula of Lance and Williams (1967).
func updateCosts(costs matrix.F32, sizes []float32, j join) {
	from, into := costs.Row(j.from), costs.Row(j.into)
	a, b, between := sizes[j.from], sizes[j.into], from[j.into]
	for other, size := range sizes {
		cost := ((a+size)*from[other] + (b+size)*into[other] - size*between) / (a + b + size)
		into[other], costs.Row(other)[j.into] = cost, cost
		from[other], costs.Row(other)[j.from] = never, never
	}
	sizes[j.into] += a
}

// lowest returns the first place of the lowest value.
func lowest(values []float32) (place int) {
	least := never
	for i, value := range values {
		if value < least {
			place, least = i, value
		}
	}
	return place
}
