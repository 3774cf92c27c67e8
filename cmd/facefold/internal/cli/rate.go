package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
	"facefold/cmd/facefold/internal/web"
	"facefold/cmd/facefold/internal/workspace"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
	"facefold/session"
)

type rateFlags struct {
	requestFlags
	asked project.Settings
	ends  []string
	step  float64
	study int
	pageFlags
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
	cmd.Flags().BoolVar(&f.asked.Pairs, "pairs", false, "ask which of two photos is ahead")
	cmd.Flags().StringSliceVar(&f.asked.Choices, "choices", nil, "ask for one of these classes: `A,B,...`")
	cmd.Flags().StringVar(&f.asked.Question, "question", "", "the `TEXT` to show above each photo")
	cmd.Flags().IntVar(&f.study, "study", 0, "give every --rater the same `N` photos or pairs, and show no scores")
	for _, scaled := range []string{"scale", "step", "ends"} {
		cmd.MarkFlagsMutuallyExclusive("pairs", "choices", scaled)
	}
	f.pageFlags.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.rate(cmd, args[0], f) }
	return cmd
}

// projectFor returns the project that the answers are to go into, or nil.
func (f *rateFlags) projectFor(photos string) (*project.Project, error) {
	folders := library.ProjectFolders([]string{photos}, f.Options)
	if f.Learn.Ratings != nil || len(folders) == 0 {
		return nil, nil
	}
	return project.Open(folders[0])
}

// question returns what the flags ask for, and the project if there is one.
func (f *rateFlags) question(p *project.Project) (q session.Question, err error) {
	asked := f.asked
	if scale := f.Learn.Settings.Scale; scale != nil {
		asked.Scale = &project.Scale{Min: scale.Min, Max: scale.Max}
	}
	if asked.Choices != nil {
		asked.Choices = seq.Map(asked.Choices, strings.TrimSpace)
	}
	if p != nil {
		if asked, err = within(p.Settings, asked); err != nil {
			return q, err
		}
	}
	copy(asked.Ends[:], seq.Map(f.ends, strings.TrimSpace))
	return workspace.QuestionOf(asked, f.step)
}

// within adds what flags ask for to a project's settings. They cannot ask for another kind of answer.
func within(stored, asked project.Settings) (project.Settings, error) {
	const advice = ": change that in facefold open, or give other answers a file of their own, with --ratings"
	asksForOther := asked.Scale != nil && (stored.Scale == nil || *asked.Scale != *stored.Scale) ||
		asked.Pairs && !stored.Pairs ||
		asked.Choices != nil && !slices.Equal(asked.Choices, stored.Choices)
	settings := stored
	switch {
	case stored.Scale == nil && stored.Choices == nil && !stored.Pairs:
		settings = asked
	case !asksForOther:
	case stored.Scale != nil:
		return asked, fmt.Errorf("the project's ratings are on the scale %v,%v"+advice, stored.Scale.Min, stored.Scale.Max)
	case stored.Pairs:
		return asked, errors.New("the project's answers are about pairs" + advice)
	default:
		return asked, fmt.Errorf("the project's answers are the choices %s"+advice, strings.Join(stored.Choices, ","))
	}
	settings.Question = cmp.Or(asked.Question, stored.Question)
	return settings, nil
}

func (f *rateFlags) check() error {
	switch {
	case f.ends != nil && len(f.ends) != 2:
		return errors.New(`--ends takes two words or phrases, as in "not at all,very"`)
	case f.study < 0:
		return errors.New("--study takes the number of trials, from 1 up")
	case f.study > 0 && f.Learn.Rater == "":
		return errors.New("--study needs --rater NAME")
	}
	return nil
}

func (a *app) rate(cmd *cobra.Command, folder string, f *rateFlags) error {
	t := f.task([]string{folder}, a.seed)
	p, err := f.projectFor(folder)
	if err := cmp.Or(tasks.AsMisuse(t.Learn.Check(t.Options)), t.NeedRatings(), err); err != nil {
		return err
	}
	question, err := f.question(p)
	if err := cmp.Or(f.check(), err); err != nil {
		return tasks.AsMisuse(err)
	}
	if f.study > 0 {
		return a.rateStudy(cmd.Context(), smallestStudy{
			photos: folder, options: t.Options, learn: t.Learn,
			question: question, step: f.step, trials: f.study, page: f.pageFlags,
		})
	}
	r := workspace.Request{Folder: folder, Options: t.Options, Learn: t.Learn, Question: &question}
	r.Options.Notify, r.Flags = a.runner.SayNotice, inputFlagsOf(cmd)
	open, err := workspace.Open(cmd.Context(), r)
	if err != nil {
		return err
	}
	status, _ := open.Status("") // it fails only once the workspace is closed
	greet := func(url string) {
		a.say("Rate %s at %s\nEach answer is saved in the column %q of %s. Press Ctrl-C to stop.",
			words.Count(status.Photos, "photo"), url, status.Column, status.Path)
	}
	if err := a.serve(cmd.Context(), web.NewApp(open, web.Rate, nil), f.pageFlags, greet); err != nil {
		return err
	}
	a.say("The ratings are in %s. The same command resumes, and this writes the scores:\n  %s",
		status.Path, f.scoreCommand(r, status))
	return nil
}

// scoreCommand returns the line that gives the scores which the page showed.
func (f *rateFlags) scoreCommand(r workspace.Request, status workspace.Status) string {
	line := append([]string{"facefold", "score", r.Folder, "--ratings", status.Path}, r.Flags...)
	switch q := status.Question; {
	case q.Choices != nil:
		line = append(line, "--column", status.Column, "--classes", status.Column)
	case q.Scale != nil:
		line = append(line, "--column", status.Column, "--scale", q.Scale[0].Label()+","+q.Scale[len(q.Scale)-1].Label())
	}
	layout := r.Learn.Layout
	for _, flag := range [][2]string{
		{"--id-column", strings.Join(layout.Items, "")}, {"--rater-column", layout.Rater}, {"--rater", r.Learn.Rater},
	} {
		if flag[1] != "" {
			line = append(line, flag[:]...)
		}
	}
	for _, ends := range r.Learn.Describe {
		line = append(line, "--describe", ends[0], ends[1])
	}
	return workspace.CommandLine(append(line, "-o", workspace.TableName)...)
}
