package facefold

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"facefold/evaluate"
	"facefold/internal/words"
	"facefold/score"
	"facefold/table"
)

// Protocol says how [Evaluate] splits the ratings.
type Protocol struct {
	evaluate.Protocol
	// TestLists are files of test items, one for each split. They fill Tests.
	TestLists []string
	// Subgroups fills By.
	Subgroups Labels
	// Model, unless nil, is measured on all the ratings, in place of any splits.
	Model *Model
}

// Evaluate measures methods on ratings that they have not seen.
func Evaluate(ctx context.Context, r Request, p Protocol) (report evaluate.Report, err error) {
	lists := make([][]string, len(p.TestLists))
	for i, path := range p.TestLists {
		if lists[i], err = table.ReadNames(path); err != nil {
			return report, err
		}
	}
	subgroups, err := p.Subgroups.open(r)
	if err != nil {
		return report, err
	}
	if p.Model != nil {
		r.Like = p.Model.MadeFrom
	}
	d, err := Open(ctx, r)
	if err != nil {
		return report, err
	}
	for i, names := range lists {
		rows, err := d.Items.rowsNamed(p.TestLists[i], names, r.Options)
		if err != nil {
			return report, err
		}
		p.Tests = append(p.Tests, rows)
	}
	if subgroups != nil {
		if p.By, err = subgroups.of(d.Items, r.Options); err != nil {
			return report, err
		}
	}
	ratings, err := d.screenedRatings(ctx)
	if err != nil {
		return report, err
	}
	if p.Model != nil {
		return evaluate.Model(ctx, p.Model.Model, d.Items.Views, ratings, p.By, r.Settings.Seed)
	}
	return evaluate.Scoring(ctx, d.Items.Views, ratings, d.settings, p.Protocol)
}

// screenedRatings leaves out the raters that a fit would, since their answers are no truth to test against.
func (d *Dataset) screenedRatings(ctx context.Context) ([]score.Ratings, error) {
	all := d.Ratings()
	isPanel := func(r score.Ratings) bool { return r.Rater == "" && len(r.RaterNames()) > 1 }
	if !slices.ContainsFunc(all, isPanel) || slices.Contains(d.settings.Without, score.Screening) {
		return all, nil
	}
	fits, err := d.Fits(ctx)
	if errors.Is(err, score.ErrTooFewRatings) { // a saved model can still be tested on them
		return all, nil
	}
	for c, fit := range fits {
		leftOut := fit.Summary().LeftOut
		d.options.notify(leftOut, "Left out %s, for answers that are random, constant or reversed:",
			words.Count(len(leftOut), "rater"))
		all[c] = all[c].Without(leftOut...)
	}
	return all, err
}

// EvaluationTable has a column for each metric's mean, one for its standard deviation, and two for any interval.
func EvaluationTable(report evaluate.Report) table.Result {
	type result = evaluate.Result
	columns := []table.ResultColumn{
		table.Texts("column", report.Results, func(r result) string { return r.Column }),
		table.Texts("method", report.Results, func(r result) string { return string(r.Method) }),
		table.Texts("subgroup", report.Results, func(r result) string { return r.Subgroup }),
		table.Numbers("rated", report.Results, func(r result) float64 { return float64(r.Rated) }),
		table.Numbers("splits", report.Results, func(r result) float64 { return float64(r.Splits) }),
	}
	for _, metric := range report.Measured() {
		columns = append(columns,
			table.Numbers(string(metric), report.Results, func(r result) float64 { return r.Of(metric).Mean }),
			table.Numbers(string(metric)+"_sd", report.Results, func(r result) float64 { return r.Of(metric).SD }))
	}
	columns = append(columns, table.Numbers("items", report.Results, func(r result) float64 { return float64(r.Items) }))
	for _, metric := range report.Measured() {
		if slices.ContainsFunc(report.Results, func(r result) bool { return r.Of(metric).Low != nil }) {
			columns = append(columns,
				table.Numbers(string(metric)+"_low", report.Results, func(r result) float64 { return *cmp.Or(r.Of(metric).Low, new(math.NaN())) }),
				table.Numbers(string(metric)+"_high", report.Results, func(r result) float64 { return *cmp.Or(r.Of(metric).High, new(math.NaN())) }))
		}
	}
	return table.Result{Columns: columns}
}

// EvaluateIdentification measures rules on photos of known people.
func EvaluateIdentification(ctx context.Context, known KnownPeople, protocol evaluate.IdentificationProtocol) ([]evaluate.IdentificationResult, error) {
	photos, _, err := known.load(ctx)
	if err != nil {
		return nil, err
	}
	return evaluate.Identification(ctx, photos.Views, photos.People, protocol)
}

// IdentificationTable has a row for each result.
func IdentificationTable(results []evaluate.IdentificationResult) table.Result {
	type result = evaluate.IdentificationResult
	return table.Result{Columns: []table.ResultColumn{
		table.Texts("rule", results, func(r result) string { return string(r.Rule) }),
		table.Numbers("people", results, func(r result) float64 { return float64(r.People) }),
		table.Numbers("enrolled", results, func(r result) float64 { return float64(r.Enrolled) }),
		table.Numbers("unseen", results, func(r result) float64 { return r.Unseen }),
		table.Numbers("all", results, func(r result) float64 { return r.All }),
		table.Numbers("strangers_named", results, func(r result) float64 { return *cmp.Or(r.StrangersNamed, new(math.NaN())) }),
	}}
}
