package cli

import (
	"github.com/spf13/cobra"
)

func (a *app) ratersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "raters INPUT... [--ratings FILE]",
		Short: "List the raters, and find the careless ones",
		Long: `List every rater, over all traits, the one who agrees least with the others first.

suspect marks those who answered at random, always alike, or on a reversed scale.
score leaves them out, unless it is given --without screening.`,
		Example: `  facefold raters photos --ratings panel.csv -o raters.csv`,
		Args:    needArgs,
	}
	var learning requestFlags
	tableFlags(cmd, &learning.Common)
	learning.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.runner.Raters(cmd.Context(), learning.task(args, a.seed))
	}
	return cmd
}
