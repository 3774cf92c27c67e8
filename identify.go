package facefold

import (
	"context"
	"encoding/json"
	"io"
	"iter"
	"math"
	"strings"

	"facefold/identify"
	"facefold/internal/seq"
	"facefold/table"
)

// Gallery is people's features, and how they were made.
type Gallery struct {
	*identify.Gallery
	MadeFrom *Source // nil while nobody is enrolled
}

// OpenGallery reads a gallery that any release saved.
func OpenGallery(path string) (*Gallery, error) {
	return readFile(path, func(r io.Reader) (_ *Gallery, err error) {
		g := &Gallery{}
		if g.Gallery, err = identify.ReadGallery(r); err == nil && len(g.Source) > 0 {
			err = json.Unmarshal(g.Source, &g.MadeFrom)
		}
		return g, err
	})
}

// Matches says whom some items show.
type Matches struct {
	Items *Collection
	// Rows has an entry for each row of the views.
	Rows []identify.Match
}

// Identify names the items of the inputs, a batch at a time. Photos get the gallery's encoder and crop.
func (g *Gallery) Identify(ctx context.Context, inputs []string, options Options, settings identify.Settings) iter.Seq2[Matches, error] {
	identifier, err := g.Identifier(ctx, settings)
	if err != nil {
		return seq.Once(Matches{}, err)
	}
	options.Like = g.MadeFrom
	return seq.Convert(Stream(ctx, inputs, options), func(items *Collection) (Matches, error) {
		rows, err := identifier.Identify(ctx, items.Views)
		return Matches{items, rows}, err
	})
}

// Table has a row for each item.
func (m Matches) Table() table.Result {
	text := func(name string, of func(identify.Match) string) table.ResultColumn {
		return table.ResultColumn{Name: name, Text: byItem(m.Items, m.Rows, "", of)}
	}
	return table.Result{Columns: append([]table.ResultColumn{
		{Name: "id", Text: m.Items.IDs},
		text("person", func(m identify.Match) string { return m.Person }),
		{Name: "confidence", Numbers: byItem(m.Items, m.Rows, math.NaN(), func(m identify.Match) float64 { return math.Round(m.Candidates[0].Confidence*1e4) / 1e4 })},
		text("nearest", func(m identify.Match) string { return m.Candidates[0].Nearest }),
		text("best_match", func(m identify.Match) string { return m.Candidates[0].Person }),
		text("runners_up", func(m identify.Match) string {
			return strings.Join(seq.Map(m.Candidates[1:], func(other identify.Candidate) string { return other.Person }), " | ")
		}),
		{Name: "note", Text: m.Items.Notes},
	}, m.Items.boxColumns()...)}
}
