package facefold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// Scored gives the scores, classes or people that a job goes by.
type Scored struct {
	// Scores is a [*Scores], or a table as score, predict, people or identify wrote it.
	Scores table.Source
	// Column chooses among several.
	Column string
}

// orLearned scores the items from the project's ratings, if no scores are given.
func (s Scored) orLearned(ctx context.Context, lib *library.Library, seed uint64) (Scored, error) {
	if s.Scores != nil {
		return s, nil
	}
	if len(lib.Projects()) == 0 {
		return s, errors.New("Scored.Scores is missing")
	}
	version := fmt.Sprint(seed, lib.DecisionsVersion(project.Ratings))
	type outcome struct {
		scores *Scores
		tooFew error // is kept too, since it takes long to find out
	}
	learned, err := library.Keep(lib, "learned scores", version, func() (o outcome, err error) {
		data, err := Learn(ctx, lib, LearnRequest{Settings: score.Settings{Seed: seed}})
		if err == nil {
			o.scores, err = data.Score(ctx)
		}
		if errors.Is(err, score.ErrTooFewRatings) {
			return outcome{tooFew: fmt.Errorf("%w: rate more photos, or give Scored.Scores", err)}, nil
		}
		return o, err
	})
	if learned.scores != nil {
		s.Scores = learned.scores
	}
	return s, cmp.Or(err, learned.tooFew)
}

// Pick is one row of such a table.
type Pick struct {
	// ID names the item, or a face in it. Item is its place in the collection.
	ID   string
	Item int
	// Score is a probability for a class or a person, and NaN if the table has none.
	Score float64
	// Set is [Top], [Bottom], a class or a person.
	Set string
	// Unlike is set if the item is unlike any rated one, so that its score is a guess.
	Unlike bool

	// isRated is set if the table repeats a rating.
	isRated bool
	rating  float64
	// row is its place in the frame of a selection.
	row int
}

// load returns the items, and the rows that have a score. Photos are embedded only if features are needed.
func (s Scored) load(
	ctx context.Context, lib *library.Library, needFeatures bool,
) (items *library.Collection, picks []Pick, err error) {
	file, err := s.open()
	if err != nil {
		return nil, nil, err
	}
	items, err = listItems(ctx, lib, needFeatures, func(listed *library.Collection) error {
		_, err := readPicks(file, listed, nil)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	picks, err = readPicks(file, items, lib.Options().Notify)
	return items, picks, err
}

// open returns nil if there are no scores.
func (s Scored) open() (*ratings.File, error) {
	if s.Scores == nil {
		return nil, nil
	}
	return ratings.OpenLabels(s.Scores, s.Column, ratings.Layout{})
}

// listItems calls check before it embeds any photo, so that a mistake shows before that wait.
func listItems(
	ctx context.Context, lib *library.Library, needFeatures bool, check func(*library.Collection) error,
) (*library.Collection, error) {
	if needFeatures {
		return lib.Features(ctx, check)
	}
	return lib.List(ctx)
}

// readPicks returns none if the file is nil.
func readPicks(file *ratings.File, items *library.Collection, notify library.Notifier) (picks []Pick, err error) {
	if file == nil {
		return nil, nil
	}
	named := items.WithFaces(file.Faces()...)
	matcher := named.Matcher()
	read, err := file.Scores(matcher)
	if err != nil {
		return nil, err
	}
	notify.List(read.Unmatched, "No item for %s in %s:", words.Count(len(read.Unmatched), "row"), file.Path)
	// This has the place among the picks of each item, and then of each face, or -1.
	pickOf := slices.Repeat([]int{-1}, len(named.IDs))
	isListed := make([]bool, len(items.IDs))
	picks = make([]Pick, 0, len(read.Names))
	for i, id := range read.Names {
		own, _ := matcher.Item(id)
		item := own
		if own >= len(items.IDs) {
			item, _ = matcher.Item(filenames.PhotoOf(id))
		}
		isListed[item] = true
		pick := Pick{ID: id, Item: item, Score: read.Columns[0].Values[i]}
		pick.Unlike = read.Notes != nil && isGuess(read.Notes[i])
		if read.Rated != nil && !math.IsNaN(read.Rated[i]) {
			pick.rating, pick.isRated = read.Rated[i], true
		}
		if len(read.Columns) > 1 {
			pick.Set = read.Columns[1].Classes[i]
		}
		if at := pickOf[own]; at < 0 {
			pickOf[own] = len(picks)
			picks = append(picks, pick)
		} else if fmt.Sprint(picks[at]) != fmt.Sprint(pick) {
			const format = "%s, row %d: %s has a second score: " +
				"give a table with one row for each item, as facefold score writes"
			return nil, fmt.Errorf(format, file.Path, read.Rows[i], id)
		}
	}
	if len(picks) == 0 {
		return nil, fmt.Errorf("%s has no scores", file.Path)
	}
	unlisted := seq.At(items.IDs, seq.Where(len(items.IDs), func(item int) bool { return !isListed[item] }))
	notify.List(unlisted, "Nothing in %s for %s:", file.Path, words.Count(len(unlisted), "item"))
	return picks, nil
}

// Attributes names a table that has further facts about the items, such as their age.
type Attributes struct {
	Table table.Source
	// Missing lists the values that mean unknown.
	Missing []string
}

func (a Attributes) name() string { return a.Table.Content().Name }

// read returns the named columns, or all, each with an entry for each of the items.
func (a Attributes) read(items *library.Collection, names []string, notify library.Notifier) ([]ratings.Column, error) {
	file, err := ratings.Open(a.Table, ratings.Layout{Values: names, Missing: a.Missing, Trait: ratings.NoTraits})
	if err != nil {
		return nil, err
	}
	columns, unmatched, err := file.Attributes(items.Matcher())
	notify.List(unmatched, "No item for %s in %s:", words.Count(len(unmatched), "row"), a.name())
	return columns, err
}
