package session

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"facefold"
	"facefold/encoder"
	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/photo"
	"facefold/table"
)

// ledger is the ratings file, by id. The ids of the faces in a group photo are not known at the start, so it takes new ones.
type ledger struct {
	request facefold.Request
	ids     []string
	editor  *table.Editor
	// hasRatings is set once the file must be readable as ratings. Until then it may be absent, or a bare list of names.
	hasRatings atomic.Bool
}

// openLedger also returns the rater's ratings by id. It refuses one off the scale, or new ratings would be on another.
func openLedger(r facefold.Request, files []photo.File) (*ledger, map[string][]float64, error) {
	if err := atomicfile.CheckWritable(r.Ratings); err != nil {
		return nil, nil, err
	}
	l, ids := &ledger{request: r}, seq.Map(files, func(file photo.File) string { return file.ID })
	if r.Photos.Crop == encoder.CropFace {
		if earlier, err := table.ReadRatings(r.Ratings, r.Reading); err == nil { // the editor reports what is wrong
			ids = append(ids, seq.Filter(earlier.Names, func(name string) bool { return encoder.PhotoOf(name) != name })...)
		}
	}
	if err := l.open(seq.Distinct(ids)); err != nil {
		return nil, nil, err
	}
	ratings, err := l.editor.Ratings()
	given, scale := map[string][]float64{}, r.Settings.Scale
	for _, rating := range ratings {
		id := l.ids[rating.Item]
		if scale.Clamp(rating.Value) != rating.Value {
			return nil, nil, fmt.Errorf("%s: %s is rated %g, outside the scale %g,%g: give the scale with Settings.Scale MIN,MAX", r.Ratings, id, rating.Value, scale.Min, scale.Max)
		}
		given[id] = append(given[id], rating.Value)
	}
	l.hasRatings.Store(len(given) > 0)
	return l, given, err
}

func (l *ledger) open(ids []string) error {
	editor, err := table.NewEditor(l.request.Ratings, l.request.Reading, l.request.Rater, ids)
	if err == nil {
		l.ids, l.editor = ids, editor
	}
	return err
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

// read returns the file as it is now, since other raters may add to it, and this rater's name as it spells it, or "".
func (l *ledger) read() (*table.Ratings, string, error) {
	file, err := table.ReadRatings(l.request.Ratings, l.request.Reading)
	if err != nil && l.hasRatings.Load() {
		return nil, "", err
	} else if err != nil {
		return nil, "", nil //nolint:nilerr // there is nothing to read yet
	}
	for _, name := range file.Raters {
		if strings.EqualFold(name, strings.TrimSpace(l.request.Rater)) {
			return file, name, nil
		}
	}
	return file, "", nil
}
