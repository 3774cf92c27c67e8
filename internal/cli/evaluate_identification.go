package cli

import (
	"fmt"
	"math"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"facefold/evaluate"
	"facefold/identify"
	"facefold/table"
)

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
		idle, remedy = []string{"ratings", "method", "folds", "rated", "test", "group", "normalize", "plot"}, "does not go with --identify"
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
	photos, _, err := a.loadKnown(cmd.Context(), inputs, f.in, f.by, "")
	if err != nil {
		return err
	}
	protocol.Progress = a.progress("Evaluating")
	results, err := evaluate.Identification(cmd.Context(), photos.Views, photos.People, protocol)
	if err != nil {
		return err
	}
	a.clearProgress()
	if f.output != "" {
		if err := identificationTable(results).WriteFile(f.output); err != nil || !f.json {
			return err
		}
	}
	if f.json {
		return writeJSON(a.stdout, map[string]any{"results": results})
	}
	aligned := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(aligned, "rule\tpeople\tenrolled\tunseen\tall\tstrangers named")
	for _, r := range results {
		strangers := "-"
		if r.StrangersNamed != nil {
			strangers = fmt.Sprintf("%.1f%%", 100**r.StrangersNamed)
		}
		fmt.Fprintf(aligned, "%s\t%d\t%d\t%.1f%%\t%.1f%%\t%s\n", r.Rule, r.People, r.Enrolled, 100*r.Unseen, 100*r.All, strangers)
	}
	return aligned.Flush()
}

func identificationTable(results []evaluate.IdentificationResult) table.Result {
	columns := []table.ResultColumn{{Name: "rule"}, {Name: "people"}, {Name: "enrolled"}, {Name: "unseen"}, {Name: "all"}, {Name: "strangers_named"}}
	for _, r := range results {
		numbers := []float64{float64(r.People), float64(r.Enrolled), r.Unseen, r.All, math.NaN()}
		if r.StrangersNamed != nil {
			numbers[4] = *r.StrangersNamed
		}
		columns[0].Text = append(columns[0].Text, string(r.Rule))
		for c, number := range numbers {
			columns[c+1].Numbers = append(columns[c+1].Numbers, number)
		}
	}
	return table.Result{Columns: columns}
}
