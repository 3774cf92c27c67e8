package session

import (
	"context"
	"errors"
	"image"
	"slices"

	"facefold"
	"facefold/internal/seq"
	"facefold/photo"
	"facefold/score"
)

// Ranking is what the model made of the ratings at one moment.
type Ranking struct {
	Version int
	// Scores is nil while there is too little to learn from. The embedded items come first in it.
	Scores *facefold.Scores
	Curve  []score.CurvePoint
	// Numbers gives the session's number of each embedded item.
	Numbers []int
	// Complete is set if every photo is embedded.
	Complete bool

	next []string // the ids to rate, the most useful first
}

// learner fits the ratings file to the photos that are embedded so far.
type learner struct {
	request facefold.Request
	files   []photo.File
	ledger  *ledger

	pool     *facefold.Collection
	data     *facefold.Dataset
	notified bool // of the ratings that match no photo
}

func (l *learner) fit(ctx context.Context, pool *facefold.Collection, avoid map[string]bool) (*Ranking, error) {
	const ahead = 16 // suggestions, to outlast a slow fit
	r := &Ranking{}
	if len(pool.Usable()) < 2 {
		return r, nil
	}
	if err := l.use(ctx, pool); err != nil {
		return nil, err
	}
	fits, err := l.refit(ctx)
	if err == nil {
		if r.Scores, err = l.data.Score(ctx); err == nil {
			r.Curve, err = fits[0].LearningCurve(ctx)
		}
	}
	if err != nil && !errors.Is(err, score.ErrTooFewRatings) {
		return nil, err
	}
	ids := pool.RowIDs()
	rows, err := l.data.Suggest(ctx, 0, ahead, seq.Where(len(ids), func(row int) bool { return avoid[ids[row]] })...)
	r.next = seq.At(ids, rows)
	return r, err
}

// use adds the photos that are not embedded yet to a new pool, so that their ratings are not matched to others.
func (l *learner) use(ctx context.Context, pool *facefold.Collection) error {
	if pool == l.pool {
		return nil
	}
	embedded, items := map[string]bool{}, *pool
	for _, path := range pool.Paths {
		embedded[path] = true
	}
	items.IDs, items.Rows, items.Notes, items.Paths, items.Boxes = slices.Clip(pool.IDs), slices.Clip(pool.Rows), slices.Clip(pool.Notes), slices.Clip(pool.Paths), slices.Clip(pool.Boxes)
	for _, file := range seq.Filter(l.files, func(file photo.File) bool { return !embedded[file.Path] }) {
		items.IDs, items.Rows, items.Notes = append(items.IDs, file.ID), append(items.Rows, -1), append(items.Notes, "not embedded yet")
		items.Paths, items.Boxes = append(items.Paths, file.Path), append(items.Boxes, image.Rectangle{})
	}
	request, complete := l.request, len(items.IDs) == len(pool.IDs)
	request.Notify = func(notice facefold.Notice) {
		if complete && !l.notified && l.request.Notify != nil {
			l.request.Notify(notice)
		}
	}
	data, err := facefold.NewDataset(ctx, &items, request)
	if err == nil {
		l.pool, l.data, l.notified = pool, data, false
	}
	return err
}

// refit lets all the raters stand in until this one has given enough.
func (l *learner) refit(ctx context.Context) ([]*score.Fit, error) {
	file, rater, err := l.ledger.read()
	if err != nil {
		return nil, err
	}
	for _, rater := range slices.Compact([]string{rater, ""}) {
		if err = l.data.Join(file, rater); err != nil {
			break
		}
		l.notified = true
		if _, err = l.data.Fits(ctx); !errors.Is(err, score.ErrTooFewRatings) {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	return l.data.Fits(ctx)
}
