package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"golang.org/x/text/unicode/norm"

	"facefold/identify"
	"facefold/internal/seq"
	"facefold/matrix"
)

// IdentificationProtocol says how to split people's photos at random. Every
// rule meets the same splits.
type IdentificationProtocol struct {
	Rules []identify.Rule
	// Enrolled lists the numbers of photos a person to enrol. People with no more than that are left out.
	Enrolled []int
	// Strangers is how many people are not enrolled at all. With none, every photo gets its best match.
	Strangers int
	// FalseAccept is as in [identify.Settings].
	FalseAccept float64
	Repeats     int
	Seed        uint64
	// Progress, unless nil, counts the splits that are done.
	Progress func(done, total int64)
}

// Check returns an error if a count is out of range.
func (p IdentificationProtocol) Check() error {
	if p.Repeats < 1 || p.Strangers < 0 || len(p.Enrolled) == 0 || slices.Min(p.Enrolled) < 1 {
		return errors.New("the repeats and the enrolled photos a person must be at least 1, and the strangers at least 0")
	}
	return nil
}

// IdentificationResult holds shares from 0 to 1, as means over the splits.
type IdentificationResult struct {
	Rule     identify.Rule `json:"rule"`
	Enrolled int           `json:"enrolled"` // photos a person
	People   int           `json:"people"`   // enrolled
	// Unseen is the share of these people's other photos that are named rightly.
	Unseen float64 `json:"unseen"`
	// All counts their enrolled photos too, as Cao and Li did.
	All float64 `json:"all"`
	// StrangersNamed is the share of strangers' photos that get a name, or nil without strangers.
	StrangersNamed *float64 `json:"strangers_named,omitempty"`
}

// Identification measures how well people are named. people has the person of each row of the views.
func Identification(ctx context.Context, views []matrix.View, people []string, p IdentificationProtocol) ([]IdentificationResult, error) {
	if err := p.Check(); err != nil {
		return nil, err
	} else if len(views) == 0 || views[0].X.Rows != len(people) {
		return nil, errors.New("identification needs a person for each row of features")
	}
	var results []IdentificationResult
	for i, enrolled := range p.Enrolled {
		groups := rowsByPerson(people, enrolled+1)
		needed := max(p.Strangers+1, 2)
		if len(groups) < needed {
			const format = "%d people have more than %d photos, and %d are needed: enrol fewer photos a person"
			return nil, fmt.Errorf(format, len(groups), enrolled, needed)
		}
		sums := make([]namingShares, len(p.Rules))
		for repeat := range p.Repeats {
			split := splitPeople(groups, enrolled, p.Strangers, rand.New(rand.NewPCG(p.Seed, uint64(repeat))))
			for r, rule := range p.Rules {
				named, err := split.name(ctx, views, people, identify.Settings{Rule: rule, FalseAccept: p.FalseAccept})
				if err != nil {
					return nil, err
				}
				sums[r].add(split, named, people)
			}
			if p.Progress != nil {
				p.Progress(int64(i*p.Repeats+repeat+1), int64(len(p.Enrolled)*p.Repeats))
			}
		}
		for r, sum := range sums {
			repeats := float64(p.Repeats)
			result := IdentificationResult{cmp.Or(p.Rules[r], identify.Auto), enrolled, len(groups) - p.Strangers, sum.unseen / repeats, sum.all / repeats, nil}
			if p.Strangers > 0 {
				result.StrangersNamed = new(sum.strangers / repeats)
			}
			results = append(results, result)
		}
	}
	return results, nil
}

// rowsByPerson lists the rows of each person who has at least fewest.
func rowsByPerson(people []string, fewest int) [][]int {
	_, groups := seq.Group(people)
	slices.SortFunc(groups, func(a, b []int) int { return cmp.Compare(people[a[0]], people[b[0]]) })
	return seq.Filter(groups, func(rows []int) bool { return len(rows) >= fewest })
}

type peopleSplit struct{ enrolled, unseen, strangers []int }

func splitPeople(groups [][]int, enrolled, strangers int, random *rand.Rand) (split peopleSplit) {
	for place, person := range random.Perm(len(groups)) {
		rows := groups[person]
		for i, at := range random.Perm(len(rows)) {
			switch {
			case place < strangers:
				split.strangers = append(split.strangers, rows[at])
			case i < enrolled:
				split.enrolled = append(split.enrolled, rows[at])
			default:
				split.unseen = append(split.unseen, rows[at])
			}
		}
	}
	return split
}

// name returns the name that each row of the views is given, or "".
func (s peopleSplit) name(ctx context.Context, views []matrix.View, people []string, settings identify.Settings) ([]string, error) {
	photos := identify.Photos{Views: matrix.GatherViews(views, s.enrolled), People: seq.At(people, s.enrolled), IDs: make([]string, len(s.enrolled))}
	if len(s.strangers) == 0 {
		return identify.BestMatches(ctx, settings.Rule, photos.Views, photos.People, views)
	}
	var gallery identify.Gallery
	if _, err := gallery.Add(ctx, photos); err != nil {
		return nil, err
	}
	identifier, err := gallery.Identifier(ctx, settings)
	if err != nil {
		return nil, err
	}
	matches, err := identifier.Identify(ctx, views)
	return seq.Map(matches, func(match identify.Match) string { return match.Person }), err
}

type namingShares struct{ unseen, all, strangers float64 }

func (sum *namingShares) add(split peopleSplit, named, people []string) {
	right := func(row int) bool { return norm.NFC.String(named[row]) == norm.NFC.String(people[row]) }
	sum.unseen += share(split.unseen, right)
	sum.all += share(slices.Concat(split.enrolled, split.unseen), right)
	sum.strangers += share(split.strangers, func(row int) bool { return named[row] != "" })
}
