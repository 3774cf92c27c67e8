package facefold

import (
	"context"
	"fmt"
	"slices"

	"facefold/duplicates"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/table"
)

// DuplicatesRequest may give scores. Their ratings decide which to keep, and the scores decide among equals.
type DuplicatesRequest struct {
	Scored
	// Likeness, unless 0, is the least that two duplicates have, and takes the place of the rules for what is alike.
	Likeness float64
	Seed     uint64
}

// Check returns an error for a request that cannot be right.
func (r DuplicatesRequest) Check() error {
	if !(r.Likeness >= 0 && r.Likeness <= 1) {
		return fmt.Errorf("DuplicatesRequest.Likeness is %v, and must lie above 0 and up to 1", r.Likeness)
	}
	return nil
}

// Duplicates are the sets of items that show one picture, or one moment.
type Duplicates struct {
	Items *library.Collection
	// Sets lists the members of each, the best first. An item without a duplicate is in none.
	Sets [][]Duplicate
}

// Duplicate is one member of a set.
type Duplicate struct {
	Item int
	// Kind is [Copy] or [Burst].
	Kind string
	// Keep is false only for a copy of an item that is kept, and for a photo that a person rejected.
	Keep bool
	// Likeness runs from 0 to 1. It is with the best, or for a copy with the one that stands in for it.
	Likeness float64
	Why      string
}

// The kinds of duplicate.
const (
	// Copy is one of several versions of a picture.
	Copy = "copy"
	// Burst is a frame of the same moment as the best one, and no copy of it.
	Burst = "burst"
)

// FindDuplicates finds copies and bursts. A person's picks and then their ratings decide which is best.
// Of frames that those leave equal, it is one with open eyes and sharp faces, and then the best scored.
func FindDuplicates(ctx context.Context, lib *library.Library, r DuplicatesRequest) (*Duplicates, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	items, scored, err := r.load(ctx, lib, true)
	if err != nil {
		return nil, err
	}
	verdicts, err := verdictsOn(lib, items)
	if err != nil {
		return nil, err
	}
	m, err := newMerits(lib, items, scored)
	if err != nil {
		return nil, err
	}
	k, err := newKeepers(ctx, lib, m, verdicts, r.Seed)
	if err != nil {
		return nil, err
	}
	k.finder.RequireLikeness(r.Likeness)
	sets, err := k.allSets(ctx)
	if err != nil {
		return nil, err
	}
	return &Duplicates{Items: items, Sets: sets}, nil
}

func kindOf(member duplicates.Member) string {
	if member.IsFrame {
		return Burst
	}
	return Copy
}

// Spare lists the items that could go.
func (d *Duplicates) Spare() (items []int) {
	for _, member := range slices.Concat(d.Sets...) {
		if !member.Keep {
			items = append(items, member.Item)
		}
	}
	return items
}

// Table has a row for each item that has a duplicate.
func (d *Duplicates) Table() table.Result {
	members := slices.Concat(d.Sets...)
	numbers := []float64{}
	isBest := map[int]bool{}
	for s, set := range d.Sets {
		numbers = append(numbers, slices.Repeat([]float64{float64(s + 1)}, len(set))...)
		isBest[set[0].Item] = true
	}
	return table.Result{Columns: []table.ResultColumn{
		table.IDs("id", seq.Map(members, func(m Duplicate) string { return d.Items.IDs[m.Item] })),
		{Name: "set", Numbers: numbers, Kind: table.WholeNumbers},
		table.Booleans("keep", members, func(m Duplicate) bool { return m.Keep }),
		table.Texts("kind", members, func(m Duplicate) string { return m.Kind }),
		table.Booleans("best", members, func(m Duplicate) bool { return isBest[m.Item] }),
		table.Numbers("likeness", members, func(m Duplicate) float64 { return m.Likeness }),
		table.Texts("why", members, func(m Duplicate) string { return m.Why }),
	}}
}
