package duplicates

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"facefold/internal/seq"
)

// linksRevision must change whenever other pairs would be proposed, or be found related.
const linksRevision = "links 1"

// Groups returns the rows that chains of related pairs join to the listed ones. Each group has two rows or more,
// ascending. A copy that the features do not show, such as a turned one, is sure to be found only if both rows are
// listed.
func (f *Finder) Groups(ctx context.Context, rows []int) ([][]int, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	if !f.hasAllLinks {
		scope := f.judge.scope(rows)
		if err := f.linkAround(ctx, scope); err != nil {
			return nil, err
		}
		f.hasAllLinks = len(scope) > len(rows)
	}
	return f.components(rows), nil
}

func (f *Finder) linkAround(ctx context.Context, scope []int) error {
	key := fmt.Sprintf("%s, seed %d, around %x", linksRevision, f.seed, sha256.Sum256(appendRows(nil, scope)))
	ends, err := f.judge.remember(key, func() ([]int, error) { return f.relatedAround(ctx, scope) })
	if err != nil {
		return err
	}
	for pair := range slices.Chunk(ends, 2) {
		if a, b := pair[0], pair[1]; !slices.Contains(f.linked[a], b) {
			f.linked[a] = append(f.linked[a], b)
			f.linked[b] = append(f.linked[b], a)
		}
	}
	return nil
}

// appendRows starts with their number, so that what follows cannot be taken for a row.
func appendRows(data []byte, rows []int) []byte {
	data = slices.Grow(data, binary.MaxVarintLen32*len(rows))
	data = binary.AppendUvarint(data, uint64(len(rows)))
	for _, row := range rows {
		data = binary.AppendUvarint(data, uint64(row))
	}
	return data
}

// relatedAround follows the related pairs out from some rows, and lists the two rows of each in turn.
func (f *Finder) relatedAround(ctx context.Context, rows []int) (ends []int, err error) {
	proposed, err := f.judge.propose(ctx, rows, f.seed)
	if err != nil {
		return nil, err
	}
	reached := seq.Set(rows)
	judged := map[[2]int32]bool{}
	for frontier := rows; len(frontier) > 0; proposed = nil {
		// The features' pairs come first, since they may be clear.
		pairs := slices.Concat(seq.Map(frontier, func(row int) []Pair { return f.touching[row] })...)
		related, err := f.relatedAmong(ctx, append(pairs, proposed...), judged)
		if err != nil {
			return nil, err
		}
		frontier = nil
		for _, row := range rowsOf(related) {
			ends = append(ends, row)
			if !reached[row] {
				reached[row] = true
				frontier = append(frontier, row)
			}
		}
	}
	return ends, nil
}

// relatedAmong judges those of the pairs that are new, and notes them as judged.
func (f *Finder) relatedAmong(ctx context.Context, pairs []Pair, judged map[[2]int32]bool) ([]Pair, error) {
	var fresh []Pair
	for _, p := range pairs {
		if key := [2]int32{min(p.A, p.B), max(p.A, p.B)}; !judged[key] {
			judged[key] = true
			fresh = append(fresh, p)
		}
	}
	areRelated, err := f.judge.related(ctx, fresh)
	if err != nil {
		return nil, err
	}
	return seq.At(fresh, seq.Where(len(fresh), func(i int) bool { return areRelated[i] })), nil
}

// components returns the groups that some rows are in, in the order of their first rows.
func (f *Finder) components(rows []int) (groups [][]int) {
	grouped := map[int]bool{}
	for _, row := range rows {
		if f.linked[row] == nil || grouped[row] {
			continue
		}
		group := append(f.walk(row, func(int) bool { return true }), row)
		for _, member := range group {
			grouped[member] = true
		}
		slices.Sort(group)
		groups = append(groups, group)
	}
	slices.SortFunc(groups, slices.Compare)
	return groups
}
