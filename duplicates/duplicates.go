// Package duplicates finds the items that show one picture: copies, resized and
// recompressed versions, small crops, and the frames of a burst.
//
// A neighbour search proposes pairs. Features alone cannot tell a small crop
// from another person in the same studio, so where there are photos each pair
// is aligned and compared, and without them only the clear pairs count. Package
// [facefold/duplicates/detect] decides which are clear, here as in every other job.
package duplicates

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"facefold/duplicates/detect"
	"facefold/graph"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// Thumbnails returns each listed row's 64×64 luma and then 16×16 of each chroma, or nil for an unreadable photo.
type Thumbnails func(ctx context.Context, rows []int) ([][]float32, error)

// Finder judges pairs only as they are asked for, and remembers. It is not for concurrent use.
type Finder struct {
	pairs      []pair
	touching   map[int][]int // the pairs of each row
	thumbnails Thumbnails
	setOf      map[int][]int
}

// Pair is two rows that may show one picture. Its fields have fixed sizes, so that a caller can store it.
type Pair struct {
	A, B int32
	// Clear is set if the features alone show it.
	Clear bool
}

// pair is two rows, and their distance over the usual one around them.
type pair struct {
	a, b  int
	ratio float64
	clear bool // by the features alone
}

// Candidates searches the rows of the views for the pairs that are worth a look.
func Candidates(ctx context.Context, views []matrix.View, seed uint64) ([]Pair, error) {
	if views[0].X.Rows < 2 {
		return nil, nil
	}
	near, err := nearPairs(ctx, views, seed)
	// Small crops and bursts lie among the nearest of the unclear pairs. The rest would only cost time.
	const likelyRatio, mostUnlikely = 0.6, 4000
	var candidates []Pair
	for i, p := range near {
		if p.clear || p.ratio < likelyRatio || i < mostUnlikely {
			candidates = append(candidates, Pair{int32(p.a), int32(p.b), p.clear})
		}
	}
	return candidates, err
}

// NewFinder returns a judge of what [Candidates] found. Without thumbnails, only the clear pairs count.
func NewFinder(candidates []Pair, thumbnails Thumbnails) *Finder {
	f := &Finder{touching: map[int][]int{}, thumbnails: thumbnails, setOf: map[int][]int{}}
	for _, candidate := range candidates {
		if !candidate.Clear && thumbnails == nil {
			continue
		}
		p := pair{a: int(candidate.A), b: int(candidate.B), clear: candidate.Clear}
		f.touching[p.a] = append(f.touching[p.a], len(f.pairs))
		f.touching[p.b] = append(f.touching[p.b], len(f.pairs))
		f.pairs = append(f.pairs, p)
	}
	return f
}

// nearPairs pairs each row with its few nearest, and with any more that stand out. The closest pairs come first.
func nearPairs(ctx context.Context, views []matrix.View, seed uint64) ([]pair, error) {
	const surroundings, nearest, standsOut = 24, 4, 0.35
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
	own := make([][]pair, n)
	parallel.Range(n, 256, func(from, to int) {
		for a := from; a < to; a++ {
			others, squares := lists.Row(a)
			for k := 0; k < lists.K && (k < nearest || squares[k] < standsOut*squares[lists.K-1]); k++ {
				b := int(others[k])
				ratio, isCopy := detector.Judge(a, k)
				own[a] = append(own[a], pair{rows[min(a, b)], rows[max(a, b)], ratio, isCopy})
			}
		}
	})
	return append(copies, eachOnce(slices.Concat(own...))...), ctx.Err()
}

// eachOnce sorts the pairs, the closest first. One that both its rows list is clear if either finds it so.
func eachOnce(pairs []pair) (once []pair) {
	slices.SortFunc(pairs, func(p, q pair) int { return cmp.Or(cmp.Compare(p.ratio, q.ratio), p.a-q.a, p.b-q.b) })
	for _, p := range pairs {
		if last := len(once) - 1; last >= 0 && once[last].a == p.a && once[last].b == p.b {
			once[last].clear = once[last].clear || p.clear
		} else {
			once = append(once, p)
		}
	}
	return once
}

// Sets returns, for each of the listed rows, all the rows that show its picture, ascending.
func (f *Finder) Sets(ctx context.Context, rows []int) ([][]int, error) {
	reached, judged := map[int]bool{}, map[int]bool{}
	var edges []graph.Edge
	for frontier := rows; len(frontier) > 0; {
		var open []int
		for _, row := range frontier {
			if f.setOf[row] == nil && !reached[row] {
				reached[row], open = true, append(open, seq.Filter(f.touching[row], func(p int) bool { return !judged[p] })...)
				maps.Copy(judged, seq.Set(f.touching[row]))
			}
		}
		same, err := f.confirm(ctx, seq.At(f.pairs, open))
		if err != nil {
			return nil, err
		}
		frontier = nil
		for _, p := range same {
			frontier, edges = append(frontier, p.a, p.b), append(edges, graph.Edge{From: p.a, To: p.b, Weight: 1})
		}
	}
	if all := slices.Sorted(maps.Keys(reached)); all != nil {
		g, err := graph.FromEdges(all[len(all)-1]+1, edges)
		if err != nil {
			return nil, err
		}
		_, sets := seq.Group(seq.At(g.Components(), all))
		for _, places := range sets {
			set := seq.At(all, places)
			for _, row := range set {
				f.setOf[row] = set
			}
		}
	}
	return seq.Map(rows, func(row int) []int { return f.setOf[row] }), nil
}

// confirm returns the pairs that show one picture.
func (f *Finder) confirm(ctx context.Context, pairs []pair) (same []pair, err error) {
	// Copies differ by under 0.1, and different portraits by over 0.45. Between lie the frames of a burst, which the features must back.
	const mostMismatch, mostIfClear, pairsAtOnce = 0.2, 0.4, 4096
	if f.thumbnails == nil {
		return pairs, nil
	}
	for pairs := range slices.Chunk(pairs, pairsAtOnce) {
		places, rows := seq.Index(slices.Concat(seq.Map(pairs, func(p pair) []int { return []int{p.a, p.b} })...))
		pictures, err := f.thumbnails(ctx, rows)
		if err != nil {
			return nil, err
		}
		alike := make([]bool, len(pairs))
		if err = parallel.Blocks(ctx, len(pairs), 1, func(i, _ int) {
			if a, b := pictures[places[2*i]], pictures[places[2*i+1]]; a != nil && b != nil {
				differs := mismatch(a, b)
				alike[i] = differs <= mostMismatch || pairs[i].clear && differs <= mostIfClear
			}
		}); err != nil {
			return nil, err
		}
		same = append(same, seq.At(pairs, seq.Where(len(pairs), func(i int) bool { return alike[i] }))...)
	}
	return same, nil
}
