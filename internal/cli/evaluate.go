package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"facefold/evaluate"
	"facefold/internal/chart"
	"facefold/score"
	"facefold/table"
)

const allMethods score.Method = "all"

type evaluateFlags struct {
	*scoringFlags
	protocol       evaluate.Protocol
	tests          []string
	by             *groupFlag
	json           bool
	output, plot   string
	identification *identificationFlags
}

func (a *app) evaluateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate INPUT... --ratings FILE",
		Short: "Measure methods on ratings that they have not seen",
		Long: `Measure methods on ratings that they have not seen: in folds (five by default), on
given test lists, or along a learning curve. Each figure comes with its standard
deviation over the splits. Duplicates and groups never straddle a split.`,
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
	wordsFlag(cmd, &f.tests, "test", "test on the items that each `FILE...` lists, and train on the rest", anyNumber)
	flags.BoolVar(&f.protocol.Unseen, "unseen", false, "hide the test items until the model is made; otherwise they are present, unrated")
	f.by = addGroupFlag(cmd, "by", "also give the results of each subgroup")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	tableFlag(cmd, &f.output)
	outputFlag(cmd, &f.plot, "plot", "draw the results, as .svg or .png", chart.CheckPath)
	f.scoringFlags = addScoringFlags(cmd, allMethods)
	f.identification = addIdentificationFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("folds", "rated", "test")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.identification.check(cmd); err != nil {
			return err
		}
		switch p := f.protocol; {
		case f.identification.wanted:
			return a.evaluateIdentification(cmd, args, f)
		case f.ratings == "":
			return usageErrorf("--ratings FILE is missing")
		case p.Folds < 2 || p.Repeats < 1 || p.Rated != nil && slices.Min(p.Rated) < 2:
			return usageErrorf("--folds and --rated must be at least 2, and --repeats at least 1")
		case cmd.Flag("repeats").Changed && p.Rated == nil:
			return usageErrorf("--repeats goes with --rated")
		}
		return a.evaluate(cmd.Context(), args, f)
	}
	return cmd
}

func (a *app) evaluate(ctx context.Context, inputs []string, f *evaluateFlags) (err error) {
	protocol, lists := f.protocol, make([][]string, len(f.tests))
	if f.settings.Method == allMethods {
		if f.settings.Parameters.String() != "" {
			return usageErrorf("parameters set by hand go with one --method, not with all")
		}
		f.settings.Method, protocol.Methods = score.Auto, score.Methods()
	}
	for i, path := range f.tests {
		if lists[i], err = table.ReadNames(path); err != nil {
			return err
		}
	}
	if err := f.by.read(f.ratings); err != nil {
		return err
	}
	j, err := a.loadJob(ctx, inputs, f.scoringFlags)
	if err != nil {
		return err
	}
	for i, names := range lists {
		rows, err := a.rowsNamed(j.collection, f.tests[i], names)
		if err != nil {
			return err
		}
		protocol.Tests = append(protocol.Tests, rows)
	}
	if protocol.By, err = a.groupsOf(j.collection, f.by); err != nil {
		return err
	}
	protocol.Progress = a.progress("Evaluating")
	report, err := evaluate.Scoring(ctx, j.collection.Views, j.ratings(), j.settings, protocol)
	if err != nil {
		return err
	}
	return a.showEvaluation(report, f)
}
