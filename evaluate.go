package facefold

import (
	"context"
	"errors"
	"math"
	"slices"

	"facefold/evaluate"
	"facefold/internal/words"
	"facefold/library"
	"facefold/score"
	"facefold/table"
)

// EvaluateRequest gives ratings, and says how [Evaluate] splits them.
type EvaluateRequest struct {
	LearnRequest
	Protocol evaluate.Protocol
	// TestLists name the test items, one list for each split. They fill Protocol.Tests.
	TestLists []table.Source
	// Subgroups fills Protocol.By.
	Subgroups Labels
	// Model, unless nil, is measured on all the ratings, in place of any splits.
	Model *Model
}

// Evaluation is the outcome of [Evaluate].
type Evaluation struct{ evaluate.Report }

// Evaluate measures methods on ratings that they have not seen.
func Evaluate(ctx context.Context, lib *library.Library, r EvaluateRequest) (e Evaluation, err error) {
	lists := make([][]string, len(r.TestLists))
	for i, source := range r.TestLists {
		if lists[i], err = table.ReadNames(source); err != nil {
			return e, err
		}
	}
	if r.LearnRequest, err = r.withTables(ctx, lib); err != nil {
		return e, err
	}
	subgroups, err := r.Subgroups.open(r.LearnRequest)
	if err != nil {
		return e, err
	}
	if r.Model != nil {
		lib = lib.Like(r.Model.MadeFrom)
	}
	d, err := Learn(ctx, lib, r.LearnRequest)
	if err != nil {
		return e, err
	}
	for i, names := range lists {
		rows, err := rowsNamed(d.Items, r.TestLists[i].Content().Name, names, d.notify)
		if err != nil {
			return e, err
		}
		r.Protocol.Tests = append(r.Protocol.Tests, rows)
	}
	if subgroups != nil {
		if r.Protocol.By, err = subgroups.of(ctx, d.Items, d.notify); err != nil {
			return e, err
		}
	}
	e.Report, err = d.evaluate(ctx, r)
	return e, err
}

func (d *Dataset) evaluate(ctx context.Context, r EvaluateRequest) (evaluate.Report, error) {
	ratings, err := d.screenedRatings(ctx)
	if err != nil {
		return evaluate.Report{}, err
	}
	if r.Model != nil {
		return evaluate.Model(ctx, r.Model.Model, d.Items.Views, ratings, r.Protocol.By, r.Settings.Seed)
	}
	if d.favourites != nil {
		return evaluate.Report{}, errOnlyFavourites
	}
	return evaluate.Scoring(ctx, d.Items.Views, ratings, d.settings, r.Protocol)
}

// screenedRatings leaves out the raters that a fit would, since their answers are no truth to test against.
func (d *Dataset) screenedRatings(ctx context.Context) ([]score.Ratings, error) {
	all := d.ratingsByRow()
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
		d.notify.List(leftOut, "Left out %s, for answers that are random, constant or reversed:",
			words.Count(len(leftOut), "rater"))
		all[c] = all[c].Without(leftOut...)
	}
	return all, err
}

// Table has a column for each metric's mean, one for its standard deviation, and two for any interval.
func (e Evaluation) Table() table.Result {
	report := e.Report
	type result = evaluate.Result
	columns := []table.ResultColumn{
		table.Texts("column", report.Results, func(r result) string { return r.Column }),
		table.Texts("method", report.Results, func(r result) string { return string(r.Method) }),
		table.Texts("subgroup", report.Results, func(r result) string { return r.Subgroup }),
		table.Counts("rated", report.Results, func(r result) int { return r.Rated }),
		table.Counts("splits", report.Results, func(r result) int { return r.Splits }),
	}
	for _, metric := range report.Measured() {
		columns = append(columns,
			table.Numbers(string(metric), report.Results, func(r result) float64 { return r.Of(metric).Mean }),
			table.Numbers(string(metric)+"_sd", report.Results, func(r result) float64 { return r.Of(metric).SD }))
	}
	columns = append(columns, table.Counts("items", report.Results, func(r result) int { return r.Items }))
	for _, metric := range report.Measured() {
		if slices.ContainsFunc(report.Results, func(r result) bool { return r.Of(metric).Low != nil }) {
			columns = append(columns,
				table.Numbers(string(metric)+"_low", report.Results, func(r result) float64 { return orNaN(r.Of(metric).Low) }),
				table.Numbers(string(metric)+"_high", report.Results, func(r result) float64 { return orNaN(r.Of(metric).High) }))
		}
	}
	return table.Result{Columns: columns}
}

// IdentificationRequest says whom the items show, and how [EvaluateIdentification] splits them.
type IdentificationRequest struct {
	KnownPeople
	Protocol evaluate.IdentificationProtocol
}

// IdentificationResults is the outcome of [EvaluateIdentification].
type IdentificationResults []evaluate.IdentificationResult

// EvaluateIdentification measures rules on photos of known people.
func EvaluateIdentification(
	ctx context.Context, lib *library.Library, r IdentificationRequest,
) (IdentificationResults, error) {
	photos, _, err := r.load(ctx, lib)
	if err != nil {
		return nil, err
	}
	return evaluate.Identification(ctx, photos.Views, photos.People, r.Protocol)
}

// Table has a row for each result.
func (results IdentificationResults) Table() table.Result {
	type result = evaluate.IdentificationResult
	return table.Result{Columns: []table.ResultColumn{
		table.Texts("rule", results, func(r result) string { return string(r.Rule) }),
		table.Counts("people", results, func(r result) int { return r.People }),
		table.Counts("enrolled", results, func(r result) int { return r.Enrolled }),
		table.Numbers("unseen", results, func(r result) float64 { return r.Unseen }),
		table.Numbers("all", results, func(r result) float64 { return r.All }),
		table.Numbers("strangers_named", results, func(r result) float64 { return orNaN(r.StrangersNamed) }),
	}}
}

func orNaN(value *float64) float64 {
	if value == nil {
		return math.NaN()
	}
	return *value
}
