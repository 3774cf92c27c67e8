package duplicates

import (
	"slices"
	"time"

	"facefold/duplicates/compare"
	"facefold/internal/seq"
)

// longestPause is the most time between a frame and the one that its burst is measured against.
const longestPause = 10 * time.Second

// believable drops the capture times that no shutter gave: a second that too many photos share,
// as after a scan or with a stopped clock.
func believable(times []time.Time) []time.Time {
	const mostInASecond = 40
	counts := map[int64]int{}
	for _, taken := range times {
		counts[taken.Unix()]++
	}
	return seq.Map(times, func(taken time.Time) time.Time {
		if counts[taken.Unix()] > mostInASecond {
			return time.Time{}
		}
		return taken
	})
}

// pairsInTime pairs each row with the next few that were taken. One would not do, since two cameras may take turns.
func pairsInTime(times []time.Time) (pairs []Pair) {
	const following = 6
	rows := seq.Where(len(times), func(row int) bool { return !times[row].IsZero() })
	slices.SortStableFunc(rows, func(a, b int) int { return times[a].Compare(times[b]) })
	for i, row := range rows {
		for _, next := range rows[i+1 : min(i+1+following, len(rows))] {
			if times[next].Sub(times[row]) <= longestPause {
				pairs = append(pairs, Pair{A: int32(row), B: int32(next)})
			}
		}
	}
	return pairs
}

// pause is the time between two rows, if both have one.
func pause(j judge, a, b int) (_ time.Duration, isKnown bool) {
	first, second := j.taken(a), j.taken(b)
	return first.Sub(second).Abs(), !first.IsZero() && !second.IsZero()
}

// kinship is how far two rows' times and pictures show them to be frames of one moment. Their faces decide the rest.
type kinship int

const (
	// notKin are unlike each other, or were taken too far apart.
	notKin kinship = iota
	// kinIfSamePeople are alike only in their layout, so they must show the same faces.
	kinIfSamePeople
	// kinUnlessOtherPeople are alike in their layout, and seconds apart.
	kinUnlessOtherPeople
	// closeKin are alike in their details, so they count even if their faces cannot be checked.
	closeKin
)

func kinshipOf(j judge, a, b int) kinship {
	if between, isKnown := pause(j, a, b); isKnown && between > longestPause {
		return notKin
	}
	switch verdict := j.verdict(a, b); {
	case verdict.IsRelettered:
		return notKin
	case verdict.Relation != compare.Unrelated:
		return closeKin
	}
	return j.kinshipByLayout(a, b)
}

func (j *photoJudge) taken(row int) time.Time { return j.Times[row] }

func (j *photoJudge) kinshipByLayout(a, b int) kinship {
	const leastIfTimed, leastOtherwise = 0.6, 0.85
	between, isKnown := pause(j, a, b)
	if isKnown && between > longestPause {
		return notKin
	}
	// The pages of a document share a layout, and follow each other within seconds.
	isDrawn := j.isDrawn(a) || j.isDrawn(b)
	switch layout := j.layout(a, b); {
	case isKnown && layout >= leastIfTimed && !isDrawn:
		return kinUnlessOtherPeople
	case isKnown && layout >= leastIfTimed, layout >= leastOtherwise:
		return kinIfSamePeople
	}
	return notKin
}

func (j *photoJudge) isDrawn(row int) bool {
	thumbnails := j.seen[row].Thumbnails
	return len(thumbnails) > 0 && thumbnails[len(thumbnails)-1].IsDrawn()
}

func (j *photoJudge) layout(a, b int) float64 {
	if !j.isReadable(a) || !j.isReadable(b) {
		return 0
	}
	a, b = j.ordered(a, b)
	return once(&j.layouts, j.seen[a], j.seen[b], func() float64 {
		return compare.Layout(&j.seen[a].Thumbnails[0], &j.seen[b].Thumbnails[0])
	})
}
