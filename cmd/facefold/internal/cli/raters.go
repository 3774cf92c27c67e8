package cli

import (
	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/score"
)

func (a *app) ratersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "raters INPUT... --ratings FILE",
		Short: "List the raters, and find the careless ones",
		Long: `List every rater, over all traits, the one who agrees least with the others first.

suspect marks those who answered at random, always alike, or on a reversed scale.
score leaves them out, unless it is given --without screening.`,
		Example: `  facefold raters photos --ratings panel.csv -o raters.csv`,
		Args:    needArgs,
	}
	var output string
	a.tableFlag(cmd, &output, outputs.Raters)
	flags := a.addRequestFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.needRatings(args); err != nil {
			return err
		}
		data, err := a.learn(cmd.Context(), args, flags)
		if err != nil {
			return err
		}
		raters, err := data.Raters(cmd.Context())
		if err == nil {
			err = a.writeTable(output, raters.Table())
		}
		if err != nil {
			return err
		}
		a.saySummaries(cmd.Context(), data)
		suspects := seq.Filter(raters, func(r facefold.Rater) bool { return r.Suspect })
		a.say("Suspect: %d of %s.", len(suspects), words.Count(len(raters), "rater"))
		if few := seq.Filter(raters, func(r facefold.Rater) bool { return r.Count < score.FewestJudged }); len(few) > 0 {
			a.say("Not judged, for giving under %d answers: %d.", score.FewestJudged, len(few))
		}
		return nil
	}
	return cmd
}
