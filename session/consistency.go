package session

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// Blind repeats cost the rater's time and teach the model little, so they are few.
const (
	repeatGap     = 20 // ratings before a photo may come back
	repeatEvery   = 10
	mostRepeats   = 15
	fewestRepeats = 5 // before the consistency is shown
)

// tally returns all the rater's answers, and those of each item that has several. A correction is no blind rating.
func (s *Session) tally() (all []string, repeats [][]string) {
	for _, about := range s.ledger.subjects {
		given := s.ledger.own[about]
		if blind := s.ledger.blind[about]; blind != nil {
			given = blind
		}
		if all = append(all, given...); len(given) > 1 {
			repeats = append(repeats, given)
		}
	}
	return all, repeats
}

// Consistency is how well the rater agrees with themself.
type Consistency struct {
	Repeats int
	// Agreement is the share of the ratings' variance that a second look confirms.
	Agreement float64
	// Ceiling is the correlation with single ratings that their noise-free values would have.
	Ceiling float64
}

// consistency returns nil until there are enough repeats. The variance comes
// from all the ratings, since the few repeated ones would give it poorly.
func consistency(all []string, repeats [][]string) *Consistency {
	noise, total := 0.0, stat.Variance(numbers(all), nil)
	if len(repeats) < fewestRepeats || !(total > 0) {
		return nil
	}
	for _, ratings := range repeats {
		noise += stat.Variance(numbers(ratings), nil) / float64(len(repeats))
	}
	agreement := max(0, 1-noise/total)
	return &Consistency{len(repeats), agreement, math.Sqrt(agreement)}
}
