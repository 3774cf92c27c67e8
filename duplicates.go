package facefold

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"facefold/duplicates"
	"facefold/encoder"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/table"
)

// Duplicates are the sets of items that show one picture.
type Duplicates struct {
	Items *Collection
	// Sets lists the items of each, the one to keep first. An item without a duplicate is in none.
	Sets [][]int
}

// FindDuplicates finds copies, other sizes, small crops and bursts. Scores, if there is a table of them, decide among equals.
func FindDuplicates(ctx context.Context, input Scored, seed uint64) (*Duplicates, error) {
	items, scored, err := input.load(ctx, true)
	if err != nil {
		return nil, err
	}
	k, err := newKeepers(ctx, items, scored, input.Options, seed)
	if err != nil {
		return nil, err
	}
	sets, err := k.setsOf(ctx, items.Usable())
	sets = slices.DeleteFunc(sets, func(set []int) bool { return len(set) < 2 })
	_, same := seq.Group(seq.Map(sets, func(set []int) int { return set[0] }))
	return &Duplicates{items, seq.Map(same, func(places []int) []int { return sets[places[0]] })}, err
}

// Table has a row for each item that has a duplicate.
func (d *Duplicates) Table() table.Result {
	id, number, keep := table.ResultColumn{Name: "id"}, table.ResultColumn{Name: "set", Numbers: []float64{}}, table.ResultColumn{Name: "keep"}
	for s, set := range d.Sets {
		for place, item := range set {
			id.Text, number.Numbers, keep.Text = append(id.Text, d.Items.IDs[item]), append(number.Numbers, float64(s+1)), append(keep.Text, strconv.FormatBool(place == 0))
		}
	}
	return table.Result{Columns: []table.ResultColumn{id, number, keep}}
}

// keepers finds sets, and the item to keep of each, only where it is asked: both take reading photos.
type keepers struct {
	items  *Collection
	usable []int
	finder *duplicates.Finder
	scores []float64 // the best of each item, or NaN
	// onlyScored keeps an item without a score only if its whole set has none.
	onlyScored bool
	ordered    map[int][]int // each set with the keeper first, by its first row
}

func newKeepers(ctx context.Context, items *Collection, scored []Pick, options Options, seed uint64) (k *keepers, err error) {
	k = &keepers{items: items, usable: items.Usable(), scores: bestScores(len(items.IDs), scored), ordered: map[int][]int{}}
	var thumbnails duplicates.Thumbnails
	if items.Paths != nil {
		if items.areFaces() {
			return nil, errors.New("duplicates are whole photos: leave out Settings.Crop face, and any encoder of faces")
		}
		thumbnails = func(ctx context.Context, rows []int) ([][]float32, error) {
			return encoder.Thumbnails(ctx, seq.At(items.Paths, seq.At(k.usable, rows)), options.Report)
		}
	}
	candidates, err := duplicates.Candidates(ctx, items.Views, seed)
	k.finder = duplicates.NewFinder(candidates, thumbnails)
	return k, err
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
	keeper := rivals[0]
	if len(rivals) > 1 {
		keeper = rivals[duplicates.Best(seq.IfAny(k.items.Paths, rivals), seq.At(k.scores, rivals))]
	}
	copy(set[1:], set[:slices.Index(set, keeper)])
	set[0] = keeper
}
