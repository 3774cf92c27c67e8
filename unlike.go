package facefold

import (
	"errors"
	"strings"

	"facefold/internal/words"
	"facefold/library/project"
	"facefold/score"
)

// isGuess tells whether a score's note says that the ratings do not bear on it.
func isGuess(note string) bool {
	return strings.Contains(note, score.NoteUnlike) || strings.Contains(note, score.NoteCutOff)
}

// setAsideUnlike splits off the items whose scores are guesses. A photo that a person picked is not among them.
func (s *selector) setAsideUnlike(picks []Pick) (others, unlike []Pick, err error) {
	scoresDecideNothing := picks[0].Set == "" && min(s.Top, s.Bottom) == 0 && s.Top+s.Bottom >= len(picks)
	if s.KeepUnlike || scoresDecideNothing {
		return picks, nil, nil
	}
	for _, pick := range picks {
		if pick.Unlike && s.verdicts[pick.Item] != project.Keep {
			unlike = append(unlike, pick)
		} else {
			others = append(others, pick)
		}
	}
	if others == nil {
		return nil, nil, errors.New("every item is unlike any rated one, so the scores are guesses: " +
			"rate some of these, or give SelectRequest.KeepUnlike")
	}
	return others, unlike, nil
}

// sayUnlike lists the items that were set aside, and that their scores would have put among those taken.
func (s *selector) sayUnlike(unlike, taken []Pick) {
	scoresIn := map[string][]float64{}
	for _, pick := range taken {
		scoresIn[pick.Set] = append(scoresIn[pick.Set], pick.Score)
	}
	// A set lists its best first. If it has room left, any score would have got in.
	reaches := func(pick Pick, set string, wanted int) bool {
		scores := scoresIn[set]
		switch {
		case len(scores) < wanted:
			return true
		case wanted == 0:
			return false
		case set == Bottom && pick.Set == "":
			return pick.Score <= scores[0]
		}
		return pick.Score >= scores[len(scores)-1]
	}
	var ids []string
	for _, pick := range unlike {
		isMissed := reaches(pick, Top, s.Top) || reaches(pick, Bottom, s.Bottom)
		if pick.Set != "" {
			isMissed = s.Top == 0 || reaches(pick, pick.Set, s.Top)
		}
		if isMissed {
			ids = append(ids, pick.ID)
		}
	}
	const format = "Passed over %s unlike any rated one, where a score is a guess. " +
		"Rate a few of these, or give SelectRequest.KeepUnlike:"
	s.notify.List(ids, format, words.Count(len(ids), "item"))
}
