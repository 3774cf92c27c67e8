package entropy

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/matrix"
)

// Divergence says how far the distributions f and g of two groups differ, from 0 for not at all to 1 for no overlap:
//
//	D = ½ ∫ (f − g)² / (f + g)
//
// That is the divergence of Henze and Penrose (1999) at equal shares, so it does not depend on the groups' sizes.
type Divergence struct {
	A, B string
	// Value lies between Low and High in 95% of samples. All three are NaN if a group has too few distinct items.
	Value, Low, High float64
}

// Comparison is the outcome of [Compare].
type Comparison struct {
	// Pairs has each two groups once, in the order in which they first appear.
	Pairs []Divergence
	// Notes say what was left out.
	Notes []string
}

const (
	mostGroups    = 100
	fewestPerSide = 10
	// mostRounds is how many parts of the larger group meet the smaller one in turn.
	mostRounds = 4
)

// Compare estimates the divergence between each two groups of rows. groups has a label for each row; "" means none.
//
// Copies of an item count once, unless the features are so coarse that equal rows are to be expected.
// Large groups are compared on random samples.
func Compare(ctx context.Context, x matrix.F32, groups []string, seed uint64) (*Comparison, error) {
	if len(groups) != x.Rows {
		return nil, fmt.Errorf("there are %d labels for %d rows", len(groups), x.Rows)
	}
	if isPairwise(x) {
		return nil, errDistances
	}
	_, members := seq.Group(groups)
	members = seq.Filter(members, func(rows []int) bool { return groups[rows[0]] != "" })
	if len(members) < 2 || len(members) > mostGroups {
		return nil, fmt.Errorf("the items are in %s, and a comparison takes from 2 to %d",
			words.Count(len(members), "group"), mostGroups)
	}
	c := comparer{x: x, seed: seed, tieBreak: tieBreakFor(x), perSide: sampleSize(len(members))}
	result := &Comparison{}
	for a, first := range members {
		for _, second := range members[a+1:] {
			pair, err := c.compare(ctx, first, second)
			if err != nil {
				return nil, err
			}
			pair.A, pair.B = groups[first[0]], groups[second[0]]
			result.Pairs = append(result.Pairs, pair)
		}
	}
	result.Notes = c.notes(result.Pairs)
	return result, nil
}

// sampleSize shares a fixed amount of work among the pairs of groups.
func sampleSize(groups int) int {
	const most, fewest, pairsAtMost = 5000, 500, 3
	pairs := float64(groups * (groups - 1) / 2)
	return min(max(int(most*math.Sqrt(pairsAtMost/pairs)), fewest), most)
}

type comparer struct {
	x    matrix.F32
	seed uint64
	// tieBreak is 0 if equal rows are copies. See [tieBreakFor].
	tieBreak float32
	perSide  int

	// These tell of all the pairs so far.
	hasSampled bool
	mostCopies int
}

// compare averages over rounds. Its interval is that of one, since all share the smaller group.
func (c *comparer) compare(ctx context.Context, first, second []int) (Divergence, error) {
	random := rand.New(rand.NewPCG(c.seed, 0))
	if len(first) > len(second) {
		first, second = second, first
	}
	first = c.draw(first, c.perSide, random)
	second = c.draw(second, min(mostRounds*len(first), c.perSide), random)
	first, second, err := c.withoutCopies(ctx, first, second, random)
	if err != nil {
		return Divergence{}, err
	}
	if len(first) > len(second) {
		first, second = second, first
	}
	size := len(first)
	if size < fewestPerSide {
		return Divergence{Value: math.NaN(), Low: math.NaN(), High: math.NaN()}, nil
	}
	rounds := min(len(second)/size, mostRounds)
	var value, margin float64
	for round := range rounds {
		graph, err := newCrossings(ctx, c.rowsToSearch(slices.Concat(first, second[round*size:][:size]), random))
		if err != nil {
			return Divergence{}, err
		}
		roundValue, roundMargin := graph.estimate(random)
		value += roundValue / float64(rounds)
		margin += roundMargin / float64(rounds)
	}
	// The estimate is moved into the possible range first, so that the interval cannot be empty.
	value = min(max(value, 0), 1)
	return Divergence{Value: value, Low: max(value-margin, 0), High: min(value+margin, 1)}, nil
}

// draw returns at most count of the rows, in random order.
func (c *comparer) draw(rows []int, count int, random *rand.Rand) []int {
	c.hasSampled = c.hasSampled || len(rows) > count && count == c.perSide
	return seq.At(rows, random.Perm(len(rows))[:min(count, len(rows))])
}

// withoutCopies keeps a random one of each set of copies. An edge to a copy within a group would never cross,
// and one to a copy in the other group always would.
func (c *comparer) withoutCopies(
	ctx context.Context, first, second []int, random *rand.Rand,
) (keptFirst, keptSecond []int, err error) {
	if c.tieBreak > 0 {
		return first, second, nil
	}
	all := slices.Concat(first, second)
	order := random.Perm(len(all))
	s := &sample{k: 3}
	_, err = s.searchDistinct(ctx, c.x.Gather(seq.At(all, order)), 2*fewestPerSide, c.seed)
	if errors.Is(err, errTooFew) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	c.mostCopies = max(c.mostCopies, len(all)-len(s.kept))
	for _, at := range seq.At(order, s.kept) {
		if at < len(first) {
			keptFirst = append(keptFirst, all[at])
		} else {
			keptSecond = append(keptSecond, all[at])
		}
	}
	return keptFirst, keptSecond, nil
}

// rowsToSearch gives coarse features two more columns of faint noise, so that chance breaks their ties.
func (c *comparer) rowsToSearch(rows []int, random *rand.Rand) matrix.F32 {
	if c.tieBreak == 0 {
		return c.x.Gather(rows)
	}
	x := matrix.New[float32](len(rows), c.x.Cols+2)
	for i, row := range rows {
		copy(x.Row(i), c.x.Row(row))
		x.Set(i, c.x.Cols, c.tieBreak*random.Float32())
		x.Set(i, c.x.Cols+1, c.tieBreak*random.Float32())
	}
	return x
}

func (c *comparer) notes(pairs []Divergence) (notes []string) {
	if c.tieBreak > 0 {
		notes = append(notes, "The features take few values, so equal items count as separate ones, not as copies.")
	}
	if c.mostCopies > 0 {
		notes = append(notes, fmt.Sprintf("Left out as copies of other items: up to %d in a pair of groups.", c.mostCopies))
	}
	if c.hasSampled {
		const format = "Large groups were compared on random samples of %s."
		notes = append(notes, fmt.Sprintf(format, words.Count(c.perSide, "item")))
	}
	if lacking := seq.Filter(pairs, func(pair Divergence) bool { return math.IsNaN(pair.Value) }); len(lacking) > 0 {
		const format = "No figure for %s, where a group has fewer than %d distinct items."
		notes = append(notes, fmt.Sprintf(format, words.Count(len(lacking), "pair"), fewestPerSide))
	}
	return notes
}
