package tasks

import (
	"context"
	"slices"
	"strings"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/library"
)

// Learning is what every task has that learns from ratings.
type Learning struct {
	Common
	Learn facefold.LearnRequest
}

func (t Learning) hasRatings() bool {
	return t.Learn.Ratings != nil || t.Learn.Tables != nil || len(t.projects()) > 0
}

// NeedRatings refuses a task that has nothing to learn from.
func (t Learning) NeedRatings() error {
	if !t.hasRatings() {
		return t.missing("--ratings FILE")
	}
	return nil
}

// needRatingsOrWords is [Learning.NeedRatings] for a task that can start from a description.
func (t Learning) needRatingsOrWords() error {
	if t.Learn.Describe == nil && !t.hasRatings() {
		return t.missing(`--ratings FILE or --describe "HIGH" "LOW"`)
	}
	return nil
}

func (t Learning) plan(sort outputs.Sort, alsoRead ...string) outputs.Plan {
	return t.Common.plan(sort, slices.Concat(t.Learn.Ratings, alsoRead, []string{t.Learn.Groups.From})...)
}

// learn is [Runner.carryOut] for work on the items and their ratings.
func (r *Runner) learn(ctx context.Context, t Learning, plan outputs.Plan, work func(*facefold.Dataset) error) error {
	if err := t.Learn.Check(t.Options); err != nil {
		return Misuse{err}
	}
	return r.carryOut(ctx, t.Common, plan, func(lib *library.Library) error {
		data, err := facefold.Learn(ctx, lib, t.Learn)
		if err != nil {
			return err
		}
		return work(data)
	})
}

// saySummaries says nothing if the ratings were too few to fit.
func (r *Runner) saySummaries(ctx context.Context, data *facefold.Dataset) {
	all, err := data.Summary(ctx)
	if err != nil {
		return
	}
	for _, summary := range all.All() {
		r.warnIf(summary.IsDoubtful(), ofColumn(summary.Name, len(all.Columns), summary.Sentences()...))
	}
	r.Fitted = &all
}

// ofColumn joins some lines, under a column's name if there are several columns.
func ofColumn(name string, columns int, lines ...string) string {
	if columns > 1 {
		return name + ":\n  " + strings.Join(lines, "\n  ")
	}
	return strings.Join(lines, "\n")
}
