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
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// Audit is a review of one column of ratings.
type Audit struct {
	score.Audit
	ids   []string
	files []*ratings.Records
	rated ratedColumn
}

// Audit ranks the ratings of a column by how unlike they are to what the rest predict.
func (d *Dataset) Audit(ctx context.Context, column int) (*Audit, error) {
	if d.favourites != nil {
		return nil, errOnlyFavourites
	}
	fits, err := d.Fits(ctx)
	if err != nil {
		return nil, err
	}
	a := &Audit{ids: d.Items.IDs, files: d.files, rated: d.columns[column]}
	if rater := a.rated.Rater; rater != "" { // the findings count that rater's records only
		isTheirs := func(record int) bool { return a.rated.Raters[record] == rater }
		a.rated.origins = seq.IfAny(a.rated.origins, seq.Where(len(a.rated.Raters), isTheirs))
	}
	if a.Audit, err = fits[column].Audit(ctx); err != nil {
		return nil, err
	}
	a.countByItem(d.Items.Usable())
	return a, nil
}

// countByItem puts items in place of the rows of the views.
func (a *Audit) countByItem(itemOf []int) {
	renumber := func(truth score.Truth) score.Truth {
		truth.Item = itemOf[truth.Item]
		return truth
	}
	for i := range a.Findings {
		finding := &a.Findings[i]
		finding.Item = itemOf[finding.Item]
		finding.Similar = seq.Map(finding.Similar, renumber)
	}
	for i, conflict := range a.Conflicts {
		a.Conflicts[i] = seq.Map(conflict, renumber)
	}
}

// Audits is the review of several columns.
type Audits []*Audit

// AuditAll audits every column.
func (d *Dataset) AuditAll(ctx context.Context) (all Audits, err error) {
	all = make(Audits, len(d.columns))
	for column := 0; column < len(all) && err == nil; column++ {
		all[column], err = d.Audit(ctx, column)
	}
	return all, err
}

// Name is that of the column.
func (a *Audit) Name() string { return a.rated.Name }

// Suspects returns the findings that are probably wrong.
func (a *Audit) Suspects() []score.Finding {
	return seq.Filter(a.Findings, func(f score.Finding) bool { return f.Suspect })
}

// WriteCorrected writes a copy of the ratings file, with the expected value or class in
// place of each suspect. It keeps to whole numbers if the ratings do.
func (all Audits) WriteCorrected(path string) error {
	var corrections []ratings.Correction
	for _, a := range all {
		if len(a.files) != 1 || a.rated.Levels != nil {
			return errors.New("only one file of scores or classes can be corrected")
		}
		corrections = append(corrections, a.corrections()...)
	}
	return all[0].files[0].WriteCorrected(path, corrections)
}

func (a *Audit) corrections() []ratings.Correction {
	round := func(float64) float64 { return 0 } // classes have no value
	if a.rated.Classes == nil {
		round = roundingLike(a.rated.Values)
	}
	return seq.Map(a.Suspects(), func(f score.Finding) ratings.Correction {
		from := a.rated.origins[f.Record]
		return ratings.Correction{
			Record: int(from.record),
			Column: int(from.column),
			Value:  round(f.Expected),
			Class:  f.ExpectedClass,
		}
	})
}

// roundingLike returns a function that keeps a number within some values, and about as precise as they are.
func roundingLike(values []float64) func(float64) float64 {
	low, high, step := slices.Min(values), slices.Max(values), 1.0
	if slices.ContainsFunc(values, func(value float64) bool { return value != math.Round(value) }) {
		step = math.Pow(10, math.Floor(math.Log10(high-low))-3)
	}
	return func(value float64) float64 { return min(max(math.Round(value/step)/(1/step), low), high) }
}

// auditRow is a finding, and the audit that it is from.
type auditRow struct {
	score.Finding
	audit *Audit
}

func (r auditRow) origin() origin { return r.audit.rated.origins[r.Record] }

// Table has a row for each finding, the most surprising first. With several columns, `trait` says which.
func (all Audits) Table() table.Result {
	var rows []auditRow
	for _, a := range all {
		rows = append(rows, seq.Map(a.Findings, func(f score.Finding) auditRow { return auditRow{f, a} })...)
	}
	slices.SortStableFunc(rows, func(a, b auditRow) int { return cmp.Compare(b.Surprise, a.Surprise) })
	columns := []table.ResultColumn{
		table.IDs("id", seq.Map(rows, func(r auditRow) string { return r.audit.ids[r.Item] })),
		table.Numbers("rating", rows, func(r auditRow) float64 { return r.Rating }),
		table.Numbers("expected", rows, func(r auditRow) float64 { return r.Expected }),
		table.Numbers("surprise", rows, func(r auditRow) float64 { return r.Surprise }),
	}
	if slices.ContainsFunc(all, func(a *Audit) bool { return a.rated.Classes != nil }) {
		columns[1] = table.Texts(
			"rating",
			rows,
			func(r auditRow) string { return cmp.Or(r.Class, table.SpellScore(r.Rating)) },
		)
		columns[2] = table.Texts(
			"expected",
			rows,
			func(r auditRow) string { return cmp.Or(r.ExpectedClass, table.SpellScore(r.Expected)) },
		)
	}
	files := len(all[0].files)
	if files > 0 {
		columns = append(columns, table.Counts("row", rows, func(r auditRow) int { return r.origin().line() }))
	}
	if files > 1 {
		columns = append(columns, table.Texts("source", rows, func(r auditRow) string { return r.origin().file.Path }))
	}
	columns = append(columns, table.Texts("similar", rows, func(r auditRow) string { return r.audit.List(r.Similar) }))
	if slices.ContainsFunc(all, func(a *Audit) bool { return a.rated.Raters != nil }) {
		columns = append(columns, table.Texts("rater", rows, func(r auditRow) string { return r.Rater }))
	}
	columns = append(
		columns,
		table.Booleans("suspect", rows, func(r auditRow) bool { return r.Suspect }),
	)
	if len(all) > 1 {
		columns = append(columns, table.Texts("trait", rows, func(r auditRow) string { return r.audit.Name() }))
	}
	return table.Result{Columns: columns}
}

// List names some rated items, each with its rating.
func (a *Audit) List(truths []score.Truth) string {
	return strings.Join(seq.Map(truths, func(t score.Truth) string {
		return fmt.Sprintf("%s (%s)", a.ids[t.Item], cmp.Or(t.Class, fmt.Sprintf("%.4g", t.Value)))
	}), "; ")
}
