package facefold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"facefold/internal/delivery"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
	"facefold/photo"
	"facefold/table"
)

// The sets of a selection from scores.
const (
	Top    = "top"
	Bottom = "bottom"
)

// SelectRequest says which items to take. Without scores, they are learned from the project's ratings.
type SelectRequest struct {
	Scored
	// Top and Bottom count the items to take. For classes or people, Top takes the surest of each, and 0 takes all.
	Top, Bottom int
	// KeepDuplicates lets several items of one picture be taken, and spares embedding the photos.
	KeepDuplicates bool
	// KeepUnlike lets items be taken whose scores are guesses, since they are unlike any rated item.
	KeepUnlike bool
	// Balance names columns of By whose classes are to be equally common in each set.
	// Match names those whose means are to be equal.
	By             Attributes
	Balance, Match []string
	// Add and Replace are for a folder whose earlier picks no longer belong; see [Selection.CopyTo]. Add keeps those.
	// Replace takes back each that is unchanged, and whose original is still there.
	Add, Replace bool
	Seed         uint64
}

// Check reports a request that cannot be right for any files.
func (r SelectRequest) Check() error {
	switch {
	case r.Top < 0 || r.Bottom < 0:
		return errors.New("SelectRequest.Top and SelectRequest.Bottom cannot be negative")
	case r.Add && r.Replace:
		return errors.New("SelectRequest.Add does not go with SelectRequest.Replace")
	case (r.By.Table == nil) != (len(r.Balance)+len(r.Match) == 0):
		return errors.New("Attributes.Table goes with SelectRequest.Balance or SelectRequest.Match")
	case len(r.Match) > 0 && (r.Top == 0 || r.Bottom == 0):
		return errors.New("SelectRequest.Match makes two sets alike: give both SelectRequest.Top and SelectRequest.Bottom")
	}
	return nil
}

func (r SelectRequest) earlier() delivery.Earlier {
	switch {
	case r.Add:
		return delivery.Keep
	case r.Replace:
		return delivery.TakeBack
	}
	return delivery.Stop
}

// Selection is the chosen items, set after set, and in each the best first.
type Selection struct {
	Items *library.Collection
	Picks []Pick
	// Balance compares the two sets, if the request had attributes.
	Balance []Comparison

	inputs  []string
	folders bool // each set has its own
	earlier delivery.Earlier
	notify  library.Notifier
}

// Select takes the best or the worst items, or those of each class. Of a set of duplicates, only the one
// to keep can be taken. A photo that a person rejected is never among the best.
// Items that are unlike any rated one are passed over, and a notice lists them.
func Select(ctx context.Context, lib *library.Library, r SelectRequest) (_ *Selection, err error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	if r.Scored, err = r.orLearned(ctx, lib, r.Seed); err != nil {
		return nil, err
	}
	items, picks, err := r.load(ctx, lib, !r.KeepDuplicates)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(picks, func(a, b Pick) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), a.Item-b.Item, cmp.Compare(a.ID, b.ID))
	})
	s := &selector{SelectRequest: r, notify: lib.Options().Notify, skipped: map[string]bool{}, rejected: map[string]bool{}}
	s.paths, s.isUnflagged = items.Paths, map[int]bool{}
	if s.verdicts, err = verdictsOn(lib, items); err != nil {
		return nil, err
	}
	picks, unlike, err := s.setAsideUnlike(picks)
	if err != nil {
		return nil, err
	}
	if !r.KeepDuplicates {
		if s.keepers, err = newKeepers(ctx, lib, items, picks, s.verdicts, r.Seed); err != nil {
			return nil, err
		}
	}
	selection := &Selection{Items: items, inputs: lib.Paths(), earlier: r.earlier(), notify: s.notify}
	selection.folders = picks[0].Set != "" || r.Top > 0 && r.Bottom > 0
	if err := s.fill(ctx, selection, picks); err != nil {
		return nil, err
	}
	s.sayPassed(picks, s.skipped, "duplicate", "Passed over %s (SelectRequest.KeepDuplicates takes them too):")
	s.sayPassed(picks, s.rejected, "rejected photo", "Passed over %s:")
	s.sayUnlike(unlike, selection.Picks)
	return selection, nil
}

type selector struct {
	SelectRequest
	notify   library.Notifier
	verdicts []string
	keepers  *keepers // nil if duplicates are kept
	// skipped and rejected hold the ids that were passed over.
	skipped, rejected map[string]bool
	paths             []string // of the items, or nil
	isUnflagged       map[int]bool
}

func (s *selector) fill(ctx context.Context, selection *Selection, picks []Pick) (err error) {
	switch hasClasses := picks[0].Set != ""; {
	case hasClasses && (s.Bottom > 0 || s.By.Table != nil):
		const format = "%s holds classes or people, so SelectRequest.Bottom and Attributes.Table do not apply"
		err = fmt.Errorf(format, s.Scores.Content().Name)
	case hasClasses:
		selection.Picks, err = s.ofEachClass(ctx, picks)
	case s.Top+s.Bottom == 0:
		err = errors.New("say how many to take, with SelectRequest.Top or SelectRequest.Bottom")
	case s.By.Table != nil:
		selection.Picks, selection.Balance, err = s.stimuli(ctx, selection.Items, picks)
	default:
		var ends [2][]Pick
		ends, err = s.ends(ctx, picks, [2]int{s.Top, s.Bottom})
		selection.Picks = inSets(ends)
		if len(selection.Picks) < s.Top+s.Bottom {
			s.notify.Say("There are only %s to take.", words.Count(len(selection.Picks), "item"))
		}
	}
	return err
}

