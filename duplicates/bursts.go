package duplicates

import (
	"cmp"
	"math"
	"slices"
	"time"

	"facefold/internal/seq"
)

// link is two frames that may be of one moment.
type link struct {
	a, b int
	// pause is the longest duration if it is unknown.
	pause time.Duration
}

// linksAmong lists the links between the frames of one group, the shortest pause first.
// Two frames are linked if any of their copies are.
func (a arranger) linksAmong(pictures []Set) (links []link) {
	frameOf := map[int]int{}
	for _, copies := range pictures {
		for _, member := range copies {
			frameOf[member.Row] = copies.bestRow()
		}
	}
	tried := map[[2]int]bool{}
	for row, frame := range frameOf {
		for _, other := range a.framesNextTo(row, frameOf) {
			if frame >= other || tried[[2]int{frame, other}] || a.ctx.Err() != nil {
				continue
			}
			tried[[2]int{frame, other}] = true
			if kinshipOf(a.judge, frame, other) == notKin {
				continue
			}
			between, isKnown := pause(a.judge, frame, other)
			if !isKnown {
				between = math.MaxInt64
			}
			links = append(links, link{frame, other, between})
		}
	}
	slices.SortFunc(links, func(p, q link) int {
		return cmp.Or(cmp.Compare(p.pause, q.pause), a.judge.taken(p.a).Compare(a.judge.taken(q.a)), p.a-q.a, p.b-q.b)
	})
	return links
}

// framesNextTo lists the frames that are related to a row, directly or through one row that takes no part.
func (a arranger) framesNextTo(row int, frameOf map[int]int) (frames []int) {
	for _, next := range a.linked[row] {
		reached := []int{next}
		if _, takesPart := frameOf[next]; !takesPart {
			reached = a.linked[next]
		}
		for _, other := range reached {
			if frame, takesPart := frameOf[other]; takesPart {
				frames = append(frames, frame)
			}
		}
	}
	return frames
}

// burst is frames that are all of one moment with the first of them, so a pan or a time-lapse is no single burst.
type burst struct{ frames []int }

// burstsAmong joins frames along their links, and leaves the others alone. Each list is ascending.
// Since the shortest pauses come first, a series that is too long breaks at its longest ones.
func (a arranger) burstsAmong(frames []int, links []link) (bursts [][]int) {
	burstOf := map[int]*burst{}
	for _, frame := range frames {
		burstOf[frame] = &burst{frames: []int{frame}}
	}
	for _, l := range links {
		kept, added := burstOf[l.a], burstOf[l.b]
		if kept == added || a.ctx.Err() != nil {
			continue
		}
		if slices.Compare(a.claimToLead(added), a.claimToLead(kept)) > 0 {
			kept, added = added, kept
		}
		if slices.ContainsFunc(added.frames, func(frame int) bool { return !a.areOneMoment(kept.frames[0], frame) }) {
			continue
		}
		kept.frames = append(kept.frames, added.frames...)
		for _, frame := range added.frames {
			burstOf[frame] = kept
		}
	}
	_, members := seq.Group(seq.Map(frames, func(frame int) *burst { return burstOf[frame] }))
	return seq.Map(members, func(places []int) []int { return seq.Distinct(seq.At(frames, places)) })
}

// claimToLead is higher for the burst whose first frame is the better one to measure against.
// One without a time could join frames that are hours apart, and one without a face those of two people.
func (a arranger) claimToLead(b *burst) []int {
	var hasTime, hasFace int
	if !a.judge.taken(b.frames[0]).IsZero() {
		hasTime = 1
	}
	if len(a.judge.portrait(b.frames[0]).knowable()) > 0 {
		hasFace = 1
	}
	return []int{hasTime, hasFace, len(b.frames)}
}

func (a arranger) areOneMoment(first, second int) bool {
	one, other := a.judge.portrait(first), a.judge.portrait(second)
	switch kinshipOf(a.judge, first, second) {
	case closeKin:
		return !showOtherPeople(one, other)
	case kinUnlessOtherPeople:
		return !one.lacksFaces && !other.lacksFaces && !showOtherPeople(one, other)
	case kinIfSamePeople:
		return showSamePeople(one, other)
	default:
		return false
	}
}
