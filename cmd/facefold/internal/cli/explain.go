package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/table"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain INPUT... --ratings FILE",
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
	var factors facefold.Factors
	var output, item string
	cmd.Flags().StringSliceVar(&factors.Words, "words", nil, "your own words in place of the built-in ones: `WORD,...`")
	cmd.Flags().Var(fileValue{&factors.By.Table}, "by", "a `FILE` with a row for each item, and columns such as age and sex")
	cmd.Flags().StringSliceVar(&factors.Columns, "by-column", nil, "the columns of --by to take, if not all: `NAME,...`")
	cmd.Flags().StringVar(&item, "item", "", "trace the score of the item with this `ID` to the ratings")
	a.tableFlag(cmd, &output, outputs.Explanation)
	flags := a.addRequestFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("item", "words")
	cmd.MarkFlagsMutuallyExclusive("item", "by")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		factors.By.Missing = flags.Reading.Missing
		if err := flags.needRatingsOrWords(args); err != nil {
			return err
		}
		data, err := a.learn(cmd.Context(), args, flags)
		if err != nil {
			return err
		}
		scores, err := data.Score(cmd.Context())
		if err != nil {
			return err
		}
		a.saySummaries(cmd.Context(), data)
		var result table.Result
		if item != "" {
			result, err = a.explainItem(cmd.Context(), scores, item)
		} else {
			var explanation facefold.Explanation
			explanation, err = scores.Explain(cmd.Context(), factors)
			result = explanation.Table()
		}
		if err != nil {
			return err
		}
		return a.writeTable(output, result)
	}
	return cmd
}

func (a *app) explainItem(ctx context.Context, scores *facefold.Scores, name string) (table.Result, error) {
	const eachWay = 5
	item, err := scores.Items.Find(name)
	if err != nil {
		return table.Result{}, err
	}
	for c, column := range scores.Columns {
		reasons, err := scores.Reasons(ctx, c, item)
		if err != nil {
			return table.Result{}, err
		} else if reasons != nil {
			a.say("%s", ofColumn(column.Summary.Name, len(scores.Columns), strings.Join(reasons, " ")))
		}
	}
	influences, err := scores.Influences(ctx, item, eachWay)
	return influences.Table(), err
}
