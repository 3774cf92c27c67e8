package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"facefold/internal/pick"
	"facefold/score"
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
	tableFlag(cmd, &output)
	f := addScoringFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *count < 1 {
			return usageErrorf("-n must be at least 1")
		}
		return a.suggest(cmd.Context(), args, f, *count, output)
	}
	return cmd
}

func (a *app) suggest(ctx context.Context, inputs []string, f *scoringFlags, count int, output string) error {
	j, err := a.loadJob(ctx, inputs, f)
	if err != nil {
		return err
	}
	var rows []int
	switch items, fits, fitErr := j.fit(ctx); {
	case errors.Is(fitErr, score.ErrTooFewRatings):
		var rated []int
		for _, truth := range j.columns[0].Truths() {
			rated = append(rated, truth.Item)
		}
		rows, err = items.Suggest(ctx, count, rated, nil)
	case fitErr != nil:
		return fitErr
	default:
		rows, err = fits[0].Suggest(ctx, count, nil)
		a.saySummaries(slices.DeleteFunc(fits, func(fit *score.Fit) bool { return fit.Summary().Rated == 0 }))
	}
	if err != nil {
		return err
	}
	if len(rows) < count {
		a.say("Only %s left to rate.", plural(len(rows), "item"))
	}
	return a.writeTable(output, table.Result{Columns: []table.ResultColumn{{Name: "id", Text: pick.IfAny(j.rowIDs(), rows)}}})
}
