package facefold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/score"
	"facefold/table"
)

// Audit is a review of one column of ratings. Its items are rows of the views.
type Audit struct {
	score.Audit
	ids   []string
	files []*table.Ratings
	rated ratedColumn
}

// Audit ranks the ratings of a column by how unlike they are to what the rest predict.
func (d *Dataset) Audit(ctx context.Context, column int) (*Audit, error) {
	fits, err := d.Fits(ctx)
	if err != nil {
		return nil, err
	}
	a := &Audit{ids: d.Items.RowIDs(), files: d.files, rated: d.columns[column]}
	if rater := a.rated.Rater; rater != "" { // the findings count that rater's records only
		a.rated.origins = seq.IfAny(a.rated.origins, seq.Where(len(a.rated.Raters), func(record int) bool { return a.rated.Raters[record] == rater }))
	}
	a.Audit, err = fits[column].Audit(ctx)
	return a, err
}

// Suspects returns the findings that are probably wrong.
func (a *Audit) Suspects() []score.Finding {
	return seq.Filter(a.Findings, func(f score.Finding) bool { return f.Suspect })
}

// WriteCorrected writes a copy of the ratings file, with the expected value in
// place of each suspect. It keeps to whole numbers if the ratings do.
func (a *Audit) WriteCorrected(path string) error {
	values, step := a.rated.Values, 1.0
	if len(a.files) != 1 || values == nil {
		return errors.New("only one file of plain scores can be corrected")
	}
	low, high := slices.Min(values), slices.Max(values)
	if slices.ContainsFunc(values, func(value float64) bool { return value != math.Round(value) }) {
		step = math.Pow(10, math.Floor(math.Log10(high-low))-3)
	}
	return a.files[0].WriteCorrected(path, seq.Map(a.Suspects(), func(f score.Finding) table.Correction {
		from := a.rated.origins[f.Record]
		return table.Correction{Record: int(from.record), Column: int(from.column), Value: min(max(math.Round(f.Expected/step)/(1/step), low), high)}
	}))
}

// Table has a row for each finding.
func (a *Audit) Table() table.Result {
	columns := []table.ResultColumn{
		table.Texts("id", a.Findings, func(f score.Finding) string { return a.ids[f.Item] }),
		table.Numbers("rating", a.Findings, func(f score.Finding) float64 { return f.Rating }),
		table.Numbers("expected", a.Findings, func(f score.Finding) float64 { return f.Expected }),
		table.Numbers("surprise", a.Findings, func(f score.Finding) float64 { return f.Surprise }),
	}
	if a.rated.Classes != nil {
		columns[1] = table.Texts("rating", a.Findings, func(f score.Finding) string { return f.Class })
		columns[2] = table.Texts("expected", a.Findings, func(f score.Finding) string { return f.ExpectedClass })
	}
	from := func(f score.Finding) origin { return a.rated.origins[f.Record] }
	if len(a.files) > 0 {
		columns = append(columns, table.Numbers("row", a.Findings, func(f score.Finding) float64 { return float64(from(f).file.Rows[from(f).record]) }))
	}
	if len(a.files) > 1 {
		columns = append(columns, table.Texts("source", a.Findings, func(f score.Finding) string { return from(f).file.Path }))
	}
	columns = append(columns, table.Texts("similar", a.Findings, func(f score.Finding) string { return a.List(f.Similar) }))
	if a.rated.Raters != nil {
		columns = append(columns, table.Texts("rater", a.Findings, func(f score.Finding) string { return f.Rater }))
	}
	return table.Result{Columns: columns}
}

// List names some rated items, each with its rating.
func (a *Audit) List(truths []score.Truth) string {
	return strings.Join(seq.Map(truths, func(t score.Truth) string {
		return fmt.Sprintf("%s (%s)", a.ids[t.Item], cmp.Or(t.Class, fmt.Sprintf("%.4g", t.Value)))
	}), "; ")
}
