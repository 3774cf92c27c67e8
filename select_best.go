package facefold

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
)

// These take picks from one end of a list, and pass over rejected photos and duplicates.

func (s *selector) sayPassed(picks []Pick, passed map[string]bool, noun, format string) {
	if len(passed) == 0 || s.notify == nil {
		return
	}
	var ids []string
	for _, pick := range picks {
		if passed[pick.ID] {
			ids = append(ids, pick.ID)
		}
	}
	s.notify(library.Notice{Text: fmt.Sprintf(format, words.Count(len(ids), noun)), Details: ids, Intended: true})
}

func (s *selector) isRejected(p Pick) bool {
	return s.hasRejects && !s.takesRejects && s.verdicts[p.Item] == project.Reject
}

// best is [selector.first] without the photos that a person rejected, in the project or in a photo manager.
func (s *selector) best(ctx context.Context, picks []Pick, count int) ([]Pick, error) {
	for _, pick := range picks[:min(count, len(picks))] {
		if s.isRejected(pick) {
			s.rejected[pick.ID] = true
		}
	}
	// Flags are read only for the photos that would be taken. Each round finds a further reject, or is the last.
	for {
		if s.hasRejects && slices.ContainsFunc(picks, s.isRejected) {
			picks = slices.DeleteFunc(slices.Clone(picks), s.isRejected)
		}
		taken, err := s.first(ctx, picks, count)
		if err != nil {
			return nil, err
		}
		if flagged, err := s.rejectFlagged(ctx, taken); !flagged || err != nil {
			return taken, err
		}
	}
}

// readFlagsAhead reads the flags at the top of all the sets at once, since each reading visits the photos' folders.
func (s *selector) readFlagsAhead(ctx context.Context, sets []candidateSet) error {
	if len(sets) < 2 || s.Bottom > 0 {
		return nil
	}
	leading := seq.Map(sets, func(set candidateSet) []Pick {
		return set.picks[:min(len(set.picks), cmp.Or(s.Top, len(set.picks)))]
	})
	_, err := s.rejectFlagged(ctx, leading...)
	return err
}

// rejectFlagged notes the picks that a photo manager has as rejected, and tells whether there are any.
func (s *selector) rejectFlagged(ctx context.Context, lists ...[]Pick) (flagged bool, err error) {
	if s.paths == nil || s.takesRejects {
		return false, nil
	}
	var unknown []int
	for _, picks := range lists {
		unknown = slices.Grow(unknown, len(picks))
		for i := range picks {
			if item := picks[i].Item; !s.isUnflagged[item] && s.verdicts[item] == "" {
				unknown = append(unknown, item)
			}
		}
	}
	unknown = seq.DistinctBelow(len(s.paths), unknown) // files are found sooner in their order
	isRejected, err := s.library.Rejects(ctx, seq.At(s.paths, unknown))
	if err != nil {
		return false, err
	}
	for i, item := range unknown {
		s.isUnflagged[item] = !isRejected[i]
	}
	if !slices.Contains(isRejected, true) {
		return false, nil
	}
	isFlagged := seq.Set(seq.Filter(unknown, func(item int) bool { return !s.isUnflagged[item] }))
	for _, pick := range slices.Concat(lists...) {
		if isFlagged[pick.Item] {
			s.verdicts[pick.Item] = project.Reject
			s.rejected[pick.ID] = true
		}
	}
	s.hasRejects = true
	return true, nil
}

// first returns up to count of the picks, in order, passing over those that have a better duplicate among the picks.
func (s *selector) first(ctx context.Context, picks []Pick, count int) ([]Pick, error) {
	if s.keepers == nil {
		return picks[:min(count, len(picks))], nil
	}
	isAmongPicks := make([]bool, len(s.verdicts))
	for _, pick := range picks {
		isAmongPicks[pick.Item] = true
	}
	// Finding duplicates reads photos, so it looks a little beyond the count, and further only if it must.
	count = min(count, len(picks))
	for reach := count + count/4; ; reach *= 2 {
		leading := picks[:min(reach, len(picks))]
		isOutdone, err := s.outdone(ctx, leading, isAmongPicks)
		if err != nil {
			return nil, err
		}
		taken := make([]Pick, 0, count)
		var skipped []string
		for at := 0; at < len(leading) && len(taken) < count; at++ {
			if isOutdone[leading[at].Item] {
				skipped = append(skipped, leading[at].ID)
			} else {
				taken = append(taken, leading[at])
			}
		}
		if len(taken) == count || len(leading) == len(picks) {
			maps.Copy(s.skipped, seq.Set(skipped))
			return taken, nil
		}
	}
}

// outdone holds the items around some picks that are not the best of their set, unless a person picked them.
func (s *selector) outdone(ctx context.Context, picks []Pick, counts []bool) (map[int]bool, error) {
	items := seq.DistinctBelow(len(counts), seq.Map(picks, func(p Pick) int { return p.Item }))
	items = seq.Filter(items, func(item int) bool { return s.keepers.items.Rows[item] >= 0 })
	return s.keepers.outdoneAround(ctx, items, func(item int) bool { return counts[item] })
}

// ends returns the highest and the lowest picks, the most extreme first.
// If there are too few for both, each end gets its share.
func (s *selector) ends(ctx context.Context, picks []Pick, counts [2]int) (ends [2][]Pick, err error) {
	if ends[0], err = s.best(ctx, picks, counts[0]); err != nil || counts[1] == 0 {
		return ends, err
	}
	if ends[1], err = s.first(ctx, reversed(picks), counts[1]); err != nil {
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

func reversed(picks []Pick) []Pick {
	picks = slices.Clone(picks)
	slices.Reverse(picks)
	return picks
}
