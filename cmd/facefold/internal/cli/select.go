package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/tasks"
	"facefold/library"
	"facefold/table"
)

// addScoredFlags adds the flags of a command that takes a table of scores.
func addScoredFlags(cmd *cobra.Command, input *facefold.Scored, options *library.Options) {
	cmd.Flags().SortFlags = false
	cmd.Flags().Var(fileValue{&input.Scores}, "scores", "the `FILE` that score or predict wrote")
	cmd.Flags().StringVar(&input.Column, "column", "", "the `NAME` of its column of scores, if it has several")
	refuseRepeats(cmd, "scores")
	projectFlag(cmd, options)
}

// filesValue is the value of a flag that may be repeated, and names a table each time.
type filesValue struct{ target *[]table.Source }

func (f filesValue) Type() string   { return "FILE" }
func (f filesValue) String() string { return "" }

func (f filesValue) Set(path string) error {
	if path != "" {
		*f.target = append(*f.target, table.File(path))
	}
	return nil
}

func (a *app) selectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "select INPUT...",
		Short: "List, copy or link photos by score, person, time, words or any other column",
		Long: `Keep the items that meet each --where and fit --search, and take the top or the bottom N,
with only one of each set of duplicates. With no N, list all that match. --each, or a table of
classes or people, gives a set and a folder for each value. A folder with a project needs no --scores.

The columns are those of --scores and --by, relevance with --search, and these:
` + strings.Join(library.ColumnNames(), ", ") + `.

Raw twins, sidecars and Live Photo videos go with a photo. No original is moved or changed.
If the folder holds earlier picks that no longer belong, it stops: give --add or --replace.`,
		Example: `  facefold select photos --scores scores.csv --top 10 --copy-to best
  facefold select photos --scores scores.csv --each folder --top 2 --where 'score>2' --show low,high
  facefold select photos --scores scores.csv --top 4 --bottom 4 --by groups.csv --balance group -o stimuli.csv`,
		Args: needArgs,
	}
	var t tasks.Select
	r, flags := &t.Request, cmd.Flags()
	addScoredFlags(cmd, &r.Scored, &t.Options)
	flags.Var(filesValue{&r.By}, "by", "a `FILE` with more columns, or photos with named face regions; may be repeated")
	flags.StringArrayVar(&r.Where, "where", nil, "keep the items with `COLUMN=A,B`, !=, >, >=, < or <=; may be repeated")
	flags.StringVar(&r.Search, "search", "", "keep the items that fit this `TEXT`")
	flags.StringVar(&r.Named, "named", "", "keep the items with this `TEXT` in their folder or name")
	flags.StringVar(&r.Sort, "sort", "", "order by this `COLUMN` and not by score; -COLUMN puts the highest first")
	flags.StringVar(&r.Like, "like", "", "order by distance from the item of this `NAME`")
	flags.StringVar(&r.Each, "each", "", "make a set for each value of this `COLUMN`")
	flags.BoolVar(&r.Varied, "varied", false, "make the top an album that covers the looks, events and people")
	flags.Float64Var(&r.Sure, "sure", 0, "take as many of each class as possible while this `SHARE` is right")
	flags.StringSliceVar(&r.Show, "show", nil, "add these columns to the table: `COLUMN,...`")
	flags.IntVar(&r.Top, "top", 0, "take the `N` highest, or the N surest of each class")
	flags.IntVar(&r.Bottom, "bottom", 0, "take the `N` lowest")
	flags.StringVar(&t.CopyTo, "copy-to", "", "copy the photos into this `FOLDER`")
	flags.StringVar(&t.LinkTo, "link-to", "", "put links to the photos into this `FOLDER`")
	flags.BoolVar(&r.Add, "add", false, "keep the folder's earlier picks that no longer belong")
	flags.BoolVar(&r.Replace, "replace", false, "take those back, unless they were edited or their originals are gone")
	flags.BoolVar(&r.KeepDuplicates, "keep-duplicates", false, "take several versions of one picture too")
	flags.BoolVar(&r.KeepUnlike, "keep-unlike", false, "take items that are unlike any rated one too")
	flags.StringSliceVar(&r.Balance, "balance", nil, "take equally many of each class in these columns: `COLUMN,...`")
	flags.StringSliceVar(&r.Match, "match", nil, "give top and bottom the same mean in these columns: `COLUMN,...`")
	flags.StringSliceVar(&r.Missing, "missing", nil, "the `VALUE,...` that mean unknown in --by")
	refuseRepeats(cmd, "search", "each", "named", "sort", "like")
	tableFlags(cmd, &t.Common)
	outputFlag(cmd, &t.BalanceTable, "balance-table", "save how well the sets match, as a table")
	addInputFlags(cmd, &t.Options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("search") && r.Search == "" || flags.Changed("sure") && r.Sure == 0 {
			return tasks.Misusef("--search needs some words, and --sure a share above 0")
		}
		t.Inputs = tasks.InputsAt(args...)
		t.Request.Seed = a.seed
		return a.runner.Select(cmd.Context(), t)
	}
	return cmd
}
