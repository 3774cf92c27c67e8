package cli

import (
	"context"
	"errors"
	"image"
	"io"
	"slices"
	"strings"

	"facefold"
	"facefold/internal/pick"
	"facefold/internal/web"
	"facefold/photo"
	"facefold/score"
)

// suggestionsAhead outlasts a slow fit: the page deals from them until the next is done.
const suggestionsAhead = 16

// learner does for the rating page, after each rating, what the commands score and suggest do.
type learner struct {
	app    *app
	flags  *scoringFlags
	files  []photo.File
	ledger *ledger

	job
	pool     *facefold.Collection // the items embedded so far, which lead the job's collection
	items    *score.Items
	reported bool // the ratings that match no photo have been listed
}

func (l *learner) learn(ctx context.Context, pool *facefold.Collection, avoid map[string]bool) (*web.Lesson, error) {
	if len(pool.Usable()) < 2 {
		return &web.Lesson{}, nil
	}
	if err := l.prepare(ctx, pool); err != nil {
		return nil, err
	}
	if err := l.readRatings(); err != nil {
		return nil, err
	}
	ids, lesson := l.rowIDs(), &web.Lesson{}
	var rated, avoided, next []int
	for row, id := range ids {
		if avoid[id] {
			avoided = append(avoided, row)
		}
	}
	ratings := l.columns[0].Ratings
	fit, err := l.items.Fit(ctx, ratings)
	if errors.Is(err, score.ErrTooFewRatings) && ratings.Rater != "" {
		ratings.Rater = "" // until this rater has given enough, all of them stand in
		fit, err = l.items.Fit(ctx, ratings)
	}
	switch {
	case errors.Is(err, score.ErrTooFewRatings):
		for _, truth := range l.columns[0].Truths() {
			rated = append(rated, truth.Item)
		}
		next, err = l.items.Suggest(ctx, suggestionsAhead, rated, avoided)
	case err == nil:
		if lesson, err = l.lessonOf(ctx, fit); err != nil {
			return nil, err
		}
		next, err = fit.Suggest(ctx, suggestionsAhead, avoided)
	}
	lesson.Next = pick.IfAny(ids, next)
	return lesson, err
}

func (l *learner) prepare(ctx context.Context, pool *facefold.Collection) (err error) {
	if pool == l.pool {
		return nil
	}
	if l.settings.Axes, err = l.app.describedAxes(ctx, pool.Source, l.flags.describe); err != nil {
		return err
	}
	items, err := score.Prepare(ctx, pool.Views, l.settings)
	if err == nil {
		l.pool, l.items, l.collection = pool, items, withWaiting(*pool, l.files)
	}
	return err
}

// withWaiting adds the photos that are not embedded yet, so that their ratings are not matched to others.
func withWaiting(items facefold.Collection, files []photo.File) *facefold.Collection {
	embedded := map[string]bool{}
	for _, path := range items.Paths {
		embedded[path] = true
	}
	items.IDs, items.Rows, items.Notes = slices.Clip(items.IDs), slices.Clip(items.Rows), slices.Clip(items.Notes)
	items.Paths, items.Boxes = slices.Clip(items.Paths), slices.Clip(items.Boxes)
	for _, file := range files {
		if !embedded[file.Path] {
			items.IDs, items.Rows, items.Notes = append(items.IDs, file.ID), append(items.Rows, -1), append(items.Notes, "not embedded yet")
			items.Paths, items.Boxes = append(items.Paths, file.Path), append(items.Boxes, image.Rectangle{})
		}
	}
	return &items
}

// readRatings reads the file again, since other raters may have added to it.
func (l *learner) readRatings() (err error) {
	anyRater := *l.flags
	anyRater.rater = ""
	if l.file, err = anyRater.readRatings(); err != nil && l.ledger.hasRatings.Load() {
		return err
	}
	rater := "" // as the file spells it, if it does yet
	if l.file != nil {
		if at := slices.IndexFunc(l.file.Raters, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(l.flags.rater)) }); at >= 0 {
			rater = l.file.Raters[at]
		}
	}
	speaker := &app{console: newConsole(io.Discard, io.Discard)}
	if !l.reported && len(l.collection.IDs) == len(l.pool.IDs) {
		speaker, l.reported = l.app, true
		speaker.sayUnusable(unusable(l.pool))
	}
	l.columns, err = speaker.ratedColumns(l.collection, l.file, rater, l.settings.Scale)
	return err
}

func (l *learner) lessonOf(ctx context.Context, fit *score.Fit) (*web.Lesson, error) {
	result, err := l.scoresTable(ctx, []*score.Fit{fit})
	if err != nil {
		return nil, err
	}
	curve, err := learningCurve(ctx, fit)
	return &web.Lesson{
		Accuracy: fit.Summary().Sentences()[0], Curve: curve,
		Estimates: shownEstimates(result, "")[:len(l.pool.IDs)], WriteTable: result.WriteCSV,
	}, err
}
