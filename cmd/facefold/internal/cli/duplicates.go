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
keep is false only for a copy of a photo that is kept, and for one that a person rejected.`,
		Example: `  facefold duplicates photos --scores scores.csv -o duplicates.csv`,
		Args:    needArgs,
	}
	var t tasks.Duplicates
	addScoredFlags(cmd, &t.Request.Scored, &t.Options)
	tableFlags(cmd, &t.Common)
	addInputFlags(cmd, &t.Options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Inputs = tasks.InputsAt(args...)
		t.Request.Seed = a.seed
		return a.runner.Duplicates(cmd.Context(), t)
	}
	return cmd
}
