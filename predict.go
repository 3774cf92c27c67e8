package facefold

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"path/filepath"
	"slices"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/photo"
)

// Predict scores the items of the inputs, a batch at a time. Photos get the model's encoder and crop.
//
// If the first input has all that the model needs, each further one is more items, and photos are
// named by their paths. Otherwise the inputs are views of the same items.
func (m *Model) Predict(ctx context.Context, inputs []string, options Options) iter.Seq2[*Scores, error] {
	options.Like = m.MadeFrom
	if photos := slices.DeleteFunc(slices.Clone(inputs), filenames.IsSidecar); len(photos) > 0 { // a shell's pattern brings them along
		inputs = photos
	}
	items := Stream(ctx, inputs, options)
	if len(inputs) > 1 && m.isServedBy(ctx, inputs[0], options) {
		items = options.noticed(inTurn(ctx, inputs, options))
	}
	return seq.Convert(items, func(items *Collection) (*Scores, error) { return m.PredictItems(ctx, items, true) })
}

func (m *Model) isServedBy(ctx context.Context, input string, options Options) bool {
	options.Notify = nil
	for batch, err := range read(ctx, []string{input}, options, 1) {
		return !errors.Is(err, ErrMismatch) && (err != nil || len(batch.Views) == len(m.Widths()))
	}
	return true
}

// inTurn yields the items of one input after those of another. Neighbouring photos share an encoder.
func inTurn(ctx context.Context, inputs []string, options Options) batches {
	return func(yield func(*Collection, error) bool) {
		parts, err := openInTurn(ctx, inputs, options)
		if err != nil {
			yield(nil, err)
			return
		}
		origins := map[string]string{}
		for _, part := range parts {
			prefix := ""
			for batch, err := range part.batches {
				if err == nil && batch.Paths == nil && batch.IDs[0] == "0" { // rows without names
					prefix = filepath.ToSlash(part.path) + "/"
				}
				for i := 0; err == nil && i < len(batch.IDs); i++ {
					if batch.IDs[i] = prefix + batch.IDs[i]; origins[batch.IDs[i]] != "" {
						err = fmt.Errorf("%s and %s both have an item %q: predict them one at a time", origins[batch.IDs[i]], part.path, batch.IDs[i])
					}
					origins[batch.IDs[i]] = part.path
				}
				if !yield(batch, err) || err != nil {
					return
				}
			}
		}
	}
}

func openInTurn(ctx context.Context, inputs []string, options Options) (parts []input, err error) {
	var waiting []photo.File
	seen := map[string]bool{}
	for i, name := range inputs {
		files, err := options.FindPhotos(ctx, name)
		isFeatures := errors.Is(err, errFeatures)
		if err != nil && !isFeatures {
			return nil, err
		}
		for _, file := range files {
			if whole, _ := filepath.Abs(file.Path); !seen[whole] { // a photo may be named twice, or with its folder
				file.ID, seen[whole] = path.Clean(filepath.ToSlash(file.Path)), true
				waiting = append(waiting, file)
			}
		}
		if waiting != nil && (isFeatures || i == len(inputs)-1) {
			embedder, err := openEmbedder(ctx, options)
			if err != nil {
				return nil, err
			}
			parts, waiting = append(parts, input{name, embedded(ctx, embedder, photo.WithoutTwins(waiting), photosInBatch)}), nil
		}
		if isFeatures {
			found, err := tableBatches(ctx, name, options, photosInBatch)
			if err != nil {
				return nil, err
			}
			parts = append(parts, input{name, found})
		}
	}
	return parts, nil
}

// Append adds a later batch of the same model's scores. It keeps no features.
func (s *Scores) Append(batch *Scores) {
	if s.Items == nil {
		s.Items, s.unrated = &Collection{Source: batch.Items.Source}, true
		s.Columns = seq.Map(batch.Columns, func(c ScoreColumn) ScoreColumn {
			c.Summary = c.Summary.WithEstimates(nil)
			return ScoreColumn{Column: c.Column}
		})
	}
	all, before := s.Items, len(s.Columns[0].Estimates)
	for _, at := range batch.Items.places() {
		row := at.row()
		if row >= 0 {
			row += before
		}
		all.IDs, all.Rows, all.Notes = append(all.IDs, at.id()), append(all.Rows, row), append(all.Notes, at.in.Notes[at.item])
		all.addPhotoOf(at)
	}
	if len(all.Paths) < len(all.IDs) { // some came from a feature file
		all.Paths, all.Boxes = nil, nil
	}
	for c, column := range batch.Columns {
		s.Columns[c].Estimates = append(s.Columns[c].Estimates, column.Estimates...)
		s.Columns[c].Summary = s.Columns[c].Summary.Plus(column.Summary)
	}
}
