package web

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	"facefold"
	"facefold/cmd/facefold/internal/workspace"
	"facefold/internal/words"
	"facefold/session"
)

// outcome is some sentences, and the notes that go under them.
type outcome struct {
	Text  string   `json:"text"`
	Notes []string `json:"notes"`
	// Plan is the number of what may be written, or 0.
	Plan int64 `json:"plan"`
}

func copyPhotos(ctx context.Context, w *space, r request) (any, error) {
	r.Copying.Folder = withHome(r.Copying.Folder)
	done, err := w.Copy(ctx, r.Copying)
	text := fmt.Sprintf("Put %s in %s", words.Count(done.New, "file"), r.Copying.Folder)
	if done.Present > 0 {
		text += fmt.Sprintf("; it had %d already", done.Present)
	}
	if done.TakenBack > 0 {
		text += ". Took back " + words.Count(done.TakenBack, "file") + " of earlier picks"
	}
	return outcome{Text: text + ".", Notes: notesOf(done.Notes)}, err
}

func previewOf(p workspace.Preview, err error) (outcome, error) {
	if p.IsEmpty {
		return outcome{Text: "There is nothing new to write.", Notes: notesOf(p.Notes)}, err
	}
	return outcome{Text: p.Text, Notes: notesOf(p.Notes), Plan: p.Number}, err
}

// downloads write a file from the answers as they are now, and return its name.
var downloads = map[string]func(context.Context, *space, io.Writer) (name string, err error){
	"table": func(ctx context.Context, w *space, to io.Writer) (string, error) {
		name := workspace.TableName
		err := w.WithScores(ctx, func(r *session.Ranking) error {
			if !r.Complete {
				name = "scores-so-far.csv"
			}
			return r.Scores.Table().WriteCSV(to)
		})
		return name, err
	},
	"report": func(ctx context.Context, w *space, to io.Writer) (string, error) {
		return "report.html", w.WithDataset(ctx, func(data *facefold.Dataset) error {
			scores, err := data.Score(ctx)
			if err != nil {
				return err
			}
			return WriteReport(ctx, to, []string{w.Request().Folder}, data, scores)
		})
	},
	"model": func(ctx context.Context, w *space, to io.Writer) (string, error) {
		return "taste.facefold", w.WithDataset(ctx, func(data *facefold.Dataset) error {
			model, err := data.Model(ctx)
			if err != nil {
				return err
			}
			return model.Write(to)
		})
	},
}

// serveDownload makes the whole file first, so that a failure is a message and no file that is cut short.
func (a *App) serveDownload(w http.ResponseWriter, r *http.Request) {
	write, isKnown := downloads[r.PathValue("name")]
	open, err := a.workspaceOf(r)
	if !isKnown || err != nil {
		http.NotFound(w, r)
		return
	}
	var content bytes.Buffer
	name, err := write(r.Context(), open, &content)
	if err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", "attachment; filename="+name)
	_, _ = content.WriteTo(w) // fails only if the download is cancelled
}
