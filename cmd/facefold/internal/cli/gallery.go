package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/identify"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/table"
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
	var (
		known   facefold.KnownPeople
		options library.Options
		list    bool
		leaving []string
	)
	flags := cmd.Flags()
	a.addInputFlags(cmd, &options)
	projectFlag(cmd, &options)
	labelsFlag(cmd, &known.By, "by", "what tells whom a photo shows, by default the project's names, or else its folder")
	flags.StringVar(&known.Person, "person", "", "all the photos show the person with this `NAME`")
	flags.BoolVar(&list, "list", false, "list the people and count their photos")
	wordsFlag(cmd, &leaving, "remove", "erase the people called `NAME...`, and all faces in the cache", anyNumber)
	cmd.MarkFlagsMutuallyExclusive("list", "remove", "person", "by")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if !list && leaving == nil {
			return needArgs(cmd, args)
		} else if len(args) != 1 {
			return errors.New("--list and --remove take a gallery and no photos, as in: facefold enroll GALLERY --remove NAME")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case list:
			return a.listPeople(args[0])
		case leaving != nil:
			return a.removePeople(cmd.Context(), args[0], leaving)
		}
		lib, err := a.open(cmd.Context(), args[1:], options)
		if err != nil {
			return err
		}
		return a.enroll(cmd.Context(), lib, facefold.EnrollRequest{Gallery: args[0], KnownPeople: known})
	}
	return cmd
}

func (a *app) enroll(ctx context.Context, lib *library.Library, r facefold.EnrollRequest) error {
	enrolled, err := facefold.Enroll(ctx, lib, r)
	if err != nil {
		return err
	}
	a.say("Enrolled %s.", words.Count(enrolled.Photos, "photo"))
	if enrolled.Replaced > 0 {
		a.say("They replace %s with the same path or features.", words.Count(enrolled.Replaced, "earlier photo"))
	}
	return a.describeGallery(r.Gallery, enrolled.Gallery)
}

func (a *app) removePeople(ctx context.Context, path string, names []string) error {
	after, err := facefold.Unenroll(ctx, path, names...)
	if errors.Is(err, identify.ErrNotEnrolled) {
		return fmt.Errorf("%w: --list shows the names", err)
	} else if err != nil {
		return err
	}
	return a.describeGallery(path, after)
}

func (a *app) listPeople(path string) error {
	g, err := facefold.OpenGallery(path)
	if err != nil {
		return err
	}
	return a.writePeople(g)
}

func (a *app) writePeople(g *facefold.Gallery) error {
	names, counts := g.People()
	return a.writeTable("", table.Result{Columns: []table.ResultColumn{{Name: "person", Text: names}, table.Numbers("photos", counts, func(count int) float64 { return float64(count) })}})
}

func (a *app) describeGallery(path string, g *facefold.Gallery) error {
	names, counts := g.People()
	photos := 0
	for _, count := range counts {
		photos += count
	}
	a.say("%s holds %s of %s.", path, words.Count(photos, "photo"), english.Plural(len(names), "person", "people"))
	if 0 < len(names) && !g.KnowsStrangers() && (len(names) < 3 || photos < 12) {
		a.say("That is little to learn from what a stranger looks like, so few photos will be named, or none: enrol more people, or more photos.")
	}
	if alike := g.Alike(); alike != nil {
		a.say("%s and %s look as alike as one person. If they are, or a photo is in the wrong folder, correct it: more photos will then be named.", alike[0], alike[1])
	}
	if a.guest == nil {
		return nil
	}
	return a.writePeople(g)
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
	var output string
	settings, options := identify.Settings{Rule: identify.Auto}, library.Options{}
	a.addInputFlags(cmd, &options)
	a.tableFlag(cmd, &output, outputs.Matches)
	choiceFlag(cmd, &settings.Rule, "rule", "how to choose among the people", identify.Rules()...)
	addFalseAcceptFlag(cmd, &settings.FalseAccept)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkFalseAccept(settings.FalseAccept); err != nil {
			return err
		}
		return a.identify(cmd.Context(), args[0], args[1:], output, options, settings)
	}
	return cmd
}

func addFalseAcceptFlag(cmd *cobra.Command, rate *float64) {
	cmd.Flags().Float64Var(rate, "false-accept", identify.DefaultFalseAccept, "the `SHARE` of strangers' photos that may get a name; 1 gives every photo its best match")
}

func checkFalseAccept(rate float64) error {
	if !(0 < rate && rate <= 1) {
		return usageErrorf("--false-accept is a share above 0 and at most 1: write 0.05 for 5%%")
	}
	return nil
}

func (a *app) identify(ctx context.Context, path string, inputs []string, output string, options library.Options, settings identify.Settings) error {
	g, err := facefold.OpenGallery(path)
	if err != nil {
		return err
	}
	lib, err := a.open(ctx, inputs, options)
	if err != nil {
		return err
	}
	var named, compared int
	batches := facefold.Identify(ctx, lib, facefold.IdentifyRequest{Gallery: g, Settings: settings})
	err = a.writeParts(output, seq.Convert(batches, func(matches facefold.Matches) (table.Result, error) {
		named += len(seq.Filter(matches.Found, func(match identify.Match) bool { return match.Person != "" }))
		compared += len(matches.Items.Usable())
		return matches.Table(), nil
	}))
	if err == nil {
		a.say("Named %d of %s, at a false-accept rate of %g%%.", named, words.Count(compared, "item"), 100*settings.FalseAccept)
	}
	return err
}
