package cli

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/flagnames"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/cmd/facefold/internal/web"
	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/score"
	"facefold/table"
)

type scoreOutputs struct{ table, model, summary, report string }

func (a *app) scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score INPUT... --ratings FILE",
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
	var out scoreOutputs
	a.tableFlag(cmd, &out.table, outputs.Scores)
	outputFlag(cmd, &out.model, "save", outputs.Model, "save the model here, for predict", nil)
	outputFlag(cmd, &out.summary, "summary", outputs.Summary, "save the version, encoder, method, counts and estimated accuracy as JSON", nil)
	reportFlag(cmd, &out.report)
	flags := a.addRequestFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.needRatingsOrWords(args); err != nil {
			return err
		}
		data, err := a.learn(cmd.Context(), args, flags)
		if err != nil {
			return err
		}
		scores, err := data.Score(cmd.Context())
		if err != nil {
			return err
		}
		return a.writeScores(cmd.Context(), args, data, scores, out)
	}
	return cmd
}

func (a *app) writeScores(ctx context.Context, inputs []string, data *facefold.Dataset, scores *facefold.Scores, out scoreOutputs) error {
	model, err := data.Model(ctx)
	if err == nil && out.model != "" {
		err = model.Save(out.model)
	}
	if err == nil && out.summary != "" {
		err = atomicfile.Write(out.summary, func(w io.Writer) error {
			summary, err := data.Summary(ctx)
			return cmp.Or(err, writeJSON(w, summary))
		})
	}
	if err == nil {
		err = a.writeTable(out.table, scores.Table())
	}
	if err != nil {
		return err
	}
	a.saySummaries(ctx, data)
	if summary, err := data.Summary(ctx); err == nil && summary.Advice() != "" {
		a.say("%s", flagnames.In(summary.Advice()))
	}
	if out.report == "" {
		return nil
	}
	return atomicfile.Write(out.report, func(w io.Writer) error { return web.WriteReport(ctx, w, inputs, data, scores) })
}

// saySummaries says nothing if the ratings were too few to fit.
func (a *app) saySummaries(ctx context.Context, data *facefold.Dataset) {
	all, err := data.Summary(ctx)
	if err != nil {
		return
	}
	for _, summary := range all.All() {
		a.warnIf(summary.IsDoubtful(), ofColumn(summary.Name, len(all.Columns), summary.Sentences()...))
	}
	if a.guest != nil {
		a.guest.Details["summary"], a.guest.Details["methods"] = all, all.Methods(0)
	}
}

// ofColumn joins some lines, under a column's name if there are several columns.
func ofColumn(name string, columns int, lines ...string) string {
	if columns > 1 {
		return name + ":\n  " + strings.Join(lines, "\n  ")
	}
	return strings.Join(lines, "\n")
}

// sayOutside counts the items that a saved model's accuracy does not cover. It is a warning if they are most.
func (a *app) sayOutside(columns []score.Summary) {
	for _, s := range columns {
		if s.Outside > 0 {
			a.warnIf(2*s.Outside > s.Items, ofColumn(s.Name, len(columns), s.OutsideSentence()))
		}
	}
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
	var output, report string
	var options library.Options
	a.addInputFlags(cmd, &options)
	reportFlag(cmd, &report)
	a.tableFlag(cmd, &output, outputs.Scores)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		model, err := facefold.OpenModel(args[0])
		if err != nil {
			return err
		}
		lib, err := a.open(cmd.Context(), args[1:], options)
		if err != nil {
			return err
		}
		var all facefold.Scores
		summaries := seq.Map(model.Columns(), func(c score.Column) score.Summary { return c.Summary.WithEstimates(nil) })
		batches := facefold.Predict(cmd.Context(), lib, facefold.PredictRequest{Model: model})
		err = a.writeParts(output, seq.Convert(batches, func(scores *facefold.Scores) (table.Result, error) {
			if report != "" {
				all.Append(scores)
			}
			for c, column := range scores.Columns {
				summaries[c] = summaries[c].Plus(column.Summary)
			}
			return scores.Table(), nil
		}))
		if err != nil {
			return err
		}
		a.sayOutside(summaries)
		if report == "" {
			return nil
		}
		return atomicfile.Write(report, func(w io.Writer) error { return web.WritePredictionReport(cmd.Context(), w, args[1:], &all) })
	}
	return cmd
}
