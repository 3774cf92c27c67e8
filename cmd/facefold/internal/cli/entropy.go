package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/chart"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/entropy"
	"facefold/library"
)

type entropyFlags struct {
	facefold.EntropyRequest
	library.Options
	plot     string
	resample []int
	json     bool
}

func (a *app) entropyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "entropy INPUT... [flags]",
		Short: "Measure how many degrees of freedom the items have, and how varied they are",
		Long: `Estimate the items' intrinsic dimension and Rényi entropy, each with a 95% interval.

Features are measured as they are, unless --normalize says otherwise. Photos are
measured on the encoder's pooled output at unit length, or on their pixels.`,
		Example: `  facefold entropy photos --plot entropy.svg
  facefold entropy people --by folder
  facefold entropy features.npy --json`,
		Args: needArgs,
	}
	f, flags := entropyFlags{}, cmd.Flags()
	f.Normalize = "auto"
	a.addInputFlags(cmd, &f.Options)
	labelsFlag(cmd, &f.By, "by", "also compare groups")
	flags.IntVarP(&f.Settings.K, "neighbors", "k", 0, "edges of each item in the graph (default 3)")
	flags.Float64Var(&f.Settings.Gamma, "gamma", 1, "power of the edge lengths")
	flags.IntVar(&f.Settings.Dimension, "dimension", 0, "give entropies at this dimension, to compare separate runs (default: the rounded estimate)")
	flags.IntSliceVar(&f.resample, "resample", nil, "also run the published procedure: `M,N,Q` fits M lines to N random subsets at each of Q sizes")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	choiceFlag(cmd, &f.Normalize, "normalize", "scale each row to unit length, or each column to unit variance", "auto", "none", "unit", "standard")
	outputFlag(cmd, &f.plot, "plot", outputs.Plot, "draw the fitted line and the dimension across scales, as .svg or .png", chart.CheckPath)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.Settings.Seed = a.seed
		if err := f.complete(cmd); err != nil {
			return usageError{err}
		}
		return a.entropy(cmd.Context(), args, f)
	}
	return cmd
}

func (f *entropyFlags) complete(cmd *cobra.Command) error {
	for _, name := range []string{"neighbors", "gamma", "dimension"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "0" {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	if f.resample != nil {
		if len(f.resample) != 3 || slices.Contains(f.resample, 0) {
			return errors.New("--resample takes three counts, as in 10,5,10")
		}
		f.Settings.Resampling = entropy.Resampling{Runs: f.resample[0], Subsets: f.resample[1], Sizes: f.resample[2]}
	}
	return f.Settings.Check()
}

func (a *app) entropy(ctx context.Context, inputs []string, f entropyFlags) error {
	lib, err := a.open(ctx, inputs, f.Options)
	if err != nil {
		return err
	}
	result, err := facefold.Entropy(ctx, lib, f.EntropyRequest)
	if err != nil {
		return err
	}
	for _, note := range result.Notes {
		a.say("%s", note)
	}
	if f.plot != "" {
		if err := chart.SaveEntropy(f.plot, result); err != nil {
			return err
		}
	}
	a.clearProgress()
	if a.guest != nil {
		a.guest.Details["entropy"] = result
	}
	if f.json {
		return writeJSON(a.stdout, result)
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
