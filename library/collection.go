package library

import (
	"image"
	"slices"
	"strconv"
	"strings"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/photo"
)

// Collection is a list of items and their features. Each list that is not nil
// has an entry for each item. An item whose photo could not be used
// keeps its place, with a note and no features.
type Collection struct {
	IDs []string
	// Rows gives each item's row in the views, or -1. The rows are in the items' order.
	Rows []int
	// Notes says what is wrong with each item, or holds "".
	Notes []string
	// Paths gives each item's photo, as [photo.Read] takes it. It is nil unless all the items have photos.
	Paths []string
	// Fingerprints tell the photos apart, whatever their names. One that cannot be read has "".
	Fingerprints []string
	// Boxes gives each item's face in its upright photo, or is empty for a whole photo.
	Boxes []image.Rectangle
	// Orientations gives the Exif orientation that each box is for, or 0 if that is unknown.
	Orientations []int
	// FaceScores gives the detector's confidence in each item's face, or 0 if that is unknown.
	FaceScores []float32
	// Views has a row for each item that has features. If none has, there may be no views.
	Views  []matrix.View
	Source Source

	origins  []photo.Origin
	numbered bool   // the ids only count the rows
	digest   []byte // unless nil, it stands for the features
}

// NewCollection returns the items of some views, whose ids count their rows from 0. The source may be empty.
func NewCollection(views []matrix.View, source Source) *Collection {
	rows := 0
	if len(views) > 0 {
		rows = views[0].X.Rows
	}
	views = slices.Clone(views)
	markAuxiliary(views)
	return &Collection{
		IDs:      numberedIDs(rows),
		Rows:     seq.UpTo(rows),
		Notes:    make([]string, rows),
		Views:    views,
		Source:   source,
		numbered: true,
	}
}

func numberedIDs(count int) []string { return seq.Tabulate(count, strconv.Itoa) }

// Usable returns, for each row of the views, the position of its item in IDs.
func (c *Collection) Usable() []int {
	return seq.Where(len(c.Rows), func(item int) bool { return c.Rows[item] >= 0 })
}

// RowIDs returns the id of each row of the views.
func (c *Collection) RowIDs() []string { return seq.At(c.IDs, c.Usable()) }

// AreFaces tells whether the items are faces that were cut from photos.
func (c *Collection) AreFaces() bool {
	made := c.Source.Encoder()
	return made != nil && made.Crop == encoder.CropFace
}

// Merge returns the items of batches from one source as one collection, sorted by id.
func Merge(batches ...*Collection) *Collection {
	var items []place
	for _, batch := range batches {
		items = append(items, batch.places()...)
	}
	slices.SortFunc(items, func(a, b place) int { return strings.Compare(a.id(), b.id()) })
	return collect(items)
}

// collect returns items from one source as one collection, in their order.
func collect(items []place) *Collection {
	var usable []place
	merged := &Collection{numbered: items[0].in.numbered}
	for _, at := range items {
		row := -1
		if at.row() >= 0 {
			row = len(usable)
			usable = append(usable, at)
		}
		merged.add(at, row)
	}
	merged.dropPartialLists()
	merged.Views, merged.Source = items[0].in.Views, items[0].in.Source
	if len(usable) > 0 {
		merged.Views, merged.Source = gatherViews(usable), usable[0].in.Source
	}
	return merged
}

// Append adds the items of a batch, without their features.
func (c *Collection) Append(batch *Collection) {
	rowsBefore := 0
	for item := len(c.Rows) - 1; item >= 0 && rowsBefore == 0; item-- {
		rowsBefore = c.Rows[item] + 1
	}
	for _, at := range batch.places() {
		row := at.row()
		if row >= 0 {
			row += rowsBefore
		}
		c.add(at, row)
	}
	c.dropPartialLists()
}

func (c *Collection) add(at place, row int) {
	c.IDs = append(c.IDs, at.id())
	c.Rows = append(c.Rows, row)
	c.Notes = append(c.Notes, at.in.Notes[at.item])
	c.addPhotoOf(at, len(c.IDs)-1)
}

// addPhotoOf extends each list that has come as far as the item, and no further.
func (c *Collection) addPhotoOf(at place, item int) {
	if at.in.Paths != nil && len(c.Paths) == item {
		c.Paths = append(c.Paths, at.in.Paths[at.item])
	}
	if at.in.origins != nil && len(c.origins) == item {
		c.origins = append(c.origins, at.in.origins[at.item])
	}
	if at.in.Fingerprints != nil && len(c.Fingerprints) == item {
		c.Fingerprints = append(c.Fingerprints, at.in.Fingerprints[at.item])
	}
	if at.in.Boxes != nil && len(c.Boxes) == item {
		c.Boxes = append(c.Boxes, at.in.Boxes[at.item])
	}
	if at.in.Orientations != nil && len(c.Orientations) == item {
		c.Orientations = append(c.Orientations, at.in.Orientations[at.item])
	}
	if at.in.FaceScores != nil && len(c.FaceScores) == item {
		c.FaceScores = append(c.FaceScores, at.in.FaceScores[at.item])
	}
}

// dropPartialLists removes what only some of the items had, since the others came from a feature file.
func (c *Collection) dropPartialLists() {
	if len(c.Paths) < len(c.IDs) {
		c.Paths = nil
	}
	if len(c.origins) < len(c.IDs) {
		c.origins = nil
	}
	if len(c.Fingerprints) < len(c.IDs) {
		c.Fingerprints = nil
	}
	if len(c.Boxes) < len(c.IDs) {
		c.Boxes = nil
	}
	if len(c.Orientations) < len(c.IDs) {
		c.Orientations = nil
	}
	if len(c.FaceScores) < len(c.IDs) {
		c.FaceScores = nil
	}
}

// place is one item of one collection.
type place struct {
	in   *Collection
	item int
}

func (p place) id() string { return p.in.IDs[p.item] }
func (p place) row() int   { return p.in.Rows[p.item] }

func (c *Collection) places() []place {
	return seq.Tabulate(len(c.IDs), func(item int) place { return place{c, item} })
}

// gatherViews returns the features of one or more items, which all have some, from one source.
func gatherViews(items []place) []matrix.View {
	first := items[0].in
	if slices.Equal(items, first.places()) {
		return first.Views
	}
	views := make([]matrix.View, len(first.Views))
	for v, like := range first.Views {
		if slices.ContainsFunc(items, func(p place) bool { return p.in.Views[v].Origin != nil }) {
			exact := matrix.New[float64](len(items), like.X.Cols) // the batches' origins may differ
			for i, p := range items {
				p.in.Views[v].ReadRow(p.row(), exact.Row(i))
			}
			views[v] = matrix.NewView(like.Name, exact)
			views[v].Auxiliary = like.Auxiliary
			continue
		}
		views[v] = matrix.View{Name: like.Name, X: matrix.New[float32](len(items), like.X.Cols), Auxiliary: like.Auxiliary}
		for i, p := range items {
			copy(views[v].X.Row(i), p.in.Views[v].X.Row(p.row()))
		}
	}
	return views
}
