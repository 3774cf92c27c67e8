package session

import (
	"fmt"
	"slices"
	"sync/atomic"

	"facefold"
	"facefold/encoder"
	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/photo"
	"facefold/table"
)

// ledger is the ratings file, by id. The ids of the faces in a group photo are not known at the start, so it takes new ones.
type ledger struct {
	request facefold.Request
	path    string
	items   *facefold.Collection
	editor  *table.Editor
	// hasRatings is set once the file must be readable as ratings. Until then it may be absent, or a bare list of names.
	hasRatings atomic.Bool
}

// openLedger also returns the rater's ratings by id. It refuses one off the scale, or new ratings would be on another.
func openLedger(r facefold.Request, files []photo.File) (*ledger, map[string][]float64, error) {
	l := &ledger{request: r, path: r.Ratings[0], items: facefold.Unembedded(files)}
	if err := atomicfile.CheckWritable(l.path); err != nil {
		return nil, nil, err
	}
	if r.Photos.Crop == encoder.CropFace {
		if earlier, err := table.ReadRatings(l.path, r.Reading); err == nil { // the editor reports what is wrong
			l.addFaces(earlier.Names...)
		}
	}
	if err := l.open(); err != nil {
		return nil, nil, err
	}
	ratings, err := l.editor.Ratings()
	given, scale := map[string][]float64{}, r.Settings.Scale
	for _, rating := range ratings {
		id := l.items.IDs[rating.Item]
		if scale.Clamp(rating.Value) != rating.Value {
			return nil, nil, fmt.Errorf("%s: %s is rated %g, outside the scale %g,%g: give the scale with Settings.Scale MIN,MAX", l.path, id, rating.Value, scale.Min, scale.Max)
		}
		given[id] = append(given[id], rating.Value)
	}
	l.hasRatings.Store(len(given) > 0)
	return l, given, err
}

// addFaces adds the ids that are new, and name a face in one of the photos.
func (l *ledger) addFaces(ids ...string) {
	for _, id := range seq.Distinct(ids) {
		if at := slices.Index(l.items.IDs, filenames.PhotoOf(id)); at >= 0 && !slices.Contains(l.items.IDs, id) {
			l.items.IDs, l.items.Paths = append(l.items.IDs, id), append(l.items.Paths, l.items.Paths[at])
		}
	}
}

func (l *ledger) open() (err error) {
	l.editor, err = table.NewEditor(l.path, l.request.Reading, l.request.Rater, l.items.Matcher())
	return err
}

func (l *ledger) save(id string, values []float64) error {
	if !slices.Contains(l.items.IDs, id) {
		l.addFaces(id)
		if err := l.open(); err != nil {
			return err
		}
	}
	err := l.editor.Set(slices.Index(l.items.IDs, id), values)
	l.hasRatings.CompareAndSwap(false, err == nil)
	return err
}

// read returns the file as it is now, since other raters may add to it, or none while there is nothing to read.
func (l *ledger) read(items *table.Matcher) ([]*table.Ratings, error) {
	var ratings *table.Ratings
	file, err := table.OpenRatings(l.path, l.request.Reading)
	if err == nil {
		ratings, err = file.Read(items)
	}
	if err == nil {
		return []*table.Ratings{ratings}, nil
	} else if !l.hasRatings.Load() {
		err = nil
	}
	return nil, err
}
