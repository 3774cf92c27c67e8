package cli

import (
	"github.com/spf13/cobra"

	"facefold"

	"facefold/internal/seq"
	"facefold/table"
)

func (a *app) predictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict MODEL INPUT...",
		Short: "Score new items with a saved model",
		Long: `Score new items with a model that score --save wrote.

Photos get the encoder and crop that the model records. Features that do not match it are refused.`,
		Example: `  facefold predict taste.facefold new-photos -o scores.csv`,
		Args:    needArgs,
	}
	var output string
	var options facefold.Options
	a.addInputFlags(cmd, &options)
	tableFlag(cmd, &output)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		model, err := facefold.OpenModel(args[0])
		if err != nil {
			return err
		}
		batches := model.Predict(cmd.Context(), args[1:], options)
		return a.writeParts(output, seq.Convert(batches, func(scores *facefold.Scores) (table.Result, error) { return scores.Table(), nil }))
	}
	return cmd
}
