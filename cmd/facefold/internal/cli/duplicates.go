package cli

import (
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
)

func (a *app) duplicatesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "duplicates INPUT...",
		Short: "List the copies and the bursts, and which to keep",
		Long: `List the copies of each picture, and the frames of each burst. Nothing is deleted.

best marks a person's pick, or else the highest rated, or else the original. Of the frames of
a burst it marks one with open eyes and sharp faces, and of those the best scored.
keep is false only for a copy of a photo that is kept, and for one that a person rejected.

With --against it lists the pairs between two sets instead, such as test photos that are also in the training set.`,
		Example: `  facefold duplicates photos --scores scores.csv -o duplicates.csv
  facefold duplicates test --against train`,
		Args: needArgs,
	}
	var t tasks.Duplicates
	addScoredFlags(cmd, &t.Request.Scored, &t.Options)
	var against []string
	wordsFlag(cmd, &against, "against", "look for the items in this other `INPUT...`, up to the next flag", anyNumber)
	cmd.Flags().Float64Var(&t.Request.Likeness, "likeness", 0,
		"list just the pairs whose likeness, from 0 to 1, is at least this `NUMBER`")
	tableFlags(cmd, &t.Common)
	addInputFlags(cmd, &t.Options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Inputs = tasks.InputsAt(args...)
		if err := refuseZero(cmd, "likeness"); err != nil {
			return err
		}
		t.Against = tasks.InputsAt(against...)
		t.Request.Seed = a.seed
		return a.runner.Duplicates(cmd.Context(), t)
	}
	return cmd
}
