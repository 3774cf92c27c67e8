package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/table"
)

// addScoredFlags adds the flags of a command that takes a table of scores.
func addScoredFlags(cmd *cobra.Command, input *facefold.Scored, options *library.Options) {
	cmd.Flags().SortFlags = false
	cmd.Flags().Var(fileValue{&input.Scores}, "scores", "the `FILE` that score or predict wrote")
	cmd.Flags().StringVar(&input.Column, "column", "", "the `NAME` of its column of scores, if it has several")
	projectFlag(cmd, options)
}

// needScores refuses a command line that gives neither scores nor a project to learn them from.
func needScores(input facefold.Scored, inputs []string, options library.Options) error {
	if input.Scores == nil && len(library.ProjectFolders(inputs, options)) == 0 {
		return usageErrorf("--scores FILE is missing")
	}
	return nil
}

func (a *app) selectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "select INPUT... --scores FILE",
		Short: "List, copy or link the best or the worst photos",
		Long: `Take the top or the bottom N, and only one of each set of duplicates. A table of
classes or people gives a set, and a folder, for each. A folder with a project needs no --scores.

Raw twins and sidecars go with a photo. No original is moved or changed, and no file is replaced.`,
		Example: `  facefold select photos --scores scores.csv --top 10 --copy-to best
  facefold select photos --scores scores.csv --top 4 --bottom 4 --by groups.csv --balance group -o stimuli.csv`,
		Args: needArgs,
	}
	var r facefold.SelectRequest
	var options library.Options
	var out selectOutputs
	flags := cmd.Flags()
	addScoredFlags(cmd, &r.Scored, &options)
	flags.IntVar(&r.Top, "top", 0, "take the `N` highest, or the N surest of each class")
	flags.IntVar(&r.Bottom, "bottom", 0, "take the `N` lowest")
	flags.StringVar(&out.copyTo, "copy-to", "", "copy the photos into this `FOLDER`")
	flags.StringVar(&out.linkTo, "link-to", "", "put links to the photos into this `FOLDER`")
	flags.BoolVar(&r.KeepDuplicates, "keep-duplicates", false, "take several versions of one picture too")
	flags.Var(fileValue{&r.By.Table}, "by", "a `FILE` with a row for each item, and columns such as sex and age")
	flags.StringSliceVar(&r.Balance, "balance", nil, "take equally many of each class in these columns: `COLUMN,...`")
	flags.StringSliceVar(&r.Match, "match", nil, "give top and bottom the same mean in these columns: `COLUMN,...`")
	flags.StringSliceVar(&r.By.Missing, "missing", nil, "the `VALUE,...` that mean unknown in --by")
	a.tableFlag(cmd, &out.table, outputs.Selection)
	outputFlag(cmd, &out.balance, "balance-table", outputs.Balance, "save how well the sets match, as a table", table.CheckResultPath)
	a.addInputFlags(cmd, &options)
	cmd.MarkFlagsMutuallyExclusive("copy-to", "link-to")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.Seed = a.seed
		if err := cmp.Or(needScores(r.Scored, args, options), r.Check(), out.check(args, r)); err != nil {
			return usageError{err}
		}
		lib, err := a.open(cmd.Context(), args, options)
		if err != nil {
			return err
		}
		selection, err := facefold.Select(cmd.Context(), lib, r)
		if err != nil {
			return err
		}
		return a.writeSelection(cmd.Context(), selection, out)
	}
	return cmd
}

type selectOutputs struct{ table, balance, copyTo, linkTo string }

func (o selectOutputs) check(inputs []string, r facefold.SelectRequest) error {
	if o.balance != "" && r.By.Table == nil {
		return errors.New("--balance-table goes with --by")
	} else if folder := cmp.Or(o.copyTo, o.linkTo); folder != "" {
		return facefold.CheckDestination(inputs, folder)
	}
	return nil
}

