package facefold

import (
	"context"
	"fmt"
	"slices"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/table"
)

// Scored names some items, and a table of their scores, classes or people.
type Scored struct {
	// Input is a folder of photos or a feature file.
	Input string
	Options
	// Scores is the table, as score, predict, people or identify wrote it. Column chooses among several.
	Scores, Column string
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
}

// load returns the items, and the rows that have a score. Photos are embedded only if features are needed.
func (s Scored) load(ctx context.Context, needFeatures bool) (items *Collection, picks []Pick, err error) {
	var file *table.RatingsFile
	if s.Scores != "" {
		if file, err = table.OpenLabels(s.Scores, s.Column, table.RatingOptions{}); err != nil {
			return nil, nil, err
		}
	}
	read := func(found *Collection) (err error) {
		if items = found; file != nil {
			picks, err = s.read(file, found)
		}
		return err
	}
	if !needFeatures {
		if files, err := s.FindPhotos(ctx, s.Input); err == nil {
			err = read(Unembedded(files))
			return items, picks, err
		}
	}
	s.found = read
	loaded, err := Load(ctx, []string{s.Input}, s.Options)
	if err == nil && (items == nil || !slices.Equal(items.IDs, loaded.IDs)) {
		err = read(loaded)
	}
	return loaded, picks, err
}

func (s Scored) read(file *table.RatingsFile, items *Collection) (picks []Pick, err error) {
	named := items.WithFaces(file.Faces()...)
	read, err := file.Scores(named.Matcher())
	if err != nil {
		return nil, err
	}
	s.notify(read.Unmatched, "No item for %s in %s:", words.Count(len(read.Unmatched), "row"), file.Path)
	itemOf, seen := seq.Places(items.IDs), map[string]int{}
	for i, id := range read.Names {
		item, isItem := itemOf[id]
		if !isItem {
			item = itemOf[filenames.PhotoOf(id)]
		}
		pick := Pick{ID: id, Item: item, Score: read.Columns[0].Values[i]}
		if len(read.Columns) > 1 {
			pick.Set = read.Columns[1].Classes[i]
		}
		if at, repeated := seen[id]; !repeated {
			seen[id], picks = len(picks), append(picks, pick)
		} else if fmt.Sprint(picks[at]) != fmt.Sprint(pick) {
			return nil, fmt.Errorf("%s, row %d: %s has a second score: give a table with one row for each item, as facefold score writes", file.Path, read.Rows[i], id)
		}
	}
	if picks == nil {
		return nil, fmt.Errorf("%s has no scores", file.Path)
	}
	listed := seq.Set(seq.Map(picks, func(p Pick) int { return p.Item }))
	unlisted := seq.At(items.IDs, seq.Where(len(items.IDs), func(item int) bool { return !listed[item] }))
	s.notify(unlisted, "Nothing in %s for %s:", file.Path, words.Count(len(unlisted), "item"))
	return picks, nil
}

// Attributes names a table that has further facts about the items, such as their age.
type Attributes struct {
	File string
	// Missing lists the values that mean unknown.
	Missing []string
}

// read returns the named columns, or all, each with an entry for each of the items.
func (a Attributes) read(items *Collection, names []string, options Options) ([]table.Column, error) {
	file, err := table.OpenRatings(a.File, table.RatingOptions{Columns: names, Missing: a.Missing, TraitColumn: table.NoTraits})
	if err != nil {
		return nil, err
	}
	columns, unmatched, err := file.Attributes(items.Matcher())
	options.notify(unmatched, "No item for %s in %s:", words.Count(len(unmatched), "row"), a.File)
	return columns, err
}
