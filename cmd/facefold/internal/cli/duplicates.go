package cli

import (
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
)

func (a *app) duplicatesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "duplicates INPUT...",
		Short: "List the sets of photos that show one picture",
		Long: `List copies, resized and recompressed versions, small crops and bursts. Of each set, keep
marks the sharpest and largest, and among equals the best scored. Nothing is deleted.`,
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
