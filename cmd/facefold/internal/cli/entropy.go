package cli

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
	"facefold/entropy"
)

type entropyFlags struct {
	tasks.Entropy
	resample []int
	json     bool
	compare  bool
}

func (a *app) entropyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "entropy INPUT... [flags]",
		Short: "Measure how many degrees of freedom the items have, and how varied they are",
		Long: `Estimate the items' intrinsic dimension and Rényi entropy, each with a 95% interval.

Features are measured as they are, unless --normalize says otherwise. Photos are
measured on the encoder's pooled output at unit length, or on their pixels.

--compare lists instead how far each two groups differ, from 0 (not at all) to 1 (no overlap).`,
		Example: `  facefold entropy photos --plot entropy.svg
  facefold entropy people --by folder
  facefold entropy train.tar test.tar --by shard --compare
  facefold entropy features.npy --json`,
		Args: needArgs,
	}
	f, flags := &entropyFlags{}, cmd.Flags()
	settings := &f.Request.Settings
	f.Request.Normalize = "auto"
	addInputFlags(cmd, &f.Options)
	labelsFlag(cmd, &f.Request.By, "by", "also measure groups, such as each shard")
	flags.BoolVar(&f.compare, "compare", false, "list the divergence between each two groups of --by")
	flags.IntVarP(&settings.K, "neighbors", "k", 0, "edges of each item in the graph (default 3)")
	flags.Float64Var(&settings.Gamma, "gamma", 1, "power of the edge lengths")
	flags.IntVar(&settings.Dimension, "dimension", 0,
		"give entropies at this dimension, to compare separate runs (default: the rounded estimate)")
	flags.IntSliceVar(&f.resample, "resample", nil,
		"also run the published procedure: `M,N,Q` fits M lines to N random subsets at each of Q sizes")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	choiceFlag(cmd, &f.Request.Normalize, "normalize", "scale each row to unit length, or each column to unit variance",
		"auto", "none", "unit", "standard")
	outputFlag(cmd, &f.Plot, "plot", "draw the fitted line and the dimension across scales, as .svg or .png")
	tableFlags(cmd, &f.Common)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.Inputs = tasks.InputsAt(args...)
		settings.Seed = a.seed
		return a.entropy(cmd, f)
	}
	return cmd
}

func (a *app) entropy(cmd *cobra.Command, f *entropyFlags) error {
	if err := refuseZero(cmd, "neighbors", "gamma", "dimension"); err != nil {
		return err
	}
	if counts := f.resample; counts != nil {
		if len(counts) != 3 || slices.Contains(counts, 0) {
			return tasks.Misusef("--resample takes three counts, as in 10,5,10")
		}
		f.Request.Settings.Resampling = entropy.Resampling{Runs: counts[0], Subsets: counts[1], Sizes: counts[2]}
	}
	if f.compare && f.json {
		return tasks.Misusef("--compare gives a table: for JSON, write it with --output FILE.jsonl")
	} else if f.compare {
		return a.runner.CompareGroups(cmd.Context(), f.Entropy)
	}
	result, err := a.runner.Entropy(cmd.Context(), f.Entropy)
	if err != nil {
		return err
	}
	a.clearProgress()
	if f.json {
		return tasks.WriteJSON(a.stdout, result)
	}
	return writeEntropy(a.stdout, result)
}

func writeEntropy(w io.Writer, r *entropy.Result) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "items\t%d\n", r.N)
	fmt.Fprintf(out, "dimension\t%.2f (95%%: %.2f to %.2f)\n", r.Dimension, r.DimensionLow, r.DimensionHigh)
	fmt.Fprintf(out, "entropy\t%.2f bits (95%%: %.2f to %.2f) at dimension %d, order α = %.3g\n", r.EntropyBits, r.EntropyLow, r.EntropyHigh, r.EntropyDimension, r.Alpha)
	fmt.Fprintf(out, "uncalibrated\tgraph length %s, TwoNN %s, maximum likelihood %s\n", figure(r.Line.Dimension), figure(r.TwoNN), figure(r.MLE))
	if p := r.Resampled; p != nil {
		fmt.Fprintf(out, "resampled\tdimension %.2f (%.2f when rounded in each run), %.2f bits\n", p.Dimension, p.RoundedDimension, p.EntropyBits)
	}
	fmt.Fprintf(out, "\ndistance\tuncalibrated dimension\n")
	for _, scale := range r.Scales {
		fmt.Fprintf(out, "%.3g\t%.2f\n", scale.Distance, scale.Dimension)
	}
	if r.Groups != nil {
		fmt.Fprintf(out, "\ngroup\titems\tduplicates\tdimension (95%%)\tbits at dimension %d (95%%)\n", r.SharedDimension)
	}
	for _, g := range r.Groups {
		if g.Figures == nil {
			fmt.Fprintf(out, "%s\t\t\t\t%s\n", g.Name, g.Problem)
			continue
		}
		fmt.Fprintf(out, "%s\t%d\t%d\t%.2f (%.2f to %.2f)\t%.2f (%.2f to %.2f)\n", g.Name, g.N, g.Duplicates+g.NearDuplicates,
			g.Dimension, g.DimensionLow, g.DimensionHigh, g.EntropyBits, g.EntropyLow, g.EntropyHigh)
	}
	return out.Flush()
}

func figure(dimension float64) string {
	if dimension == 0 {
		return "undefined"
	}
	return fmt.Sprintf("%.2f", dimension)
}
