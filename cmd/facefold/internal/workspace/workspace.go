// Package workspace is one folder of photos that is open in the app. It keeps the library up to date with the
// folder, runs the library's jobs in the background, and remembers how to undo each decision.
// It knows nothing of HTTP, but its results are shaped for the page.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"facefold"
	"facefold/library"
	"facefold/session"
)

// Request says what to open.
type Request struct {
	Folder string
	// Options may have a Notify, which hears each notice once. Their Report is not used.
	Options library.Options
	// Learn names the file for the answers. If it names none, they go into the project.
	Learn facefold.LearnRequest
	// Question is nil for the project's, which the page may then change.
	Question *session.Question
	// Flags give a command the same Options and seed.
	Flags []string
}

// Workspace is safe for concurrent use.
type Workspace struct {
	request Request
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	history  history
	notes    notes
	listings *lru.Cache[int64, []Key]
	// numbers counts the editions, listings and plans, so that each has its own.
	numbers atomic.Int64
	// asked is signalled while a page is open.
	asked chan struct{}

	opening sync.Mutex // held while the next edition is made

	mutex   sync.Mutex
	current *edition // nil once the workspace is closed
	trouble error    // why the folder could not be read again
	skipped map[Card]bool
	plan    plan
}

// Open lists the photos, and starts the work on them in the background. That ends with ctx or [Workspace.Close].
func Open(ctx context.Context, r Request) (*Workspace, error) {
	const listingsKept = 16
	w := &Workspace{request: r, asked: make(chan struct{}, 1), skipped: map[Card]bool{}}
	w.ctx, w.stop = context.WithCancel(ctx)
	w.notes.notify = r.Options.Notify
	w.listings, _ = lru.New[int64, []Key](listingsKept) // fails only for a size of 0
	first, err := w.newEdition()
	if err != nil {
		w.stop()
		return nil, err
	}
	w.install(first)
	w.running.Go(w.watch)
	return w, nil
}

// Create is [Open] for the folder's project, which it first makes if there is none.
func Create(ctx context.Context, r Request) (*Workspace, error) {
	const elsewhere = "name another place for your decisions, with facefold open PHOTOS --project FOLDER"
	if info, err := os.Stat(r.Folder); err == nil && !info.IsDir() && r.Options.Project == "" {
		return nil, fmt.Errorf("%s is a file: give a folder of photos, or for an archive %s", r.Folder, elsewhere)
	}
	if len(library.ProjectFolders([]string{r.Folder}, library.Options{})) == 0 || r.Options.Project != "" {
		options := library.Options{Project: r.Options.Project}
		_, err := library.Create(ctx, r.Folder, DefaultSettings(), options)
		if errors.Is(err, fs.ErrPermission) {
			return nil, fmt.Errorf("%w: %s", err, elsewhere)
		} else if err != nil {
			return nil, err
		}
	}
	w, err := Open(ctx, r)
	if err == nil && r.Options.Project == "" { // the chooser would not find a project that lies elsewhere
		remember(r.Folder)
	}
	return w, err
}

// Close waits for the work to end. Its error wraps [session.ErrUnsaved] if the file lacks some confirmed answers.
func (w *Workspace) Close() error {
	w.stop()
	w.opening.Lock()
	w.mutex.Lock()
	last := w.current
	w.current = nil
	w.mutex.Unlock()
	w.opening.Unlock()
	w.running.Wait()
	if last == nil {
		return nil
	}
	return last.close()
}

// Request returns the one that the workspace was opened with.
func (w *Workspace) Request() Request { return w.request }

var errClosed = errors.New("that folder has been closed")

// with does some work on the present edition, which stays open until that is done.
func with[Result any](w *Workspace, work func(*edition) (Result, error)) (none Result, _ error) {
	w.mutex.Lock()
	e := w.current
	if e == nil {
		w.mutex.Unlock()
		return none, errClosed
	}
	e.users.Add(1)
	w.mutex.Unlock()
	defer e.users.Done()
	return work(e)
}

// do is [with] for work that has no result.
func (w *Workspace) do(work func(*edition) error) error {
	_, err := with(w, func(e *edition) (struct{}, error) { return struct{}{}, work(e) })
	return err
}

// install makes an edition the present one, and closes the one before once nobody uses it.
func (w *Workspace) install(next *edition) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for card := range w.skipped {
		if dealt, err := next.cardOf(card); err == nil {
			next.session.Skip(dealt, true)
		}
	}
	next.start()
	if earlier := w.current; earlier != nil {
		w.running.Go(func() { _ = earlier.close() }) // the next one offers any answer that this one lacks
	}
	w.current = next
}

// Reopen reads the folder and the project anew, and so tries again whatever has failed.
func (w *Workspace) Reopen() error {
	w.opening.Lock()
	defer w.opening.Unlock()
	return w.reopen(true)
}

// reopen needs the lock for opening. Unless keepScores is false, the old scores show until there are new ones.
func (w *Workspace) reopen(keepScores bool) error {
	err := w.do(func(earlier *edition) error {
		next, err := w.newEdition()
		if err != nil {
			return err
		}
		// A page that shows photos by their fingerprints must find them in the next edition from its start.
		if earlier.index.Load() != nil {
			if err := next.readIndex(); err != nil {
				return errors.Join(err, next.close())
			}
		}
		if keepScores {
			next.inherited = earlier.scoring()
		}
		w.install(next)
		return nil
	})
	w.setTrouble(err)
	return err
}

func (w *Workspace) setTrouble(err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.trouble = err
}
