package neighbors

import (
	"context"
	"math/rand/v2"
	"slices"

	"facefold/internal/parallel"
	"facefold/internal/seq"
)

const (
	targetRecall = 0.97 // several standard errors of its estimate above the .95 that is promised
	// mostCompared keeps the time linear on data with no structure to exploit, such as pure noise.
	mostCompared = 100_000
	fewestProbes = 2
)

// searchApproximately compares each row with its own cell and the next nearest ones.
func searchApproximately(ctx context.Context, s *set, seed uint64) error {
	random := rand.New(rand.NewPCG(seed, 0))
	c, err := newCells(ctx, s, random)
	if err != nil {
		return err
	}
	ranks, err := sampleRanks(ctx, s, c, random)
	if err != nil {
		return err
	}
	probes, compared := max(ranks[int(targetRecall*float64(len(ranks)))], fewestProbes), rowsCompared(s, c, random)
	// The exact search compares a row with half of the others, and in a better order.
	if probes >= len(compared) || min(compared[probes], mostCompared) > s.x.Rows*2/5 {
		return searchExactly(ctx, s)
	}
	for probes > fewestProbes && compared[probes] > mostCompared {
		probes--
	}
	found, _ := slices.BinarySearch(ranks, probes+1)
	s.Approximate, s.Recall = true, float64(found)/float64(len(ranks))
	if err := visitCells(ctx, s, c, probes); err != nil {
		return err
	}
	return completeShortLists(ctx, s)
}

// sampleRanks finds the true neighbours of some rows, and returns for each such
// pair, ascending, how many other cells the rows must visit to meet.
func sampleRanks(ctx context.Context, s *set, c *cells, random *rand.Rand) ([]int, error) {
	const samples, pairsEach = 600, 10
	rows := seq.Tabulate(samples, func(int) int32 { return random.Int32N(int32(s.x.Rows)) })
	truth := s.choose(rows, s.K+1) // the first of each list is the row itself
	if err := searchAmong(ctx, truth, s.withLists(0)); err != nil {
		return nil, err
	}
	ranks := make([]int, samples*pairsEach)
	parallel.Range(len(ranks), 64, func(from, to int) {
		for at := from; at < to; at++ {
			index, _ := truth.Row(at / pairsEach)
			if i, j := rows[at/pairsEach], index[1+at%s.K]; c.of[i] != c.of[j] {
				if ranks[at] = c.rank(s.row(i), c.of[j]); ranks[at] > fewestProbes {
					ranks[at] = min(ranks[at], c.rank(s.row(j), c.of[i]))
				}
			}
		}
	})
	slices.Sort(ranks)
	return ranks, nil
}

// rowsCompared returns how many rows a row meets on average if it visits 0, 1, 2... other cells.
func rowsCompared(s *set, c *cells, random *rand.Rand) []int {
	const samples = 50
	compared := make([]int, len(c.members))
	for range samples {
		met := 0
		for rank, cell := range c.byDistance(s.x.Row(random.IntN(s.x.Rows))) {
			met += len(c.members[cell])
			compared[rank] += met
		}
	}
	for rank := range compared {
		compared[rank] /= samples
	}
	return compared
}

func visitCells(ctx context.Context, s *set, c *cells, probes int) error {
	if err := parallel.Blocks(ctx, len(c.members), 1, func(cell, _ int) { compareWithin(s, c.members[cell]) }); err != nil {
		return err
	}
	const visitsAtOnce = 4 << 20 // bounds the memory
	for rows := range slices.Chunk(slices.Concat(c.members...), visitsAtOnce/probes) {
		nearest, err := c.nearest(ctx, s, rows, probes)
		if err != nil {
			return err
		}
		visitors := invert(nearest, len(c.members), func(at int) int32 { return rows[at/probes] })
		err = parallel.Blocks(ctx, len(c.members), 1, func(cell, _ int) {
			if len(visitors[cell]) > 0 {
				compare(s, visitors[cell], s, c.members[cell])
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
