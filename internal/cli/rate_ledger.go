package cli

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"facefold/encoder"
	"facefold/internal/atomicfile"
	"facefold/photo"
	"facefold/table"
)

// ledger is the ratings file as the rating page uses it: by id. The ids of
// the faces in a group photo are not known at the start, so it takes new ones.
type ledger struct {
	flags  *scoringFlags
	ids    []string
	editor *table.Editor
	// hasRatings is set once the file must be readable as ratings. Until then it may be absent, or a bare list of names.
	hasRatings atomic.Bool
}

func openLedger(f *scoringFlags, files []photo.File) (*ledger, error) {
	if err := atomicfile.CheckWritable(f.ratings); err != nil {
		return nil, err
	}
	l := &ledger{flags: f}
	var ids []string
	if f.in.Photos.Crop == encoder.CropFace {
		if earlier, err := table.ReadRatings(f.ratings, f.reading); err == nil { // the editor reports what is wrong
			ids = slices.DeleteFunc(earlier.Names, func(name string) bool { return !strings.Contains(name, "#") })
		}
	}
	for _, file := range files {
		ids = append(ids, file.ID)
	}
	slices.Sort(ids)
	return l, l.open(slices.Compact(ids))
}

func (l *ledger) open(ids []string) error {
	editor, err := table.NewEditor(l.flags.ratings, l.flags.reading, l.flags.rater, ids)
	if err == nil {
		l.ids, l.editor = ids, editor
	}
	return err
}

// given returns the rater's ratings by id. It refuses one off the scale, or new ratings would be on another.
func (l *ledger) given() (map[string][]float64, error) {
	ratings, err := l.editor.Ratings()
	given, scale := map[string][]float64{}, &l.flags.scale
	for _, rating := range ratings {
		id := l.ids[rating.Item]
		if rating.Value < scale.low || rating.Value > scale.high {
			return nil, fmt.Errorf("%s: %s is rated %g, outside the scale %v: give the scale with --scale MIN,MAX", l.flags.ratings, id, rating.Value, scale)
		}
		given[id] = append(given[id], rating.Value)
	}
	l.hasRatings.Store(len(given) > 0)
	return given, err
}

func (l *ledger) save(id string, values []float64) error {
	item := slices.Index(l.ids, id)
	if item < 0 {
		item = len(l.ids)
		if err := l.open(append(l.ids, id)); err != nil {
			return err
		}
	}
	err := l.editor.Set(item, values)
	l.hasRatings.CompareAndSwap(false, err == nil)
	return err
}
