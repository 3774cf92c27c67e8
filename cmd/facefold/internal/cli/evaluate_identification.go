package cli

import (
	"fmt"
	"io"
	"slices"

	"facefold"

	"github.com/spf13/cobra"

	"facefold/evaluate"
	"facefold/identify"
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
	protocol.Progress = a.progress("Evaluating")
	results, err := facefold.EvaluateIdentification(cmd.Context(), facefold.KnownPeople{Inputs: inputs, Options: f.Options, By: f.protocol.Subgroups}, protocol)
	if err != nil {
		return err
	}
	return a.showEvaluation(f, facefold.IdentificationTable(results), map[string]any{"results": results}, func(w io.Writer) {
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
