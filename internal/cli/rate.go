package cli

import (
	"context"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"facefold"
	"facefold/encoder"
	"facefold/internal/web"
	"facefold/photo"
	"facefold/score"
)

type rateFlags struct {
	scoringFlags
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
	f := &rateFlags{scoringFlags: scoringFlags{in: addPhotoFlags(cmd), scale: scaleValue{1, 5}, settings: score.Settings{Method: score.Auto}}}
	cmd.Flags().StringVar(&f.ratings, "ratings", "", "the `FILE` that takes the ratings: .csv, .tsv, .txt, .xlsx or .jsonl")
	_ = cmd.MarkFlagRequired("ratings") // the flag exists
	cmd.Flags().StringSliceVar(&f.reading.Columns, "column", nil, "the `NAME` of the ratings' column")
	cmd.Flags().StringVar(&f.reading.IDColumn, "id-column", "", "the `NAME` of the column that names the photos")
	cmd.Flags().StringVar(&f.rater, "rater", "", "rate under this `NAME`, in a file that others rate into too")
	describeFlag(cmd, &f.describe)
	cmd.Flags().Var(&f.scale, "scale", "the lowest and the highest rating")
	cmd.Flags().Float64Var(&f.step, "step", 0, "the gap between ratings (default 1, or a tenth of a wide scale)")
	cmd.Flags().IntVar(&f.port, "port", 0, "the port of the page (default any free one)")
	cmd.Flags().BoolVar(&f.noOpen, "no-open", false, "only print the page's address")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.rate(cmd.Context(), args[0], f) }
	return cmd
}

func (a *app) rate(ctx context.Context, folder string, f *rateFlags) error {
	setup, err := a.rateSetup(ctx, folder, f)
	if err != nil {
		return err
	}
	session := web.NewSession(setup)
	server, err := web.Listen(session, f.port)
	if err != nil {
		return fmt.Errorf("%w: choose another --port", err)
	}
	defer server.Close()
	a.say("Rate %s at %s\nEach rating is saved in %s. Press Ctrl-C to stop.", plural(len(setup.Files), "photo"), server.URL(), f.ratings)
	if !f.noOpen && isTerminal(a.stderr) {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		go func() { _ = browser.OpenURL(server.Invitation()) }() // the address is printed anyway
	}
	yieldToBrowser()
	serving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(server.Serve()) }()
	if err := session.Run(serving); ctx.Err() == nil {
		return err
	}
	a.say("The ratings are in %s. The same command resumes, and facefold score writes the scores.", f.ratings)
	return nil
}

func (a *app) rateSetup(ctx context.Context, folder string, f *rateFlags) (setup web.Setup, err error) {
	options, err := a.options(f.in)
	if err != nil {
		return setup, err
	}
	settings, err := a.scoringSettings(&f.scoringFlags)
	if err != nil {
		return setup, err
	}
	if setup.Scale, err = web.NewScale(f.scale.low, f.scale.high, f.step); err != nil {
		return setup, usageError{err}
	}
	if setup.Files, err = facefold.FindPhotos(ctx, folder); err != nil {
		return setup, err
	}
	book, err := openLedger(&f.scoringFlags, setup.Files)
	if err != nil {
		return setup, err
	}
	if setup.Given, err = book.given(); err != nil {
		return setup, err
	}
	rand.New(rand.NewPCG(a.seed, 0)).Shuffle(len(setup.Files), func(i, j int) { setup.Files[i], setup.Files[j] = setup.Files[j], setup.Files[i] })
	setup.Title, setup.Faces, setup.Save = inputsTitle([]string{folder}), options.Photos.Crop == encoder.CropFace, book.save
	setup.Embed = func(ctx context.Context, files []photo.File) iter.Seq2[*facefold.Collection, error] {
		const batch = 4 // small, so that the first faces can be rated soon
		return facefold.Embed(ctx, files, options, batch)
	}
	setup.Learn = (&learner{app: a, flags: &f.scoringFlags, files: setup.Files, ledger: book, job: job{settings: settings}}).learn
	return setup, nil
}
