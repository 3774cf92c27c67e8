package facefold

import (
	"cmp"
	"context"
	"math"
	"slices"

	"facefold/duplicates"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
	"facefold/table"
)

// DuplicatesRequest may give scores, which decide among equals.
type DuplicatesRequest struct {
	Scored
	Seed uint64
}

// Duplicates are the sets of items that show one picture.
type Duplicates struct {
	Items *library.Collection
	// Sets lists the items of each, the best first. An item without a duplicate is in none.
	Sets [][]int

	verdicts []string
}

// FindDuplicates finds copies, other sizes, small crops and bursts. The project's picks decide which to keep.
func FindDuplicates(ctx context.Context, lib *library.Library, r DuplicatesRequest) (*Duplicates, error) {
	items, scored, err := r.load(ctx, lib, true)
	if err != nil {
		return nil, err
	}
	found := &Duplicates{Items: items}
	if found.verdicts, err = verdictsOn(lib, items); err != nil {
		return nil, err
	}
	k, err := newKeepers(ctx, lib, items, scored, found.verdicts, r.Seed)
	if err != nil {
		return nil, err
	}
	sets, err := k.setsOf(ctx, items.Usable())
	if err != nil {
		return nil, err
	}
	sets = slices.DeleteFunc(sets, func(set []int) bool { return len(set) < 2 })
	_, same := seq.Group(seq.Map(sets, func(set []int) int { return set[0] }))
	found.Sets = seq.Map(same, func(places []int) []int { return sets[places[0]] })
	return found, nil
}

// verdictsOn returns each item's latest pick, or "".
func verdictsOn(lib *library.Library, items *library.Collection) ([]string, error) {
	picks, err := lib.Decided(items, project.Picks)
	return seq.Map(picks, latest), err
}

func latest(decisions []string) string {
	if len(decisions) == 0 {
		return ""
	}
	return decisions[len(decisions)-1]
}

// isKept tells whether an item is the best of its set, or one that a person picked.
func isKept(set []int, item int, verdicts []string) bool {
	return item == set[0] || verdicts[item] == project.Keep
}

// Spare lists the items that could go.
func (d *Duplicates) Spare() (items []int) {
	for _, set := range d.Sets {
		for _, item := range set {
			if !isKept(set, item, d.verdicts) || d.verdicts[item] == project.Reject {
				items = append(items, item)
			}
		}
	}
	return items
}

// Table has a row for each item that has a duplicate.
func (d *Duplicates) Table() table.Result {
	items, isSpare := slices.Concat(d.Sets...), seq.Set(d.Spare())
	numbers := []float64{}
	for s, set := range d.Sets {
		numbers = append(numbers, slices.Repeat([]float64{float64(s + 1)}, len(set))...)
	}
	return table.Result{Columns: []table.ResultColumn{
		table.IDs("id", seq.At(d.Items.IDs, items)),
		{Name: "set", Numbers: numbers, Kind: table.WholeNumbers},
		table.Booleans("keep", items, func(item int) bool { return !isSpare[item] }),
	}}
}

// keepers finds sets, and the item to keep of each, only where it is asked: both take reading photos.
type keepers struct {
	items    *library.Collection
	usable   []int
	finder   *duplicates.Finder
	scores   []float64 // the best of each item, or NaN
	verdicts []string
	// onlyScored keeps an item without a score only if its whole set has none.
	onlyScored bool
	ordered    map[int][]int // each set with the keeper first, by its first row
}

func newKeepers(
	ctx context.Context, lib *library.Library, items *library.Collection, scored []Pick, verdicts []string, seed uint64,
) (*keepers, error) {
	finder, err := lib.Duplicates(ctx, seed)
	return &keepers{
		items:    items,
		usable:   items.Usable(),
		finder:   finder,
		scores:   bestScores(len(items.IDs), scored),
		verdicts: verdicts,
		ordered:  map[int][]int{},
	}, err
}

// bestScores gives a photo the best of its faces' scores.
func bestScores(items int, scored []Pick) []float64 {
	best := slices.Repeat([]float64{math.NaN()}, items)
	for _, pick := range scored {
		if cmp.Less(best[pick.Item], pick.Score) {
			best[pick.Item] = pick.Score
		}
	}
	return best
}

// setsOf returns the set of each of some items that have features, with the one to keep first.
func (k *keepers) setsOf(ctx context.Context, items []int) ([][]int, error) {
	const photosAtOnce = 8 // each is decoded whole
	sets, err := k.finder.Sets(ctx, seq.At(k.items.Rows, items))
	if err != nil {
		return nil, err
	}
	var open [][]int
	for _, rows := range sets {
		if k.ordered[rows[0]] == nil {
			k.ordered[rows[0]] = seq.At(k.usable, rows)
			open = append(open, k.ordered[rows[0]])
		}
	}
	err = parallel.Try(ctx, len(open), len(open)/photosAtOnce+1, func(from, to int) error {
		for i := from; i < to && ctx.Err() == nil; i++ {
			k.putKeeperFirst(open[i])
		}
		return ctx.Err()
	})
	return seq.Map(sets, func(rows []int) []int { return k.ordered[rows[0]] }), err
}

func (k *keepers) putKeeperFirst(set []int) {
	rivals := seq.Filter(set, func(item int) bool { return !k.onlyScored || !math.IsNaN(k.scores[item]) })
	if len(rivals) == 0 {
		return
	}
	for _, verdict := range []string{project.Keep, ""} {
		if favoured := seq.Filter(rivals, func(item int) bool { return k.verdicts[item] == verdict }); len(favoured) > 0 {
			rivals = favoured
			break
		}
	}
	keeper := rivals[0]
	if len(rivals) > 1 {
		keeper = rivals[duplicates.Best(seq.IfAny(k.items.Paths, rivals), seq.At(k.scores, rivals))]
	}
	copy(set[1:], set[:slices.Index(set, keeper)])
	set[0] = keeper
}
