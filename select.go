package facefold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/table"
)

// The sets of a selection from scores.
const (
	Top    = "top"
	Bottom = "bottom"
)

// SelectRequest says which items to take.
type SelectRequest struct {
	Scored
	// Top and Bottom count the items to take. For classes or people, Top takes the surest of each, and 0 takes all.
	Top, Bottom int
	// KeepDuplicates lets several items of one picture be taken, and spares embedding the photos.
	KeepDuplicates bool
	// Balance names columns of By whose classes are to be equally common in each set, and Match those whose means are to be equal.
	By             Attributes
	Balance, Match []string
	Seed           uint64
}

// Check reports a request that cannot be right for any files.
func (r SelectRequest) Check() error {
	switch {
	case r.Scores == "":
		return errors.New("Scored.Scores is missing")
	case r.Top < 0 || r.Bottom < 0:
		return errors.New("SelectRequest.Top and SelectRequest.Bottom cannot be negative")
	case (r.By.File == "") != (len(r.Balance)+len(r.Match) == 0):
		return errors.New("Attributes.File goes with SelectRequest.Balance or SelectRequest.Match")
	case len(r.Match) > 0 && (r.Top == 0 || r.Bottom == 0):
		return errors.New("SelectRequest.Match makes two sets alike: give both SelectRequest.Top and SelectRequest.Bottom")
	}
	return nil
}

// Selection is the chosen items, set after set, and in each the best first.
type Selection struct {
	Items *Collection
	Picks []Pick
	// Balance compares the two sets, if the request had attributes.
	Balance []Comparison

	input   string
	folders bool // each set has its own
}

// Select takes the best or the worst items, or those of each class. Of a set of duplicates, only the one to keep can be taken.
func Select(ctx context.Context, r SelectRequest) (*Selection, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	items, picks, err := r.load(ctx, !r.KeepDuplicates)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(picks, func(a, b Pick) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), a.Item-b.Item, cmp.Compare(a.ID, b.ID))
	})
	s := &selector{SelectRequest: r, skipped: map[string]bool{}}
	if !r.KeepDuplicates {
		if s.keepers, err = newKeepers(ctx, items, picks, r.Options, r.Seed); err != nil {
			return nil, err
		}
		s.keepers.onlyScored = true
	}
	selection := &Selection{Items: items, input: r.Input, folders: picks[0].Set != "" || r.Top > 0 && r.Bottom > 0}
	switch hasClasses := picks[0].Set != ""; {
	case hasClasses && (r.Bottom > 0 || r.By.File != ""):
		err = fmt.Errorf("%s holds classes or people, so SelectRequest.Bottom and Attributes.File do not apply", r.Scores)
	case hasClasses:
		selection.Picks, err = s.ofEachClass(ctx, picks)
	case r.Top+r.Bottom == 0:
		err = errors.New("say how many to take, with SelectRequest.Top or SelectRequest.Bottom")
	case r.By.File != "":
		selection.Picks, selection.Balance, err = s.stimuli(ctx, items, picks)
	default:
		var ends [2][]Pick
		ends, err = s.ends(ctx, picks, [2]int{r.Top, r.Bottom})
		if selection.Picks = inSets(ends); len(selection.Picks) < r.Top+r.Bottom {
			r.say("There are only %s to take.", words.Count(len(selection.Picks), "item"))
		}
	}
	if err != nil {
		return nil, err
	}
	skipped := seq.Map(seq.Filter(picks, func(p Pick) bool { return s.skipped[p.ID] }), func(p Pick) string { return p.ID })
	if len(skipped) > 0 && r.Notify != nil {
		r.Notify(Notice{fmt.Sprintf("Passed over %s (SelectRequest.KeepDuplicates takes them too):", words.Count(len(skipped), "duplicate")), skipped, true})
	}
	return selection, nil
}

type selector struct {
	SelectRequest
	keepers *keepers // nil if duplicates are kept
	skipped map[string]bool
}

// first returns up to count of the picks, in order, passing over the duplicates of a better version.
func (s *selector) first(ctx context.Context, picks []Pick, count int) (taken []Pick, err error) {
	if s.keepers == nil {
		return picks[:min(count, len(picks))], nil
	}
	for len(picks) > 0 && len(taken) < count {
		batch := picks[:min(count-len(taken), len(picks))]
		picks = picks[len(batch):]
		usable := func(p Pick) bool { return s.keepers.items.Rows[p.Item] >= 0 }
		sets, err := s.keepers.setsOf(ctx, seq.Map(seq.Filter(batch, usable), func(p Pick) int { return p.Item }))
		if err != nil {
			return nil, err
		}
		for _, pick := range batch {
			if usable(pick) {
				s.skipped[pick.ID], sets = sets[0][0] != pick.Item, sets[1:]
			}
			if !s.skipped[pick.ID] {
				taken = append(taken, pick)
			}
		}
	}
	return taken, nil
}

// ends returns the highest and the lowest picks, the most extreme first. If there are too few for both, each end gets its share.
func (s *selector) ends(ctx context.Context, picks []Pick, counts [2]int) (ends [2][]Pick, err error) {
	rising := slices.Clone(picks)
	slices.Reverse(rising)
	for end, list := range [][]Pick{picks, rising} {
		if ends[end], err = s.first(ctx, list, min(counts[end], len(list))); err != nil {
			return ends, err
		}
	}
	ids := seq.Map(slices.Concat(ends[0], ends[1]), func(p Pick) string { return p.ID })
	if all := len(seq.Distinct(ids)); all < len(ids) {
		high := min(max(int(float64(all)*float64(counts[0])/(float64(counts[0])+float64(counts[1]))+0.5), all-len(ends[1])), len(ends[0]))
		ends[0], ends[1] = ends[0][:high], ends[1][:all-high]
	}
	return ends, nil
}

// inSets names the two ends, and lists each from its best.
func inSets(ends [2][]Pick) (picks []Pick) {
	for end, set := range []string{Top, Bottom} {
		named := seq.Map(ends[end], func(p Pick) Pick { p.Set = set; return p })
		slices.SortStableFunc(named, func(a, b Pick) int { return cmp.Compare(b.Score, a.Score) })
		picks = append(picks, named...)
	}
	return picks
}

func (s *selector) ofEachClass(ctx context.Context, picks []Pick) (taken []Pick, err error) {
	slices.SortStableFunc(picks, func(a, b Pick) int { return cmp.Compare(a.Set, b.Set) })
	_, classes := seq.Group(seq.Map(picks, func(p Pick) string { return p.Set }))
	for _, members := range classes {
		some, err := s.first(ctx, seq.At(picks, members), cmp.Or(s.Top, len(members)))
		if err != nil {
			return nil, err
		}
		taken = append(taken, some...)
	}
	return taken, nil
}

// Table has a row for each pick.
func (s *Selection) Table() table.Result {
	return table.Result{Columns: []table.ResultColumn{
		table.Texts("id", s.Picks, func(p Pick) string { return p.ID }),
		table.Numbers("score", s.Picks, func(p Pick) float64 { return p.Score }),
		table.Texts("set", s.Picks, func(p Pick) string { return p.Set }),
	}}
}
