package cli

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"facefold/score"
	"facefold/table"
)

func (a *app) auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit INPUT... --ratings FILE",
		Short: "Find the ratings that are probably wrong",
		Long: `List every rating with what the others predict for it, the most surprising first.

surprise is the size of the miss in standard deviations; above 3, a rating is
probably wrong. Duplicates that were rated differently, and raters who disagree
with the rest, go to standard error. The ratings file is never changed.`,
		Example: `  facefold audit photos --ratings ratings.csv -o suspects.csv
  facefold audit photos --ratings ratings.csv --corrected corrected.csv`,
		Args: needArgs,
	}
	var output, corrected string
	tableFlag(cmd, &output)
	outputFlag(cmd, &corrected, "corrected", "write a copy of the ratings, with the expected value in place of each suspect", table.CheckResultPath)
	f := addScoringFlags(cmd)
	_ = cmd.MarkFlagRequired("ratings") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.audit(cmd.Context(), args, f, output, corrected)
	}
	return cmd
}

func (a *app) audit(ctx context.Context, inputs []string, f *scoringFlags, output, corrected string) error {
	j, err := a.loadJob(ctx, inputs, f)
	if err != nil {
		return err
	}
	c := j.columns[0]
	if len(j.columns) > 1 {
		return usageErrorf("audit takes one column at a time: choose it with --column")
	} else if corrected != "" && c.Values == nil {
		return usageErrorf("--corrected takes plain scores, and %s holds none", f.ratings)
	}
	_, fits, err := j.fit(ctx)
	if err != nil {
		return err
	}
	audit, err := fits[0].Audit(ctx)
	if err != nil {
		return err
	}
	if c.Rater != "" { // the findings count that rater's records only
		c.records = slices.DeleteFunc(slices.Clone(c.records), func(record int) bool { return j.file.Raters[record] != c.Rater })
	}
	suspects := slices.DeleteFunc(slices.Clone(audit.Findings), func(finding score.Finding) bool { return !finding.Suspect })
	if corrected != "" {
		if err := j.file.WriteCorrected(corrected, c.corrections(suspects)); err != nil {
			return err
		}
	}
	ids := j.rowIDs()
	if err := a.writeTable(output, c.findingsTable(audit.Findings, ids, j.file.Rows)); err != nil {
		return err
	}
	a.saySummaries(fits)
	a.say("Probably wrong: %d of %s.", len(suspects), plural(len(audit.Findings), "rating"))
	a.sayDisagreements(audit, ids)
	return nil
}

// corrections keeps to whole numbers if the ratings do.
func (c column) corrections(suspects []score.Finding) (corrections []table.Correction) {
	step := 1.0
	if slices.ContainsFunc(c.Values, func(value float64) bool { return value != math.Round(value) }) {
		step = math.Pow(10, math.Floor(math.Log10(slices.Max(c.Values)-slices.Min(c.Values)))-3)
	}
	for _, finding := range suspects {
		value := min(max(math.Round(finding.Expected/step)/(1/step), slices.Min(c.Values)), slices.Max(c.Values))
		corrections = append(corrections, table.Correction{Record: c.records[finding.Record], Value: value})
	}
	return corrections
}

func (c column) findingsTable(findings []score.Finding, ids []string, fileRows []int) table.Result {
	text := func(name string, of func(score.Finding) string) table.ResultColumn {
		column := table.ResultColumn{Name: name}
		for _, finding := range findings {
			column.Text = append(column.Text, of(finding))
		}
		return column
	}
	number := func(name string, of func(score.Finding) float64) table.ResultColumn {
		column := table.ResultColumn{Name: name}
		for _, finding := range findings {
			column.Numbers = append(column.Numbers, of(finding))
		}
		return column
	}
	columns := []table.ResultColumn{
		text("id", func(f score.Finding) string { return ids[f.Item] }),
		number("rating", func(f score.Finding) float64 { return f.Rating }),
		number("expected", func(f score.Finding) float64 { return f.Expected }),
		number("surprise", func(f score.Finding) float64 { return f.Surprise }),
		number("row", func(f score.Finding) float64 { return float64(fileRows[c.records[f.Record]]) }),
		text("similar", func(f score.Finding) string { return ratedItems(f.Similar, ids) }),
	}
	if c.Classes != nil {
		columns[1] = text("rating", func(f score.Finding) string { return f.Class })
		columns[2] = text("expected", func(f score.Finding) string { return f.ExpectedClass })
	}
	if c.Raters != nil {
		columns = append(columns, text("rater", func(f score.Finding) string { return f.Rater }))
	}
	return table.Result{Columns: columns}
}

func ratedItems(truths []score.Truth, ids []string) string {
	parts := make([]string, len(truths))
	for i, truth := range truths {
		if parts[i] = fmt.Sprintf("%s (%.4g)", ids[truth.Item], truth.Value); truth.Class != "" {
			parts[i] = fmt.Sprintf("%s (%s)", ids[truth.Item], truth.Class)
		}
	}
	return strings.Join(parts, "; ")
}

func (a *app) sayDisagreements(audit score.Audit, ids []string) {
	for _, conflict := range audit.Conflicts {
		a.say("Duplicates rated differently: %s", ratedItems(conflict, ids))
	}
	for _, rater := range audit.Raters {
		if rater.Outlier {
			a.say("Rater %s disagrees with the rest: a correlation of %.2f over %s, where %.2f is usual.",
				rater.Rater, rater.Correlation, plural(rater.Ratings, "rating"), audit.Raters[len(audit.Raters)/2].Correlation)
		}
	}
}
