package cli

import (
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
)

func (a *app) scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score INPUT... [--ratings FILE]",
		Short: "Score every item from the ratings of a few",
		Long: `Score every item from the ratings of a few, each with an interval that holds 90% of ratings.

The default method, auto, needs no parameter. A score reflects the people who
gave the ratings, and nobody else.

Several folders, shards, or files that name other items are more items. Feature files
that name the same items are views of them.`,
		Example: `  facefold score photos --ratings ratings.csv -o scores.csv --save taste.facefold
  facefold score features.npy --ids ids.txt --ratings ratings.csv --scale 1,5
  facefold score photos --describe "smiling" "frowning"`,
		Args: needArgs,
	}
	var t tasks.Score
	var learning requestFlags
	tableFlags(cmd, &learning.Common)
	outputFlag(cmd, &t.Save, "save", "save the model here, for predict")
	outputFlag(cmd, &t.Summary, "summary", "save the version, encoder, method, counts and estimated accuracy as JSON")
	reportFlag(cmd, &t.Report)
	learning.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Learning = learning.task(args, a.seed)
		return a.runner.Score(cmd.Context(), t)
	}
	return cmd
}

func (a *app) predictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict MODEL INPUT...",
		Short: "Score new items with a saved model",
		Long: `Score new items with a model that score --save wrote.

Photos get the encoder and crop that the model records. Features that do not match it are refused.
Several folders or photos are scored as one table.`,
		Example: `  facefold predict taste.facefold new-photos -o scores.csv`,
		Args:    needArgs,
	}
	var t tasks.Predict
	addInputFlags(cmd, &t.Options)
	reportFlag(cmd, &t.Report)
	tableFlags(cmd, &t.Common)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Model.Path = args[0]
		t.Inputs = tasks.InputsAt(args[1:]...)
		return a.runner.Predict(cmd.Context(), t)
	}
	return cmd
}
