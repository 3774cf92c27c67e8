package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/loopback"
	"facefold/cmd/facefold/internal/studyweb"
	"facefold/cmd/facefold/internal/tasks"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
	"facefold/session"
	"facefold/study"
)

type studyFlags struct {
	options               library.Options
	plan, ratings, listen string
	page                  pageFlags
}

func (a *app) studyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "study PHOTOS --plan FILE.toml --ratings FILE",
		Short: "Run a study for many participants, and get its norms",
		Long: `Run a study for many participants, online or in a lab, and get norms for every photo.

The plan says what is asked. If it does not exist, a commented one is written.
Participants come by a link. Your own page, on another port, shows the progress,
the norms and their reliability. Ctrl-C stops; the same command resumes.`,
		Example: `  facefold study photos --plan plan.toml --ratings answers.csv
  facefold study photos --plan plan.toml --ratings answers.csv --listen 0.0.0.0:8640`,
		Args: needArgs,
	}
	f := &studyFlags{}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.plan, "plan", "", "the plan, a TOML `FILE`")
	flags.StringVar(&f.ratings, "ratings", "", "the .csv `FILE` that takes the answers")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8640", "the `ADDRESS` of the participants' site")
	f.page.add(cmd)
	addPhotoFlags(cmd, &f.options)
	_ = cmd.MarkFlagRequired("plan")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.study(cmd.Context(), args[0], f) }
	return cmd
}

func (a *app) study(ctx context.Context, photos string, f *studyFlags) error {
	if _, err := os.Stat(f.plan); errors.Is(err, fs.ErrNotExist) {
		if err := study.WriteExamplePlan(f.plan); err != nil {
			return err
		}
		a.say("Wrote an example plan to %s. Edit it, and run the same command again.", f.plan)
		return nil
	}
	if f.ratings == "" {
		return tasks.Misusef("name the file for the answers, with --ratings FILE.csv")
	}
	plan, err := study.ReadPlan(f.plan)
	if err != nil {
		return err
	}
	// A port that is taken shows before the photos are embedded.
	listener, err := listenAt(f.listen)
	if err != nil {
		return fmt.Errorf("%w: give --listen a HOST:PORT that is free", err)
	}
	defer listener.Close()
	lib, err := a.openPhotos(ctx, photos, f.options)
	if err != nil {
		return err
	}
	s, err := study.Open(ctx, lib, plan, study.Options{Ratings: f.ratings, Seed: a.seed})
	if err != nil {
		return err
	}
	err = a.serveStudy(ctx, s, listener, f)
	if err := cmp.Or(s.Close(), err); err != nil {
		return unsavedError{err}
	}
	answers, participants, _ := s.Files()
	a.say("The answers are in %s, and the participants in %s. The same command resumes.", answers, participants)
	return nil
}

// listenAt takes a bare port for one on this machine.
func listenAt(address string) (net.Listener, error) {
	if sheet.IsDigits(address) {
		address = "127.0.0.1:" + address
	} else if address == "" {
		return nil, errors.New("the address is empty")
	}
	return net.Listen("tcp", address)
}

func (a *app) openPhotos(ctx context.Context, photos string, options library.Options) (*library.Library, error) {
	if _, err := options.Photos.Complete(); err != nil {
		return nil, tasks.AsMisuse(err)
	}
	lib, err := a.runner.Open(ctx, tasks.InputsAt(photos), options)
	if err == nil {
		_, err = lib.Files()
	}
	return lib, err
}

// unsavedError is one from the end of a run, which must not pass for the effect of Ctrl-C.
type unsavedError struct{ error }

func (unsavedError) Is(target error) bool { return target == session.ErrUnsaved }

