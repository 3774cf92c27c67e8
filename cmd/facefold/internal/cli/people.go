package cli

import (
	"io"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/cmd/facefold/internal/web"
	"facefold/internal/atomicfile"
	"facefold/internal/words"
	"facefold/library"
)

func (a *app) peopleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "people PHOTOS...",
		Short: "Group faces by person, with no names",
		Long: `Group the faces in photos, or in a feature file, by person. A doubtful face joins nobody.

Look at the groups in the report, and replace their labels in the table with
names. enroll --by then takes those that have one.`,
		Example: `  facefold people new-photos -o faces.csv --report faces.html`,
		Args:    needArgs,
	}
	var output, report string
	var options library.Options
	a.tableFlag(cmd, &output, outputs.People)
	reportFlag(cmd, &report)
	a.addInputFlags(cmd, &options)
	projectFlag(cmd, &options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		lib, err := a.open(cmd.Context(), args, options)
		if err != nil {
			return err
		}
		people, err := facefold.GroupPeople(cmd.Context(), lib, facefold.PeopleRequest{Seed: a.seed})
		if err == nil {
			err = a.writeTable(output, people.Table())
		}
		if err != nil {
			return err
		}
		groups, faces := people.Groups(), len(people.Items.Usable())
		alone := faces
		for _, group := range groups {
			alone -= len(group)
		}
		a.say("Found %s among %s; %d joined nobody.", english.Plural(len(groups), "person", "people"), words.Count(faces, "face"), alone)
		if report == "" {
			return nil
		}
		return atomicfile.Write(report, func(w io.Writer) error { return web.WritePeopleReport(cmd.Context(), w, args, people) })
	}
	return cmd
}
