package siglip

import (
	"cmp"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// mergedPerBlock leaves 40 of the 196 tokens at the end. Merging 15 loses
// over three times the accuracy for a tenth more speed.
const mergedPerBlock = 13

// merge replaces the most alike tokens of x by their means, and returns the
// tokens that are left (after Bolya et al., "Token merging", 2023). It must
// follow an attention, whose keys say which tokens are alike.
func (p *pass) merge(x matrix.F32) matrix.F32 {
	root := seq.UpTo(x.Rows) // a token that has absorbed this one, or itself
	find := func(token int) int {
		for root[token] != token {
			token = root[token]
		}
		return token
	}
	merged := 0
	for _, pair := range p.closestPairs(x.Rows) {
		if from, into := find(pair.token), find(pair.nearest); from != into && merged < mergedPerBlock {
			total := p.sizes[from] + p.sizes[into]
			linalg.Scale(p.sizes[into]/total, x.Row(into))
			linalg.Axpy(p.sizes[from]/total, x.Row(from), x.Row(into))
			root[from], p.sizes[into] = into, total
			merged++
		}
	}
	p.logSizes = p.logSizes[:0]
	for token, size := range p.sizes[:x.Rows] {
		if kept := len(p.logSizes); root[token] == token {
			copy(x.Row(kept), x.Row(token))
			p.sizes[kept], p.logSizes = size, append(p.logSizes, float32(math.Log(float64(size))))
		}
	}
	return x.Slice(0, len(p.logSizes))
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
