package facefold

import (
	"context"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/score"
)

// Version is the release. The newest heading of CHANGELOG.md has the same number.
const Version = "0.3.0"

// Summary is what a paper needs to report a fit. It leads with the first column of ratings.
type Summary struct {
	score.Summary
	// Columns has all of them, if there are several.
	Columns []score.Summary `json:"columns,omitempty"`
	Version string          `json:"version"`
	// Encoder is nil for features that were made elsewhere.
	Encoder  *encoder.Settings `json:"encoder"`
	Features string            `json:"features"`
	Seed     uint64            `json:"seed"`
	// Described is set if words named the ends of the scale.
	Described bool `json:"described,omitzero"`
	// Unusable counts the items that have no features.
	Unusable int `json:"unusable"`
	// Portraits is set if SigLIP 2 takes most of the photos for portraits.
	Portraits bool `json:"-"`

	procedures map[string]string
}

// Summary describes the fits. Its count of the items outside the promise is exact after [Dataset.Score].
func (d *Dataset) Summary(ctx context.Context) (Summary, error) {
	fits, err := d.Fits(ctx)
	if err != nil {
		return Summary{}, err
	}
	columns := seq.Map(fits, (*score.Fit).Summary)
	if d.scores != nil {
		columns = seq.Map(d.scores.Columns, func(c ScoreColumn) score.Summary { return c.Summary })
	}
	s := Summary{
		Summary: columns[0], Version: Version, Encoder: d.Items.Source.Encoder(), Features: d.Items.Source.String(),
		Seed: d.settings.Seed, Described: d.settings.Axes != nil, Unusable: len(d.Items.IDs) - len(d.Items.Usable()),
		procedures: d.Procedures,
	}
	if len(fits) > 1 {
		s.Columns = columns
	}
	if view, describer := d.Items.Source.Describer(); view >= 0 {
		s.Portraits, err = encoder.ArePortraits(describer, d.Items.Views[view].X)
	}
	return s, err
}

// All returns the summary of each column.
func (s Summary) All() []score.Summary {
	if s.Columns == nil {
		return []score.Summary{s.Summary}
	}
	return s.Columns
}
