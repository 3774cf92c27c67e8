package duplicates

import (
	"cmp"
	"context"
	"slices"

	"facefold/duplicates/compare"
	"facefold/duplicates/detect"
	"facefold/internal/parallel"
	"facefold/matrix"
	"facefold/neighbors"
)

// Pair is two rows that may show one picture. Its fields have fixed sizes, so that a caller can store it.
type Pair struct {
	A, B int32
	// Ratio is their distance over the usual one around them.
	Ratio float32
	// Clear is set if the features alone show that they are alike.
	Clear bool
}

// isLikely tells whether the features put the rows far closer than is usual. A pair of another search has no ratio.
func (p Pair) isLikely() bool {
	const likelyRatio = 0.6
	return p.Clear || p.Ratio > 0 && p.Ratio < likelyRatio
}

// Candidates searches the rows of the views for the pairs that are worth a look.
func Candidates(ctx context.Context, views []matrix.View, seed uint64) ([]Pair, error) {
	if views[0].X.Rows < 2 {
		return nil, nil
	}
	near, err := nearPairs(ctx, views, seed)
	return worthALook(near), err
}

// worthALook takes pairs in the order of their ratios.
func worthALook(near []Pair) (candidates []Pair) {
	// Small crops and bursts lie among the nearest of the unclear pairs. The rest would only cost time.
	const mostUnlikely = 1000
	for i, p := range near {
		if p.isLikely() || i < mostUnlikely {
			candidates = append(candidates, p)
		}
	}
	return candidates
}

// surroundings is how many neighbours tell the usual distance around a row.
const surroundings = 24

// isWorthJudging takes a row's few nearest neighbours, and any more that stand out.
func isWorthJudging(rank int, squaredDistances []float32) bool {
	const nearest, standsOut = 4, 0.35
	return rank < nearest || squaredDistances[rank] < standsOut*squaredDistances[len(squaredDistances)-1]
}

// nearPairs pairs each row with its few nearest, and with any more that stand out. The closest pairs come first.
func nearPairs(ctx context.Context, views []matrix.View, seed uint64) ([]Pair, error) {
	s, err := newSpace(views, seed)
	if err != nil {
		return nil, err
	}
	rows, copies := s.distinct()
	n := len(rows)
	if n < 2 {
		return copies, nil
	}
	lists, err := neighbors.All(ctx, s.scores.Gather(rows), min(surroundings, n-1), neighbors.Options{Seed: seed})
	if err != nil {
		return nil, err
	}
	detector := detect.New(lists, detect.Options{
		Strictness: detect.Normal,
		Columns:    s.scores.Cols,
		Distance:   func(a, b int) float64 { return s.distance(rows[a], rows[b]) },
	})
	own := make([][]Pair, n)
	parallel.Range(n, 256, func(from, to int) {
		for a := from; a < to; a++ {
			others, squares := lists.Row(a)
			for k := 0; k < lists.K && isWorthJudging(k, squares); k++ {
				b := int(others[k])
				ratio, isCopy := detector.Judge(a, k)
				own[a] = append(own[a], Pair{int32(rows[min(a, b)]), int32(rows[max(a, b)]), float32(ratio), isCopy})
			}
		}
	})
	return append(copies, eachOnce(slices.Concat(own...))...), ctx.Err()
}

// eachOnce sorts the pairs, the closest first. One that both its rows list is clear if either finds it so.
func eachOnce(pairs []Pair) (once []Pair) {
	slices.SortFunc(pairs, func(p, q Pair) int {
		return cmp.Or(cmp.Compare(p.Ratio, q.Ratio), int(p.A-q.A), int(p.B-q.B))
	})
	for _, p := range pairs {
		if last := len(once) - 1; last >= 0 && once[last].A == p.A && once[last].B == p.B {
			once[last].Clear = once[last].Clear || p.Clear
		} else {
			once = append(once, p)
		}
	}
	return once
}

// outlinePairs pairs the photos whose outlines are close. Features miss some of those, such as a turned copy.
func outlinePairs(ctx context.Context, rows []int, seen map[int]Seen, seed uint64) (pairs []Pair, err error) {
	const nearest, mostSquaredDistance = 4, 0.2
	outlines := matrix.F32{Cols: compare.OutlineLength}
	var owners []int32
	firsts := map[Digest]int{}
	for _, row := range rows {
		// Equal files would crowd out each other's neighbours.
		if first, isRepeated := firsts[seen[row].Digest]; isRepeated {
			pairs = append(pairs, Pair{A: int32(first), B: int32(row)})
			continue
		}
		firsts[seen[row].Digest] = row
		for i := range seen[row].Thumbnails {
			outlines.Data = append(outlines.Data, seen[row].Thumbnails[i].Outline()...)
			outlines.Rows++
			owners = append(owners, int32(row))
		}
	}
	if outlines.Rows < 2 {
		return pairs, nil
	}
	lists, err := neighbors.All(ctx, outlines, min(nearest, outlines.Rows-1), neighbors.Options{Seed: seed})
	if err != nil {
		return nil, err
	}
	for at, other := range lists.Index {
		a, b := owners[at/lists.K], owners[other]
		if a != b && lists.SquaredDistance[at] <= mostSquaredDistance {
			pairs = append(pairs, Pair{A: min(a, b), B: max(a, b)})
		}
	}
	return pairs, nil
}
