package studyweb

import (
	"cmp"
	"errors"
	"html/template"
	"net/http"
	"strconv"

	"facefold/internal/seq"
	"facefold/session"
	"facefold/study"
)

// site is what a participant's browser talks to. Its paths are relative, so it works under any prefix.
type site struct {
	*http.ServeMux
	study   *study.Study
	plan    study.Plan
	phrases map[string]string
	blocks  []blockState

	instructions, thanks template.HTML
	// visitorOf says who asks.
	visitorOf func(*http.Request) study.Visitor
	// isPublic is false for one rater at this machine, who neither joins nor withdraws.
	isPublic bool
}

// ForRater returns the site for one visitor, whoever asks. It must stand behind a guard.
func ForRater(s *study.Study, rater study.Visitor) http.Handler {
	routes := newSite(s, func(*http.Request) study.Visitor { return rater })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		routes.ServeHTTP(w, r)
	})
}

func newSite(st *study.Study, visitorOf func(*http.Request) study.Visitor) *site {
	s := &site{ServeMux: http.NewServeMux(), study: st, plan: st.Plan(), visitorOf: visitorOf}
	s.phrases = s.plan.Phrases()
	s.instructions, s.thanks = markdown(s.plan.Instructions), markdown(s.plan.Thanks)
	s.blocks = seq.Tabulate(len(s.plan.Blocks), s.blockState)
	serveStatic(s.ServeMux, "study.css", "study.js", "client.js", "keys.js", "trial.js")
	s.HandleFunc("GET /{$}", s.page)
	s.HandleFunc("GET /state", func(w http.ResponseWriter, r *http.Request) { s.reply(w, s.visitorOf(r), nil) })
	s.HandleFunc("GET /photo/{trial}/{side}", s.photo)
	post(s, "/answer", s.study.Answer)
	return s
}

// post adds a route that takes JSON, and answers with the visitor's new state.
func post[Body any](s *site, path string, act func(study.Visitor, Body) error) {
	s.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		var body Body
		if readJSON(w, r, &body) {
			v := s.visitorOf(r)
			s.reply(w, v, act(v, body))
		}
	})
}

func (s *site) page(w http.ResponseWriter, _ *http.Request) {
	writePage(w, "study.html", map[string]any{
		"Title": s.plan.Title, "Language": s.plan.Language, "Consent": markdown(s.plan.Consent), "Asks": s.plan.Asks,
		"Words": s.phrases, "IsPublic": s.isPublic, "LongestReply": study.LongestReply,
		"Settings": map[string]any{"words": s.phrases, "idParameter": s.plan.IDParameter, "gapMs": s.plan.GapMS},
	})
}

// state is a [study.View] as the page takes it. Its texts are HTML where they were Markdown.
type state struct {
	Stage  study.Stage  `json:"stage"`
	ID     string       `json:"id"`
	Joined int64        `json:"joined"`
	Count  int          `json:"count"`
	Trials []trialState `json:"trials,omitempty"`
	Block  *blockState  `json:"block,omitempty"`
	Part   int          `json:"part"`
	Parts  int          `json:"parts"`
	// Text is the study's instructions, or at the end its thanks.
	Text template.HTML `json:"text"`
	Code string        `json:"code"`
	URL  string        `json:"url"`
}

type trialState struct {
	Number     int    `json:"number"`
	Photos     int    `json:"photos"`
	IsPractice bool   `json:"practice"`
	Named      string `json:"named"`
}

type blockState struct {
	Question     string        `json:"question"`
	Instructions template.HTML `json:"instructions"`
	Ends         []string      `json:"ends"`
	Options      []optionState `json:"options"`
	IsScale      bool          `json:"scale"`
	ShowMS       int           `json:"showMs"`
}

type optionState struct {
	Value string   `json:"value"`
	Label string   `json:"label"`
	Keys  []string `json:"keys"`
}

func (s *site) blockState(block int) blockState {
	b := s.plan.Blocks[block]
	options := seq.Map(s.study.Options(block), func(o session.Option) optionState {
		if b.Pairs {
			o.Label = s.phrases[o.Value]
		}
		return optionState{o.Value, o.Label, o.Keys}
	})
	question := b.Question
	if s.plan.Consent != "" { // a rater at this machine may have been told the question
		question = cmp.Or(question, b.Trait)
	}
	return blockState{question, markdown(b.Instructions), b.Ends, options, b.Scale != nil, b.ShowMS}
}

func (s *site) stateOf(view study.View) state {
	result := state{
		Stage: view.Stage, ID: view.ID, Joined: view.Joined, Count: view.Count, Part: view.Part, Parts: view.Parts,
		Code: view.CompletionCode, URL: view.CompletionURL,
	}
	for _, t := range view.Trials {
		result.Trials = append(result.Trials, trialState{t.Number, t.Photos, t.IsPractice, t.Named})
	}
	switch view.Stage {
	case study.Rating:
		result.Block, result.Text = &s.blocks[view.Trials[0].Block], s.instructions
	case study.Done:
		result.Text = s.thanks
	}
	return result
}

var statuses = map[study.Refusal]int{
	study.ErrUnknown:  http.StatusUnauthorized,
	study.ErrBadID:    http.StatusBadRequest,
	study.ErrBadReply: http.StatusBadRequest,
	study.ErrTakenID:  http.StatusForbidden,
	study.ErrBadLink:  http.StatusForbidden,
	study.ErrFull:     http.StatusForbidden,
	study.ErrNotOpen:  http.StatusConflict,
	study.ErrDiskFull: http.StatusInsufficientStorage,
	study.ErrUnsaved:  http.StatusInternalServerError,
	study.ErrNoPhoto:  http.StatusInternalServerError,
}

// reply gives a visitor their state, or a refusal. The cause of a failure may name a file, so only the owner gets it.
func (s *site) reply(w http.ResponseWriter, v study.Visitor, err error) {
	if err == nil {
		writeJSON(w, http.StatusOK, s.stateOf(s.study.View(v)))
		return
	}
	refusal, _ := errors.AsType[study.Refusal](err)
	refusal = cmp.Or(refusal, study.ErrUnsaved)
	writeJSON(w, statuses[refusal], map[string]string{"refusal": string(refusal), "message": s.phrases[string(refusal)]})
}

func (s *site) photo(w http.ResponseWriter, r *http.Request) {
	trial, trialErr := strconv.Atoi(r.PathValue("trial"))
	side, sideErr := strconv.Atoi(r.PathValue("side"))
	if trialErr != nil || sideErr != nil {
		http.NotFound(w, r)
		return
	}
	v := s.visitorOf(r)
	jpeg, err := s.study.Photo(v, trial, side)
	if err != nil {
		s.reply(w, v, err)
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	w.Header().Set("Content-Length", strconv.Itoa(len(jpeg)))
	_, _ = w.Write(jpeg)
}
