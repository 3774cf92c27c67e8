package cli

import (
	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/tasks"
	"facefold/library"
)

// addScoredFlags adds the flags of a command that takes a table of scores.
func addScoredFlags(cmd *cobra.Command, input *facefold.Scored, options *library.Options) {
	cmd.Flags().SortFlags = false
	cmd.Flags().Var(fileValue{&input.Scores}, "scores", "the `FILE` that score or predict wrote")
	cmd.Flags().StringVar(&input.Column, "column", "", "the `NAME` of its column of scores, if it has several")
	projectFlag(cmd, options)
}

func (a *app) selectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "select INPUT... --scores FILE",
		Short: "List, copy or link the best or the worst photos",
		Long: `Take the top or the bottom N, and only one of each set of duplicates. A table of
classes or people gives a set, and a folder, for each. A folder with a project needs no --scores.

Raw twins, sidecars and Live Photo videos go with a photo. No original is moved or changed.
If the folder holds earlier picks that no longer belong, it stops: give --add or --replace.`,
		Example: `  facefold select photos --scores scores.csv --top 10 --copy-to best
  facefold select photos --scores scores.csv --top 4 --bottom 4 --by groups.csv --balance group -o stimuli.csv`,
		Args: needArgs,
	}
	var t tasks.Select
	r, flags := &t.Request, cmd.Flags()
	addScoredFlags(cmd, &r.Scored, &t.Options)
	flags.IntVar(&r.Top, "top", 0, "take the `N` highest, or the N surest of each class")
	flags.IntVar(&r.Bottom, "bottom", 0, "take the `N` lowest")
	flags.StringVar(&t.CopyTo, "copy-to", "", "copy the photos into this `FOLDER`")
	flags.StringVar(&t.LinkTo, "link-to", "", "put links to the photos into this `FOLDER`")
	flags.BoolVar(&r.Add, "add", false, "keep the folder's earlier picks that no longer belong")
	flags.BoolVar(&r.Replace, "replace", false, "take those back, unless they were edited or their originals are gone")
	flags.BoolVar(&r.KeepDuplicates, "keep-duplicates", false, "take several versions of one picture too")
	flags.BoolVar(&r.KeepUnlike, "keep-unlike", false, "take items that are unlike any rated one too")
	flags.Var(fileValue{&r.By.Table}, "by", "a `FILE` with a row for each item, and columns such as sex and age")
	flags.StringSliceVar(&r.Balance, "balance", nil, "take equally many of each class in these columns: `COLUMN,...`")
	flags.StringSliceVar(&r.Match, "match", nil, "give top and bottom the same mean in these columns: `COLUMN,...`")
	flags.StringSliceVar(&r.By.Missing, "missing", nil, "the `VALUE,...` that mean unknown in --by")
	tableFlags(cmd, &t.Common)
	outputFlag(cmd, &t.BalanceTable, "balance-table", "save how well the sets match, as a table")
	addInputFlags(cmd, &t.Options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Inputs = tasks.InputsAt(args...)
		t.Request.Seed = a.seed
		return a.runner.Select(cmd.Context(), t)
	}
	return cmd
}
