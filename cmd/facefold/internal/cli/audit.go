package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/words"
	"facefold/table"
)

func (a *app) auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit INPUT... --ratings FILE",
		Short: "Find the ratings that are probably wrong",
		Long: `List every rating with what the others predict for it, the most surprising first.

surprise is the size of the miss in standard deviations, and suspect marks the
ratings and labels that are probably wrong. Duplicates that were rated differently,
and careless raters, go to standard error. The ratings file is never changed.`,
		Example: `  facefold audit photos --ratings ratings.csv -o suspects.csv
  facefold audit photos --ratings ratings.csv --corrected corrected.csv`,
		Args: needArgs,
	}
	var output, corrected string
	a.tableFlag(cmd, &output, outputs.Audit)
	outputFlag(
		cmd,
		&corrected,
		"corrected",
		outputs.Corrected,
		"write a copy of the ratings, with the expected value or class in place of each suspect",
		table.CheckResultPath,
	)
	flags := a.addRequestFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.needRatings(args); err != nil {
			return err
		}
		data, err := a.learn(cmd.Context(), args, flags)
		if err != nil {
			return err
		} else if corrected != "" && (data.Ratings()[0].Levels != nil || len(flags.Ratings) > 1) {
			return usageErrorf("--corrected takes one file of scores or classes, which %s is not", commas(flags.Ratings))
		}
		audits, err := data.AuditAll(cmd.Context())
		if err == nil && corrected != "" {
			err = audits.WriteCorrected(corrected)
		}
		if err == nil {
			err = a.writeTable(output, audits.Table())
		}
		if err == nil {
			a.saySummaries(cmd.Context(), data)
			for _, audit := range audits {
				a.say("%s", ofColumn(audit.Name(), len(audits), auditLines(audit)...))
			}
		}
		return err
	}
	return cmd
}

func auditLines(audit *facefold.Audit) []string {
	lines := []string{
		fmt.Sprintf("Probably wrong: %d of %s.", len(audit.Suspects()), words.Count(len(audit.Findings), "rating")),
	}
	for _, conflict := range audit.Conflicts {
		lines = append(lines, "Duplicates rated differently: "+audit.List(conflict))
	}
	for _, rater := range audit.Raters {
		if rater.Outlier {
			lines = append(
				lines,
				fmt.Sprintf(
					"Rater %s disagrees with the rest: a correlation of %.2f over %s, where %.2f is usual.",
					rater.Rater,
					rater.Correlation,
					words.Count(rater.Ratings, "rating"),
					audit.Raters[len(audit.Raters)/2].Correlation,
				),
			)
		}
	}
	return lines
}
