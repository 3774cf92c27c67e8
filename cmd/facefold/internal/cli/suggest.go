package cli

import (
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
		Long:  `List the unrated items whose ratings would say most about the rest, best first. It works from no ratings onward.`,
		Example: `  facefold suggest photos -n 20 -o first.csv
  facefold suggest photos --ratings ratings.csv -n 10`,
		Args: needArgs,
	}
	var output string
	count := cmd.Flags().IntP("count", "n", 20, "how many items to list")
	tableFlag(cmd, &output, facefold.SuggestionsOutput)
	flags := a.addRequestFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *count < 1 {
			return usageErrorf("-n must be at least 1")
		}
		data, err := flags.open(cmd.Context(), args)
		if err != nil {
			return err
		}
		rows, err := data.Suggest(cmd.Context(), 0, *count)
		if err != nil {
			return err
		}
		if flags.Ratings != nil {
			a.saySummaries(cmd.Context(), data)
		}
		if len(rows) < *count {
			a.say("Only %s left to rate.", words.Count(len(rows), "item"))
		}
		return a.writeTable(output, table.Result{Columns: []table.ResultColumn{{Name: "id", Text: seq.At(data.Items.RowIDs(), rows)}}})
	}
	return cmd
}
