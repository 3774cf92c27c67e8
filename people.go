package facefold

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"

	"facefold/identify"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
	"facefold/table"
)

// PeopleRequest says how [GroupPeople] works.
type PeopleRequest struct{ Seed uint64 }

// People is the faces of a collection, grouped by person.
type People struct {
	Items *library.Collection
	// Members has an entry for each item.
	Members []identify.Member

	given    []string       // the name that a person gave each item, or ""
	proposed map[int]string // the name of each group whose named faces agree
}

// GroupPeople sorts the faces by person. The project's names stand, and spread to the rest of their groups.
func GroupPeople(ctx context.Context, lib *library.Library, r PeopleRequest) (*People, error) {
	items, err := lib.ForFaces().Features(ctx)
	if err != nil {
		return nil, err
	}
	names, err := lib.Decided(items, project.Names)
	if err != nil {
		return nil, err
	}
	photos, _ := seq.Index(seq.Map(items.RowIDs(), filenames.PhotoOf))
	rows, err := identify.Group(ctx, items.Views, photos, r.Seed)
	if err != nil {
		return nil, err
	}
	nobody := identify.Member{Person: -1, Confidence: math.NaN()}
	p := &People{Items: items, Members: byItem(items, rows, nobody), given: seq.Map(names, latest)}
	p.proposed = map[int]string{}
	for person, group := range p.Groups() {
		named := seq.Filter(seq.Distinct(seq.At(p.given, group)), func(name string) bool { return name != "" })
		if len(named) == 1 {
			p.proposed[person] = named[0]
		}
	}
	return p, nil
}

// Label returns a group's name, or else a number from 1.
// That means nothing outside one run, so [Enroll] takes no such label.
func (p *People) Label(person int) string {
	return cmp.Or(p.proposed[person], fmt.Sprint("unnamed-", person+1))
}

var numberedLabel = regexp.MustCompile(`(?i)^unnamed-\d+$`)

// IsUnnamed tells whether a label is one that [People.Label] made up.
func IsUnnamed(label string) bool { return numberedLabel.MatchString(label) }

// Groups lists the items of each person.
func (p *People) Groups() (groups [][]int) {
	for item, member := range p.Members {
		if person := member.Person; person >= 0 {
			groups = append(groups, make([][]int, max(person+1-len(groups), 0))...)
			groups[person] = append(groups[person], item)
		}
	}
	return groups
}

// noteNamedAfterGroup marks a name that is facefold's guess.
const noteNamedAfterGroup = "named after its group"

// Table has a row for each item.
func (p *People) Table() table.Result {
	count := len(p.Members)
	labels, chances, notes := make([]string, count), make([]float64, count), slices.Clone(p.Items.Notes)
	for item, member := range p.Members {
		chances[item] = roundChance(member.Confidence)
		switch {
		case p.given[item] != "":
			labels[item], chances[item] = p.given[item], 1
		case p.proposed[member.Person] != "":
			labels[item], notes[item] = p.Label(member.Person), noteNamedAfterGroup
		case member.Person >= 0:
			labels[item] = p.Label(member.Person)
		}
	}
	return table.Result{Columns: append([]table.ResultColumn{
		table.IDs("id", p.Items.IDs),
		{Name: "person", Text: labels},
		{Name: "confidence", Numbers: chances},
		{Name: "note", Text: notes},
	}, p.Items.PhotoColumns()...)}
}

func roundChance(chance float64) float64 { return math.Round(chance*1e4) / 1e4 }
