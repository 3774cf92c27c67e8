package web

import (
	"context"
	"net/http"

	"facefold/cmd/facefold/internal/workspace"
	"facefold/library/project"
)

type (
	space = workspace.Workspace
	key   = workspace.Key
)

// request is the body of a call from the page. Each call uses a few of its fields.
type request struct {
	workspace.Action
	Value string
	Key   key
	Keys  []key
	Count int
	// IsOn says to restore, to hide, or to set aside.
	IsOn bool

	Card    workspace.Card
	Holding []workspace.Card

	Query   workspace.Query
	Listing int64
	From    int
	// Around names a photo of the wanted set of duplicates.
	Around *key

	Settings project.Settings
	Picks    workspace.Picks
	Album    workspace.AlbumEdit
	Naming   workspace.Naming
	Copying  workspace.Copying
	Plan     int64
}

// calls lists what the page can ask of a workspace.
func (a *App) calls() map[string]http.Handler {
	calls := map[string]http.Handler{}
	for name, answer := range questions {
		calls[name] = ask(a, answer)
	}
	for name, do := range changes {
		calls[name] = tell(a, do)
	}
	return calls
}

var questions = map[string]func(context.Context, *space, request) (any, error){
	"status": statusOf,
	"next": func(_ context.Context, w *space, r request) (any, error) {
		return w.Deal(r.Tab, r.Holding, r.Count)
	},
	"count-stars": func(ctx context.Context, w *space, _ request) (any, error) { return w.CountStars(ctx) },

	"list": func(ctx context.Context, w *space, r request) (any, error) {
		return w.List(ctx, r.Query, r.Keys, r.Listing)
	},
	"keys":   func(_ context.Context, w *space, r request) (any, error) { return w.Keys(r.Listing, r.From, r.Count) },
	"photos": photosOf,
	"facets": func(ctx context.Context, w *space, _ request) (any, error) { return w.Facets(ctx) },
	"why":    whyOf,

	"burst":     func(ctx context.Context, w *space, r request) (any, error) { return w.Burst(ctx, r.Around, r.From) },
	"close-ups": func(ctx context.Context, w *space, r request) (any, error) { return w.CloseUps(ctx, r.Key) },
	"people":    func(_ context.Context, w *space, _ request) (any, error) { return w.People() },

	"copy":       copyPhotos,
	"plan-stars": func(ctx context.Context, w *space, _ request) (any, error) { return previewOf(w.PlanStars(ctx)) },
	"plan-names": func(ctx context.Context, w *space, _ request) (any, error) { return previewOf(w.PlanNames(ctx)) },
	"write": func(ctx context.Context, w *space, r request) (any, error) {
		return w.Write(context.WithoutCancel(ctx), r.Action, r.Plan)
	},
}

var changes = map[string]func(context.Context, *space, request) error{
	"undo":   func(_ context.Context, w *space, r request) error { return w.Undo(r.Action) },
	"reopen": func(_ context.Context, w *space, _ request) error { return w.Reopen() },
	"leave":  func(_ context.Context, w *space, r request) error { return w.Leave(r.Tab) },

	"answer":      func(_ context.Context, w *space, r request) error { return w.Answer(r.Action, r.Card, r.Value) },
	"correct":     func(_ context.Context, w *space, r request) error { return w.Correct(r.Action, r.Key, r.Value) },
	"skip":        func(_ context.Context, w *space, r request) error { return w.Skip(r.Action, r.Card) },
	"postpone":    func(_ context.Context, w *space, r request) error { return w.Postpone(r.Key) },
	"settle":      func(_ context.Context, w *space, r request) error { return w.Settle(r.IsOn) },
	"adopt-stars": func(ctx context.Context, w *space, r request) error { return w.AdoptStars(ctx, r.Action) },
	"configure": func(ctx context.Context, w *space, r request) error {
		return w.Configure(ctx, r.Action, r.Settings, r.IsOn)
	},

	"pick":  func(ctx context.Context, w *space, r request) error { return w.Pick(ctx, r.Action, r.Picks) },
	"album": func(ctx context.Context, w *space, r request) error { return w.EditAlbum(ctx, r.Action, r.Album) },
	"name":  func(ctx context.Context, w *space, r request) error { return w.Name(ctx, r.Action, r.Naming) },
	"hide":  func(ctx context.Context, w *space, r request) error { return w.Hide(ctx, r.Action, r.Keys, r.IsOn) },
}
