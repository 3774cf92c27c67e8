package cli

import (
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
)

func (a *app) auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit INPUT... [--ratings FILE]",
		Short: "Find the ratings that are probably wrong",
		Long: `List every rating with what the others predict for it, the most surprising first.

surprise is the size of the miss in standard deviations, and suspect marks the
ratings and labels that are probably wrong. Duplicates that were rated differently,
and careless raters, go to standard error. The ratings file is never changed.`,
		Example: `  facefold audit photos --ratings ratings.csv -o suspects.csv
  facefold audit photos --ratings ratings.csv --corrected corrected.csv`,
		Args: needArgs,
	}
	var t tasks.Audit
	var learning requestFlags
	tableFlags(cmd, &learning.Common)
	outputFlag(cmd, &t.Corrected, "corrected",
		"write a copy of the ratings, with the expected value or class in place of each suspect")
	learning.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Learning = learning.task(args, a.seed)
		return a.runner.Audit(cmd.Context(), t)
	}
	return cmd
}
