package evaluate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score"
)

// Model measures a saved model on new ratings, with a 95% interval for each metric.
// It leaves out the items that the model learned from. by, unless nil, names each item's subgroup.
func Model(ctx context.Context, model *score.Model, views []matrix.View, columns []score.Ratings, by []string, seed uint64) (report Report, err error) {
	all := model.Columns()
	columns = seq.Map(columns, func(r score.Ratings) score.Ratings { return inModelsSpelling(r, all) })
	s := &scoring{Protocol: Protocol{By: by}, columns: columns}
	if _, err := s.readTruths(views[0].X.Rows); err != nil {
		return report, err
	}
	rated := slices.Sorted(maps.Keys(s.rated))
	known, err := model.Knows(ctx, matrix.GatherViews(views, rated))
	if err != nil {
		return report, err
	}
	test := seq.At(rated, seq.Where(len(rated), func(i int) bool { return !known[i] }))
	if report.Learned = len(rated) - len(test); len(test) == 0 {
		return report, errors.New("the model learned from all these items, so they cannot test it: rate some others")
	}
	estimates, err := model.PredictAll(ctx, matrix.GatherViews(views, test))
	if err != nil {
		return report, err
	}
	for c, ratings := range columns {
		at := slices.IndexFunc(all, func(m score.Column) bool {
			return len(all)+len(columns) == 2 || strings.EqualFold(m.Summary.Name, ratings.Name)
		})
		if at < 0 {
			return report, fmt.Errorf("the model has no column %q, only %q", ratings.Name, seq.Map(all, func(m score.Column) string { return m.Summary.Name }))
		}
		column := all[at]
		if (column.Classes == nil) != (ratings.Classes == nil) {
			return report, errors.New("of the model and the ratings, one has classes and the other has scores")
		}
		if unknown := seq.Filter(s.classes[c], func(class string) bool { return !slices.Contains(column.Classes, class) }); len(unknown) > 0 {
			const format = "the model knows the classes %.200s, and not %.200s: " +
				"spell them alike, or leave those rows out with Layout.Where"
			return report, fmt.Errorf(format, strings.Join(column.Classes, ", "), strings.Join(unknown, ", "))
		}
		s.classes[c] = column.Classes
		if column.Summary.IsRanking() || column.Summary.OnlyCompares() {
			ratings = score.Ratings{Name: ratings.Name, Rankings: append([][]int{}, ratings.Rankings...)} // such scores have no scale, only an order
		}
		outcomes := s.outcomes(c, test, predicted{estimates[at], column})
		for _, subgroup := range slices.Sorted(maps.Keys(outcomes)) {
			metrics := pooled([][]outcome{outcomes[subgroup]}, ratings, seed)
			report.Results = append(report.Results, Result{ratings.Name, column.Summary.Method, column.Summary.Rated, subgroup, 1, len(outcomes[subgroup]), metrics})
		}
	}
	return report, nil
}

// inModelsSpelling gives each class the letter case that the model has for it.
func inModelsSpelling(r score.Ratings, columns []score.Column) score.Ratings {
	known := slices.Concat(seq.Map(columns, func(c score.Column) []string { return c.Classes })...)
	if r.Classes == nil {
		return r
	}
	places, classes := seq.Index(r.Classes)
	for k, class := range classes {
		if at := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, class) }); at >= 0 && !slices.Contains(known, class) {
			classes[k] = known[at]
		}
	}
	r.Classes = seq.At(classes, places)
	return r
}
