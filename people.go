package facefold

import (
	"context"
	"fmt"
	"math"
	"regexp"

	"facefold/encoder"
	"facefold/identify"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/table"
)

// People is the faces of a collection, grouped by person.
type People struct {
	Items *Collection
	// Rows has an entry for each row of the views.
	Rows []identify.Member
}

// GroupPeople sorts the faces of the inputs by person, with no names.
func GroupPeople(ctx context.Context, inputs []string, options Options, seed uint64) (*People, error) {
	items, err := Load(ctx, inputs, options.forFaces())
	if err != nil {
		return nil, err
	}
	photos, _ := seq.Index(seq.Map(items.RowIDs(), filenames.PhotoOf))
	rows, err := identify.Group(ctx, items.Views, photos, seed)
	return &People{items, rows}, err
}

// forFaces chooses the recogniser, unless a record or the caller has chosen otherwise. It cannot take whole photos.
func (o Options) forFaces() Options {
	if o.Like == nil && o.Photos.Encoder == "" && o.Photos.Crop != encoder.CropNone {
		o.Photos.Encoder = encoder.SFace
	}
	return o
}

// PersonLabel numbers a group from 1. It means nothing outside one run, so [Enroll] takes no such label.
func PersonLabel(person int) string { return fmt.Sprint("unnamed-", person+1) }

var isPersonLabel = regexp.MustCompile(`(?i)^unnamed-\d+$`).MatchString

// Groups lists the items of each person.
func (p *People) Groups() (groups [][]int) {
	for row, item := range p.Items.Usable() {
		if person := p.Rows[row].Person; person >= 0 {
			groups = append(groups, make([][]int, max(person+1-len(groups), 0))...)
			groups[person] = append(groups[person], item)
		}
	}
	return groups
}

// Table has a row for each item.
func (p *People) Table() table.Result {
	labels := byItem(p.Items, p.Rows, "", func(m identify.Member) string {
		if m.Person < 0 {
			return ""
		}
		return PersonLabel(m.Person)
	})
	return table.Result{Columns: append([]table.ResultColumn{
		{Name: "id", Text: p.Items.IDs},
		{Name: "person", Text: labels},
		{Name: "confidence", Numbers: byItem(p.Items, p.Rows, math.NaN(), func(m identify.Member) float64 { return roundChance(m.Confidence) })},
		{Name: "note", Text: p.Items.Notes},
	}, p.Items.boxColumns()...)}
}

func roundChance(chance float64) float64 { return math.Round(chance*1e4) / 1e4 }
