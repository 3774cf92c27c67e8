package entropy

import (
	"context"
	"fmt"
	"slices"

	"facefold/duplicates/detect"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// searchDistinct sets s.x to the rows of x less their duplicates, and returns their neighbours.
func (s *sample) searchDistinct(ctx context.Context, x matrix.F32, fewest int, seed uint64) (lists neighbors.Lists, err error) {
	const spare = 6 // so that a few duplicates need no second search
	s.kept = seq.UpTo(x.Rows)
	for s.x = x; ; {
		if s.x.Rows < fewest {
			return lists, fmt.Errorf("%w: the estimate needs %d, and there are %d", errTooFew, fewest, s.x.Rows)
		}
		if lists.K < min(depthFor(s.k)-spare, s.x.Rows-1) {
			if lists, err = neighbors.All(ctx, s.x, min(depthFor(s.k), s.x.Rows-1), neighbors.Options{Seed: seed}); err != nil {
				return lists, err
			}
		}
		kept, err := s.withoutCopies(ctx, lists, seed)
		if err != nil {
			return lists, err
		}
		if len(kept) == s.x.Rows {
			return lists, nil
		}
		s.kept = seq.At(s.kept, kept)
		s.x, lists = s.x.Gather(kept), restrict(lists, kept)
	}
}

// withoutCopies lists the rows to keep, and counts the others. Equal rows go first, since they hide the gaps.
// A few false copies would be reported of every clean collection, so the near ones must be certain.
func (s *sample) withoutCopies(ctx context.Context, lists neighbors.Lists, seed uint64) ([]int, error) {
	kept := detect.New(lists, detect.Options{Strictness: detect.Identical}).Firsts()
	if len(kept) < s.x.Rows {
		s.duplicates += s.x.Rows - len(kept)
		return kept, nil
	}
	burst, err := detect.BurstRadius(ctx, s.x, lists, seed)
	if err != nil {
		return nil, err
	}
	kept = detect.New(lists, detect.Options{Strictness: detect.Certain, SquaredRadius: burst}).Firsts()
	s.nearDuplicates += s.x.Rows - len(kept)
	return kept, nil
}

// restrict turns lists, in place, into those among the kept rows. They all become as short as the shortest.
func restrict(lists neighbors.Lists, kept []int) neighbors.Lists {
	place := slices.Repeat([]int32{-1}, len(lists.Index)/lists.K)
	for at, i := range kept {
		place[i] = int32(at)
	}
	depth := lists.K
	for _, i := range kept {
		index, squared := lists.Row(i)
		count := 0
		for j, other := range index {
			if place[other] >= 0 {
				index[count], squared[count] = place[other], squared[j]
				count++
			}
		}
		depth = min(depth, count)
	}
	for at, i := range kept {
		index, squared := lists.Row(i)
		copy(lists.Index[at*depth:], index[:depth])
		copy(lists.SquaredDistance[at*depth:], squared[:depth])
	}
	lists.K, lists.Index, lists.SquaredDistance = depth, lists.Index[:len(kept)*depth], lists.SquaredDistance[:len(kept)*depth]
	return lists
}
