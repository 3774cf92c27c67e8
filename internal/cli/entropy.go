package cli

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/entropy"
	"facefold/internal/chart"
	"facefold/table"
)

type entropyFlags struct {
	entropy.Options
	in                            *inputFlags
	by, byColumn, normalize, plot string
	resample                      []int
	json                          bool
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
	flags.StringVar(&f.by, "by", "", "also compare groups: `folder|FILE`, the file having an id and a label in each row")
	flags.StringVar(&f.byColumn, "by-column", "", "the `NAME` of the labels' column, if --by FILE has several")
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
	var names, labels []string
	if f.by != "" && f.by != "folder" { // before the photos, which may take long
		var err error
		if names, labels, err = table.ReadLabels(f.by, f.byColumn); err != nil {
			return err
		}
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
	if f.by == "folder" {
		f.Groups, err = folderGroups(items)
	} else if f.by != "" {
		f.Groups, err = a.labelledGroups(items, f.by, names, labels)
	}
	if err != nil {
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

func folderGroups(items *facefold.Collection) ([]string, error) {
	var groups []string
	for _, item := range items.Usable() {
		groups = append(groups, path.Dir(items.IDs[item]))
	}
	if !slices.ContainsFunc(groups, func(folder string) bool { return folder != "." }) {
		return nil, errors.New("--by folder: no item lies in a subfolder; give the labels with --by FILE")
	}
	return groups, nil
}

func (a *app) labelledGroups(items *facefold.Collection, file string, names, labels []string) ([]string, error) {
	matches, err := table.NewMatcher(items.IDs).Match(names)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	groups := make([]string, items.Views[0].X.Rows)
	var unknown, unlabelled []string
	for at, item := range matches {
		if item < 0 {
			unknown = append(unknown, names[at])
		} else if row := items.Rows[item]; row >= 0 {
			if groups[row] != "" && groups[row] != labels[at] {
				return nil, fmt.Errorf("%s labels %s both %q and %q: keep one", file, names[at], groups[row], labels[at])
			}
			groups[row] = labels[at]
		}
	}
	for row, item := range items.Usable() {
		if groups[row] == "" {
			unlabelled = append(unlabelled, items.IDs[item])
		}
	}
	a.sayList(fmt.Sprintf("No item for %s in %s:", plural(len(unknown), "name"), file), unknown)
	a.sayList(fmt.Sprintf("No label, and so no group, for %s:", plural(len(unlabelled), "item")), unlabelled)
	return groups, nil
}
