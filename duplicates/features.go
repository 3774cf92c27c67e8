package duplicates

import (
	"context"
	"slices"
	"time"

	"facefold/duplicates/compare"
	"facefold/internal/seq"
)

// featureJudge relates only the clear pairs.
type featureJudge struct {
	fingerprints []string
	// equalTo names, for a row whose features equal an earlier row's but for rounding, one such row.
	equalTo map[int]int
	pairs   map[[2]int]Pair // by [featureJudge.key]
}

func newFeatureJudge(pairs []Pair, fingerprints []string) *featureJudge {
	const rounding = 0.02 // as a ratio
	j := &featureJudge{fingerprints: fingerprints, equalTo: map[int]int{}, pairs: map[[2]int]Pair{}}
	for _, p := range pairs {
		if key := j.key(int(p.A), int(p.B)); p.Clear && p.Ratio < rounding && key[0] != key[1] {
			j.equalTo[key[1]] = key[0]
		}
	}
	for _, p := range pairs {
		if key := j.key(int(p.A), int(p.B)); p.Clear || !j.pairs[key].Clear {
			j.pairs[key] = p
		}
	}
	return j
}

// key has the first of each row's equals, ascending.
func (j *featureJudge) key(a, b int) [2]int {
	key := [2]int{a, b}
	for i := range key {
		for earlier, has := j.equalTo[key[i]]; has; earlier, has = j.equalTo[key[i]] {
			key[i] = earlier
		}
	}
	slices.Sort(key[:])
	return key
}

func (*featureJudge) propose(context.Context, []int, uint64) ([]Pair, error) { return nil, nil }

func (*featureJudge) scope(rows []int) []int { return rows }

// remember keeps nothing, since features are judged in no time.
func (*featureJudge) remember(_ string, compute func() ([]int, error)) ([]int, error) {
	return compute()
}

func (*featureJudge) related(_ context.Context, pairs []Pair) ([]bool, error) {
	return seq.Map(pairs, func(p Pair) bool { return p.Clear }), nil
}

func (j *featureJudge) verdict(a, b int) compare.Verdict {
	key := j.key(a, b)
	p, isKnown := j.pairs[key]
	switch {
	case key[0] == key[1] && (j.fingerprints == nil || j.fingerprints[a] == j.fingerprints[b]):
		return compare.Verdict{Relation: compare.Copies, Likeness: 1}
	case p.Clear:
		return compare.Verdict{Relation: compare.Alike, Likeness: p.likeness()}
	case isKnown:
		return compare.Verdict{Likeness: p.likeness()}
	}
	return compare.Verdict{}
}

// Features tell no times, layouts or faces.

func (*featureJudge) taken(int) time.Time                      { return time.Time{} }
func (*featureJudge) layout(_, _ int) float64                  { return 0 }
func (*featureJudge) kinshipByLayout(_, _ int) kinship         { return notKin }
func (*featureJudge) look(context.Context, []int) error        { return nil }
func (*featureJudge) lookAtFaces(context.Context, []int) error { return nil }
func (*featureJudge) lookAtEyes(context.Context, []int) error  { return nil }
func (*featureJudge) portrait(int) portrait                    { return portrait{} }
