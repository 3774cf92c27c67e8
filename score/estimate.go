package score

import (
	"context"
	"fmt"

	"facefold/internal/memory"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/preprocess"
)

// Estimate is what a fit or a model says about one item.
type Estimate struct {
	// Score is the expected rating, and [Low, High] holds 90% of the ratings
	// that such items get. A ranking from a description alone has NaN for both ends.
	// For classes, Score is the probability of Class, and there is no interval.
	Score, Low, High float64
	Class            string
	// Probabilities follow the classes, or the levels of a distribution.
	Probabilities []float64
	// Note is one of the constants below, or empty.
	Note string
}

// The notes.
const (
	NoteUnlike       = "unlike any rated item"
	NoteCutOff       = "no rating reaches it through the graph"
	NoteUncalibrated = "uncalibrated: a ranking from the description alone"
)

var notes = [...]string{calibrate.Novel: NoteUnlike, calibrate.Unreached: NoteCutOff, calibrate.Uncalibrated: NoteUncalibrated}

// Estimates returns an estimate for every item, rated or not.
func (f *Fit) Estimates(ctx context.Context) ([]Estimate, error) {
	return f.EstimatesOf(ctx, f.items.collection.Items)
}

// EstimatesOf returns the estimates of the listed items.
func (f *Fit) EstimatesOf(ctx context.Context, items []int) ([]Estimate, error) {
	return estimate(ctx, f.predictor, f.items.collection.Features, items, f.shift, true)
}

func estimate(ctx context.Context, p calibrate.Predictor, features preprocess.Features, at []int, shift []float64, intervals bool) ([]Estimate, error) {
	outputs := p.Regressor.Weights.Rows
	if err := memory.Check(fmt.Sprintf("%d estimates of %d numbers", len(at), outputs), 2*8*float64(len(at))*float64(outputs)); err != nil {
		return nil, err
	}
	estimates := make([]Estimate, len(at))
	return estimates, features.InBatches(ctx, at, func(from int, batch preprocess.Features) error {
		some, err := p.Predict(ctx, batch, shift, intervals)
		for i, e := range some {
			estimates[from+i] = Estimate{e.Score, e.Low, e.High, e.Class, e.Probabilities, notes[e.Support]}
		}
		return err
	})
}
