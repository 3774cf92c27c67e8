package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/words"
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
	var output string
	count := cmd.Flags().IntP("count", "n", 20, "how many items to list")
	pairs := cmd.Flags().Bool("pairs", false, "list pairs to compare")
	top := cmd.Flags().Bool("top", false, "aim to find the best few items, at a cost to the scores of the rest")
	cmd.MarkFlagsMutuallyExclusive("pairs", "top")
	a.tableFlag(cmd, &output, outputs.Suggestions)
	flags := a.addRequestFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *count < 1 {
			return usageErrorf("-n must be at least 1")
		}
		data, err := a.learn(cmd.Context(), args, flags)
		if err != nil {
			return err
		}
		next, err := data.Suggest(cmd.Context(), facefold.SuggestRequest{Count: *count, Pairs: *pairs, Top: *top})
		if errors.Is(err, facefold.ErrTopWithPairs) {
			return usageError{err}
		} else if err != nil {
			return err
		}
		result := next.Table()
		if flags.needRatings(args) == nil {
			a.saySummaries(cmd.Context(), data)
		}
		if listed := len(result.Columns[0].Text); listed < *count {
			a.say("Only %s left to rate.", words.Count(listed, map[int]string{1: "item", 2: "pair"}[len(result.Columns)]))
		}
		return a.writeTable(output, result)
	}
	return cmd
}
