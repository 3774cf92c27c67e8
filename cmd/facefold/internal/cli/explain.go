package cli

import (
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain INPUT... [--ratings FILE]",
		Short: "Say what goes with a high score",
		Long: `List the words, or the columns of a table, that go with the ratings, each with a 95% interval.
These are the correlations to expect if all the items were rated, and a word is seen
through the encoder's own associations.

With --item, list the rated items that most raised and lowered that item's score.`,
		Example: `  facefold explain photos --ratings ratings.csv
  facefold explain photos --ratings ratings.csv --by groups.csv
  facefold explain photos --ratings ratings.csv --item face001.jpg`,
		Args: needArgs,
	}
	var t tasks.Explain
	var learning requestFlags
	flags := cmd.Flags()
	flags.StringSliceVar(&t.Factors.Words, "words", nil, "your own words in place of the built-in ones: `WORD,...`")
	flags.Var(fileValue{&t.Factors.By.Table}, "by",
		"a `FILE` with a row for each item, and columns such as age and sex")
	flags.StringSliceVar(&t.Factors.Columns, "by-column", nil, "the columns of --by to take, if not all: `NAME,...`")
	flags.StringVar(&t.Item, "item", "", "trace the score of the item with this `ID` to the ratings")
	tableFlags(cmd, &learning.Common)
	learning.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Learning = learning.task(args, a.seed)
		return a.runner.Explain(cmd.Context(), t)
	}
	return cmd
}
