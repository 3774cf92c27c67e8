package calibrate

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/preprocess"
)

// OwnRatings replace the regressor at the rated items, whose ratings also show what their features do not.
type OwnRatings struct {
	Means matrix.F64
	// Margins holds half the width of each interval, on the ratings' scale, or 0 for the regressor's.
	Margins []float64
	// Keys holds the first PCA scores of the items that can be known by them, ascending, and Rows their rows above.
	Keys matrix.F32
	Rows []int
	// The rows' items are not saved.
	items  []int
	byItem map[int]int
}

// NewOwnRatings takes a row for each of the listed items.
func NewOwnRatings(f preprocess.Features, items []int, means matrix.F64, margins []float64) *OwnRatings {
	o := &OwnRatings{Means: means, Margins: margins, items: items, byItem: seq.Places(items)}
	if !f.Discrete {
		keys := f.PCAScores.Gather(items).Columns(0, min(f.PCAScores.Cols, preprocess.LeadingColumns))
		o.Rows = seq.Order(len(items), func(a, b int) int { return cmp.Compare(keys.At(a, 0), keys.At(b, 0)) })
		o.Keys = keys.Gather(o.Rows)
	}
	return o
}

// with returns a copy that has rows for more items. o may be nil.
func (o *OwnRatings) with(f preprocess.Features, items []int, means matrix.F64, margins []float64) *OwnRatings {
	if o != nil {
		items, margins = slices.Concat(o.items, items), slices.Concat(o.Margins, margins)
		means = matrix.F64{Rows: len(items), Cols: means.Cols, Data: slices.Concat(o.Means.Data, means.Data)}
	}
	return NewOwnRatings(f, items, means, margins)
}

// Has tells whether an item of the collection has a row. A nil receiver has none.
func (o *OwnRatings) Has(item int) bool {
	if o == nil {
		return false
	}
	_, found := o.byItem[item]
	return found
}

// find returns the row of an item, or of the one that it is an exact copy of.
func (o *OwnRatings) find(f preprocess.Features, i int) (row int, found bool) {
	if o == nil {
		return 0, false
	} else if f.Items != nil {
		if row, found = o.byItem[f.Items[i]]; found {
			return row, true
		}
	}
	if o.Keys.Rows == 0 {
		return 0, false
	}
	// The margin is for rounding, which differs with the batch. With few columns, other items would fall within a wide one.
	key := f.PCAScores.Row(i)[:o.Keys.Cols]
	margin := []float32{1e-7, 1e-5, 1e-5, 1e-4}[min(len(key), 4)-1]
	at := sort.Search(o.Keys.Rows, func(at int) bool { return o.Keys.At(at, 0) >= key[0]-margin })
	for ; at < o.Keys.Rows && o.Keys.At(at, 0) <= key[0]+margin; at++ {
		if math.Sqrt(float64(linalg.SquaredDistance(key, o.Keys.Row(at)))) <= float64(margin) {
			return o.Rows[at], true
		}
	}
	return 0, false
}
