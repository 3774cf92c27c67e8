// Package duplicates finds the items that show one picture, or frames of one moment, and says which to keep.
//
// Neighbour searches propose pairs. Where there are photos, package [facefold/duplicates/compare] judges each, since
// features cannot tell a small crop from another bill on one form. Without photos, only equal rows are copies, and
// package [facefold/duplicates/detect] decides which others are alike, here as in every other job.
package duplicates

import (
	"context"
	"maps"
	"slices"

	"facefold/duplicates/compare"
	"facefold/internal/parallel"
	"facefold/internal/seq"
)

// Finder judges pairs only as they are asked for, and remembers. It is not for concurrent use.
type Finder struct {
	judge    judge
	seed     uint64
	touching map[int][]Pair // the candidates of each row
	// linked lists, for each row, those that were found to be related to it.
	linked map[int][]int
	judged map[[2]int32]bool
}

// judge compares rows, by their photos or by their features.
type judge interface {
	// propose returns further candidates among some rows.
	propose(ctx context.Context, rows []int, seed uint64) ([]Pair, error)
	// related tells which of some pairs are copies or alike.
	related(ctx context.Context, pairs []Pair) ([]bool, error)
	// verdict and sharpness serve the rows of related pairs. Goroutines may call them.
	verdict(a, b int) compare.Verdict
	sharpness(row int) float64
}

// NewFinder returns a judge of what [Candidates] found, by the rows' photos.
func NewFinder(candidates []Pair, photos Photos, seed uint64) *Finder {
	return newFinder(candidates, newPhotoJudge(photos), seed)
}

// NewFeatureFinder is [NewFinder] for rows that have no photos. Rows whose fingerprints differ are no copies,
// however equal their features. The fingerprints may be nil.
func NewFeatureFinder(candidates []Pair, fingerprints []string) *Finder {
	candidates = seq.Filter(candidates, func(p Pair) bool { return p.Clear })
	return newFinder(candidates, newFeatureJudge(candidates, fingerprints), 0)
}

func newFinder(candidates []Pair, j judge, seed uint64) *Finder {
	f := &Finder{judge: j, seed: seed, touching: map[int][]Pair{}, linked: map[int][]int{}, judged: map[[2]int32]bool{}}
	for _, p := range candidates {
		f.touching[int(p.A)] = append(f.touching[int(p.A)], p)
		f.touching[int(p.B)] = append(f.touching[int(p.B)], p)
	}
	return f
}

// Groups returns the rows that chains of related pairs join to the listed ones. Each group has two rows or more,
// ascending. A copy that the features do not show, such as a turned one, is found only if both rows are listed.
func (f *Finder) Groups(ctx context.Context, rows []int) ([][]int, error) {
	proposed, err := f.judge.propose(ctx, rows, f.seed)
	if err != nil {
		return nil, err
	}
	reached := seq.Set(rows)
	for frontier := rows; len(frontier) > 0; proposed = nil {
		// The features' pairs come first, since they may be clear.
		pairs := slices.Concat(seq.Map(frontier, func(row int) []Pair { return f.touching[row] })...)
		if err := f.link(ctx, append(pairs, proposed...)); err != nil {
			return nil, err
		}
		var next []int
		for _, row := range frontier {
			for _, other := range f.linked[row] {
				if !reached[other] {
					reached[other] = true
					next = append(next, other)
				}
			}
		}
		frontier = next
	}
	return f.components(slices.Sorted(maps.Keys(reached))), nil
}

// link judges those of the pairs that are new.
func (f *Finder) link(ctx context.Context, pairs []Pair) error {
	var fresh []Pair
	for _, p := range pairs {
		if key := [2]int32{min(p.A, p.B), max(p.A, p.B)}; !f.judged[key] {
			f.judged[key] = true
			fresh = append(fresh, p)
		}
	}
	areRelated, err := f.judge.related(ctx, fresh)
	if err != nil {
		return err
	}
	for i, p := range fresh {
		if a, b := int(p.A), int(p.B); areRelated[i] {
			f.linked[a] = append(f.linked[a], b)
			f.linked[b] = append(f.linked[b], a)
		}
	}
	return nil
}

func (f *Finder) components(rows []int) (groups [][]int) {
	grouped := map[int]bool{}
	for _, row := range rows {
		if !grouped[row] && f.linked[row] != nil {
			group := append(f.walk(row, func(int) bool { return true }), row)
			maps.Copy(grouped, seq.Set(group))
			groups = append(groups, slices.Sorted(slices.Values(group)))
		}
	}
	return groups
}

// walk lists the other rows that can be reached from one, through related pairs, on rows that pass a test.
func (f *Finder) walk(from int, passes func(row int) bool) []int {
	tested := map[int]bool{from: true}
	found := []int{from}
	for i := 0; i < len(found); i++ {
		for _, row := range f.linked[found[i]] {
			if !tested[row] && passes(row) {
				found = append(found, row)
			}
			tested[row] = true
		}
	}
	return found[1:]
}

// Sets divides groups into sets, each of whose members matches the one that it is measured against.
// Only the rows that have a standing take part.
func (f *Finder) Sets(ctx context.Context, groups [][]int, standings map[int]Standing) ([]Set, error) {
	sets := make([][]Set, len(groups))
	err := parallel.Blocks(ctx, len(groups), 1, func(i, _ int) {
		sets[i] = arranger{ctx, f, standings}.arrange(groups[i])
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(sets...), ctx.Err()
}
