package cli

import (
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
)

func (a *app) suggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest INPUT... [--ratings FILE] -n COUNT",
		Short: "List the items most worth rating next",
		Long: `List the unrated items whose ratings would say most about the rest, best first. It works from no ratings onward.

If the ratings are comparisons, or with --pairs, it lists pairs to compare. Add a column "winner", and the list is a ratings file.`,
		Example: `  facefold suggest photos -n 20 -o first.csv
  facefold suggest photos --ratings ratings.csv -n 10`,
		Args: needArgs,
	}
	var t tasks.Suggest
	var learning requestFlags
	flags := cmd.Flags()
	flags.IntVarP(&t.Request.Count, "count", "n", 20, "how many items to list")
	flags.BoolVar(&t.Request.Pairs, "pairs", false, "list pairs to compare")
	flags.BoolVar(&t.Request.Top, "top", false, "aim to find the best few items, at a cost to the scores of the rest")
	tableFlags(cmd, &learning.Common)
	learning.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Learning = learning.task(args, a.seed)
		return a.runner.Suggest(cmd.Context(), t)
	}
	return cmd
}
