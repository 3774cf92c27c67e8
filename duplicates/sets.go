package duplicates

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"facefold/duplicates/compare"
	"facefold/internal/parallel"
	"facefold/internal/seq"
)

// Set is the copies of one picture, or the frames of one moment and any copies of those. Its best member comes first.
type Set []Member

// Member is one row of a set.
type Member struct {
	Row int
	// IsFrame is set for a frame of a burst, and not for a copy.
	IsFrame bool
	// Keep is false for a copy of a member that is kept, and for what a person rejected.
	Keep bool
	// Against is the row that this one was measured against, and Likeness how well they match, from 0 to 1.
	Against  int
	Likeness float64
	// Why gives the reason for Keep, and for the first place.
	Why string
}

// arranger divides groups.
type arranger struct {
	ctx context.Context
	*Finder
	standings map[int]Standing
}

// moments lists the frames of each burst, and each other picture by itself.
// A picture is named by its best copy, which is also the key to the set of them all.
func (a arranger) moments(groups [][]int) (moments [][]int, copiesOf map[int]Set, err error) {
	if err := a.judge.look(a.ctx, slices.Concat(groups...)); err != nil {
		return nil, nil, err
	}
	pictures := make([][]Set, len(groups))
	links := make([][]link, len(groups))
	err = parallel.Blocks(a.ctx, len(groups), 1, func(g, _ int) {
		pictures[g] = a.picturesIn(groups[g])
		links[g] = a.linksAmong(pictures[g])
	})
	if err := cmp.Or(err, a.ctx.Err()); err != nil {
		return nil, nil, err
	}
	var linked []int
	for _, l := range slices.Concat(links...) {
		linked = append(linked, l.a, l.b)
	}
	if err := a.judge.lookAtFaces(a.ctx, seq.Distinct(linked)); err != nil {
		return nil, nil, err
	}
	bursts := make([][][]int, len(groups))
	err = parallel.Blocks(a.ctx, len(groups), 1, func(g, _ int) {
		bursts[g] = a.burstsAmong(seq.Map(pictures[g], Set.bestRow), links[g])
	})
	copiesOf = map[int]Set{}
	for _, set := range slices.Concat(pictures...) {
		copiesOf[set.bestRow()] = set
	}
	return slices.Concat(bursts...), copiesOf, cmp.Or(err, a.ctx.Err())
}

func (s Set) bestRow() int { return s[0].Row }

// picturesIn returns the copies of each picture in a group, even if it has only one.
func (a arranger) picturesIn(group []int) (pictures []Set) {
	rows := seq.Filter(group, func(row int) bool { _, has := a.standings[row]; return has })
	open := seq.Set(rows)
	for _, row := range rows {
		// The original that a row leads to need not have that row among its copies.
		for open[row] && a.ctx.Err() == nil {
			original, copies := a.originalNear(row, open)
			pictures = append(pictures, a.decideCopies(original, copies))
			for _, taken := range append(copies, original) {
				delete(open, taken)
			}
		}
	}
	return pictures
}

// copiesNear lists the open rows that are copies of one, ascending. It stops where a chain
// of pairs has drifted away, so its time does not grow with the length of a video.
func (a arranger) copiesNear(centre int, open map[int]bool) []int {
	near := a.walk(centre, func(row int) bool { return a.judge.verdict(centre, row).Relation == compare.Copies })
	return seq.Distinct(seq.Filter(near, func(row int) bool { return open[row] }))
}

// originalNear moves from a row to the one that it was made from, until it comes to an original.
func (a arranger) originalNear(row int, open map[int]bool) (original int, copies []int) {
	tried := map[int]bool{}
	for !tried[row] {
		tried[row] = true
		original = row
		copies = a.copiesNear(original, open)
		for _, other := range copies {
			if !tried[other] && a.cameFirst(other, row) {
				row = other
			}
		}
	}
	return original, copies
}

// cameFirst tells whether two rows are copies, of which the first is to be taken for the original.
func (a arranger) cameFirst(first, second int) bool {
	verdict := a.judge.verdict(first, second)
	switch {
	case verdict.Relation != compare.Copies:
		return false
	case a.standings[first].IsRaw != a.standings[second].IsRaw:
		return a.standings[first].IsRaw
	case verdict.Edits != [2]compare.Edit{}:
		return verdict.Edits[0] == compare.NoEdit
	}
	return amongEquals(a.standings[first], a.standings[second]) > 0
}