func (s *selector) sayPassed(picks []Pick, passed map[string]bool, noun, format string) {
	ids := seq.Map(seq.Filter(picks, func(p Pick) bool { return passed[p.ID] }), func(p Pick) string { return p.ID })
	if len(ids) > 0 && s.notify != nil {
		s.notify(library.Notice{Text: fmt.Sprintf(format, words.Count(len(ids), noun)), Details: ids, Intended: true})
	}
}

// best is [selector.first] without the photos that a person rejected, in the project or in a photo manager.
func (s *selector) best(ctx context.Context, picks []Pick, count int) ([]Pick, error) {
	isRejected := func(p Pick) bool { return s.verdicts[p.Item] == project.Reject }
	for _, pick := range seq.Filter(picks[:min(count, len(picks))], isRejected) {
		s.rejected[pick.ID] = true
	}
	// Flags are read only for the photos that would be taken. Each round finds a further reject, or is the last.
	for {
		taken, err := s.first(ctx, slices.DeleteFunc(slices.Clone(picks), isRejected), count)
		if err != nil {
			return nil, err
		}
		if flagged, err := s.rejectFlagged(ctx, taken); !flagged || err != nil {
			return taken, err
		}
	}
}

// rejectFlagged notes the picks that a photo manager has as rejected, and tells whether there are any.
func (s *selector) rejectFlagged(ctx context.Context, picks []Pick) (flagged bool, err error) {
	if s.paths == nil {
		return false, nil
	}
	picks = seq.Filter(picks, func(p Pick) bool { return s.verdicts[p.Item] == "" && !s.isUnflagged[p.Item] })
	read, err := readStars(ctx, seq.Map(picks, func(p Pick) string { return s.paths[p.Item] }))
	if err != nil {
		return false, err
	}
	for i, pick := range picks {
		if read.stars[i].Rating != photo.Rejected {
			s.isUnflagged[pick.Item] = true
			continue
		}
		s.verdicts[pick.Item] = project.Reject
		s.rejected[pick.ID] = true
		flagged = true
	}
	return flagged, nil
}

// first returns up to count of the picks, in order, passing over those that have a better duplicate among the picks.
func (s *selector) first(ctx context.Context, picks []Pick, count int) ([]Pick, error) {
	if s.keepers == nil {
		return picks[:min(count, len(picks))], nil
	}
	isAmongPicks := seq.Set(seq.Map(picks, func(p Pick) int { return p.Item }))
	// Finding duplicates reads photos, so it looks a little beyond the count, and further only if it must.
	count = min(count, len(picks))
	for reach := count + count/4; ; reach *= 2 {
		leading := picks[:min(reach, len(picks))]
		isOutdone, err := s.outdone(ctx, leading, isAmongPicks)
		if err != nil {
			return nil, err
		}
		taken := seq.Filter(leading, func(p Pick) bool { return !isOutdone[p.Item] })
		if len(taken) < count && len(leading) < len(picks) {
			continue
		}
		for at, left := 0, count; at < len(leading) && left > 0; at++ {
			if pick := leading[at]; isOutdone[pick.Item] {
				s.skipped[pick.ID] = true
			} else {
				left--
			}
		}
		return taken[:min(count, len(taken))], nil
	}
}

// outdone holds the items around some picks that are not the best of their set, unless a person picked them.
func (s *selector) outdone(ctx context.Context, picks []Pick, counts map[int]bool) (map[int]bool, error) {
	items := seq.Distinct(seq.Map(picks, func(p Pick) int { return p.Item }))
	items = seq.Filter(items, func(item int) bool { return s.keepers.items.Rows[item] >= 0 })
	sets, aliases, err := s.keepers.setsAround(ctx, items, func(item int) bool { return counts[item] })
	isOutdone := seq.Set(aliases)
	for _, set := range sets {
		for _, member := range set[1:] {
			isOutdone[member.Item] = s.verdicts[member.Item] != project.Keep
		}
	}
	return isOutdone, err
}

// ends returns the highest and the lowest picks, the most extreme first.
// If there are too few for both, each end gets its share.
func (s *selector) ends(ctx context.Context, picks []Pick, counts [2]int) (ends [2][]Pick, err error) {
	rising := slices.Clone(picks)
	slices.Reverse(rising)
	if ends[0], err = s.best(ctx, picks, counts[0]); err != nil {
		return ends, err
	}
	if ends[1], err = s.first(ctx, rising, counts[1]); err != nil {
		return ends, err
	}
	ids := seq.Map(slices.Concat(ends[0], ends[1]), func(p Pick) string { return p.ID })
	if all := len(seq.Distinct(ids)); all < len(ids) {
		share := float64(all) * float64(counts[0]) / (float64(counts[0]) + float64(counts[1]))
		high := min(max(int(share+0.5), all-len(ends[1])), len(ends[0]))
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
		some, err := s.best(ctx, seq.At(picks, members), cmp.Or(s.Top, len(members)))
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
		table.IDs("id", seq.Map(s.Picks, func(p Pick) string { return p.ID })),
		table.Numbers("score", s.Picks, func(p Pick) float64 { return p.Score }),
		table.Texts("set", s.Picks, func(p Pick) string { return p.Set }),
	}}
}
