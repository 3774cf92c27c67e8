package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"facefold/encoder"
	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/library/project"
	"facefold/ratings"
	"facefold/session"
)

// DefaultSettings are those of a new project.
func DefaultSettings() project.Settings {
	return project.Settings{Scale: &project.Scale{Min: 1, Max: 5}}
}

// QuestionOf returns what a project asks. One that does not say asks for the default scale.
// The step is that of [session.NewScale].
func QuestionOf(s project.Settings, step float64) (q session.Question, err error) {
	q = session.Question{Text: s.Question, Ends: s.Ends, Choices: s.Choices, Pairs: s.Pairs}
	if s.Choices == nil && !s.Pairs {
		scale := cmp.Or(s.Scale, DefaultSettings().Scale)
		if !(scale.Min < scale.Max) {
			return q, errors.New("the lowest rating must be below the highest")
		}
		q.Scale, err = session.NewScale(scale.Min, scale.Max, step)
	}
	return q, cmp.Or(err, q.Check())
}

// ErrAnswersExist is returned for a new question, if the answers to the old one would be mixed with its own.
var ErrAnswersExist = errors.New("the answers so far do not fit this question: start anew, or ask the old one")

// Configure changes the project's question and encoder.
// With setAside, it moves the answers so far to a file of their own. It must have that if they do not fit.
func (w *Workspace) Configure(ctx context.Context, action Action, wanted project.Settings, setAside bool) error {
	wanted.Question = strings.TrimSpace(wanted.Question)
	if wanted.Choices != nil {
		wanted.Choices = seq.Map(wanted.Choices, strings.TrimSpace)
	}
	question, err := QuestionOf(wanted, 0)
	_, encoderErr := encoder.Settings{Encoder: wanted.Encoder}.Complete()
	if err := cmp.Or(err, encoderErr); err != nil {
		return err
	}
	return w.act(action, func(e *edition) (undoer, error) {
		if w.request.Question != nil {
			return nil, errors.New("the command line has set the question")
		}
		p, aside := e.project, ""
		moveAside := func() (err error) {
			aside, err = moveAnswersAside(p)
			return err
		}
		moveBack := func() error { return moveAnswersBack(p, aside) }
		if !setAside && fits(e.session.Question, question) {
			stay := func() error { return nil }
			moveAside, moveBack = stay, stay
		} else if isBlank, err := hasNoRows(p); !setAside && !isBlank {
			return nil, cmp.Or(err, ErrAnswersExist)
		}
		if err := w.replaceSettings(ctx, p, wanted, moveAside); err != nil {
			return nil, err
		}
		return func() error { return w.replaceSettings(w.ctx, p, p.Settings, moveBack) }, nil
	})
}

// fits tells whether the answers to one question are answers to the next too.
func fits(earlier, next session.Question) bool {
	isDropped := func(choice string) bool { return !slices.Contains(next.Choices, choice) }
	isSameText := ratings.MayBeSameQuestion(earlier.Text, next.Text)
	return isSameText && earlier.Pairs == next.Pairs && slices.Equal(earlier.Scale, next.Scale) &&
		!slices.ContainsFunc(earlier.Choices, isDropped)
}

// replaceSettings lets moveAnswers do its work first, while no editor can write to their file.
func (w *Workspace) replaceSettings(
	ctx context.Context, p *project.Project, settings project.Settings, moveAnswers func() error,
) error {
	w.opening.Lock()
	defer w.opening.Unlock()
	unlock, err := atomicfile.Lock(ctx, project.Ratings.In(p.Folder))
	if err != nil {
		return err
	}
	if err = moveAnswers(); err == nil {
		err = project.SaveSettings(p.Folder, settings)
	}
	unlock()
	if err != nil {
		return err
	}
	return w.reopen(false)
}

// moveAnswersAside leaves the project without a ratings file. It returns where that went, or "" if it had no rows.
func moveAnswersAside(p *project.Project) (aside string, err error) {
	if isRemoved, err := removeIfBlank(p); isRemoved || err != nil {
		return "", err
	}
	for number := 1; ; number++ {
		aside = filepath.Join(p.Folder, fmt.Sprintf("earlier-ratings-%d.csv", number))
		if _, err := os.Lstat(aside); err != nil {
			return aside, moveWithJournal(project.Ratings.In(p.Folder), aside)
		}
	}
}

// moveAnswersBack undoes [moveAnswersAside], unless the new question has been answered.
func moveAnswersBack(p *project.Project, aside string) error {
	isRemoved, err := removeIfBlank(p)
	switch {
	case err != nil:
		return err
	case !isRemoved:
		return project.ErrChanged
	case aside == "":
		return nil
	}
	return moveWithJournal(aside, project.Ratings.In(p.Folder))
}

// removeIfBlank removes a ratings file that is only a header, whose columns may not suit the next question.
func removeIfBlank(p *project.Project) (isRemoved bool, err error) {
	if isBlank, err := hasNoRows(p); !isBlank {
		return false, err
	}
	path := project.Ratings.In(p.Folder)
	return true, errors.Join(unlessMissing(os.Remove(ratings.JournalOf(path))), unlessMissing(os.Remove(path)))
}

// hasNoRows also counts the rows about photos that are away.
func hasNoRows(p *project.Project) (bool, error) {
	file, err := p.Read(project.Ratings)
	return err == nil && file.Table().Len() == 0 && file.Damaged == nil, err
}

func moveWithJournal(from, to string) error {
	journal := ratings.JournalOf(from)
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return unlessMissing(os.Rename(journal, ratings.JournalOf(to)))
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
