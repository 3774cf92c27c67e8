package web

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"strings"

	"facefold"
	"facefold/cmd/facefold/internal/workspace"
	"facefold/internal/seq"
	"facefold/photo"
	"facefold/score"
)

// shownPhoto is a tile, and what the close-up adds to it.
type shownPhoto struct {
	tile
	Key   key                 `json:"key"`
	Facts map[string][]string `json:"facts"`
}

// photosOf describes the request's photos, or else a part of its listing.
func photosOf(ctx context.Context, w *space, r request) (_ any, err error) {
	const mostAtOnce = 500
	if r.Keys == nil {
		if r.Keys, err = w.Keys(r.Listing, r.From, r.Count); err != nil {
			return nil, err
		}
	}
	page, err := w.Photos(ctx, r.Keys[:min(len(r.Keys), mostAtOnce)])
	if err != nil {
		return nil, err
	}
	format := scoreFormat(*cmp.Or(page.Column, &facefold.ScoreColumn{}))
	return seq.Map(page.Photos, func(p workspace.Photo) shownPhoto {
		shown := shownPhoto{Key: p.Key, Facts: p.Facts}
		shown.tile = newTile(0, p.Key.ID, p.Estimate, strings.Join(p.Answers, ", "), format)
		switch {
		case p.IsGone:
			shown.Score, shown.Range, shown.Note = "", "", "no longer in the folder"
		case p.Note == score.NoteUncalibrated: // such a score is not on the page's scale
			shown.Score, shown.Note = fmt.Sprint("No. ", p.Rank), ""
		case math.IsNaN(p.Score):
			shown.Score = ""
		}
		return shown
	}), nil
}

// whyOf tells the close-up what speaks for and against a photo's score.
func whyOf(ctx context.Context, w *space, r request) (any, error) {
	why, err := w.Why(ctx, r.Key)
	if err != nil {
		return nil, err
	}
	sentences := why.Reasons
	if why.Raising != nil {
		sentences = append(sentences, fmt.Sprintf("Like the higher ones it looks %s.", strings.Join(why.Raising, ", ")))
	}
	if why.Lowering != nil {
		sentences = append(sentences, fmt.Sprintf("Like the lower ones it looks %s.", strings.Join(why.Lowering, ", ")))
	}
	const leastWorthShowing = 0.001
	influences := []shownPhoto{}
	for at, i := range why.Influences {
		shown := shownPhoto{Key: why.Keys[at], tile: tile{ID: i.ID, Score: fmt.Sprintf("%+.2g", i.Effect.Effect)}}
		if !why.AreCompared {
			shown.Rating = cmp.Or(i.Class, formatRating(i.Value))
		}
		if math.Abs(i.Effect.Effect) >= leastWorthShowing {
			influences = append(influences, shown)
		}
	}
	return map[string]any{"text": strings.Join(sentences, " "), "influences": influences}, nil
}

// sides gives the longest side of each size of picture, in pixels.
var sides = map[string]int{"small": workspace.ThumbnailSide, "large": 1600, "full": photo.MaxSide}

// photosAtOnce bounds the memory that decoding huge photos takes.
const photosAtOnce = 4

func (a *App) servePicture(w http.ResponseWriter, r *http.Request) {
	var asked key
	side, isKnown := sides[r.PathValue("size")]
	open, err := a.workspaceOf(r)
	if !isKnown || err != nil || asked.UnmarshalText([]byte(r.PathValue("key"))) != nil {
		http.NotFound(w, r)
		return
	}
	select {
	case a.decoding <- struct{}{}:
	case <-r.Context().Done():
		return
	}
	data, err := open.Picture(asked, side)
	<-a.decoding
	if err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	_, _ = w.Write(data) // fails only if the tab has gone
}
