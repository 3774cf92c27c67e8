package workspace

import (
	"context"
	"errors"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"facefold"
	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
	"facefold/photo"
	"facefold/session"
)

// edition is the folder as it was at one time. Once a photo comes, goes or changes, a new one takes its place.
type edition struct {
	number int64
	ctx    context.Context
	stop   context.CancelFunc
	// users counts the requests and the background work, which the libraries must outlive.
	users sync.WaitGroup

	request Request
	// library has whole photos as the request reads them, and faces has their faces.
	library, faces *library.Library
	project        *project.Project // may be nil
	session        *session.Session
	files          []photo.File
	fileOf         map[string]int // by id
	progress       progress

	// version is that of the files, as they were before any was read.
	version func() uint64
	// index is nil until the photos' fingerprints are known, and isIndexed is closed then.
	index     atomic.Pointer[index]
	isIndexed chan struct{}
	// inherited are the scores of the edition before, or nil.
	inherited *scoring
	bursts    job[*facefold.Duplicates]
	people    job[*facefold.People]
	// jobsDone counts the jobs that have ended.
	jobsDone atomic.Int64
	// shownAt is when a page last asked for a picture, in Unix milliseconds.
	shownAt atomic.Int64
	unsaved error // set when the session has ended
}

func (w *Workspace) newEdition() (_ *edition, err error) {
	r := w.request
	e := &edition{number: w.numbers.Add(1), request: r, isIndexed: make(chan struct{})}
	w.notes.forget()
	options := r.Options
	options.Notify = w.notes.add
	options.Report = e.progress.report("Embedding photos", w.notes.warn)
	if r.Question == nil { // the whole app, which shows all of these
		options.Ahead = library.Ahead{Faces: true, Duplicates: true, ThumbnailSide: ThumbnailSide}
	}
	if e.library, err = library.Open(w.ctx, []string{r.Folder}, options); err != nil {
		return nil, err
	}
	if e.files, err = e.library.Files(); err != nil {
		return nil, err
	}
	if projects := e.library.Projects(); len(projects) > 0 {
		e.project = projects[0]
		options.Project = e.project.Folder
	}
	if e.session, err = e.openSession(); err != nil {
		return nil, err
	}
	options.Photos = encoder.Settings{Encoder: encoder.SFace}
	options.Notify = nil // most photos without a face are no trouble
	options.Report = e.progress.report("Finding faces", w.notes.warn)
	if e.faces, err = library.New(w.ctx, []library.Input{{Path: r.Folder, Photos: e.files}}, options); err != nil {
		return nil, err
	}
	e.fileOf = seq.Places(seq.Map(e.files, func(file photo.File) string { return file.ID }))
	e.ctx, e.stop = context.WithCancel(w.ctx)
	e.version = sync.OnceValue(func() uint64 { return versionOf(e.files, e.project) })
	return e, nil
}

func (e *edition) openSession() (*session.Session, error) {
	if q := e.request.Question; q != nil {
		return session.Open(e.library, e.request.Learn, *q)
	}
	if e.project == nil {
		return nil, errors.New("the folder's project is gone: put it back, or start facefold again to make a new one")
	}
	q, err := QuestionOf(e.project.Settings, 0)
	if err != nil {
		return nil, err
	}
	return session.Open(e.library, e.request.Learn, q)
}

// start begins the background work.
func (e *edition) start() {
	e.users.Go(func() {
		if err := e.session.Run(e.ctx); errors.Is(err, session.ErrUnsaved) {
			e.unsaved = err
		}
	})
	e.users.Go(func() {
		// It fails only while a folder is away.
		e.await(func() bool { return e.readIndex() == nil })
		e.workAhead()
	})
}

func (e *edition) close() error {
	e.stop()
	e.users.Wait()
	e.library.Close()
	e.faces.Close()
	return e.unsaved
}

// workAhead does what no view has asked for yet, one thing at a time and after the embedding, which the scores need.
// The photos that the embedding has decoded need no other look, unless they may be copies or frames of a burst.
func (e *edition) workAhead() {
	e.await(func() bool {
		status := e.session.Status("")
		return status.Embedded && !status.Fitting || status.EmbedTrouble != nil
	})
	e.progress.clear()
	if e.project == nil {
		return
	}
	e.await(func() bool { return !e.findBursts().isRunning })
	e.await(func() bool { return !e.groupPeople().isRunning })
	show := e.progress.meter("Making thumbnails", false)
	for done, file := range e.files {
		// Those that a person is waiting for come first.
		e.await(func() bool { return time.Since(time.UnixMilli(e.shownAt.Load())) > time.Second })
		if e.ctx.Err() != nil {
			return
		}
		_, _ = library.Thumbnail(file.Path, image.Rectangle{}, ThumbnailSide) // its tile will show that it fails
		show(int64(done+1), int64(len(e.files)))
	}
}

// await returns once something holds, or the edition ends.
func (e *edition) await(holds func() bool) {
	for e.ctx.Err() == nil && !holds() {
		select {
		case <-time.After(200 * time.Millisecond):
		case <-e.ctx.Done():
		}
	}
}

// quiet returns the library for a job that the page repeats, and whose notices it words itself.
func (e *edition) quiet() *library.Library { return e.library.Telling(nil) }
