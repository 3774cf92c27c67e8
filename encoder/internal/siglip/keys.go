package siglip

import (
	"cmp"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
)

// joinsPerBlock leaves 40 of 196 tokens after twelve blocks.
const joinsPerBlock = 13

// keyJoins joins the tokens whose keys are most alike (after Bolya et al., "Token merging", 2023).
// It must follow an attention, which leaves the keys.
func (p *pass) keyJoins(tokens int) (joins []join) {
	root := seq.UpTo(tokens) // a token that has absorbed this one, or itself
	find := func(token int) int {
		for root[token] != token {
			token = root[token]
		}
		return token
	}
	for _, pair := range p.closestPairs(tokens) {
		if from, into := find(pair.token), find(pair.nearest); from != into && len(joins) < joinsPerBlock {
			root[from] = into
			joins = append(joins, join{from, into})
		}
	}
	return joins
}

type pair struct {
	token, nearest int
	cost           float32
}

// closestPairs gives each token the partner that it costs least to merge with,
// cheapest first. The cost is Ward's, on keys of unit length.
func (p *pass) closestPairs(tokens int) []pair {
	projected, keys := reuse(&p.projected, tokens, 3*p.Width), reuse(&p.scratch, tokens, p.Width)
	for token := range tokens {
		copy(keys.Row(token), projected.Row(token)[p.Width:])
		linalg.Normalize(keys.Row(token))
	}
	cosines, pairs := linalg.Gram(keys), make([]pair, tokens)
	for i := range pairs {
		pairs[i] = pair{i, i, math.MaxFloat32}
		for j, cosine := range cosines.Row(i) {
			if cost := (1 - cosine) * p.sizes[i] * p.sizes[j] / (p.sizes[i] + p.sizes[j]); cost < pairs[i].cost && j != i {
				pairs[i].nearest, pairs[i].cost = j, cost
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.cost, b.cost) })
	return pairs
}
