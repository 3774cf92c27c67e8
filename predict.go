package facefold

import (
	"context"
	"iter"

	"facefold/internal/seq"
	"facefold/library"
	"facefold/score"
)

// photosInBatch bounds the memory of the jobs that treat each item by itself.
const photosInBatch = 256

// PredictRequest says how to score new items.
type PredictRequest struct {
	Model *Model
	// WithoutIntervals is faster after thousands of ratings.
	WithoutIntervals bool
}

// Predict scores a library's items, a batch at a time. Photos get the model's encoder and crop,
// and features that are unlike the model's are refused.
func Predict(ctx context.Context, lib *library.Library, r PredictRequest) iter.Seq2[*Scores, error] {
	predict := r.Model.PredictAll
	if r.WithoutIntervals {
		predict = r.Model.PredictScores
	}
	batches := lib.Like(r.Model.MadeFrom).Stream(ctx, photosInBatch)
	return seq.Convert(batches, func(items *library.Collection) (_ *Scores, err error) {
		columns := r.Model.Columns()
		estimates := make([][]score.Estimate, len(columns))
		if len(items.Views) > 0 {
			if estimates, err = predict(ctx, items.Views); err != nil {
				return nil, err
			}
		}
		scores := &Scores{Items: items, options: lib.Options(), unrated: true}
		for c, column := range columns {
			scores.Columns = append(scores.Columns, newScoreColumn(items, column, estimates[c]))
		}
		return scores, nil
	})
}

// Append adds a later batch of the same model's scores. It keeps no features.
func (s *Scores) Append(batch *Scores) {
	if s.Items == nil {
		s.Items, s.unrated = &library.Collection{Source: batch.Items.Source}, true
		s.Columns = seq.Map(batch.Columns, func(c ScoreColumn) ScoreColumn {
			c.Summary = c.Summary.WithEstimates(nil)
			return ScoreColumn{Column: c.Column}
		})
	}
	s.Items.Append(batch.Items)
	for c, column := range batch.Columns {
		s.Columns[c].Estimates = append(s.Columns[c].Estimates, column.Estimates...)
		s.Columns[c].Summary = s.Columns[c].Summary.Plus(column.Summary)
	}
}
