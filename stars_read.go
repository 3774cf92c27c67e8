package facefold

import (
	"context"
	"fmt"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/photo"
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
	s.stars = make([]photo.Stars, len(paths))
	s.faults = make([]error, len(paths))
	return s, parallel.Blocks(ctx, len(paths), 1, func(i, _ int) {
		s.stars[i], s.faults[i] = photo.ReadStars(paths[i], s.companions[i])
	})
}

// problems has a line for each photo whose stars cannot be read.
func (s starred) problems() []string { return words.Messages(s.faults) }

// sayDoubts lists the values that are no stars, and the photos whose files disagree.
func (s starred) sayDoubts(notify library.Notifier) {
	var unclear, conflicts []string
	for _, stars := range s.stars {
		if stars.Unclear != "" {
			unclear = append(unclear, stars.Unclear)
		} else if stars.Conflict != "" {
			conflicts = append(conflicts, stars.Conflict)
		}
	}
	const notStars = "The rating of %s is no number of stars, so it is neither used nor replaced:"
	notify.List(unclear, notStars, words.Count(len(unclear), "photo"))
	notify.List(conflicts, "The files of %s differ in their stars. These count:", words.Count(len(conflicts), "photo"))
}

// stars are the ratings that people gave in a photo manager.
type stars struct {
	table.Memory
	// unstarred has the paths of the folder's photos that have no stars.
	unstarred []string
}

const keptInCatalogue = "Lightroom and digiKam keep them in their catalogue until you save the metadata to the files"

// starsIn presents the stars in a folder as a table. A rejected photo has the rating 0.
func starsIn(ctx context.Context, folder string, notify library.Notifier) (table.Source, error) {
	paths, err := photosIn(ctx, folder)
	if err != nil {
		return nil, err
	}
	s, err := readStars(ctx, paths)
	if err != nil {
		return nil, err
	}
	notify.List(s.problems(), "The stars of %s cannot be read:", words.Count(len(s.problems()), "photo"))
	s.sayDoubts(notify)
	rated := seq.Where(len(paths), func(i int) bool { return s.stars[i].Rating != 0 })
	if len(rated) == 0 {
		return nil, fmt.Errorf("no photo in %s has stars that a person gave. %s", folder, keptInCatalogue)
	}
	given := table.Memory{Name: folder, Lines: seq.Tabulate(len(rated), func(i int) int { return i + 1 })}
	given.Columns = []table.ResultColumn{
		{Name: "id", Text: seq.At(paths, rated)},
		table.Numbers("stars", rated, func(i int) float64 { return float64(max(s.stars[i].Rating, 0)) }),
	}
	isUnstarred := func(i int) bool { return s.stars[i].Rating == 0 && s.stars[i].Unclear == "" && s.faults[i] == nil }
	return stars{given, seq.At(paths, seq.Where(len(paths), isUnstarred))}, nil
}
