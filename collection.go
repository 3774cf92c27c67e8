package facefold

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/table"
)

// Collection is a list of items and their features. IDs, Rows, Notes, Paths
// and Boxes have an entry for each item. An item whose photo could not be used
// keeps its place, with a note and no features.
type Collection struct {
	IDs []string
	// Rows gives each item's row in the views, or -1. The rows are in the items' order.
	Rows []int
	// Notes says what is wrong with each item, or holds "".
	Notes []string
	// Paths gives each item's photo on disk. It is nil if no input was photos on disk.
	Paths []string
	// Boxes gives each item's face in its upright photo, or is empty for a whole photo. It is nil if no input was photos.
	Boxes []image.Rectangle
	// Views has a row for each item that has features. If none has, there may be no views.
	Views  []matrix.View
	Source Source
}

// NewCollection returns the items of some views, whose ids count their rows from 0. The source may be empty.
func NewCollection(views []matrix.View, source Source) *Collection {
	rows := 0
	if len(views) > 0 {
		rows = views[0].X.Rows
	}
	return &Collection{IDs: seq.Tabulate(rows, strconv.Itoa), Rows: seq.UpTo(rows), Notes: make([]string, rows), Views: views, Source: source}
}

// Usable returns, for each row of the views, the position of its item in IDs.
func (c *Collection) Usable() []int {
	return seq.Where(len(c.Rows), func(item int) bool { return c.Rows[item] >= 0 })
}

// RowIDs returns the id of each row of the views.
func (c *Collection) RowIDs() []string { return seq.At(c.IDs, c.Usable()) }

func (c *Collection) areFaces() bool {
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
	merged := &Collection{}
	for _, at := range items {
		row := -1
		if at.row() >= 0 {
			row, usable = len(usable), append(usable, at)
		}
		merged.IDs, merged.Rows, merged.Notes = append(merged.IDs, at.id()), append(merged.Rows, row), append(merged.Notes, at.in.Notes[at.item])
		merged.addPhotoOf(at)
	}
	if len(merged.Paths) < len(items) {
		merged.Paths = nil
	}
	if len(usable) > 0 {
		merged.Views, merged.Source = gatherViews(usable), usable[0].in.Source
	}
	return merged
}

func (c *Collection) addPhotoOf(at place) {
	if at.in.Paths != nil {
		c.Paths = append(c.Paths, at.in.Paths[at.item])
	}
	if at.in.Boxes != nil {
		c.Boxes = append(c.Boxes, at.in.Boxes[at.item])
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
			continue
		}
		views[v] = matrix.View{Name: like.Name, X: matrix.New[float32](len(items), like.X.Cols)}
		for i, p := range items {
			copy(views[v].X.Row(i), p.in.Views[v].X.Row(p.row()))
		}
	}
	return views
}

func featureBatches(ctx context.Context, path string, options Options, size int) batches {
	if like := options.Like; like != nil && len(like.Views) == 1 {
		options.Features.Only = like.Views[0].Header
	}
	features := table.StreamFeatures(ctx, path, options.Features)
	if size == everything {
		features = func(yield func(*table.Features, error) bool) { yield(table.ReadFeatures(ctx, path, options.Features)) }
	}
	warn := options.Report.Warn
	return seq.Convert(features, func(f *table.Features) (*Collection, error) {
		if warn != nil && len(f.Ignored) > 0 {
			warn(fmt.Sprintf("%s: not taken as features: %s", path, table.List(f.Ignored)))
			warn = nil
		}
		return fromFeatures(path, f)
	})
}

// fromFeatures takes over the features' memory, and closes the gaps where items have none.
func fromFeatures(path string, f *table.Features) (*Collection, error) {
	var made *encoder.Settings
	if f.Encoder != "" {
		if err := json.Unmarshal([]byte(f.Encoder), &made); err != nil {
			return nil, fmt.Errorf("%s: its record of the encoder is damaged (%w): run facefold embed again", path, err)
		}
	}
	c := &Collection{IDs: f.IDs, Notes: f.Notes, Rows: make([]int, len(f.IDs))}
	kept := 0
	for item, missing := range f.Missing {
		if c.Rows[item] = -1; missing {
			continue
		}
		for v := 0; v < len(f.Views) && kept < item; v++ {
			copy(f.Views[v].X.Row(kept), f.Views[v].X.Row(item))
		}
		c.Rows[item] = kept
		kept++
	}
	if kept == 0 {
		return c, nil
	}
	for _, view := range f.Views {
		view.X = view.X.Slice(0, kept)
		if made == nil && len(f.Views) == 1 && view.Name == "features" { // what table calls a view without a name
			view.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		}
		c.Views = append(c.Views, view)
	}
	if c.Source = sourceOf(c.Views, made); made == nil {
		c.Source.Views[0].Header = f.Columns
	}
	return c, nil
}

// Features returns the collection as [table.WriteFeatures] takes it. If it
// came from one folder of photos, the file loads with the same [Source].
func (c *Collection) Features() *table.Features {
	f := &table.Features{IDs: c.IDs, Notes: c.Notes, Missing: seq.Map(c.Rows, func(row int) bool { return row < 0 })}
	if made := c.Source.Encoder(); made != nil {
		record, _ := json.Marshal(made) // strings and finite numbers
		f.Encoder = string(record)
	}
	for _, view := range c.Views {
		if dense := view.X; dense.Rows < len(c.IDs) {
			view.X = matrix.New[float32](len(c.IDs), dense.Cols)
			for row, item := range c.Usable() {
				copy(view.X.Row(item), dense.Row(row))
			}
		}
		f.Views = append(f.Views, view)
	}
	return f
}