// decideCopies puts a person's choice before the original. Short of a pick, they may not have seen both. So the best
// rated copy is kept even if its rating is low, and so is an original that they did not rate.
func (a arranger) decideCopies(original int, copies []int) Set {
	rows := append([]int{original}, copies...)
	// A low rating is of the picture, so it is no reason to prefer a copy that nobody has judged.
	contenders := seq.Filter(rows, func(row int) bool {
		return row == original || a.standings[row].isRated() || a.standings[row].decision() > a.standings[original].decision()
	})
	best := slices.MaxFunc(contenders, func(x, y int) int { return byPerson(a.standings[x], a.standings[y]) })
	reasons := a.reasonsToKeep(best, original, rows)
	set := Set{{Row: best, Keep: !a.standings[best].Rejected, Against: best, Likeness: 1, Why: reasons[best]}}
	for _, row := range rows {
		if row == best {
			continue
		}
		member := Member{Row: row, Against: best, Why: reasons[row]}
		if reasons[original] != "" && row != original {
			member.Against = original
		}
		verdict := a.judge.verdict(row, member.Against)
		member.Likeness = verdict.Likeness
		if member.Why == "" && verdict.Relation != compare.Copies {
			member.Why = "unlike the copy that a person chose"
		}
		member.Keep = member.Why != "" && !a.standings[row].Rejected
		if !member.Keep {
			member.Why = a.reasonToGo(row, member.Against, verdict)
		}
		set = append(set, member)
	}
	return set
}

// reasonsToKeep has an entry for each of some copies that is to be kept.
func (a arranger) reasonsToKeep(best, original int, rows []int) map[int]string {
	reasons := map[int]string{}
	for _, row := range a.withOwnLettering(original, rows) {
		reasons[row] = "one of several with lettering of their own"
	}
	standings := seq.Map(rows, func(row int) Standing { return a.standings[row] })
	if own := a.standings[original]; !a.standings[best].Picked && !own.Rejected && !own.isRated() || best == original {
		reasons[original] = "the original"
		isEdited := func(row int) bool { return a.judge.verdict(row, original).Edits[0] != compare.NoEdit }
		if !slices.ContainsFunc(rows, isEdited) {
			reasons[original] = "as good as its copies"
		}
	}
	rated := seq.Filter(rows, func(row int) bool { return a.standings[row].isRated() && !a.standings[row].Rejected })
	if len(rated) > 0 && !a.standings[best].Picked && !a.standings[best].isRated() {
		highest := slices.MaxFunc(rated, func(x, y int) int { return amongEquals(a.standings[x], a.standings[y]) })
		reasons[highest] = "rated by a person"
	}
	for _, row := range rows {
		if row == best || a.standings[row].Picked {
			reasons[row] = cmp.Or(personsReason(a.standings[row], standings), reasons[row], "the best of those not rejected")
		}
	}
	if a.standings[best].Rejected {
		reasons[best] = rejected
	}
	return reasons
}

// withOwnLettering lists the watermarked copies if they differ from each other, as captions on a template do.
func (a arranger) withOwnLettering(original int, rows []int) []int {
	marked := seq.Filter(rows, func(row int) bool {
		return a.judge.verdict(row, original).Edits[0] == compare.Watermarked
	})
	differs := func(row int) bool { return a.judge.verdict(row, marked[0]).Relation != compare.Copies }
	if slices.ContainsFunc(marked, differs) {
		return marked
	}
	return nil
}

const rejected = "rejected by a person"

func (a arranger) reasonToGo(row, kept int, verdict compare.Verdict) string {
	name := a.standings[kept].Name
	switch {
	case a.standings[row].Rejected:
		return rejected
	case a.standings[kept].Picked && verdict.Edits[1] != compare.NoEdit:
		return fmt.Sprintf("a person picked %s, which is %v copy", name, verdict.Edits[1])
	case a.standings[kept].Picked:
		return fmt.Sprintf("a person picked its copy %s", name)
	case a.standings[row].isRated() && a.standings[kept].Rating > a.standings[row].Rating:
		return fmt.Sprintf("rated lower than its copy %s", name)
	case verdict.IsTurned:
		return fmt.Sprintf("a turned or mirrored copy of %s", name)
	case verdict.Edits[1] != compare.NoEdit:
		return fmt.Sprintf("a copy of %s", name)
	}
	return fmt.Sprintf("%v copy of %s", verdict.Edits[0], name)
}