func (a *app) writeSelection(ctx context.Context, selection *facefold.Selection, out selectOutputs) error {
	if folder := cmp.Or(out.copyTo, out.linkTo); folder != "" {
		deliver := selection.CopyTo
		if out.linkTo != "" {
			deliver = selection.LinkTo
		}
		count, err := deliver(ctx, folder)
		if err != nil {
			return err
		}
		a.say("Put %s in %s; %d were there already.", words.Count(count.New, "file"), folder, count.Present)
	}
	if out.balance != "" {
		if err := a.tables.File(out.balance, seq.Once(selection.BalanceTable(), nil)); err != nil {
			return err
		}
	}
	a.sayBalance(selection.Balance)
	return a.writeTable(out.table, selection.Table())
}

func (a *app) sayBalance(balance []facefold.Comparison) {
	if balance == nil {
		return
	}
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(aligned, "\ttop\tbottom\tdifference in SDs")
	for _, c := range balance {
		fmt.Fprintf(aligned, "\n%s\t%s", c.Name, strings.NewReplacer("NaN ±NaN", "-", " ±NaN", "", "NaN", "-").Replace(
			fmt.Sprintf("%.4g ±%.2g\t%.4g ±%.2g\t%.2f", c.Top, c.TopSD, c.Bottom, c.BottomSD, c.SMD)))
	}
	_ = aligned.Flush() // into memory
	a.say("%s", text.String())
}

func (a *app) duplicatesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "duplicates INPUT...",
		Short: "List the sets of photos that show one picture",
		Long: `List copies, resized and recompressed versions, small crops and bursts. Of each set, keep
marks the sharpest and largest, and among equals the best scored. Nothing is deleted.`,
		Example: `  facefold duplicates photos --scores scores.csv -o duplicates.csv`,
		Args:    needArgs,
	}
	var r facefold.DuplicatesRequest
	var options library.Options
	var output string
	addScoredFlags(cmd, &r.Scored, &options)
	a.tableFlag(cmd, &output, outputs.Duplicates)
	a.addInputFlags(cmd, &options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.Seed = a.seed
		lib, err := a.open(cmd.Context(), args, options)
		if err != nil {
			return err
		}
		found, err := facefold.FindDuplicates(cmd.Context(), lib, r)
		if err != nil {
			return err
		}
		sets, items := words.Count(len(found.Sets), "set"), words.Count(len(found.Items.IDs), "item")
		a.say("Found %s of duplicates among %s; %d could go.", sets, items, len(found.Spare()))
		return a.writeTable(output, found.Table())
	}
	return cmd
}

func (a *app) starsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stars PHOTOS... --scores FILE",
		Short: "Write scores as stars, in XMP sidecars",
		Long: `Give stars to the photos that nobody has starred, in the shares in which you give them.

Only sidecars are written, and everything else in them stays. darktable and digiKam
read them for any photo, and Lightroom for raw files only.`,
		Example: `  facefold stars photos --scores scores.csv`,
		Args:    needArgs,
	}
	var r facefold.StarsRequest
	options := library.Options{Notify: a.sayNotice, Report: a.report()}
	var output string
	addScoredFlags(cmd, &r.Scored, &options)
	outputFlag(cmd, &output, "output", outputs.Stars, "also list the stars here", table.CheckResultPath)
	a.bomFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.Seed = a.seed
		if err := needScores(r.Scored, args, options); err != nil {
			return err
		}
		lib, err := a.open(cmd.Context(), args, options)
		if err != nil {
			return err
		}
		result, err := facefold.WriteStars(cmd.Context(), lib, r)
		if result == nil {
			return err
		}
		whose := "the usual"
		if result.Learned {
			whose = "your own"
		}
		shares := commas(seq.Map(result.Shares[:], func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }))
		a.say("Gave %s 1 to 5 stars, in %s shares: %s. Skipped %d that a person has starred.", words.Count(len(result.Given), "photo"), whose, shares, result.Skipped)
		if output == "" && a.guest == nil {
			return err
		}
		return errors.Join(err, a.writeTable(output, result.Table()))
	}
	return cmd
}
