package facefold

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/photo"
	"facefold/ratings"
	"facefold/table"
)

// starred is what people have said of some photos in a photo manager.
type starred struct {
	companions []photo.Companions
	stars      []photo.Stars
	faults     []error
}

func readStars(ctx context.Context, paths []string) (s starred, err error) {
	if s.companions, err = photo.FindCompanions(paths); err != nil {
		return s, err
	}
	s.stars, s.faults = make([]photo.Stars, len(paths)), make([]error, len(paths))
	return s, parallel.Blocks(ctx, len(paths), 1, func(i, _ int) {
		s.stars[i], s.faults[i] = photo.ReadStars(paths[i], s.companions[i])
	})
}

func (s starred) problems() []string {
	return seq.Map(seq.Filter(s.faults, func(err error) bool { return err != nil }), error.Error)
}

// stars are the ratings that people gave in a photo manager.
type stars struct{ table.Memory }

// starsIn presents the stars in a folder as a table. A rejected photo has the rating 0.
func starsIn(ctx context.Context, folder string, notify library.Notifier) (table.Source, error) {
	root, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	files, err := photo.Find(ctx, root)
	if err != nil {
		return nil, err
	}
	paths := seq.Map(files, func(file photo.File) string { return file.Path })
	s, err := readStars(ctx, paths)
	if err != nil {
		return nil, err
	}
	notify.List(s.problems(), "The stars of %s cannot be read:", words.Count(len(s.problems()), "photo"))
	rated := seq.Where(len(paths), func(i int) bool { return s.stars[i].Rating != 0 })
	if len(rated) == 0 {
		const format = "no photo in %s has stars that a person gave. " +
			"Lightroom and digiKam keep them in their catalogue until you save the metadata to the files"
		return nil, fmt.Errorf(format, folder)
	}
	given := table.Memory{Name: folder, Lines: seq.Tabulate(len(rated), func(i int) int { return i + 1 })}
	given.Columns = []table.ResultColumn{
		{Name: "id", Text: seq.At(paths, rated)},
		table.Numbers("stars", rated, func(i int) float64 { return float64(max(s.stars[i].Rating, 0)) }),
	}
	return stars{given}, nil
}

// StarsRequest gives the scores. Without them, they are learned from the project's ratings.
type StarsRequest struct {
	Scored
	Seed uint64
}

// Starring is the outcome of [WriteStars].
type Starring struct {
	// Given has the photos that got stars, and Stars how many each.
	Given []Pick
	Stars []int
	// Shares are those of 1 to 5 stars, and Learned tells whether they are the person's own.
	Shares  [5]float64
	Learned bool
	// Skipped counts the photos that a person has starred.
	Skipped int
}

// usualShares serve until a person has given stars of several kinds.
var usualShares = [5]float64{0.1, 0.2, 0.4, 0.2, 0.1}

// WriteStars gives stars, in sidecars, to the scored photos that no person has starred. Scores shrink toward
// the mean, so the stars go by quantile.
//
// If some sidecars cannot be read or written, it writes the rest and returns those with an error.
func WriteStars(ctx context.Context, lib *library.Library, r StarsRequest) (_ *Starring, err error) {
	if _, err := lib.Files(); err != nil {
		return nil, err
	}
	if r.Scored, err = r.orLearned(ctx, lib, r.Seed); err != nil {
		return nil, err
	}
	items, picks, err := r.load(ctx, lib, false)
	if err != nil {
		return nil, err
	} else if picks[0].Set != "" {
		return nil, errors.New("stars need a table of scores that are numbers, in Scored.Scores")
	}
	s, err := readStars(ctx, items.Paths)
	if err != nil {
		return nil, err
	}
	result, scores := &Starring{}, bestScores(len(items.IDs), picks)
	given := seq.Filter(s.stars, func(s photo.Stars) bool { return s.Rating != 0 })
	own := seq.Map(given, func(s photo.Stars) float64 { return float64(max(s.Rating, 1)) })
	if result.Shares, result.Learned = sharesOf(own); !result.Learned {
		result.Shares, result.Learned = sharesOf(ratingsIn(r.Scores))
	}
	for item, score := range scores {
		if s.stars[item] != (photo.Stars{}) {
			result.Skipped++
		} else if !math.IsNaN(score) && s.faults[item] == nil {
			result.Given = append(result.Given, Pick{ID: items.IDs[item], Item: item, Score: score})
		}
	}
	result.Stars = byQuantile(seq.Map(result.Given, func(p Pick) float64 { return p.Score }), result.Shares)
	err = parallel.Blocks(ctx, len(result.Given), 1, func(i, _ int) {
		item := result.Given[i].Item
		s.faults[item] = photo.WriteStars(items.Paths[item], s.companions[item], result.Stars[i])
	})
	written := seq.Where(len(result.Given), func(i int) bool { return s.faults[result.Given[i].Item] == nil })
	if result.Given, result.Stars = seq.At(result.Given, written), seq.At(result.Stars, written); err != nil {
		return nil, err
	}
	if problems := s.problems(); len(problems) > 0 {
		lib.Options().Notify.List(problems, "Left as they were:")
		err = fmt.Errorf("%s could not get stars; the others have them", words.Count(len(problems), "photo"))
	}
	return result, err
}

// ratingsIn returns the ratings that a table of scores repeats, if it does.
func ratingsIn(scores table.Source) []float64 {
	file, err := ratings.Open(scores, ratings.Layout{Values: []string{"rating"}})
	if err != nil {
		return nil
	}
	read, err := file.Read(nil)
	if err != nil || len(read.Columns) != 1 {
		return nil
	}
	return read.Columns[0].Values
}

// sharesOf tells whether the ratings are enough stars to go by.
func sharesOf(ratings []float64) (shares [5]float64, learned bool) {
	const fewest = 5
	if len(ratings) < fewest || len(seq.Distinct(ratings)) < 2 || slices.Min(ratings) < 1 || slices.Max(ratings) > 5 {
		return usualShares, false
	}
	for _, rating := range ratings {
		shares[int(math.Round(rating))-1] += 1 / float64(len(ratings))
	}
	return shares, true
}

// byQuantile gives equal scores equal stars.
func byQuantile(scores []float64, shares [5]float64) []int {
	sorted := slices.Sorted(slices.Values(scores))
	return seq.Map(scores, func(score float64) (stars int) {
		for rank := seq.MidRank(sorted, score); rank > 0 && stars < len(shares); stars++ {
			rank -= shares[stars]
		}
		return stars
	})
}

// Table has a row for each photo that got stars.
func (s *Starring) Table() table.Result {
	return table.Result{Columns: []table.ResultColumn{
		table.IDs("id", seq.Map(s.Given, func(p Pick) string { return p.ID })),
		table.Numbers("score", s.Given, func(p Pick) float64 { return p.Score }),
		table.Counts("stars", s.Stars, func(stars int) int { return stars }),
	}}
}
