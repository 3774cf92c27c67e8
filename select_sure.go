package facefold

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/precision"
	"facefold/internal/seq"
	"facefold/library"
)

// Sureness says what to expect of the items that were taken for one class. A person's label counts as right.
type Sureness struct {
	Class string
	Taken int
	// Precision is the share of them that is right, and Recall their share of all that match and are of the class.
	// Precision is NaN if none was taken.
	Precision, Recall float64

	// members is the number of items to expect in the class.
	members float64
}

// assumedLabels stands in for the number of labels behind a table that does not repeat them.
const assumedLabels = 100

// surest keeps as many picks of each class as it can while the share Sure of them is right.
// An item that a person labelled is taken for that class, and does not count toward the share.
func (s *selector) surest(ctx context.Context, picks []Pick) (sure []Pick, err error) {
	if s.labels, err = s.besideScores(ctx, "rating"); err != nil {
		return nil, err
	}
	calibrate := func() (calibrated, error) { return s.calibrate(ctx, picks) }
	var c calibrated
	if len(s.Where) == 0 && s.Search+s.Named == "" { // then it holds for any share, and whatever a person picks
		c, err = library.Keep(s.library, "calibration of classes", s.scoresAlone, calibrate)
	} else {
		c, err = calibrate()
	}
	if err != nil {
		return nil, err
	}
	if !c.hasLabels {
		s.notify.Say("%s does not repeat any labels, so allowing for as much doubt as %d leave.", s.scores, assumedLabels)
	}
	s.surePlaces = slices.Repeat([]int32{-1}, s.frame.Len())
	isTaken := make([]bool, len(c.picks))
	for place, class := range c.classes {
		s.selection.Sureness = append(s.selection.Sureness, Sureness{Class: class.name, members: class.expected})
		for _, at := range s.surestOf(c.picks, class) {
			s.surePlaces[c.picks[at].row] = int32(place)
			isTaken[at] = true
		}
	}
	return seq.At(c.picks, seq.Where(len(isTaken), func(at int) bool { return isTaken[at] })), nil
}

// calibrated is some picks as people have labelled them, the surest first, and their classes. It is read-only.
type calibrated struct {
	picks     []Pick
	classes   []calibratedClass
	hasLabels bool
}

type calibratedClass struct {
	name string
	// labelled and guessed divide its members.
	labelled, guessed []int
	calibration       precision.Calibration
	// expected is the number of items to expect in the class.
	expected float64
}

func (s *selector) calibrate(ctx context.Context, picks []Pick) (c calibrated, err error) {
	if slices.ContainsFunc(picks, func(p Pick) bool { return math.IsNaN(p.Score) }) {
		return c, fmt.Errorf("SelectRequest.Sure needs a probability or a confidence in each row of %s", s.scores)
	}
	labelled := seq.Count(s.picks, s.isLabelled)
	c = calibrated{picks: picks, hasLabels: labelled > 0}
	if c.hasLabels {
		c.picks = sortedBestFirst(seq.Map(picks, s.asLabelled))
	}
	for _, class := range byClass(c.picks) {
		chances, err := s.chancesOf(ctx, class.Value, c.picks)
		if err != nil {
			return c, err
		}
		given := seq.Filter(class.Members, func(at int) bool { return s.isLabelled(c.picks[at]) })
		c.classes = append(c.classes, calibratedClass{
			name:        class.Value,
			labelled:    given,
			guessed:     seq.Filter(class.Members, func(at int) bool { return !s.isLabelled(c.picks[at]) }),
			calibration: precision.NewCalibration(chances, cmp.Or(labelled, assumedLabels)),
			expected:    floats.Sum(chances) + float64(len(given)),
		})
	}
	return c, nil
}

func (s *selector) isLabelled(p Pick) bool { return s.labels.Len() > 0 && s.labels.Has(p.row) }

func (s *selector) asLabelled(p Pick) Pick {
	if s.isLabelled(p) {
		p.Set, p.Score, p.Unlike = s.labels.Texts(p.row)[0], 1, false
	}
	return p
}

// surestOf takes some members of one class. They are ascending places among the picks, so the surest come first.
// The unlike ones among those taken are passed over later, and listed then.
func (s *selector) surestOf(picks []Pick, class calibratedClass) []int {
	counted := make([]int, 0, len(class.guessed))
	chances := func(yield func(float64) bool) {
		for _, at := range class.guessed {
			if s.isSetAside(picks[at]) {
				continue
			}
			counted = append(counted, at)
			if !yield(picks[at].Score) {
				return
			}
		}
	}
	count := class.calibration.Count(chances, s.Sure)
	if count == 0 {
		return class.labelled
	}
	last, _ := slices.BinarySearch(class.guessed, counted[count-1])
	return slices.Concat(class.labelled, class.guessed[:last+1])
}

// chancesOf returns each unlabelled pick's probability of being in a class.
// A table that gives only that of the likeliest class leaves the others 0.
func (s *selector) chancesOf(ctx context.Context, class string, picks []Pick) ([]float64, error) {
	column, err := s.besideScores(ctx, "p_"+class)
	chances := make([]float64, 0, len(picks))
	for _, pick := range picks {
		switch {
		case s.isLabelled(pick):
		case pick.Set == class:
			chances = append(chances, pick.Score)
		case column.Len() > 0 && column.IsNumeric() && column.Has(pick.row):
			chances = append(chances, column.Number(pick.row))
		default:
			chances = append(chances, 0)
		}
	}
	return chances, err
}

// besideScores returns a column that score writes beside the chosen classes. It has no entries if the table lacks it.
func (s *selector) besideScores(ctx context.Context, name string) (library.Column, error) {
	// In a table of several traits, each one's name leads its headers.
	const probability = "probability"
	isProbability := func(header string) bool { return strings.HasSuffix(header, probability) }
	headers := seq.Filter(s.scoresAlone.Names(), isProbability)
	trait := strings.TrimSuffix(s.Column, "_score") + "_"
	if len(headers) == 1 {
		trait = strings.TrimSuffix(headers[0], probability)
	}
	if len(headers) == 0 || !s.scoresAlone.Has(trait+name) {
		return library.Column{}, nil
	}
	return s.scoresAlone.Column(ctx, trait+name)
}

// sumUpSureness counts what was taken in the end, after duplicates and the like were passed over.
func (s *selector) sumUpSureness() {
	if s.surePlaces == nil {
		return
	}
	classes := s.selection.Sureness
	right := make([]float64, len(classes))
	isCounted := make([]bool, len(s.surePlaces))
	for _, pick := range s.selection.Picks {
		if place := s.surePlaces[pick.row]; !isCounted[pick.row] {
			isCounted[pick.row] = true
			classes[place].Taken++
			right[place] += pick.Score
		}
	}
	for place := range classes {
		class := &classes[place]
		class.Precision = right[place] / float64(class.Taken)
		class.Recall = right[place] / class.members
	}
}
