package duplicates

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"facefold/duplicates/compare"
	"facefold/internal/seq"
)

const (
	// Eyes are closed if their closure lies this far above that person's lowest in the burst, and narrowed from
	// squint on. A broad smile and a half-hearted wink both lie between the two.
	blink, squint = 0.035, 0.02
	// equallySharp is the ratio above which a difference in sharpness is hard to see.
	equallySharp = 0.85
)

// frame is one of a burst, and how it compares with the others.
type frame struct {
	row int
	Standing
	// closed counts the people whose eyes are closed, and hidden those whose faces do not show.
	closed, hidden int
	// narrowing sums, over the people, how far their eyes are past a squint.
	narrowing float64
	// sharpness is that of the softest face over the same face at its sharpest, or else that of the sharpest part.
	sharpness float64
}

func (f frame) flaws() int { return f.closed + f.hidden }

// compareFrames judges each person only against themselves, since faces differ more than a blink changes them.
func compareFrames(frames []frame, portraits []portrait) (hasFaces bool) {
	subjects := subjectsOf(portraits)
	for at := range frames {
		frames[at].sharpness = 1
		if len(subjects) == 0 {
			frames[at].sharpness = portraits[at].sharpestPart
		}
	}
	for _, s := range subjects {
		sharpest, mostOpen := math.SmallestNonzeroFloat64, math.Inf(1)
		for _, f := range s.faces {
			sharpest = max(sharpest, f.sharpness)
			if f.closure < mostOpen {
				mostOpen = f.closure
			}
		}
		for at := range frames {
			f, isShown := s.faces[at]
			if !isShown {
				frames[at].hidden++
				continue
			}
			frames[at].sharpness = min(frames[at].sharpness, f.sharpness/sharpest)
			excess := f.closure - mostOpen
			if excess > blink {
				frames[at].closed++
			}
			if excess > squint {
				frames[at].narrowing += excess - squint
			}
		}
	}
	return len(subjects) > 0
}

// shortlist keeps the frames that pass a test, and tells whether any did not.
func shortlist(frames *[]frame, passes func(frame) bool) bool {
	before := len(*frames)
	*frames = seq.Filter(*frames, passes)
	return len(*frames) < before
}

// bestFrame goes by a person's choice, then by closed eyes, sharpness and narrowed eyes, and then by score.
// It gives each of those reasons that set some frame aside.
func bestFrame(all []frame, hasFaces bool) (best frame, why string) {
	bySharpness := func(a, b frame) int { return cmp.Compare(a.sharpness, b.sharpness) }
	left := all
	var reasons []string

	chosen := slices.MaxFunc(left, func(a, b frame) int { return byPerson(a.Standing, b.Standing) })
	shortlist(&left, func(f frame) bool { return byPerson(f.Standing, chosen.Standing) == 0 })
	rivals := left

	flawless := slices.MinFunc(left, func(a, b frame) int { return a.flaws() - b.flaws() })
	hasFewerFlaws := shortlist(&left, func(f frame) bool { return f.flaws() == flawless.flaws() })

	sharpest := slices.MaxFunc(left, bySharpness)
	isSharper := shortlist(&left, func(f frame) bool { return f.sharpness >= equallySharp*sharpest.sharpness })

	widest := slices.MinFunc(left, func(a, b frame) int { return cmp.Compare(a.narrowing, b.narrowing) })
	isWider := shortlist(&left, func(f frame) bool { return f.narrowing == widest.narrowing })

	highest := slices.MaxFunc(left, func(a, b frame) int { return cmp.Compare(a.Score, b.Score) })
	isScoredHigher := shortlist(&left, func(f frame) bool { return cmp.Compare(f.Score, highest.Score) == 0 })

	best = slices.MaxFunc(left, bySharpness)
	if reason := personsReason(best.Standing, seq.Map(all, func(f frame) Standing { return f.Standing })); reason != "" {
		return best, reason
	}
	if len(rivals) == 1 {
		return best, "a person rated the others low or rejected them"
	}
	if hasFewerFlaws {
		reasons = append(reasons, reasonByFlaws(best, rivals))
	}
	if isSharper {
		reasons = append(reasons, reasonBySharpness(hasFaces, isScoredHigher))
	}
	if isWider && !slices.Contains(reasons, openEyes) {
		reasons = append(reasons, "eyes wider open")
	}
	if isScoredHigher {
		reasons = append(reasons, "scored higher")
	}
	return best, cmp.Or(strings.Join(reasons, ", "), "as good as the others")
}

const openEyes = "open eyes"

func reasonByFlaws(best frame, rivals []frame) string {
	switch {
	case !slices.ContainsFunc(rivals, func(f frame) bool { return f.closed > best.closed }):
		return "shows the most faces"
	case best.closed > 0:
		return "the fewest closed eyes"
	}
	return openEyes
}

func reasonBySharpness(hasFaces, hasEquals bool) string {
	switch {
	case hasFaces:
		return "sharp faces"
	case hasEquals:
		return "sharp"
	}
	return "the sharpest"
}

// reasonBeside says how a frame differs from the best.
func (f frame) reasonBeside(best frame) string {
	difference := "no proven copy"
	switch {
	case f.closed > best.closed:
		difference = "with closed eyes"
	case f.hidden > best.hidden:
		difference = "with a face hidden"
	case f.sharpness < equallySharp*best.sharpness:
		difference = "less sharp"
	case f.narrowing > best.narrowing:
		difference = "with narrower eyes"
	}
	return "like " + best.Name + " but " + difference
}

// unchecked says what a missing model kept from being judged.
func unchecked(portraits []portrait) string {
	switch {
	case slices.ContainsFunc(portraits, func(p portrait) bool { return p.lacksFaces }):
		return "; faces were not checked"
	case slices.ContainsFunc(portraits, func(p portrait) bool { return p.lacksEyes }):
		return "; eyes were not checked"
	}
	return ""
}

// decideFrames puts the best of a burst first, and keeps every frame that nobody rejected.
// Each is followed by its copies.
func (a arranger) decideFrames(rows []int, copiesOf map[int]Set) (set Set) {
	if len(rows) == 1 {
		return copiesOf[rows[0]]
	}
	frames := seq.Map(rows, func(row int) frame { return frame{row: row, Standing: a.standings[row]} })
	portraits := seq.Map(rows, a.judge.portrait)
	hasFaces := compareFrames(frames, portraits)
	best, why := bestFrame(frames, hasFaces)
	others := seq.Filter(frames, func(f frame) bool { return f.row != best.row })
	for _, f := range append([]frame{best}, others...) {
		member := Member{Row: f.row, IsFrame: true, Keep: !f.Rejected, Against: best.row}
		member.Likeness = a.likeness(f.row, best.row)
		switch {
		case f.Rejected:
			member.Why = rejected
		case f.row == best.row:
			member.Why = why + unchecked(portraits)
		default:
			member.Why = f.reasonBeside(best)
		}
		set = append(append(set, member), copiesOf[f.row][1:]...)
	}
	return set
}

// likeness is that of two frames' details, or that of their layouts if their details do not match.
func (a arranger) likeness(first, second int) float64 {
	if verdict := a.judge.verdict(first, second); verdict.Relation != compare.Unrelated {
		return verdict.Likeness
	}
	return a.judge.layout(first, second)
}
