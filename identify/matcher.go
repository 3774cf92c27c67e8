package identify

import (
	"cmp"
	"context"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/matrix"
	"facefold/neighbors"
)

// A matcher is a rule that has been fitted to a sample.
type matcher struct {
	sample
	project func(matrix.F32) matrix.F32 // from features to the rule's space
	rows    matrix.F32                  // the sample in that space
	centres matrix.F32                  // if set, they are searched in place of the rows

	distance func(a, b []float32) float64
	// score is higher for a better match. It gets the distances to the person's rows, in order.
	score func(person int, query []float32, distances []float64) float64
}

func newMatcher(s sample, rows matrix.F32, project func(matrix.F32) matrix.F32) *matcher {
	return &matcher{sample: s, rows: rows, project: project, distance: euclidean}
}

func euclidean(a, b []float32) float64 { return math.Sqrt(float64(linalg.SquaredDistance(a, b))) }

// A candidate is a person whom a query may show.
type candidate struct {
	person, nearest int // nearest is the closest of the person's rows
	score           float64
}

// Among more than manyPeople, only those of a query's nearest rows or centres are scored.
const (
	manyPeople     = 64
	shortlistDepth = 16
)

// rank returns up to count candidates for each row of x, best first.
func (m *matcher) rank(ctx context.Context, x matrix.F32, count int) ([][]candidate, error) {
	if x.Rows == 0 {
		return nil, nil
	}
	queries := m.project(x)
	shortlist, err := m.shortlists(ctx, queries)
	if err != nil {
		return nil, err
	}
	ranked := make([][]candidate, x.Rows)
	return ranked, parallel.Blocks(ctx, x.Rows, 16, func(from, to int) {
		var candidates []candidate
		var distances []float64
		for q := from; q < to; q++ {
			candidates = candidates[:0]
			for _, person := range shortlist(q) {
				distances = distances[:0]
				for _, row := range m.members[person] {
					distances = append(distances, m.distance(queries.Row(q), m.rows.Row(row)))
				}
				nearest := m.members[person][slices.Index(distances, slices.Min(distances))]
				candidates = append(candidates, candidate{person, nearest, m.score(person, queries.Row(q), distances)})
			}
			slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
			ranked[q] = slices.Clone(candidates[:min(count, len(candidates))])
		}
	})
}

// shortlists returns a function that lists the people worth scoring for a query.
func (m *matcher) shortlists(ctx context.Context, queries matrix.F32) (func(query int) []int, error) {
	everyone := make([]int, len(m.members))
	for person := range everyone {
		everyone[person] = person
	}
	if len(everyone) <= manyPeople {
		return func(int) []int { return everyone }, nil
	}
	landmarks, owner := m.rows, m.owner
	if m.centres.Rows > 0 {
		landmarks, owner = m.centres, everyone
	}
	lists, err := neighbors.Query(ctx, landmarks, queries, shortlistDepth)
	return func(query int) []int {
		nearest, _ := lists.Row(query)
		people := make([]int, len(nearest))
		for i, landmark := range nearest {
			people[i] = owner[landmark]
		}
		slices.Sort(people)
		return slices.Compact(people)
	}, err
}
