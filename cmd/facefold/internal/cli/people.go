package cli

import (
	"io"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/web"
	"facefold/internal/atomicfile"
	"facefold/internal/words"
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
	var options facefold.Options
	a.tableFlag(cmd, &output, facefold.PeopleOutput)
	reportFlag(cmd, &report)
	a.addInputFlags(cmd, &options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		people, err := facefold.GroupPeople(cmd.Context(), args, options, a.seed)
		if err == nil {
			err = a.writeTable(output, people.Table())
		}
		if err != nil {
			return err
		}
		groups, alone := people.Groups(), len(people.Rows)
		for _, group := range groups {
			alone -= len(group)
		}
		a.say("Found %s among %s; %d joined nobody.", english.Plural(len(groups), "person", "people"), words.Count(len(people.Rows), "face"), alone)
		if report == "" {
			return nil
		}
		return atomicfile.Write(report, func(w io.Writer) error { return web.WritePeopleReport(cmd.Context(), w, args, people) })
	}
	return cmd
}
