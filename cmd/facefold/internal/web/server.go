package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"sync"

	"facefold"
	"facefold/cmd/facefold/internal/flagnames"
	"facefold/cmd/facefold/internal/workspace"
)

// App is the handler of the page and its calls. It admits every request, so it belongs behind a guard.
type App struct {
	http.Handler
	// open, unless nil, lets the page choose a folder.
	open     func(folder string) (*workspace.Workspace, error)
	start    View
	decoding chan struct{} // a place for each photo being decoded

	choosing sync.Mutex // held while another folder is opened
	mutex    sync.Mutex
	current  *workspace.Workspace // nil until a folder is chosen
	// number counts the folders, so that a page of an earlier one cannot decide anything about this one.
	number int
}

// View names one in the page's address.
type View string

// The views that the page may start with.
const (
	Photos View = "photos"
	Rate   View = "rate"
)

// NewApp takes over a workspace. That may be nil if open is not.
func NewApp(first *workspace.Workspace, start View, open func(folder string) (*workspace.Workspace, error)) *App {
	a := &App{current: first, start: start, open: open, decoding: make(chan struct{}, photosAtOnce)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", a.servePage)
	mux.HandleFunc("GET /choose", a.serveChooser)
	mux.Handle("GET /static/", http.FileServerFS(assets))
	mux.HandleFunc("GET /picture/{size}/{key}", a.servePicture)
	mux.HandleFunc("GET /download/{name}", a.serveDownload)
	mux.Handle("POST /api/folders", api(listFolders))
	mux.Handle("POST /api/open", api(a.choose))
	for name, handler := range a.calls() {
		mux.Handle("POST /api/"+name, handler)
	}
	a.Handler = mux
	return a
}

// Workspace returns the one that is open, or nil.
func (a *App) Workspace() *workspace.Workspace {
	open, _ := a.numbered()
	return open
}

func (a *App) numbered() (*workspace.Workspace, int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.current, a.number
}

var errOtherFolder = errors.New("another folder has been opened: load this page again")

// workspaceOf returns the one that a request's page was made for.
func (a *App) workspaceOf(r *http.Request) (*workspace.Workspace, error) {
	open, number := a.numbered()
	if open == nil || r.URL.Query().Get("folder") != strconv.Itoa(number) {
		return nil, errOtherFolder
	}
	return open, nil
}

func (a *App) servePage(w http.ResponseWriter, r *http.Request) {
	open, number := a.numbered()
	if open == nil {
		a.serveChooser(w, r)
		return
	}
	_ = templates().ExecuteTemplate(w, "page.html", map[string]any{ // fails only if the tab has gone
		"Title":     title(open.Request().Folder),
		"Number":    number,
		"Start":     a.start,
		"CanChoose": a.open != nil,
	})
}

// api turns a function into a call that takes and gives JSON.
func api[Body, Result any](answer func(*http.Request, Body) (Result, error)) http.Handler {
	// This is room for the keys of a million photos.
	const largestBody = 256 << 20
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body Body
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, largestBody)).Decode(&body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		result, err := answer(r, body)
		if err != nil {
			fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // fails only if the tab has gone
	})
}

// ask is [api] for a question to the workspace.
func ask[Body, Result any](a *App, answer func(context.Context, *space, Body) (Result, error)) http.Handler {
	return api(func(r *http.Request, body Body) (none Result, _ error) {
		open, err := a.workspaceOf(r)
		if err != nil {
			return none, err
		}
		return answer(r.Context(), open, body)
	})
}

// tell is [ask] for a change, which is carried out even if its tab closes meanwhile.
func tell[Body any](a *App, do func(context.Context, *space, Body) error) http.Handler {
	return ask(a, func(ctx context.Context, open *workspace.Workspace, body Body) (struct{}, error) {
		return struct{}{}, do(context.WithoutCancel(ctx), open, body)
	})
}

// fail shows an error on the page, in the words of the command line. A header names those that the page acts on.
func fail(w http.ResponseWriter, err error) {
	for cause, is := range map[string]bool{
		"changed":       workspace.IsChanged(err),
		"other-folder":  errors.Is(err, errOtherFolder),
		"outdated":      errors.Is(err, workspace.ErrOutdated),
		"answers-exist": errors.Is(err, workspace.ErrAnswersExist),
		"earlier-picks": errors.Is(err, facefold.ErrEarlierPicks),
	} {
		if is {
			w.Header().Set("Facefold-Cause", cause)
		}
	}
	http.Error(w, flagnames.In(err.Error()), http.StatusUnprocessableEntity)
}
