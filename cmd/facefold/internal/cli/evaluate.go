package cli

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/tasks"
	"facefold/evaluate"
	"facefold/identify"
	"facefold/table"
)

type evaluateFlags struct {
	tasks.Evaluate
	learning         requestFlags
	testLists, rules []string
	json, identify   bool
}

func (a *app) evaluateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate INPUT... [--ratings FILE]",
		Short: "Measure methods on ratings that they have not seen",
		Long: `Measure methods on ratings that they have not seen: in folds (five by default), on
given test lists, or along a learning curve. Each figure comes with its standard
deviation over the splits. Duplicates and groups never straddle a split.

With --model, measure a saved model on new ratings.`,
		Example: `  facefold evaluate photos --ratings ratings.csv --method all
  facefold evaluate photos --ratings ratings.csv --rated 10,20 --repeats 5 --plot curve.svg
  facefold evaluate photos --ratings ratings.csv --test test.txt --by groups.csv --json
  facefold evaluate people --identify --enrolled 1,2 --rule auto,entropy`,
		Args: needArgs,
	}
	f := &evaluateFlags{}
	f.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseZero(cmd, "folds", "repeats", "false-accept"); err != nil {
			return err
		}
		f.Learning = f.learning.task(args, a.seed)
		for _, path := range f.testLists {
			f.TestLists = append(f.TestLists, table.File(path))
		}
		for _, rule := range f.rules {
			f.Identification.Rules = append(f.Identification.Rules, identify.Rule(rule))
		}
		return a.evaluate(cmd.Context(), f)
	}
	return cmd
}

// add leaves the defaults to the task, which refuses a flag that would do nothing.
func (f *evaluateFlags) add(cmd *cobra.Command) {
	flags, people := cmd.Flags(), &f.Identification
	flags.IntVar(&f.Protocol.Folds, "folds", 0, "cross-validate in `K` folds (default 5)")
	flags.IntSliceVar(&f.Protocol.Rated, "rated", nil, "train on draws of these sizes: `N,...`")
	flags.IntVar(&f.Protocol.Repeats, "repeats", 0, "draws of each size (default 10)")
	flags.BoolVar(&f.Protocol.Unstratified, "unstratified", false,
		"draw at random, not evenly across the ratings or classes")
	wordsFlag(cmd, &f.testLists, "test", "test on the items that each `FILE...` lists, and train on the rest", anyNumber)
	flags.BoolVar(&f.Protocol.Unseen, "unseen", false,
		"hide the test items until the model is made; otherwise they are present, unrated")
	labelsFlag(cmd, &f.By, "by", "also give the results of each subgroup")
	flags.StringVar(&f.Model.Path, "model", "", "measure the saved model in this `FILE` on all the ratings")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	tableFlags(cmd, &f.learning.Common)
	outputFlag(cmd, &f.Plot, "plot", "draw the results, as .svg or .png")
	f.learning.add(cmd, tasks.AllMethods)
	flags.BoolVar(&f.identify, "identify", false,
		"measure identification; each folder, or each label of --by, is a person")
	flags.StringSliceVar(&f.rules, "rule", nil,
		fmt.Sprintf("with --identify, the `RULE,...` to measure, of %v (default auto)", identify.Rules()))
	flags.IntSliceVar(&people.Enrolled, "enrolled", nil, "with --identify, enrol `N,...` photos a person (default 1)")
	flags.IntVar(&people.Strangers, "strangers", 0,
		"with --identify, keep `N` people out of the gallery; with none, every photo gets its best match")
	addFalseAcceptFlag(cmd, &people.FalseAccept)
}

func (a *app) evaluate(ctx context.Context, f *evaluateFlags) error {
	a.runner.Print = nil // aligned columns take the table's place
	if f.identify {
		results, err := a.runner.EvaluateIdentification(ctx, f.Evaluate)
		if err != nil {
			return err
		}
		asJSON := map[string]any{"results": results}
		return a.showEvaluation(f, asJSON, func(w io.Writer) { writeIdentification(w, results) })
	}
	report, err := a.runner.Evaluate(ctx, f.Evaluate)
	if err != nil {
		return err
	}
	return a.showEvaluation(f, report, func(w io.Writer) { writeEvaluation(w, report) })
}

// showEvaluation prints JSON if that is asked for or else, unless -o took the table, columns with tabs between them.
func (a *app) showEvaluation(f *evaluateFlags, asJSON any, columns func(io.Writer)) error {
	a.clearProgress()
	if f.json {
		return tasks.WriteJSON(a.stdout, asJSON)
	}
	if f.Output != "" {
		return nil
	}
	aligned := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	columns(aligned)
	return aligned.Flush()
}

func writeEvaluation(w io.Writer, report evaluate.Report) {
	metrics := report.Measured()
	fmt.Fprint(w, "method\trated\ttested")
	for _, metric := range metrics {
		fmt.Fprint(w, "\t", metric)
	}
	for _, r := range report.Results {
		fmt.Fprintf(w, "\n%s\t%d\t%d", report.Series(r), r.Rated, r.Items)
		for _, metric := range metrics {
			switch spread, ok := r.Metrics[metric]; {
			case !ok:
				fmt.Fprint(w, "\t-")
			case spread.Low != nil:
				fmt.Fprintf(w, "\t%#.3g (%#.2g to %#.2g)", spread.Mean, *spread.Low, *spread.High)
			case spread.SD > 0:
				fmt.Fprintf(w, "\t%#.4g ±%.2g", spread.Mean, spread.SD)
			default:
				fmt.Fprintf(w, "\t%#.4g", spread.Mean)
			}
		}
	}
	fmt.Fprintln(w)
}

func writeIdentification(w io.Writer, results facefold.IdentificationResults) {
	fmt.Fprintln(w, "rule\tpeople\tenrolled\tunseen\tall\tstrangers named")
	for _, r := range results {
		strangers := "-"
		if r.StrangersNamed != nil {
			strangers = fmt.Sprintf("%.1f%%", 100**r.StrangersNamed)
		}
		const format = "%s\t%d\t%d\t%.1f%%\t%.1f%%\t%s\n"
		fmt.Fprintf(w, format, r.Rule, r.People, r.Enrolled, 100*r.Unseen, 100*r.All, strangers)
	}
}
