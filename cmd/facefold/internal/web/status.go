package web

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"facefold/cmd/facefold/internal/flagnames"
	"facefold/cmd/facefold/internal/workspace"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
	"facefold/session"
)

// status is what every view of the page goes by.
type status struct {
	Versions   workspace.Versions `json:"versions"`
	Photos     int                `json:"photos"`
	Given      int                `json:"given"`
	HasProject bool               `json:"hasProject"`
	Question   question           `json:"question"`
	// Settings is nil if the page cannot change them.
	Settings        *project.Settings `json:"settings"`
	HasFixedEncoder bool              `json:"hasFixedEncoder"`

	// Panel is the HTML beside the photo to rate. Accuracy says what the scores are worth.
	Panel     string `json:"panel"`
	Accuracy  string `json:"accuracy"`
	IsFitting bool   `json:"isFitting"`

	Activities []activity `json:"activities"`
	Notes      []string   `json:"notes"`
	// Trouble ends by itself or by an edit of a file. Failure needs another try, and Lost a decision.
	Trouble string `json:"trouble"`
	Failure string `json:"failure"`
	Lost    string `json:"lost"`
}

type question struct {
	Text       string           `json:"text"`
	Ends       [2]string        `json:"ends"`
	Options    []session.Option `json:"options"`
	HasPairs   bool             `json:"hasPairs"`
	HasClasses bool             `json:"hasClasses"`
}

type activity struct {
	Text  string `json:"text"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
}

// statusOf draws the panel only if the request's Value names the view that has it.
func statusOf(_ context.Context, w *space, r request) (any, error) {
	now, err := w.Status(r.Tab)
	if err != nil {
		return nil, err
	}
	q := now.Question
	s := status{
		Versions:        now.Versions,
		Photos:          now.Photos,
		Given:           now.Given,
		HasProject:      now.Project != nil,
		Question:        question{q.Text, q.Ends, q.Options(), q.Pairs, q.Choices != nil},
		HasFixedEncoder: w.Request().Options.Photos.Encoder != "",
		Accuracy:        accuracy(now.Ranking),
		IsFitting:       now.Fitting && now.Versions.Scores != "",
		Activities:      seq.Map(now.Activities, activityOf),
		Notes:           notesOf(now.Notes),
		Trouble:         flagnames.In(troubleOf(now)),
	}
	if w.Request().Question == nil {
		s.Settings = &now.Project.Settings
	}
	if now.EmbedTrouble != nil {
		s.Failure = flagnames.In("Answers are saved, but there will be no scores: " + now.EmbedTrouble.Error())
	}
	if now.Lost > 0 {
		s.Lost = "The file was saved from elsewhere without " + words.Count(now.Lost, "answer") +
			". A spreadsheet does that if it was open while somebody rated."
	}
	if View(r.Value) != Rate {
		return s, nil
	}
	var panel strings.Builder
	err = templates().ExecuteTemplate(&panel, "panel.html", map[string]any{
		"Status":   now,
		"Curve":    curveChart(286, 170, now.Ranking.Curve),
		"Advice":   curveAdvice(now.Ranking.Curve),
		"Accuracy": s.Accuracy,
	})
	s.Panel = panel.String()
	return s, err
}

func troubleOf(now workspace.Status) string {
	switch {
	case now.Waiting > 0:
		return "Another program, such as Excel, has the ratings file open or is saving it. Once it lets go, the " +
			words.Count(now.Waiting, "answer") + " that facefold is keeping will go into the file."
	case now.FolderTrouble != nil:
		return "The page shows the folder as it was, since it cannot be read now: " + now.FolderTrouble.Error()
	case now.FileTrouble != nil:
		return "The ratings file cannot be read, so nothing can be saved: " + now.FileTrouble.Error()
	case now.FitTrouble != nil:
		return "Ratings are still saved, but the model could not be updated: " + now.FitTrouble.Error()
	}
	return ""
}

// accuracy says what the scores are worth, and whose they are.
func accuracy(r *session.Ranking) string {
	if r.Scores == nil {
		return "Scores appear once a few photos are embedded, and rated with different answers."
	}
	sentence := r.Scores.Columns[0].Summary.Sentences()[0]
	if r.IsBorrowed {
		sentence = "These scores are the other raters', until you have given a few answers. " + sentence
	}
	return sentence
}

func activityOf(a workspace.Activity) activity {
	text := a.Title
	if a.InBytes {
		text += fmt.Sprintf(", once: %s of %s", humanize.Bytes(uint64(a.Done)), humanize.Bytes(uint64(a.Total)))
	} else if a.Total > 0 {
		text += fmt.Sprintf(": %s of %s", humanize.Comma(a.Done), humanize.Comma(a.Total))
	}
	if a.Left > 0 {
		text += ", " + roughly(a.Left) + " left"
	}
	return activity{text, a.Done, a.Total}
}

// roughly is no more exact than an estimate is.
func roughly(left time.Duration) string {
	switch {
	case left < 50*time.Second:
		return words.Count(10*int(left/(10*time.Second)+1), "second")
	case left < 100*time.Minute:
		return "about " + words.Count(int(left.Round(time.Minute).Minutes()), "minute")
	}
	return "about " + words.Count(int(left.Round(time.Hour).Hours()), "hour")
}

// notesOf gives each notice with its details on lines of their own.
func notesOf(notices []library.Notice) []string {
	return seq.Map(notices, func(n library.Notice) string {
		return strings.Join(append([]string{flagnames.In(n.Text)}, n.Details...), "\n")
	})
}
