package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"facefold/entropy"
	"facefold/internal/chart"
)

type entropyFlags struct {
	entropy.Options
	in              *inputFlags
	by              *groupFlag
	normalize, plot string
	resample        []int
	json            bool
}

func (a *app) entropyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "entropy INPUT [flags]",
		Short: "Measure how many degrees of freedom the items have, and how varied they are",
		Long: `Estimate the items' intrinsic dimension and Rényi entropy, each with a 95% interval.

Features are measured as they are, unless --normalize says otherwise. Photos are
measured on the encoder's pooled output at unit length, or on their pixels.`,
		Example: `  facefold entropy photos --plot entropy.svg
  facefold entropy people --by folder
  facefold entropy features.npy --json`,
		Args: needArgs,
	}
	f, flags := entropyFlags{in: addInputFlags(cmd), normalize: "auto"}, cmd.Flags()
	f.by = addGroupFlag(cmd, "by", "also compare groups")
	flags.IntVarP(&f.K, "neighbors", "k", 0, "edges of each item in the graph (default 3)")
	flags.Float64Var(&f.Gamma, "gamma", 1, "power of the edge lengths")
	flags.IntVar(&f.Dimension, "dimension", 0, "give entropies at this dimension, to compare separate runs (default: the rounded estimate)")
	flags.IntSliceVar(&f.resample, "resample", nil, "also run the published procedure: `M,N,Q` fits M lines to N random subsets at each of Q sizes")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	choiceFlag(cmd, &f.normalize, "normalize", "scale each row to unit length, or each column to unit variance", "auto", "none", "unit", "standard")
	outputFlag(cmd, &f.plot, "plot", "draw the fitted line and the dimension across scales, as .svg or .png", chart.CheckPath)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.complete(cmd, a.seed); err != nil {
			return usageError{err}
		}
		return a.runEntropy(cmd, args, f)
	}
	return cmd
}

func (f *entropyFlags) complete(cmd *cobra.Command, seed uint64) error {
	f.Seed = seed
	for _, name := range []string{"neighbors", "gamma", "dimension"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "0" {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	if f.resample != nil {
		if len(f.resample) != 3 || slices.Contains(f.resample, 0) {
			return errors.New("--resample takes three counts, as in 10,5,10")
		}
		f.Resampling = entropy.Resampling{Runs: f.resample[0], Subsets: f.resample[1], Sizes: f.resample[2]}
	}
	return f.Check()
}

func (a *app) runEntropy(cmd *cobra.Command, args []string, f entropyFlags) error {
	if err := f.by.read(""); err != nil {
		return err
	}
	items, err := a.load(cmd.Context(), args, f.in)
	if err != nil {
		return err
	}
	x, note, err := items.ToMeasure(f.normalize)
	if err != nil {
		return err
	}
	if note != "" {
		a.say("%s", note)
	}
	if f.Groups, err = a.groupsOf(items, f.by); err != nil {
		return err
	}
	result, err := entropy.Estimate(cmd.Context(), x, f.Options)
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	for _, note := range result.Notes {
		a.say("%s", note)
	}
	if f.plot != "" {
		if err := plotEntropy(f.plot, result); err != nil {
			return err
		}
	}
	a.clearProgress()
	if f.json {
		return writeJSON(a.stdout, result)
	}
	return writeEntropy(a.stdout, result)
}
