package cli

import (
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
)

func (a *app) namesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "names PHOTOS... [--by FILE]",
		Short: "Write the names that you gave to faces, in XMP sidecars",
		Long: `Write each name that a person gave to a face as a face region and a keyword.
The names are those of --by, or else the project's. No guess is written.

Only sidecars are written, and everything else in them stays. First have your photo
manager save its metadata to the files. In a terminal, names asks before it writes.`,
		Example: `  facefold names photos --by faces.csv
  facefold names photos --undo`,
		Args: needArgs,
	}
	var t tasks.Names
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&t.Request.By.From, "by", "", "a `FILE` of faces and names, such as the table of people, once named")
	flags.StringVar(&t.Request.By.Column, "by-column", "", "the `NAME` of the names' column, if --by FILE has several")
	projectFlag(cmd, &t.Options)
	sidecarFlags(cmd, &t.Yes, &t.Undo)
	outputFlag(cmd, &t.Output, "output", "also list the names here")
	forceFlag(cmd, &t.Common)
	bomFlag(cmd, &t.Common)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Inputs = tasks.InputsAt(args...)
		a.runner.Print = nil // the sidecars are the result
		a.confirmInTerminal()
		return a.runner.Names(cmd.Context(), t)
	}
	return cmd
}
