package cli

import (
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
)

func (a *app) peopleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "people PHOTOS...",
		Short: "Group faces by person",
		Long: `Group the faces in photos, or in a feature file, by person. A doubtful face joins nobody.

Look at the groups in the report, and replace their labels in the table with
names. enroll --by then takes those that have one, and so does people --by:
the names stay, and new faces join them.`,
		Example: `  facefold people new-photos -o faces.csv --report faces.html`,
		Args:    needArgs,
	}
	var t tasks.People
	tableFlags(cmd, &t.Common)
	reportFlag(cmd, &t.Report)
	addInputFlags(cmd, &t.Options)
	projectFlag(cmd, &t.Options)
	labelsFlag(cmd, &t.Request.By, "by", "what has the names to start from, beside the project's")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Inputs = tasks.InputsAt(args...)
		t.Request.Seed = a.seed
		return a.runner.People(cmd.Context(), t)
	}
	return cmd
}
