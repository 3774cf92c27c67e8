package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
	"facefold/cmd/facefold/internal/web"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
	"facefold/score"
	"facefold/session"
)

type rateFlags struct {
	requestFlags
	question session.Question
	ends     []string
	step     float64
	port     int
	noOpen   bool
}

func (a *app) rateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rate PHOTOS --ratings FILE",
		Short: "Rate photos in the browser, the most useful first",
		Long: `Rate photos on a page that only this machine can open, and see all of them ranked.

Each rating goes into the ratings file at once. The file need not exist, and
its other columns are kept. Ctrl-C stops; the same command resumes.`,
		Example: `  facefold rate photos --ratings ratings.csv
  facefold rate photos --ratings ratings.csv --scale 1,7 --rater ann
  facefold rate photos --ratings pairs.csv --pairs --question "Which is sharper?"
  facefold rate photos --ratings keepers.csv --choices keep,reject
  facefold rate photos --ratings panel.csv --study 40 --rater ann --ends "not at all,very"`,
		Args: needArgs,
	}
	f := &rateFlags{}
	addPhotoFlags(cmd, &f.Options)
	cmd.Flags().StringArrayVar(&f.Learn.Ratings, "ratings", nil,
		"the `FILE` that takes the ratings: .csv, .tsv, .txt, .xlsx or .jsonl")
	projectFlag(cmd, &f.Options)
	cmd.Flags().StringSliceVar(&f.Learn.Layout.Values, "column", nil, "the `NAME` of the ratings' column")
	cmd.Flags().StringArrayVar(&f.Learn.Layout.Items, "id-column", nil, "the `NAME` of the column that names the photos")
	cmd.Flags().StringVar(&f.Learn.Layout.Rater, "rater-column", "", "the `NAME` of the column that says who rated")
	cmd.Flags().StringVar(&f.Learn.Rater, "rater", "", "rate under this `NAME`, in a file that others rate into too")
	describeFlag(cmd, &f.describe)
	cmd.Flags().Var(scaleValue{&f.Learn.Settings.Scale}, "scale", "the lowest and the highest rating (default 1,5)")
	cmd.Flags().Float64Var(&f.step, "step", 0, "the gap between ratings (default 1, or a round step on a wide scale)")
	cmd.Flags().StringSliceVar(&f.ends, "ends", nil, "words for the ends of the scale: `LOW,HIGH`")
	cmd.Flags().BoolVar(&f.question.Pairs, "pairs", false, "ask which of two photos is ahead")
	cmd.Flags().StringSliceVar(&f.question.Choices, "choices", nil, "ask for one of these classes: `A,B,...`")
	cmd.Flags().StringVar(&f.question.Text, "question", "", "the `TEXT` to show above each photo")
	cmd.Flags().IntVar(&f.question.Study, "study", 0, "give every --rater the same `N` photos or pairs, and show no scores")
	for _, scaled := range []string{"scale", "step", "ends"} {
		cmd.MarkFlagsMutuallyExclusive("pairs", "choices", scaled)
	}
	cmd.Flags().IntVar(&f.port, "port", 0, "the port of the page (default any free one)")
	cmd.Flags().BoolVar(&f.noOpen, "no-open", false, "only print the page's address")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.rate(cmd.Context(), args[0], f) }
	return cmd
}

// takeProject asks the project's question, if the answers are to go into the project.
func (f *rateFlags) takeProject(photos string) error {
	folders := library.ProjectFolders([]string{photos}, f.Options)
	if f.Learn.Ratings != nil || len(folders) == 0 {
		return nil
	}
	p, err := project.Open(folders[0])
	if err != nil {
		return err
	}
	f.question.Text = cmp.Or(f.question.Text, p.Question)
	if p.Scale == nil {
		return nil
	}
	scale := score.Range{Min: p.Scale.Min, Max: p.Scale.Max}
	if f.question.Pairs || f.question.Choices != nil || *cmp.Or(f.Learn.Settings.Scale, &scale) != scale {
		const format = "the project's ratings are on the scale %v,%v: " +
			"change that in its project.json, or give other answers a file of their own, with --ratings"
		return tasks.Misusef(format, scale.Min, scale.Max)
	}
	f.Learn.Settings.Scale = &scale
	return nil
}

func (f *rateFlags) completeQuestion() (err error) {
	if f.ends != nil && len(f.ends) != 2 {
		return errors.New(`--ends takes two words or phrases, as in "not at all,very"`)
	} else if f.question.Study > 0 && f.Learn.Rater == "" {
		return errors.New("--study needs --rater NAME")
	}
	copy(f.question.Ends[:], seq.Map(f.ends, strings.TrimSpace))
	if f.question.Choices != nil {
		f.question.Choices = seq.Map(f.question.Choices, strings.TrimSpace)
	} else if !f.question.Pairs {
		ends := cmp.Or(f.Learn.Settings.Scale, &score.Range{Min: 1, Max: 5})
		f.question.Scale, err = session.NewScale(ends.Min, ends.Max, f.step)
	}
	return cmp.Or(err, f.question.Check())
}

func (a *app) rate(ctx context.Context, folder string, f *rateFlags) error {
	t := f.task([]string{folder}, a.seed)
	if err := cmp.Or(tasks.AsMisuse(t.Learn.Check(t.Options)), t.NeedRatings(), f.takeProject(folder)); err != nil {
		return err
	}
	if err := f.completeQuestion(); err != nil {
		return tasks.AsMisuse(err)
	}
	if f.question.Study > 0 {
		return a.rateStudy(ctx, smallestStudy{
			photos: folder, options: t.Options, learn: t.Learn,
			question: f.question, step: f.step, trials: f.question.Study, port: f.port, noOpen: f.noOpen,
		})
	}
	lib, err := a.runner.Open(ctx, t.Inputs, t.Options)
	if err != nil {
		return err
	}
	rating, err := session.Open(lib, t.Learn, f.question)
	if err != nil {
		return err
	}
	server, err := web.Listen(rating, folder, f.port)
	if err != nil {
		return fmt.Errorf("%w: choose another --port", err)
	}
	defer server.Close()
	a.say("Rate %s at %s\nEach answer is saved in the column %q of %s. Press Ctrl-C to stop.",
		words.Count(len(rating.Files), "photo"), server.URL(), rating.Column, rating.Path)
	if !f.noOpen && isTerminal(a.stderr) {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		go func() { _ = browser.OpenURL(server.Invitation()) }() // the address is printed anyway
	}
	web.YieldToBrowser()
	serving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(server.Serve()) }()
	if err := rating.Run(serving); ctx.Err() == nil || errors.Is(err, session.ErrUnsaved) {
		return err
	}
	a.say("The ratings are in %s. The same command resumes, and facefold score with --column %q writes the scores.",
		rating.Path, rating.Column)
	return nil
}
