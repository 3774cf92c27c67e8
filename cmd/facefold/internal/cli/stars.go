package cli

import (
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
)

func (a *app) starsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stars PHOTOS... [--scores FILE]",
		Short: "Write scores as stars, in XMP sidecars",
		Long: `Give stars to the photos that nobody has starred, by the rank of their scores.

Only sidecars are written, and everything else in them stays. darktable and digiKam
read them for any photo, and Lightroom for raw files only. First have your photo
manager save its metadata to the files. In a terminal, stars asks before it writes.

In a folder with a project, it scores the photos itself unless --scores is given.`,
		Example: `  facefold stars photos --scores scores.csv
  facefold stars photos --undo`,
		Args: needArgs,
	}
	var t tasks.Stars
	addScoredFlags(cmd, &t.Request.Scored, &t.Options)
	sidecarFlags(cmd, &t.Yes, &t.Undo)
	outputFlag(cmd, &t.Output, "output", "also list the stars here")
	addPhotoFlags(cmd, &t.Options)
	forceFlag(cmd, &t.Common)
	bomFlag(cmd, &t.Common)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Inputs = tasks.InputsAt(args...)
		t.Request.Seed = a.seed
		a.runner.Print = nil // the sidecars are the result
		a.confirmInTerminal()
		return a.runner.Stars(cmd.Context(), t)
	}
	return cmd
}
