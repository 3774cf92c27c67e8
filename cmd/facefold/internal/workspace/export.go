package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"facefold"
	"facefold/cmd/facefold/internal/sidecars"
	"facefold/library"
	"facefold/library/project"
	"facefold/photo/sidecar"
)

// Copying asks for the photos of a query in a folder.
type Copying struct {
	Query  Query
	Folder string
	// Add and Replace are those of a [facefold.SelectRequest].
	Add, Replace bool
}

// Copied tells what a copying did, and what it left.
type Copied struct {
	facefold.Delivered
	Notes []library.Notice
}

// Copy is [facefold.Selection.CopyTo].
func (w *Workspace) Copy(ctx context.Context, c Copying) (Copied, error) {
	return with(w, func(e *edition) (done Copied, err error) {
		folder := strings.TrimSpace(c.Folder)
		if !filepath.IsAbs(folder) {
			return done, errors.New("choose a folder, or type its whole path")
		}
		if _, err := e.session.Fresh(ctx); err != nil {
			return done, err
		}
		r, err := e.selection(c.Query, e.scoring())
		if err != nil {
			return done, err
		}
		r.Add, r.Replace = c.Add, c.Replace
		var told notes
		selection, err := facefold.Select(ctx, e.library.Telling(told.add), r)
		if err != nil {
			return done, err
		}
		done.Delivered, err = selection.CopyTo(ctx, folder)
		done.Notes = told.list()
		return done, err
	})
}

// plan is the sidecars that a person has been shown, and has not yet agreed to.
type plan struct {
	number int64
	sidecars.Proposal
	job sidecar.Job
}

// Preview says what a plan would write.
type Preview struct {
	Number int64
	Text   string
	// IsEmpty is set if it would change no file.
	IsEmpty bool
	Notes   []library.Notice
}

// PlanStars plans stars from the scores as they are now, and writes nothing.
func (w *Workspace) PlanStars(ctx context.Context) (Preview, error) {
	return w.propose(facefold.StarsJob, func(e *edition, notify library.Notifier) (sidecars.Proposal, error) {
		if e.session.Choices != nil {
			return sidecars.Proposal{}, errors.New("stars need scores, and the answers here are choices")
		}
		r, err := e.freshRanking(ctx)
		if err != nil {
			return sidecars.Proposal{}, err
		} else if !r.Complete {
			return sidecars.Proposal{}, errNotEmbedded
		}
		return sidecars.Stars(ctx, e.library.Telling(notify), facefold.StarsRequest{Scores: r.Scores})
	})
}

// PlanNames plans face regions from the project's names, and writes nothing.
func (w *Workspace) PlanNames(ctx context.Context) (Preview, error) {
	return w.propose(facefold.NamesJob, func(e *edition, notify library.Notifier) (sidecars.Proposal, error) {
		people, err := e.library.Column(ctx, "person")
		if err != nil {
			return sidecars.Proposal{}, err
		} else if len(facetsOf(people)) == 0 {
			return sidecars.Proposal{}, errors.New("no face has a name yet: give some under People")
		}
		if _, err := e.faces.Features(ctx); err != nil { // so that the photos without a face are not listed
			return sidecars.Proposal{}, err
		}
		return sidecars.Names(ctx, e.faces.Telling(notify), facefold.NamesRequest{})
	})
}

func (w *Workspace) propose(
	job sidecar.Job, propose func(*edition, library.Notifier) (sidecars.Proposal, error),
) (Preview, error) {
	return with(w, func(e *edition) (Preview, error) {
		var told notes
		proposal, err := propose(e, told.add)
		if err != nil {
			return Preview{}, err
		}
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.plan = plan{number: w.numbers.Add(1), Proposal: proposal, job: job}
		isEmpty := len(proposal.Edits) == 0
		return Preview{Number: w.plan.number, Text: proposal.Preview(), IsEmpty: isEmpty, Notes: told.list()}, nil
	})
}

// Write carries out the plan with that number, and says what it did.
func (w *Workspace) Write(ctx context.Context, action Action, number int64) (summary string, err error) {
	w.mutex.Lock()
	p := w.plan
	w.mutex.Unlock()
	if p.number != number || p.Apply == nil {
		return "", facefold.ErrOutdated
	}
	err = w.act(action, func(e *edition) (undoer, error) {
		done, err := p.Apply(ctx)
		if done == nil {
			return nil, err
		}
		summary = done.Summary()
		if err != nil { // what was written stands, and can be undone
			summary += fmt.Sprintf(" But %v, such as %s", err, done.Problems[0])
		}
		run, err := sidecar.LatestRun(p.job, pathsOf(e.files))
		return func() error { return w.undoRun(p.job, run) }, err
	})
	return summary, err
}

// undoRun refuses if a later run is on record, since that is the one that would be reverted.
func (w *Workspace) undoRun(job sidecar.Job, run time.Time) error {
	return w.do(func(e *edition) error {
		latest, err := sidecar.LatestRun(job, pathsOf(e.files))
		if err != nil {
			return err
		} else if !latest.Equal(run) {
			return fmt.Errorf("%w: facefold %s --undo takes back each run in turn", project.ErrChanged, job)
		}
		undo := facefold.UndoStars
		if job == facefold.NamesJob {
			undo = facefold.UndoNames
		}
		_, err = undo(w.ctx, e.library)
		return err
	})
}
