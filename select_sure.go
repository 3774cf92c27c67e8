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
	labelled := len(seq.Filter(s.picks, s.isLabelled))
	if labelled == 0 {
		labelled = assumedLabels
		s.notify.Say("%s does not repeat any labels, so allowing for as much doubt as %d leave.", s.scores, labelled)
	}
	picks = seq.Map(picks, s.asLabelled)
	slices.SortFunc(picks, bestFirst)
	unlabelled := seq.Filter(picks, func(p Pick) bool { return !s.isLabelled(p) })
	classes := library.LabelColumn(seq.Map(picks, func(p Pick) string { return p.Set }))
	for _, class := range classes.Groups(seq.UpTo(len(picks))) {
		chances, err := s.chancesOf(ctx, class.Value, unlabelled)
		if err != nil {
			return nil, err
		}
		members := seq.At(picks, class.Members)
		sure = append(sure, s.surestOf(members, precision.NewCalibration(chances, labelled))...)
		expected := floats.Sum(chances) + float64(len(seq.Filter(members, s.isLabelled)))
		s.selection.Sureness = append(s.selection.Sureness, Sureness{Class: class.Value, members: expected})
	}
	slices.SortFunc(sure, bestFirst)
	s.sureClasses = map[int]string{}
	for _, pick := range sure {
		s.sureClasses[pick.row] = pick.Set
	}
	return sure, nil
}

func (s *selector) isLabelled(p Pick) bool { return s.labels.Len() > 0 && s.labels.Has(p.row) }

func (s *selector) asLabelled(p Pick) Pick {
	if s.isLabelled(p) {
		p.Set, p.Score, p.Unlike = s.labels.Texts(p.row)[0], 1, false
	}
	return p
}

// surestOf takes the picks of one class, the surest first.
func (s *selector) surestOf(members []Pick, calibration precision.Calibration) []Pick {
	guessed := seq.Filter(members, func(p Pick) bool { return !s.isLabelled(p) && !s.isSetAside(p) })
	count := calibration.Count(seq.Map(guessed, func(p Pick) float64 { return p.Score }), s.Sure)
	if count == 0 {
		return seq.Filter(members, s.isLabelled)
	}
	// The unlike ones among these are passed over later, and listed then.
	last := guessed[count-1]
	return seq.Filter(members, func(p Pick) bool { return s.isLabelled(p) || bestFirst(p, last) <= 0 })
}

// chancesOf returns each pick's probability of being in a class.
// A table that gives only that of the likeliest class leaves the others 0.
func (s *selector) chancesOf(ctx context.Context, class string, picks []Pick) ([]float64, error) {
	column, err := s.besideScores(ctx, "p_"+class)
	return seq.Map(picks, func(p Pick) float64 {
		if p.Set == class {
			return p.Score
		}
		if column.Len() > 0 && !math.IsNaN(column.Number(p.row)) {
			return column.Number(p.row)
		}
		return 0
	}), err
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
	taken, right := map[string]int{}, map[string]float64{}
	isCounted := map[int]bool{}
	for _, pick := range s.selection.Picks {
		if class, isSure := s.sureClasses[pick.row]; isSure && !isCounted[pick.row] {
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
