package cli

import (
	"github.com/spf13/cobra"

	"facefold"
	"facefold/internal/words"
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
	a.tableFlag(cmd, &output, facefold.AuditOutput)
	outputFlag(cmd, &corrected, "corrected", facefold.CorrectedOutput, "write a copy of the ratings, with the expected value in place of each suspect", table.CheckResultPath)
	flags := a.addRequestFlags(cmd)
	_ = cmd.MarkFlagRequired("ratings") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		data, err := flags.open(cmd.Context(), args)
		if err != nil {
			return err
		} else if columns := data.Ratings(); len(columns) > 1 {
			return usageErrorf("audit takes one column at a time: choose it with --column or --where")
		} else if corrected != "" && (columns[0].Values == nil || len(flags.Ratings) > 1) {
			return usageErrorf("--corrected takes one file of plain scores, which %s is not", commas(flags.Ratings))
		}
		audit, err := data.Audit(cmd.Context(), 0)
		if err == nil && corrected != "" {
			err = audit.WriteCorrected(corrected)
		}
		if err == nil {
			err = a.writeTable(output, audit.Table())
		}
		if err == nil {
			a.saySummaries(cmd.Context(), data)
			a.sayAudit(audit)
		}
		return err
	}
	return cmd
}

func (a *app) sayAudit(audit *facefold.Audit) {
	a.say("Probably wrong: %d of %s.", len(audit.Suspects()), words.Count(len(audit.Findings), "rating"))
	for _, conflict := range audit.Conflicts {
		a.say("Duplicates rated differently: %s", audit.List(conflict))
	}
	for _, rater := range audit.Raters {
		if rater.Outlier {
			a.say("Rater %s disagrees with the rest: a correlation of %.2f over %s, where %.2f is usual.",
				rater.Rater, rater.Correlation, words.Count(rater.Ratings, "rating"), audit.Raters[len(audit.Raters)/2].Correlation)
		}
	}
}