func (a *app) serveStudy(ctx context.Context, s *study.Study, listener net.Listener, f *studyFlags) error {
	address := listener.Addr().(*net.TCPAddr)
	host := address.String()
	if name, err := os.Hostname(); err == nil && address.IP.IsUnspecified() {
		host = net.JoinHostPort(name, fmt.Sprint(address.Port))
	}
	link := "http://" + host + "/" + s.Key() + "/"
	owner, err := f.page.listen(studyweb.NewOwner(s, link))
	if err != nil {
		return err
	}
	defer owner.Close()
	// A crowd that came at once would wait for its photos, so they get a head start.
	const headStart = 10 * time.Second
	preparing, stop := context.WithTimeout(ctx, headStart)
	s.PreparePhotos(preparing)
	stop()
	overview := s.Overview()
	a.say("The study has %s, and %s so far.", words.Count(overview.Photos, "photo"),
		words.Count(len(overview.People), "participant"))
	if !address.IP.IsLoopback() {
		a.Warn("Other machines can reach it, without TLS. Beyond a lab's own network, put it behind a proxy.")
	}
	a.say("Participants: %s\nYour page:    %s\nEach answer is saved in %s. Press Ctrl-C to stop.",
		link, owner.URL(), f.ratings)
	a.invite(owner, f.page)
	return runWith(ctx, s, owner, func(ctx context.Context) error { return studyweb.NewSite(s).Serve(ctx, listener) })
}

// runWith runs a study and serves its pages, until ctx ends or a server fails. serve may be nil.
func runWith(ctx context.Context, s *study.Study, page *loopback.Server, serve func(context.Context) error) error {
	defer parallel.MakeRoom()()
	serving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(page.Serve()) }()
	served := make(chan struct{})
	go func() {
		defer close(served)
		if serve != nil {
			stop(serve(serving))
		}
	}()
	s.Run(serving)
	<-served
	_ = page.Close()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(serving)
}

// smallestStudy is what rate --study asks for.
type smallestStudy struct {
	photos   string
	options  library.Options
	learn    facefold.LearnRequest
	question session.Question
	step     float64
	trials   int
	page     pageFlags
}

func (r smallestStudy) block() study.Block {
	q := r.question
	b := study.Block{Question: q.Text, Pairs: q.Pairs, Trials: r.trials}
	if q.Choices != nil {
		b.Choices = seq.Map(q.Choices, func(choice string) study.Label { return study.Label(choice) })
	}
	if q.Scale != nil {
		b.Scale, b.Step = []float64{q.Scale[0].Value, q.Scale[len(q.Scale)-1].Value}, r.step
	}
	if strings.Join(q.Ends[:], "") != "" {
		b.Ends = q.Ends[:]
	}
	return b
}

// rateStudy serves the smallest study to one rater at this machine.
func (a *app) rateStudy(ctx context.Context, r smallestStudy) error {
	lib, err := a.openPhotos(ctx, r.photos, r.options)
	if err != nil {
		return err
	}
	files := r.learn.Ratings
	if projects := lib.Projects(); files == nil && len(projects) == 1 {
		files = []string{project.Ratings.In(projects[0].Folder)}
	}
	if len(files) != 1 {
		return tasks.Misusef("a study takes one file for its ratings, with --ratings")
	}
	options := study.Options{Ratings: files[0], Seed: a.seed}
	s, rater, err := study.OpenFor(ctx, lib, r.block(), options, study.Rater{Name: r.learn.Rater, Layout: r.learn.Layout})
	if err != nil {
		return err
	}
	page, err := r.page.listen(studyweb.ForRater(s, rater))
	if err != nil {
		_ = s.Close()
		return err
	}
	a.say("%s has %s, at %s\nEach answer is saved in the column %q of %s. Press Ctrl-C to stop.",
		rater.ID, words.Count(s.View(rater).Count, "trial"), page.URL(), s.Column(), options.Ratings)
	a.invite(page, r.page)
	if err := cmp.Or(runWith(ctx, s, page, nil), s.Close()); err != nil {
		return unsavedError{err}
	}
	a.say("The ratings are in %s. The same command resumes, and facefold score with --column %q writes the scores.",
		options.Ratings, s.Column())
	return nil
}
