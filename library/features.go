package library

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/matrix"
	"facefold/table"
)

func (l *Library) featureBatches(ctx context.Context, in Input, size int) batches {
	path, options := in.Path, l.options
	if like := l.like; like != nil && len(like.Views) == 1 {
		options.Features.Only = like.Views[0].Header
	}
	features := table.StreamFeatures(ctx, path, options.Features)
	if in.Frame != nil {
		features = func(yield func(*table.Features, error) bool) { yield(in.Frame.Features(path, options.Features)) }
	} else if size == everything {
		features = func(yield func(*table.Features, error) bool) { yield(table.ReadFeatures(ctx, path, options.Features)) }
	}
	warn := options.Report.Warn
	return seq.Convert(features, func(f *table.Features) (*Collection, error) {
		if warn != nil && len(f.Ignored) > 0 {
			warn(fmt.Sprintf("%s: not taken as features: %s", path, words.Some(f.Ignored)))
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
	c := &Collection{IDs: f.IDs, Notes: f.Notes, Rows: make([]int, len(f.IDs)), numbered: f.Numbered}
	if made != nil { // in another program's file, the word means something else
		c.Fingerprints = f.Fingerprints
	}
	kept := c.closeGaps(f)
	if kept == 0 {
		return c, nil
	}
	isNameless := made == nil && len(f.Views) == 1 && f.Views[0].Name == "features" // table's name for such a view
	for _, view := range f.Views {
		view.X = view.X.Slice(0, kept)
		if isNameless {
			view.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		}
		c.Views = append(c.Views, view)
	}
	markAuxiliary(c.Views)
	c.Source = sourceOf(c.Views, made)
	if made == nil {
		c.Source.Views[0].Header, c.Source.Views[0].afterFile = f.Columns, isNameless
	}
	return c, nil
}

// closeGaps moves up the rows of the items that have features, and returns their number.
func (c *Collection) closeGaps(f *table.Features) (kept int) {
	for item, missing := range f.Missing {
		c.Rows[item] = -1
		if missing {
			continue
		}
		for v := 0; v < len(f.Views) && kept < item; v++ {
			copy(f.Views[v].X.Row(kept), f.Views[v].X.Row(item))
		}
		c.Rows[item] = kept
		kept++
	}
	return kept
}

// Features returns the collection as [table.WriteFeatures] takes it. If it
// came from one folder of photos, the file loads with the same [Source].
func (c *Collection) Features() *table.Features {
	f := &table.Features{IDs: c.IDs, Notes: c.Notes, Fingerprints: c.Fingerprints}
	f.Missing = seq.Map(c.Rows, func(row int) bool { return row < 0 })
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
