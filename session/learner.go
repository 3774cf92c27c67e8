package session

import (
	"context"
	"errors"
	"slices"

	"facefold"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/photo"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// Ranking is what the model made of the ratings at one moment.
type Ranking struct {
	Version int
	// Scores and Fit are nil while there is too little to learn from. The embedded items come first in Scores.
	Scores *facefold.Scores
	Fit    *score.Fit
	Curve  []score.CurvePoint
	// IsBorrowed is set while all the raters stand in for one who has given too little.
	IsBorrowed bool
	// Complete is set if every photo is embedded.
	Complete bool

	next []subject // what to ask, the most useful first
}

// lesson is what one fit learns from.
type lesson struct {
	pool   *library.Collection
	layout *ratings.Layout // nil while the file has no answers
	avoid  map[string]bool
}

// learner fits the ratings file to the photos that are embedded so far.
type learner struct {
	request  request
	question Question
	files    []photo.File

	pool     *library.Collection
	data     *facefold.Dataset
	matcher  *ratings.Matcher
	notified bool // of the ratings that match no photo
}

func (l *learner) fit(ctx context.Context, given lesson) (r *Ranking, err error) {
	const ahead = 16 // suggestions, to outlast a slow fit
	if r = new(Ranking); len(given.pool.Usable()) < 2 {
		r.next = seq.Filter(seq.Map(given.pool.RowIDs(), single), func(subject) bool { return !l.question.Pairs })
		return r, nil
	}
	if err := l.use(ctx, given.pool); err != nil {
		return nil, err
	}
	fits, learned, err := l.refit(ctx, given.layout)
	if err == nil {
		r.Fit, r.IsBorrowed = fits[0], learned != l.request.Rater
		if r.Scores, err = l.data.Score(ctx); err == nil {
			r.Curve, err = r.Fit.LearningCurve(ctx)
		}
	}
	if err != nil && !errors.Is(err, score.ErrTooFewRatings) {
		return nil, err
	}
	r.next, err = l.suggest(ctx, l.data, ahead, given.avoid)
	return r, err
}

func (l *learner) suggest(
	ctx context.Context, data *facefold.Dataset, count int, avoid map[string]bool,
) ([]subject, error) {
	ids := data.Items.IDs
	avoided := seq.Where(len(ids), func(item int) bool { return avoid[ids[item]] })
	next, err := data.Suggest(ctx, facefold.SuggestRequest{Count: count, Pairs: l.question.Pairs, Avoid: avoided})
	if err != nil {
		return nil, err
	} else if l.question.Pairs {
		return seq.Map(next.Pairs, func(pair [2]int) subject { return subject{ids[pair[0]], ids[pair[1]]} }), nil
	}
	return seq.Map(seq.At(ids, next.Singles), single), nil
}

// use adds the photos that are not embedded yet to a new pool, so that their ratings are not matched to others.
func (l *learner) use(ctx context.Context, pool *library.Collection) error {
	if pool == l.pool {
		return nil
	}
	embedded, items := seq.Set(pool.Paths), *pool
	rest := library.Unembedded(seq.Filter(l.files, func(file photo.File) bool { return !embedded[file.Path] }))
	items.IDs = slices.Concat(pool.IDs, rest.IDs)
	items.Rows = slices.Concat(pool.Rows, rest.Rows)
	items.Notes = slices.Concat(pool.Notes, rest.Notes)
	items.Paths, items.Boxes = slices.Concat(pool.Paths, rest.Paths), slices.Concat(pool.Boxes, rest.Boxes)
	items.Orientations = slices.Concat(pool.Orientations, rest.Orientations)
	items.FaceScores = slices.Concat(pool.FaceScores, rest.FaceScores)
	items.Fingerprints = slices.Concat(pool.Fingerprints, make([]string, len(rest.IDs)))
	complete := len(items.IDs) == len(pool.IDs)
	notify := func(notice library.Notice) {
		if complete && !l.notified && l.request.Notify != nil {
			l.request.Notify(notice)
		}
	}
	options, learning := l.request.Options, l.request.LearnRequest
	options.Notify, learning.Ratings = notify, nil
	data, err := facefold.Learn(ctx, library.Of(&items, options), learning)
	if err == nil {
		l.pool, l.data, l.matcher, l.notified = pool, data, items.Matcher(), false
	}
	return err
}

// refit reads the file anew. It lets all the raters stand in until this one has given enough.
// It returns the rater whose taste it has learned, or "" for all.
func (l *learner) refit(ctx context.Context, layout *ratings.Layout) (_ []*score.Fit, learned string, err error) {
	var files []*ratings.Records
	rater := ""
	if layout != nil {
		file, err := ratings.Open(table.File(l.request.Ratings[0]), *layout)
		if err != nil {
			return nil, "", err
		}
		read, err := file.Read(l.matcher)
		if err != nil {
			return nil, "", err
		}
		if files = append(files, read); read.Raters != nil {
			rater = l.request.Rater
		}
	}
	for _, learned = range slices.Compact([]string{rater, ""}) {
		if err = l.data.Join(learned, files...); err != nil {
			break
		}
		l.notified = true
		if _, err = l.data.Fits(ctx); !errors.Is(err, score.ErrTooFewRatings) {
			break
		}
	}
	if err != nil {
		return nil, "", err
	}
	fits, err := l.data.Fits(ctx)
	return fits, learned, err
}
