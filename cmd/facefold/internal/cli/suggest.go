package cli

import (
	"context"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/table"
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
	a.tableFlag(cmd, &output, facefold.SuggestionsOutput)
	flags := a.addRequestFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *count < 1 {
			return usageErrorf("-n must be at least 1")
		}
		data, err := flags.open(cmd.Context(), args)
		if err != nil {
			return err
		}
		result, err := suggestions(cmd.Context(), data, *count, *pairs || data.Ratings()[0].OnlyCompares(), *top)
		if err != nil {
			return err
		}
		if flags.Ratings != nil {
			a.saySummaries(cmd.Context(), data)
		}
		if listed := len(result.Columns[0].Text); listed < *count {
			a.say("Only %s left to rate.", words.Count(listed, map[int]string{1: "item", 2: "pair"}[len(result.Columns)]))
		}
		return a.writeTable(output, result)
	}
	return cmd
}

func suggestions(ctx context.Context, data *facefold.Dataset, count int, inPairs, top bool) (table.Result, error) {
	ids := data.Items.RowIDs()
	if inPairs && top {
		return table.Result{}, usageErrorf("--top goes with ratings, and these are comparisons")
	} else if !inPairs {
		suggest := data.Suggest
		if top {
			suggest = data.SuggestTop
		}
		rows, err := suggest(ctx, 0, count)
		return table.Result{Columns: []table.ResultColumn{{Name: "id", Text: seq.At(ids, rows)}}}, err
	}
	pairs, err := data.SuggestPairs(ctx, 0, count)
	return table.Result{Columns: []table.ResultColumn{
		table.Texts("left", pairs, func(pair [2]int) string { return ids[pair[0]] }), table.Texts("right", pairs, func(pair [2]int) string { return ids[pair[1]] }),
	}}, err
}
