package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/chart"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/evaluate"
	"facefold/identify"
	"facefold/internal/seq"
	"facefold/score"
	"facefold/table"
)

const allMethods score.Method = "all"

type evaluateFlags struct {
	*requestFlags
	protocol            evaluate.Protocol
	testLists           []string
	subgroups           facefold.Labels
	json                bool
	output, plot, model string
	identification      *identificationFlags
}

func (a *app) evaluateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate INPUT... --ratings FILE",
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
	f, flags := &evaluateFlags{}, cmd.Flags()
	flags.IntVar(&f.protocol.Folds, "folds", 5, "cross-validate in `K` folds")
	flags.IntSliceVar(&f.protocol.Rated, "rated", nil, "train on draws of these sizes: `N,...`")
	flags.IntVar(&f.protocol.Repeats, "repeats", 10, "draws of each size")
	flags.BoolVar(&f.protocol.Unstratified, "unstratified", false, "draw at random, not evenly across the ratings or classes")
	wordsFlag(cmd, &f.testLists, "test", "test on the items that each `FILE...` lists, and train on the rest", anyNumber)
	flags.BoolVar(&f.protocol.Unseen, "unseen", false, "hide the test items until the model is made; otherwise they are present, unrated")
	labelsFlag(cmd, &f.subgroups, "by", "also give the results of each subgroup")
	flags.StringVar(&f.model, "model", "", "measure the saved model in this `FILE` on all the ratings")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	a.tableFlag(cmd, &f.output, outputs.Evaluation)
	outputFlag(cmd, &f.plot, "plot", outputs.Plot, "draw the results, as .svg or .png", chart.CheckPath)
	f.requestFlags = a.addRequestFlags(cmd, allMethods)
	f.identification = addIdentificationFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("folds", "rated", "test", "model")
	for _, name := range []string{"method", "unseen", "describe"} {
		cmd.MarkFlagsMutuallyExclusive("model", name)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.identification.check(cmd); err != nil {
			return err
		}
		switch p := f.protocol; {
		case f.identification.wanted:
			return a.evaluateIdentification(cmd, args, f)
		case f.needRatings(args) != nil:
			return f.needRatings(args)
		case p.Folds < 2 || p.Repeats < 1 || p.Rated != nil && slices.Min(p.Rated) < 2:
			return usageErrorf("--folds and --rated must be at least 2, and --repeats at least 1")
		case cmd.Flag("repeats").Changed && p.Rated == nil:
			return usageErrorf("--repeats goes with --rated")
		}
		return a.evaluate(cmd.Context(), args, f)
	}
	return cmd
}

func (a *app) evaluate(ctx context.Context, inputs []string, f *evaluateFlags) error {
	if f.Settings.Method == allMethods {
		if f.Settings.Parameters.String() != "" {
			return usageErrorf("parameters set by hand go with one --method, not with all")
		}
		f.Settings.Method, f.protocol.Methods = score.Auto, score.Methods()
	}
	learning, err := f.request()
	if err != nil {
		return err
	}
	f.protocol.Progress = a.progress("Evaluating")
	r := facefold.EvaluateRequest{LearnRequest: learning, Protocol: f.protocol, Subgroups: f.subgroups}
	r.TestLists = seq.Map(f.testLists, func(path string) table.Source { return table.File(path) })
	if f.model != "" {
		if r.Model, err = facefold.OpenModel(f.model); err != nil {
			return err
		}
	}
	lib, err := a.open(ctx, inputs, f.Options)
	if err != nil {
		return err
	}
	evaluation, err := facefold.Evaluate(ctx, lib, r)
	if err != nil {
		return err
	}
	report := evaluation.Report
	if report.Duplicates > 0 {
		a.say("Copies of other items, kept on their side of every split: %d.", report.Duplicates)
	}
	if report.Withheld > 0 {
		a.say("Ratings kept from training, over all lists, for being copies or of a test item's group: %d.", report.Withheld)
	}
	if report.Learned > 0 {
		a.say("Rated items that the model learned from, and which were left out: %d.", report.Learned)
	}
	if f.plot != "" {
		if err := chart.SaveEvaluation(f.plot, report); err != nil {
			return err
		}
	}
	return a.showEvaluation(f, evaluation.Table(), report, func(w io.Writer) { writeEvaluation(w, report) })
}

