package evaluate

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"facefold/internal/seq"
	"facefold/score"
)

// split lists the items whose ratings a method sees, and those it is judged on.
type split struct{ train, test []int }

// splitter cuts the rated items, and never through a group.
type splitter struct {
	groups [][]score.Truth
	random *rand.Rand
}

func newSplitter(truths []score.Truth, groupOf []int, seed uint64) splitter {
	_, members := seq.Group(seq.Map(truths, func(truth score.Truth) int { return groupOf[truth.Item] }))
	return splitter{seq.Map(members, func(at []int) []score.Truth { return seq.At(truths, at) }), rand.New(rand.NewPCG(seed, 1))}
}

func (s splitter) shuffled() [][]score.Truth {
	groups := slices.Clone(s.groups)
	s.random.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	return groups
}

// ordered returns the groups by the class or the rating of their first item, ties in random order.
func (s splitter) ordered() [][]score.Truth {
	groups := s.shuffled()
	slices.SortStableFunc(groups, func(a, b []score.Truth) int {
		return cmp.Or(cmp.Compare(a[0].Class, b[0].Class), cmp.Compare(a[0].Value, b[0].Value))
	})
	return groups
}

func itemsOf(groups ...[]score.Truth) []int {
	return seq.Distinct(seq.Map(slices.Concat(groups...), func(truth score.Truth) int { return truth.Item }))
}

// folds deals each run of count groups, in order of rating, to the folds at random.
func (s splitter) folds(count int) ([]split, error) {
	if count < 2 {
		return nil, fmt.Errorf("it takes at least 2 folds, not %d", count)
	} else if count > len(s.groups) {
		const format = "%d folds need as many separate rated items or groups, and there are %d: ask for fewer folds"
		return nil, fmt.Errorf(format, count, len(s.groups))
	}
	dealt := make([][][]score.Truth, count)
	for run := range slices.Chunk(s.ordered(), count) {
		for i, fold := range s.random.Perm(count)[:len(run)] {
			dealt[fold] = append(dealt[fold], run[i])
		}
	}
	return seq.Tabulate(count, func(fold int) split {
		return split{itemsOf(slices.Concat(slices.Concat(dealt[:fold], dealt[fold+1:])...)...), itemsOf(dealt[fold]...)}
	}), nil
}

// draw trains on count items and tests on the groups that it left untouched.
// A stratified draw starts from one group in each equal stretch of the ordered items.
func (s splitter) draw(count int, stratified bool) (split, error) {
	groups, total := s.shuffled(), len(itemsOf(s.groups...))
	// Taking no more of a group than is usual keeps a small draw as wide as was asked.
	usual := max((total+len(groups)/2)/len(groups), 1)
	if stratified && count < total {
		var groupOf []int // each item's, named by its first
		for _, group := range s.ordered() {
			groupOf = append(groupOf, slices.Repeat([]int{group[0].Item}, len(group))...)
		}
		stretches, ahead := (count+usual-1)/usual, map[int]int{}
		for stretch := range stretches {
			from, to := stretch*total/stretches, (stretch+1)*total/stretches
			ahead[groupOf[from+s.random.IntN(to-from)]] = 1
		}
		slices.SortStableFunc(groups, func(a, b []score.Truth) int { return ahead[b[0].Item] - ahead[a[0].Item] })
	}
	if 2*count > len(groups)*usual {
		usual = total
	}
	var train []score.Truth
	for ; len(train) < count && len(groups) > 0; groups = groups[1:] {
		train = append(train, groups[0][:min(count-len(train), len(groups[0]), usual)]...)
	}
	if len(groups) == 0 {
		return split{}, fmt.Errorf("training on %d of the %d rated items leaves none to test on", count, total)
	}
	return split{itemsOf(train), itemsOf(groups...)}, nil
}

// given tests on the listed items, and trains on the groups that hold none of them.
func (s splitter) given(test []int) (cut split, withheld int) {
	listed := seq.Set(test)
	for _, group := range s.groups {
		items := itemsOf(group)
		tested := seq.Filter(items, func(item int) bool { return listed[item] })
		if len(tested) == 0 {
			cut.train = append(cut.train, items...)
		} else {
			cut.test, withheld = append(cut.test, tested...), withheld+len(items)-len(tested)
		}
	}
	slices.Sort(cut.train)
	slices.Sort(cut.test)
	return cut, withheld
}
