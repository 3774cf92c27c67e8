package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"facefold/score"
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
	in := addInputFlags(cmd)
	tableFlag(cmd, &output)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.predict(cmd.Context(), args[0], args[1:], in, output)
	}
	return cmd
}

func (a *app) predict(ctx context.Context, path string, inputs []string, in *inputFlags, output string) error {
	model, err := openModel(path, in)
	if err != nil {
		return err
	}
	parts := func(yield func(table.Result, error) bool) {
		for batch, err := range a.stream(ctx, inputs, in) {
			estimates := make([][]score.Estimate, len(model.Columns()))
			if err == nil && len(batch.Views) > 0 {
				estimates, err = model.PredictAll(ctx, batch.Views)
			}
			if err != nil {
				yield(table.Result{}, fmt.Errorf("%s: %w", path, err))
				return
			}
			if !yield(estimatesTable(batch, model.Columns(), estimates, nil), nil) {
				return
			}
		}
	}
	return a.writeParts(output, parts)
}

// openModel also tells in how the model's features were made, if it records that.
func openModel(path string, in *inputFlags) (*score.Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	model, err := score.ReadModel(file)
	if err == nil && model.Source != "" {
		err = json.Unmarshal([]byte(model.Source), &in.Like)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}
