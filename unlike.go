package facefold

import (
	"errors"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library/project"
	"facefold/score"
)

var errAllUnlike = errors.New("every item is unlike any rated one, so the scores are guesses: " +
	"rate some of these, or give SelectRequest.KeepUnlike")

// isGuess tells whether a score's note says that the ratings do not bear on it.
func isGuess(note string) bool {
	return strings.Contains(note, score.NoteUnlike) || strings.Contains(note, score.NoteCutOff)
}

// isSetAside tells whether a pick's score is a guess. A photo that a person picked stands all the same.
func (s *selector) isSetAside(p Pick) bool {
	return p.Unlike && !s.KeepUnlike && s.verdicts[p.Item] != project.Keep
}

// setAsideUnlike splits off the items whose scores are guesses.
func (s *selector) setAsideUnlike(picks []Pick) (others, unlike []Pick) {
	if !s.scoresDecide(len(picks)) || !slices.ContainsFunc(picks, s.isSetAside) {
		return picks, nil
	}
	others = make([]Pick, 0, len(picks))
	for _, pick := range picks {
		if s.isSetAside(pick) {
			unlike = append(unlike, pick)
		} else {
			others = append(others, pick)
		}
	}
	return others, unlike
}

// scoresDecide tells whether the scores bear on which of so many candidates are taken.
func (s *selector) scoresDecide(candidates int) bool {
	if s.hasClasses() || s.hasConditionOn(scoreColumn, "low", "high") || s.Top > 0 && s.Bottom > 0 {
		return true
	}
	return s.hasCounts() && s.Top+s.Bottom < candidates
}

// noteUnlike notes the items that were set aside, and that their scores would have put among those taken.
func (s *selector) noteUnlike(unlike []Pick, ends [2][]Pick) {
	if len(unlike) == 0 {
		return
	}
	// If an end has room left, any score would have got in.
	hasRoom := !s.hasCounts() || len(ends[0]) < s.Top || len(ends[1]) < s.Bottom
	var lastOfTop, firstOfBottom *Pick
	if len(ends[0]) > 0 {
		lastOfTop = new(slices.MaxFunc(ends[0], bestFirst))
	}
	if len(ends[1]) > 0 {
		firstOfBottom = new(slices.MinFunc(ends[1], bestFirst))
	}
	for _, pick := range unlike {
		reachesTop := lastOfTop != nil && pick.Score >= lastOfTop.Score
		reachesBottom := firstOfBottom != nil && pick.Score <= firstOfBottom.Score
		if hasRoom || reachesTop || reachesBottom {
			s.unlike = append(s.unlike, pick.ID)
		}
	}
}

func (s *selector) sayUnlike() {
	_, ids := seq.Index(s.unlike) // an item may be missed in several sets
	const format = "Passed over %s unlike any rated one, where a score is a guess. " +
		"Rate a few of these, or give SelectRequest.KeepUnlike:"
	s.notify.List(ids, format, words.Count(len(ids), "item"))
}
