package facefold

import (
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
	if slices.ContainsFunc(picks, func(p Pick) bool { return math.IsNaN(p.Score) }) {
		return nil, fmt.Errorf("SelectRequest.Sure needs a probability or a confidence in each row of %s", s.scores)
	}
	if s.labels, err = s.besideScores(ctx, "rating"); err != nil {
		return nil, err
	}
	labelled := seq.Count(s.picks, s.isLabelled)
	if labelled == 0 {
		labelled = assumedLabels
		s.notify.Say("%s does not repeat any labels, so allowing for as much doubt as %d leave.", s.scores, labelled)
	} else {
		picks = seq.Map(picks, s.asLabelled)
		slices.SortFunc(picks, bestFirst)
	}
	s.sureClasses = make([]string, s.frame.Len())
	classes := library.LabelColumn(seq.Map(picks, func(p Pick) string { return p.Set }))
	for _, class := range classes.Groups(seq.UpTo(len(picks))) {
		chances, err := s.chancesOf(ctx, class.Value, picks)
		if err != nil {
			return nil, err
		}
		given := seq.Count(class.Members, func(at int) bool { return s.isLabelled(picks[at]) })
		expected := floats.Sum(chances) + float64(given)
		s.selection.Sureness = append(s.selection.Sureness, Sureness{Class: class.Value, members: expected})
		for _, at := range s.surestOf(picks, class.Members, precision.NewCalibration(chances, labelled)) {
			s.sureClasses[picks[at].row] = class.Value
		}
	}
	return seq.At(picks, seq.Where(len(picks), func(at int) bool { return s.sureClasses[picks[at].row] != "" })), nil
}

func (s *selector) isLabelled(p Pick) bool { return s.labels.Len() > 0 && s.labels.Has(p.row) }

func (s *selector) asLabelled(p Pick) Pick {
	if s.isLabelled(p) {
		p.Set, p.Score, p.Unlike = s.labels.Texts(p.row)[0], 1, false
	}
	return p
}

// surestOf takes some members of one class. They are ascending places among the picks, so the surest come first.
func (s *selector) surestOf(picks []Pick, members []int, calibration precision.Calibration) []int {
	guessed := seq.Filter(members, func(at int) bool { return !s.isLabelled(picks[at]) && !s.isSetAside(picks[at]) })
	last := -1
	if count := calibration.Count(seq.Map(guessed, func(at int) float64 { return picks[at].Score }), s.Sure); count > 0 {
		last = guessed[count-1]
	}
	// The unlike ones among these are passed over later, and listed then.
	return seq.Filter(members, func(at int) bool { return at <= last || s.isLabelled(picks[at]) })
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
	if s.sureClasses == nil {
		return
	}
	taken, right := map[string]int{}, map[string]float64{}
	isCounted := make([]bool, len(s.sureClasses))
	for _, pick := range s.selection.Picks {
		if class := s.sureClasses[pick.row]; !isCounted[pick.row] {
			isCounted[pick.row] = true
			taken[class]++
			right[class] += pick.Score
		}
	}
	for i := range s.selection.Sureness {
		class := &s.selection.Sureness[i]
		class.Taken = taken[class.Class]
		class.Precision = right[class.Class] / float64(class.Taken)
		class.Recall = right[class.Class] / class.members
	}
}
