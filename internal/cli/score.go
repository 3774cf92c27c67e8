package cli

import (
	"context"
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"facefold/internal/atomicfile"
	"facefold/score"
)

type scoreFlags struct {
	*scoringFlags
	output, save, summary, report string
}

func (a *app) scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score INPUT... --ratings FILE",
		Short: "Score every item from the ratings of a few",
		Long: `Score every item from the ratings of a few, each with an interval that holds 90% of ratings.

The default method, auto, needs no parameter. A score reflects the people who
gave the ratings, and nobody else. Several inputs are several views of the same items.`,
		Example: `  facefold score photos --ratings ratings.csv -o scores.csv --save taste.facefold
  facefold score features.npy --ids ids.txt --ratings ratings.csv --scale 1,5
  facefold score photos --describe "smiling" "frowning"`,
		Args: needArgs,
	}
	var f scoreFlags
	tableFlag(cmd, &f.output)
	outputFlag(cmd, &f.save, "save", "save the model here, for predict", nil)
	outputFlag(cmd, &f.summary, "summary", "save the method, its parameters and its estimated accuracy as JSON", nil)
	outputFlag(cmd, &f.report, "report", "write the result as one page that needs no other file", endsIn(".html", ".htm"))
	f.scoringFlags = addScoringFlags(cmd)
	cmd.MarkFlagsOneRequired("ratings", "describe")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.score(cmd.Context(), args, f) }
	return cmd
}

func (a *app) score(ctx context.Context, inputs []string, f scoreFlags) error {
	j, err := a.loadJob(ctx, inputs, f.scoringFlags)
	if err != nil {
		return err
	}
	if _, err := j.reportedColumn(); err != nil && f.report != "" {
		return err
	}
	items, fits, err := j.fit(ctx)
	if err != nil {
		return err
	}
	result, err := j.scoresTable(ctx, fits)
	if err != nil {
		return err
	}
	if f.save != "" {
		source, err := json.Marshal(j.collection.Source)
		if err != nil {
			return err
		}
		model := score.NewModel(fits...)
		model.Source = string(source)
		if err := atomicfile.Write(f.save, model.Write); err != nil {
			return err
		}
	}
	if f.summary != "" {
		if err := atomicfile.Write(f.summary, func(w io.Writer) error { return writeSummaries(w, fits) }); err != nil {
			return err
		}
	}
	if err := a.writeTable(f.output, result); err != nil {
		return err
	}
	a.saySummaries(fits)
	a.sayDoubtful(result)
	if f.report == "" {
		return nil
	}
	return j.writeReport(ctx, f.report, inputs, items, fits, result)
}

// writeSummaries writes the first column's summary, with all of them under "columns" if there are several.
func writeSummaries(w io.Writer, fits []*score.Fit) error {
	all := struct {
		score.Summary
		Columns []score.Summary `json:"columns,omitempty"`
	}{Summary: fits[0].Summary()}
	for _, fit := range fits {
		if len(fits) > 1 {
			all.Columns = append(all.Columns, fit.Summary())
		}
	}
	return writeJSON(w, all)
}
