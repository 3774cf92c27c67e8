package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/table"
)

// addScoredFlags adds the flags of a command that takes a table of scores.
func addScoredFlags(cmd *cobra.Command, input *facefold.Scored) {
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&input.Scores, "scores", "", "the `FILE` that score or predict wrote")
	cmd.Flags().StringVar(&input.Column, "column", "", "the `NAME` of its column of scores, if it has several")
}

func (a *app) selectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "select PHOTOS --scores FILE",
		Short: "List, copy or link the best or the worst photos",
		Long: `Take the top or the bottom N, and only one of each set of duplicates. A table of
classes or people gives a set, and a folder, for each.

Raw twins and sidecars go with a photo. No original is moved or changed, and no file is replaced.`,
		Example: `  facefold select photos --scores scores.csv --top 10 --copy-to best
  facefold select photos --scores scores.csv --top 4 --bottom 4 --by groups.csv --balance group -o stimuli.csv`,
		Args: needArgs,
	}
	var r facefold.SelectRequest
	var output, balance, copyTo, linkTo string
	flags := cmd.Flags()
	addScoredFlags(cmd, &r.Scored)
	flags.IntVar(&r.Top, "top", 0, "take the `N` highest, or the N surest of each class")
	flags.IntVar(&r.Bottom, "bottom", 0, "take the `N` lowest")
	flags.StringVar(&copyTo, "copy-to", "", "copy the photos into this `FOLDER`")
	flags.StringVar(&linkTo, "link-to", "", "put links to the photos into this `FOLDER`")
	flags.BoolVar(&r.KeepDuplicates, "keep-duplicates", false, "take several versions of one picture too")
	flags.StringVar(&r.By.File, "by", "", "a `FILE` with a row for each item, and columns such as sex and age")
	flags.StringSliceVar(&r.Balance, "balance", nil, "take equally many of each class in these columns: `COLUMN,...`")
	flags.StringSliceVar(&r.Match, "match", nil, "give top and bottom the same mean in these columns: `COLUMN,...`")
	flags.StringSliceVar(&r.By.Missing, "missing", nil, "the `VALUE,...` that mean unknown in --by")
	a.tableFlag(cmd, &output, facefold.SelectionOutput)
	outputFlag(cmd, &balance, "balance-table", facefold.BalanceOutput, "save how well the sets match, as a table", table.CheckResultPath)
	a.addInputFlags(cmd, &r.Options)
	cmd.MarkFlagsMutuallyExclusive("copy-to", "link-to")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.Input, r.Seed = args[0], a.seed
		folder, err := cmp.Or(copyTo, linkTo), r.Check()
		if err == nil && folder != "" {
			err = facefold.CheckDestination(r.Input, folder)
		}
		if err != nil {
			return usageError{err}
		} else if balance != "" && r.By.File == "" {
			return usageErrorf("--balance-table goes with --by")
		}
		selection, err := facefold.Select(cmd.Context(), r)
		if err == nil && folder != "" {
			deliver := selection.CopyTo
			if linkTo != "" {
				deliver = selection.LinkTo
			}
			var count facefold.Delivered
			if count, err = deliver(cmd.Context(), folder); err == nil {
				a.say("Put %s in %s; %d were there already.", words.Count(count.New, "file"), folder, count.Present)
			}
		}
		if err == nil && balance != "" {
			err = a.tables.File(balance, seq.Once(selection.BalanceTable(), nil))
		}
		if err != nil {
			return err
		}
		a.sayBalance(selection.Balance)
		return a.writeTable(output, selection.Table())
	}
	return cmd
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
		Use:   "duplicates INPUT",
		Short: "List the sets of photos that show one picture",
		Long: `List copies, resized and recompressed versions, small crops and bursts. Of each set, keep
marks the sharpest and largest, and among equals the best scored. Nothing is deleted.`,
		Example: `  facefold duplicates photos --scores scores.csv -o duplicates.csv`,
		Args:    needArgs,
	}
	var input facefold.Scored
	var output string
	addScoredFlags(cmd, &input)
	a.tableFlag(cmd, &output, facefold.DuplicatesOutput)
	a.addInputFlags(cmd, &input.Options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		input.Input = args[0]
		found, err := facefold.FindDuplicates(cmd.Context(), input, a.seed)
		if err != nil {
			return err
		}
		result := found.Table()
		a.say("Found %s of duplicates among %s; %d could go.", words.Count(len(found.Sets), "set"), words.Count(len(found.Items.IDs), "item"), len(result.Columns[0].Text)-len(found.Sets))
		return a.writeTable(output, result)
	}
	return cmd
}

func (a *app) starsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stars PHOTOS --scores FILE",
		Short: "Write scores as stars, in XMP sidecars",
		Long: `Give stars to the photos that nobody has starred, in the shares in which you give them.

Only sidecars are written, and everything else in them stays. darktable and digiKam
read them for any photo, and Lightroom for raw files only.`,
		Example: `  facefold stars photos --scores scores.csv`,
		Args:    needArgs,
	}
	input := facefold.Scored{Options: facefold.Options{Notify: a.sayNotice}}
	var output string
	addScoredFlags(cmd, &input)
	_ = cmd.MarkFlagRequired("scores") // the flag exists
	outputFlag(cmd, &output, "output", facefold.StarsOutput, "also list the stars here", table.CheckResultPath)
	a.bomFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		input.Input = args[0]
		result, err := facefold.WriteStars(cmd.Context(), input)
		if result == nil {
			return err
		}
		whose := map[bool]string{true: "your own", false: "the usual"}[result.Learned]
		shares := commas(seq.Map(result.Shares[:], func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }))
		a.say("Gave %s 1 to 5 stars, in %s shares: %s. Skipped %d that a person has starred.", words.Count(len(result.Given), "photo"), whose, shares, result.Skipped)
		if output == "" && a.guest == nil {
			return err
		}
		return errors.Join(err, a.writeTable(output, result.Table()))
	}
	return cmd
}
