package library

import (
	"slices"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/photo"
	"facefold/ratings"
	"facefold/table"
)

// Matcher returns what finds these items by the names in a user's file.
func (c *Collection) Matcher() *ratings.Matcher {
	photos := ratings.Photos{Paths: c.Paths, Fingerprints: c.Fingerprints, Identify: photo.Fingerprint}
	if c.AreFaces() {
		photos.Boxes = c.Boxes
		photos.Orientations = c.Orientations
		photos.Reorient = photo.Reorient
	}
	return ratings.NewPhotoMatcher(c.IDs, photos)
}

// Find returns the item that a name refers to, as in a ratings file.
func (c *Collection) Find(name string) (int, error) {
	items, err := c.Matcher().Match([]string{name})
	if err != nil {
		return 0, err
	}
	return items[0], nil
}

// WithFaces adds, after the items, those of the ids that name a face in one of their photos.
// The result is only for matching names.
func (c *Collection) WithFaces(ids ...string) *Collection {
	ids = seq.Filter(ids, func(id string) bool { return filenames.PhotoOf(id) != id })
	if len(ids) == 0 || c.AreFaces() {
		return c
	}
	more := &Collection{IDs: slices.Clip(c.IDs), Paths: slices.Clip(c.Paths), Fingerprints: slices.Clip(c.Fingerprints)}
	places := seq.Places(c.IDs)
	for _, id := range ids {
		_, isKnown := places[id]
		at, isFace := places[filenames.PhotoOf(id)]
		if isKnown || !isFace {
			continue
		}
		places[id] = len(more.IDs)
		more.IDs = append(more.IDs, id)
		more.Paths = append(more.Paths, seq.IfAny(c.Paths, []int{at})...)
		more.Fingerprints = append(more.Fingerprints, seq.IfAny(c.Fingerprints, []int{at})...)
	}
	return more
}

// PhotoColumns tie the rows of a result to their pictures: by a face's box, and by the fingerprint.
// Items that came from features have neither.
func (c *Collection) PhotoColumns() (columns []table.ResultColumn) {
	if c.Boxes != nil && c.AreFaces() {
		columns = table.BoxColumns(c.Boxes)
		if c.Orientations != nil {
			columns = append(columns, table.OrientationColumn(c.Orientations))
		}
	}
	if c.Fingerprints != nil {
		columns = append(columns, table.ResultColumn{Name: "fingerprint", Text: c.Fingerprints})
	}
	return columns
}
