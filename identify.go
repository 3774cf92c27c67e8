package facefold

import (
	"context"
	"iter"
	"math"
	"slices"
	"strings"

	"facefold/identify"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/table"
)

// IdentifyRequest says whom to look for, and how.
type IdentifyRequest struct {
	Gallery  *Gallery
	Settings identify.Settings
}

// Matches says whom some items show.
type Matches struct {
	Items *library.Collection
	// Found has an entry for each item. That of one without features names nobody.
	Found []identify.Match
}

// Identify names a library's items, a batch at a time. Photos get the gallery's encoder and crop.
func Identify(ctx context.Context, lib *library.Library, r IdentifyRequest) iter.Seq2[Matches, error] {
	identifier, err := r.Gallery.Identifier(ctx, r.Settings)
	if err != nil {
		return seq.Once(Matches{}, err)
	}
	nobody := identify.Match{Candidates: []identify.Candidate{{Confidence: math.NaN()}}}
	batches := lib.Like(r.Gallery.MadeFrom).Stream(ctx, photosInBatch)
	return seq.Convert(batches, func(items *library.Collection) (Matches, error) {
		rows, err := identifier.IdentifyFaces(ctx, items.Views, faceScores(items))
		if err != nil {
			return Matches{}, err
		}
		return Matches{items, byItem(items, rows, nobody)}, nil
	})
}

// Table has a row for each item.
func (m Matches) Table() table.Result {
	type match = identify.Match
	return table.Result{Columns: append([]table.ResultColumn{
		table.IDs("id", m.Items.IDs),
		table.Texts("person", m.Found, func(m match) string { return m.Person }),
		table.Numbers("confidence", m.Found, func(m match) float64 { return roundChance(m.Candidates[0].Confidence) }),
		table.Texts("nearest", m.Found, func(m match) string { return m.Candidates[0].Nearest }),
		table.Texts("best_match", m.Found, func(m match) string { return m.Candidates[0].Person }),
		table.Texts("runners_up", m.Found, runnersUp),
		{Name: "note", Text: m.notes()},
	}, m.Items.PhotoColumns()...)}
}

// notes marks the faces that share their photo and their name, which only a mirror or a collage makes right.
func (m Matches) notes() []string {
	notes := slices.Clone(m.Items.Notes)
	names := seq.Map(m.Found, func(match identify.Match) string { return match.Person })
	for _, item := range slices.Concat(repeatedNames(m.Items, names)...) {
		notes[item] = "another face of this photo has this name"
	}
	return notes
}

func runnersUp(m identify.Match) string {
	return strings.Join(seq.Map(m.Candidates[1:], func(other identify.Candidate) string { return other.Person }), " | ")
}
