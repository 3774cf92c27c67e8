package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/web"
	"facefold/internal/words"
	"facefold/score"
	"facefold/session"
)

type rateFlags struct {
	requestFlags
	step   float64
	port   int
	noOpen bool
}

func (a *app) rateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rate PHOTOS --ratings FILE",
		Short: "Rate photos in the browser, the most useful first",
		Long: `Rate photos on a page that only this machine can open, and see all of them ranked.

Each rating goes into the ratings file at once. The file need not exist, and
its other columns are kept. Ctrl-C stops; the same command resumes.`,
		Example: `  facefold rate photos --ratings ratings.csv
  facefold rate photos --ratings ratings.csv --scale 1,7 --rater ann`,
		Args: needArgs,
	}
	f := &rateFlags{requestFlags: requestFlags{seed: &a.seed}}
	a.addPhotoFlags(cmd, &f.Options)
	cmd.Flags().StringArrayVar(&f.Ratings, "ratings", nil, "the `FILE` that takes the ratings: .csv, .tsv, .txt, .xlsx or .jsonl")
	_ = cmd.MarkFlagRequired("ratings") // the flag exists
	cmd.Flags().StringSliceVar(&f.Reading.Columns, "column", nil, "the `NAME` of the ratings' column")
	cmd.Flags().StringVar(&f.Reading.IDColumn, "id-column", "", "the `NAME` of the column that names the photos")
	cmd.Flags().StringVar(&f.Reading.RaterColumn, "rater-column", "", "the `NAME` of the column that says who rated")
	cmd.Flags().StringVar(&f.Rater, "rater", "", "rate under this `NAME`, in a file that others rate into too")
	describeFlag(cmd, &f.describe)
	cmd.Flags().Var(scaleValue{&f.Settings.Scale}, "scale", "the lowest and the highest rating (default 1,5)")
	cmd.Flags().Float64Var(&f.step, "step", 0, "the gap between ratings (default 1, or a tenth of a wide scale)")
	cmd.Flags().IntVar(&f.port, "port", 0, "the port of the page (default any free one)")
	cmd.Flags().BoolVar(&f.noOpen, "no-open", false, "only print the page's address")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.rate(cmd.Context(), args[0], f) }
	return cmd
}

func (a *app) rate(ctx context.Context, folder string, f *rateFlags) error {
	request, err := f.request([]string{folder})
	ends := cmp.Or(f.Settings.Scale, &score.Range{Min: 1, Max: 5})
	scale, scaleErr := session.NewScale(ends.Min, ends.Max, f.step)
	if err := cmp.Or(err, asUsage(scaleErr)); err != nil {
		return err
	}
	rating, err := session.Open(ctx, request, scale)
	if err != nil {
		return err
	}
	server, err := web.Listen(rating, folder, f.port)
	if err != nil {
		return fmt.Errorf("%w: choose another --port", err)
	}
	defer server.Close()
	a.say("Rate %s at %s\nEach rating is saved in %s. Press Ctrl-C to stop.", words.Count(len(rating.Files), "photo"), server.URL(), f.Ratings[0])
	if !f.noOpen && isTerminal(a.stderr) {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		go func() { _ = browser.OpenURL(server.Invitation()) }() // the address is printed anyway
	}
	web.YieldToBrowser()
	serving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(server.Serve()) }()
	if err := rating.Run(serving); ctx.Err() == nil {
		return err
	}
	a.say("The ratings are in %s. The same command resumes, and facefold score writes the scores.", f.Ratings[0])
	return nil
}
