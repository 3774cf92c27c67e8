package duplicates

import (
	"cmp"
	"context"
	"slices"
	"time"

	"facefold/duplicates/compare"
	"facefold/duplicates/detect"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// Match is a row of one set and a row of another that show one picture, or one moment.
type Match struct {
	Row, Other int
	// Likeness runs from 0 to 1.
	Likeness float64
}

// AcrossOptions controls [Across]. The zero value is usable.
type AcrossOptions struct {
	// Photos, unless nil, decide in place of the features. Their rows are those of the first set, and then the second's.
	Photos Photos
	// Likeness, unless 0, is the least that a match has. It takes the place of every other rule.
	Likeness float64
	Seed     uint64
}

// Across finds the rows of one set that are in another too. Both have the same views. The matches
// are in the order of the first set's rows, and for each the closest comes first.
func Across(ctx context.Context, first, second []matrix.View, options AcrossOptions) ([]Match, error) {
	if first[0].X.Rows == 0 || second[0].X.Rows == 0 {
		return nil, nil
	}
	sides, err := newSides(first, second, options.Seed)
	if err != nil {
		return nil, err
	}
	pairs, err := sides.nearPairs(ctx, options.Likeness)
	if err != nil {
		return nil, err
	}
	var matches []Match
	if options.Photos == nil {
		matches = sides.matchesByFeatures(pairs, options.Likeness)
	} else if matches, err = sides.matchesByPhotos(ctx, worthALook(pairs), options); err != nil {
		return nil, err
	}
	slices.SortFunc(matches, func(a, b Match) int {
		return cmp.Or(a.Row-b.Row, cmp.Compare(b.Likeness, a.Likeness), a.Other-b.Other)
	})
	return matches, nil
}

// side is one of two sets.
type side struct {
	*space
	// rows are the distinct ones, and equals lists for each of those the later rows that equal it.
	rows   []int
	equals map[int][]int
}

// sides are two sets in one space. In their pairs, A is a distinct row of the first and B one of the second.
type sides [2]side

// newSides learns the space from the larger set.
func newSides(first, second []matrix.View, seed uint64) (both sides, err error) {
	views := [2][]matrix.View{first, second}
	larger := 1
	if first[0].X.Rows > second[0].X.Rows {
		larger = 0
	}
	if both[larger].space, err = newSpace(views[larger], seed); err != nil {
		return both, err
	}
	both[1-larger].space = both[larger].with(views[1-larger])
	for i := range both {
		rows, copies := both[i].distinct()
		both[i].rows, both[i].equals = rows, map[int][]int{}
		for _, p := range copies {
			both[i].equals[int(p.A)] = append(both[i].equals[int(p.A)], int(p.B))
		}
	}
	return both, nil
}

// nearPairs looks up each row of the smaller set in the larger, whose rows are its surroundings.
// The closest pairs come first.
func (s sides) nearPairs(ctx context.Context, likeness float64) ([]Pair, error) {
	asking, searched := s[0], s[1]
	isSwapped := len(asking.rows) > len(searched.rows)
	if isSwapped {
		asking, searched = searched, asking
	}
	depth := min(surroundings, len(searched.rows))
	lists, err := neighbors.Query(ctx, searched.scores.Gather(searched.rows), asking.scores.Gather(asking.rows), depth)
	if err != nil {
		return nil, err
	}
	detector := detect.New(lists, detect.Options{
		Strictness: detect.Normal,
		Columns:    searched.scores.Cols,
		Others:     len(searched.rows),
		Distance:   func(a, b int) float64 { return asking.distanceTo(searched.space, asking.rows[a], searched.rows[b]) },
	})
	own := make([][]Pair, len(asking.rows))
	parallel.Range(len(own), 256, func(from, to int) {
		for a := from; a < to; a++ {
			others, squares := lists.Row(a)
			for rank := 0; rank < depth && (likeness > 0 || isWorthJudging(rank, squares)); rank++ {
				p := Pair{A: int32(asking.rows[a]), B: int32(searched.rows[others[rank]])}
				if isSwapped {
					p.A, p.B = p.B, p.A
				}
				ratio, isCopy := detector.Judge(a, rank)
				p.Ratio, p.Clear = float32(ratio), isCopy
				own[a] = append(own[a], p)
			}
		}
	})
	return eachOnce(slices.Concat(own...)), ctx.Err()
}

// withEquals repeats a pair for the rows that equal its own. If those are very many, as with a placeholder,
// it gives only enough pairs to name each of them once.
func (s sides) withEquals(p Pair) (pairs []Pair) {
	const mostPairs = 10_000
	firsts := append([]int{int(p.A)}, s[0].equals[int(p.A)]...)
	seconds := append([]int{int(p.B)}, s[1].equals[int(p.B)]...)
	for i, a := range firsts {
		if i == 1 && len(firsts)*len(seconds) > mostPairs {
			seconds = seconds[:1]
		}
		for _, b := range seconds {
			pairs = append(pairs, Pair{A: int32(a), B: int32(b), Ratio: p.Ratio, Clear: p.Clear})
		}
	}
	return pairs
}

func (s sides) matchesByFeatures(pairs []Pair, least float64) (matches []Match) {
	for _, p := range pairs {
		isMatch := p.Clear
		if least > 0 {
			isMatch = reaches(p.likeness(), least)
		}
		if !isMatch {
			continue
		}
		for _, each := range s.withEquals(p) {
			matches = append(matches, Match{Row: int(each.A), Other: int(each.B), Likeness: p.likeness()})
		}
	}
	return matches
}

// matchesByPhotos also compares the pairs with close outlines, among which are the turned copies.
func (s sides) matchesByPhotos(ctx context.Context, near []Pair, options AcrossOptions) (matches []Match, err error) {
	offset := s[0].scores.Rows
	evidence := Evidence{Photos: options.Photos, Times: make([]time.Time, offset+s[1].scores.Rows)}
	j := withLikeness(newPhotoJudge(evidence), options.Likeness)
	distinct := slices.Concat(s[0].rows, seq.Map(s[1].rows, func(row int) int { return offset + row }))
	outlined, err := j.propose(ctx, distinct, options.Seed)
	if err != nil {
		return nil, err
	}
	for _, p := range outlined {
		if int(p.A) < offset && int(p.B) >= offset {
			near = append(near, Pair{A: p.A, B: p.B - int32(offset)})
		}
	}
	var pairs []Pair
	isListed := map[[2]int32]bool{}
	for _, p := range near {
		if key := [2]int32{p.A, p.B}; !isListed[key] {
			isListed[key] = true
			pairs = append(pairs, s.withEquals(p)...)
		}
	}
	for i := range pairs {
		pairs[i].B += int32(offset)
	}
	areRelated, err := j.related(ctx, pairs)
	if err != nil {
		return nil, err
	}
	for i, p := range pairs {
		if !areRelated[i] {
			continue
		}
		// A shared layout alone is no match here, since that needs the backing of times and faces.
		if verdict := j.verdict(int(p.A), int(p.B)); verdict.Relation != compare.Unrelated {
			matches = append(matches, Match{Row: int(p.A), Other: int(p.B) - offset, Likeness: verdict.Likeness})
		}
	}
	return matches, nil
}
