package cli

import (
	"context"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/identify"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/table"
)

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
	settings, options := identify.Settings{Rule: identify.Auto}, facefold.Options{}
	a.addInputFlags(cmd, &options)
	tableFlag(cmd, &output)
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

func (a *app) identify(ctx context.Context, path string, inputs []string, output string, options facefold.Options, settings identify.Settings) error {
	g, err := facefold.OpenGallery(path)
	if err != nil {
		return err
	}
	var named, compared int
	err = a.writeParts(output, seq.Convert(g.Identify(ctx, inputs, options, settings), func(matches facefold.Matches) (table.Result, error) {
		named += len(seq.Filter(matches.Rows, func(match identify.Match) bool { return match.Person != "" }))
		compared += len(matches.Rows)
		return matches.Table(), nil
	}))
	if err == nil {
		a.say("Named %d of %s, at a false-accept rate of %g%%.", named, words.Count(compared, "item"), 100*settings.FalseAccept)
	}
	return err
}
