package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
	"facefold/identify"
)

func (a *app) enrollCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "enroll GALLERY PHOTOS...",
		Short: "Put people in a gallery, list them or remove them",
		Long: `Put people in a gallery, which is one file, or update it.

PHOTOS has a folder for each person, or is a feature file. A new gallery from photos
uses --encoder sface on each face. The gallery remembers its encoder and crop.`,
		Example: `  facefold enroll people.gallery people
  facefold enroll people.gallery features.npz --by groups.csv
  facefold enroll people.gallery --list
  facefold enroll people.gallery --remove ada`,
	}
	var t tasks.Enroll
	var list bool
	flags := cmd.Flags()
	addInputFlags(cmd, &t.Options)
	projectFlag(cmd, &t.Options)
	labelsFlag(cmd, &t.Request.By, "by",
		"what tells whom a photo shows, by default the project's names, or else its folder")
	flags.StringVar(&t.Request.Person, "person", "", "all the photos show the person with this `NAME`")
	flags.BoolVar(&list, "list", false, "list the people and count their photos")
	wordsFlag(cmd, &t.Remove, "remove", "erase the people called `NAME...`, and all faces in the cache", anyNumber)
	cmd.MarkFlagsMutuallyExclusive("list", "remove")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if !list && t.Remove == nil {
			return needArgs(cmd, args)
		} else if len(args) != 1 {
			return errors.New("--list and --remove take a gallery and no photos, as in: facefold enroll GALLERY --remove NAME")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Request.Gallery = args[0]
		t.Inputs = tasks.InputsAt(args[1:]...)
		if !list {
			a.runner.Print = nil
		}
		return a.runner.Enroll(cmd.Context(), t)
	}
	return cmd
}

func (a *app) identifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "identify GALLERY PHOTOS...",
		Short: "Name the people in photos, and leave strangers unnamed",
		Long: `Name the people in photos, or in a feature file, and leave strangers unnamed.

person is empty for a stranger. best_match is the most similar person either
way, confidence the chance that it is they, and nearest their most similar photo.`,
		Example: `  facefold identify people.gallery new-photos -o who.csv
  facefold identify people.gallery new-photos --false-accept 1`,
		Args: needArgs,
	}
	t := tasks.Identify{Settings: identify.Settings{Rule: identify.Auto}}
	addInputFlags(cmd, &t.Options)
	tableFlags(cmd, &t.Common)
	choiceFlag(cmd, &t.Settings.Rule, "rule", "how to choose among the people", identify.Rules()...)
	addFalseAcceptFlag(cmd, &t.Settings.FalseAccept)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseZero(cmd, "false-accept"); err != nil {
			return err
		}
		t.Gallery = args[0]
		t.Inputs = tasks.InputsAt(args[1:]...)
		return a.runner.Identify(cmd.Context(), t)
	}
	return cmd
}

func addFalseAcceptFlag(cmd *cobra.Command, rate *float64) {
	const usage = "the `SHARE` of strangers' photos that may get a name; 1 gives every photo its best match (default %v)"
	cmd.Flags().Float64Var(rate, "false-accept", 0, fmt.Sprintf(usage, identify.DefaultFalseAccept))
}
