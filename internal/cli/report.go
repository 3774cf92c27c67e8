package cli

import (
	"context"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/internal/web"
	"facefold/score"
	"facefold/table"
)

// reportedColumn returns the first column of the ratings that holds scores.
func (j *job) reportedColumn() (int, error) {
	at := slices.IndexFunc(j.columns, func(c column) bool { return c.Classes == nil })
	if at < 0 {
		return 0, usageErrorf("--report shows scores, and %s holds only classes", j.file.Path)
	}
	return at, nil
}

// writeReport writes --report, from the fits and the table that they gave.
func (j *job) writeReport(ctx context.Context, path string, inputs []string, items *score.Items, fits []*score.Fit, result table.Result) error {
	at, err := j.reportedColumn()
	if err != nil {
		return err
	}
	fit, prefix, title := fits[at], "", inputsTitle(inputs)
	if len(fits) > 1 {
		prefix, title = fit.Summary().Name+"_", title+": "+fit.Summary().Name
	}
	report := web.Report{
		Title: title, Summary: fit.Summary().Sentences(), Items: j.collection, Map: items.Map(),
		Estimates: shownEstimates(result, prefix), Ratings: resultColumn(result, prefix+"rating").Numbers,
		HeldOut: slices.Repeat([]float64{math.NaN()}, len(j.collection.IDs)),
	}
	itemOf := j.collection.Usable()
	for _, prediction := range fit.HeldOut() {
		report.Ratings[itemOf[prediction.Item]], report.HeldOut[itemOf[prediction.Item]] = prediction.Value, prediction.Score
	}
	if report.Curve, err = learningCurve(ctx, fit); err != nil {
		return err
	}
	if fit.Summary().Accuracy != nil && j.columns[at].Rankings == nil {
		audit, err := fit.Audit(ctx)
		if err != nil {
			return err
		}
		report.Audited = true
		for _, finding := range audit.Findings {
			if finding.Suspect {
				report.Suspects = append(report.Suspects, web.Suspect{Item: itemOf[finding.Item], Rating: finding.Rating, Expected: finding.Expected})
			}
		}
	}
	return atomicfile.Write(path, func(w io.Writer) error { return report.Write(ctx, w) })
}

// inputsTitle names the inputs without their folders, since a report is made to be passed on.
func inputsTitle(inputs []string) string {
	names := make([]string, len(inputs))
	for i, input := range inputs {
		if whole, err := filepath.Abs(input); err == nil {
			input = whole
		}
		names[i] = filepath.Base(input)
	}
	return strings.Join(names, ", ")
}

func resultColumn(result table.Result, name string) table.ResultColumn {
	return result.Columns[slices.IndexFunc(result.Columns, func(c table.ResultColumn) bool { return c.Name == name })]
}

// shownEstimates takes the estimates from the table, so that pages show just what it holds.
func shownEstimates(result table.Result, prefix string) []web.Estimate {
	scores, low, high := resultColumn(result, prefix+"score").Numbers, resultColumn(result, prefix+"low").Numbers, resultColumn(result, prefix+"high").Numbers
	estimates := make([]web.Estimate, len(scores))
	for i, note := range resultColumn(result, prefix+"note").Text {
		estimates[i] = web.Estimate{Score: scores[i], Low: low[i], High: high[i], Note: note}
	}
	return estimates
}

func learningCurve(ctx context.Context, fit *score.Fit) (curve []web.CurvePoint, err error) {
	points, err := fit.LearningCurve(ctx)
	for _, point := range points {
		curve = append(curve, web.CurvePoint{Ratings: point.Ratings, Correlation: point.PC})
	}
	return curve, err
}