// showEvaluation writes the table if -o asks, and prints JSON or, failing both, columns with tabs between them.
func (a *app) showEvaluation(f *evaluateFlags, result table.Result, asJSON any, columns func(io.Writer)) error {
	a.clearProgress()
	if f.output != "" || a.guest != nil {
		if err := a.writeTable(f.output, result); err != nil || !f.json {
			return err
		}
	}
	if f.json {
		return writeJSON(a.stdout, asJSON)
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

// identificationFlags are the flags of evaluate --identify.
type identificationFlags struct {
	wanted   bool
	rules    []string
	protocol evaluate.IdentificationProtocol
}

func addIdentificationFlags(cmd *cobra.Command) *identificationFlags {
	f, flags := &identificationFlags{}, cmd.Flags()
	flags.BoolVar(&f.wanted, "identify", false, "measure identification; each folder, or each label of --by, is a person")
	flags.StringSliceVar(&f.rules, "rule", []string{string(identify.Auto)}, fmt.Sprintf("with --identify, the `RULE,...` to measure, of %v", identify.Rules()))
	flags.IntSliceVar(&f.protocol.Enrolled, "enrolled", []int{1}, "with --identify, enrol `N,...` photos a person")
	flags.IntVar(&f.protocol.Strangers, "strangers", 0, "with --identify, keep `N` people out of the gallery; with none, every photo gets its best match")
	addFalseAcceptFlag(cmd, &f.protocol.FalseAccept)
	return f
}

// check refuses a flag of the other kind of evaluation, which would do nothing.
func (f *identificationFlags) check(cmd *cobra.Command) error {
	idle, remedy := []string{"rule", "enrolled", "strangers", "false-accept"}, "goes with --identify"
	if f.wanted {
		idle, remedy = []string{"ratings", "method", "folds", "rated", "test", "group", "normalize", "plot", "model"}, "does not go with --identify"
	}
	if at := slices.IndexFunc(idle, cmd.Flags().Changed); at >= 0 {
		return usageErrorf("--%s %s", idle[at], remedy)
	}
	return nil
}

func (a *app) evaluateIdentification(cmd *cobra.Command, inputs []string, f *evaluateFlags) error {
	protocol := f.identification.protocol
	protocol.Repeats, protocol.Seed = f.protocol.Repeats, a.seed
	for _, rule := range f.identification.rules {
		if !slices.Contains(identify.Rules(), identify.Rule(rule)) {
			return usageErrorf("unknown --rule %q: choose among %v", rule, identify.Rules())
		}
		protocol.Rules = append(protocol.Rules, identify.Rule(rule))
	}
	if err := checkFalseAccept(protocol.FalseAccept); err != nil {
		return err
	} else if err := protocol.Check(); err != nil {
		return usageError{err}
	}
	protocol.Progress = a.progress("Evaluating")
	lib, err := a.open(cmd.Context(), inputs, f.Options)
	if err != nil {
		return err
	}
	r := facefold.IdentificationRequest{By: f.subgroups, Protocol: protocol}
	results, err := facefold.EvaluateIdentification(cmd.Context(), lib, r)
	if err != nil {
		return err
	}
	return a.showEvaluation(f, results.Table(), map[string]any{"results": results}, func(w io.Writer) {
		fmt.Fprintln(w, "rule\tpeople\tenrolled\tunseen\tall\tstrangers named")
		for _, r := range results {
			strangers := "-"
			if r.StrangersNamed != nil {
				strangers = fmt.Sprintf("%.1f%%", 100**r.StrangersNamed)
			}
			fmt.Fprintf(w, "%s\t%d\t%d\t%.1f%%\t%.1f%%\t%s\n", r.Rule, r.People, r.Enrolled, 100*r.Unseen, 100*r.All, strangers)
		}
	})
}
