package tasks

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/words"
)

// Audit asks which ratings are probably wrong.
type Audit struct {
	Learning
	// Corrected is the file for a corrected copy of the ratings.
	Corrected string
}

// Audit lists every rating with what the others predict for it.
func (r *Runner) Audit(ctx context.Context, t Audit) error {
	if err := t.NeedRatings(); err != nil {
		return err
	}
	plan := t.plan(outputs.Audit)
	plan.Files = append(plan.Files, outputs.File{Flag: "--corrected", Path: t.Corrected, Sort: outputs.Corrected})
	return r.learn(ctx, t.Learning, plan, func(data *facefold.Dataset) error { return r.audit(ctx, t, data) })
}

func (r *Runner) audit(ctx context.Context, t Audit, data *facefold.Dataset) error {
	if t.Corrected != "" && (data.Ratings()[0].Levels != nil || len(t.Learn.Ratings)+len(t.Learn.Tables) > 1) {
		names := cmp.Or(strings.Join(t.Learn.Ratings, ", "), "this")
		return Misusef("--corrected takes one file of scores or classes, which %s is not", names)
	}
	audits, err := data.AuditAll(ctx)
	if err != nil {
		return err
	}
	if err := r.save(t.Corrected, audits.WriteCorrected); err != nil {
		return err
	}
	if err := r.writeTable(t.Common, audits.Table()); err != nil {
		return err
	}
	r.saySummaries(ctx, data)
	for _, audit := range audits {
		r.Listener.Say(ofColumn(audit.Name(), len(audits), auditLines(audit)...))
	}
	return nil
}

func auditLines(audit *facefold.Audit) []string {
	lines := []string{
		fmt.Sprintf("Probably wrong: %d of %s.", len(audit.Suspects()), words.Count(len(audit.Findings), "rating")),
	}
	for _, conflict := range audit.Conflicts {
		lines = append(lines, "Duplicates rated differently: "+audit.List(conflict))
	}
	for _, rater := range audit.Raters {
		if !rater.Outlier {
			continue
		}
		const format = "Rater %s disagrees with the rest: a correlation of %.2f over %s, where %.2f is usual."
		ratings := words.Count(rater.Ratings, "rating")
		usual := audit.Raters[len(audit.Raters)/2].Correlation
		lines = append(lines, fmt.Sprintf(format, rater.Rater, rater.Correlation, ratings, usual))
	}
	return lines
}
