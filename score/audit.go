package score

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/seq"
	"facefold/neighbors"
	"facefold/score/internal/likelihood"
	"facefold/score/internal/stats"
)

// Audit is a review of the ratings.
type Audit struct {
	// Findings has one entry for each record, the most surprising first.
	Findings []Finding
	// Conflicts lists sets of copies that were rated differently.
	Conflicts [][]Truth
	// Raters has those who rated enough to be judged, the one who agrees least first.
	Raters []RaterAgreement
}

// Finding compares one record with what the other ratings expect.
type Finding struct {
	// Record is the place in the ratings; with [Ratings.Rater], among that rater's.
	Record, Item     int
	Rater            string
	Rating, Expected float64
	// Class and ExpectedClass stand in for the two above.
	Class, ExpectedClass string
	// Surprise is the size of the miss in standard deviations, or its equivalent for a class.
	Surprise float64
	// Suspect marks a rating that is probably wrong.
	Suspect bool
	// Similar lists the most similar rated items, nearest first.
	Similar []Truth
}

// RaterAgreement compares one rater with the rest.
type RaterAgreement struct {
	Rater   string
	Ratings int
	// Bias is how much higher this rater rates.
	Bias float64
	// Correlation is with what the other raters, or failing them the model, give the same items.
	Correlation float64
	// Outlier marks a correlation far below the other raters'.
	Outlier bool
}

// Prediction is a rated item's score without its own rating, or its group's.
type Prediction struct {
	Truth
	Score float64
}

// HeldOut returns a prediction for each rated item, or nil for classes.
func (f *Fit) HeldOut() (predictions []Prediction) {
	for i, score := range f.fit.Predicted {
		predictions = append(predictions, Prediction{f.truths[i], f.items.settings.scale().Clamp(score)})
	}
	return predictions
}

// ErrNoAudit is the error for a fit to comparisons, or to no ratings.
var ErrNoAudit = errors.New("an audit needs ratings or classes")

// Audit ranks the records by how unlike they are to what the rest predict.
func (f *Fit) Audit(ctx context.Context) (Audit, error) {
	const similarCount = 3
	if f.fit.Review == nil {
		return Audit{}, ErrNoAudit
	}
	rated := f.items.collection.PCAScores.Gather(f.fit.Observations.Items)
	lists, err := neighbors.All(ctx, rated, min(similarCount, len(f.truths)-1), neighbors.Options{Seed: f.items.settings.Seed})
	if err != nil {
		return Audit{}, err
	}
	findings := make([]Finding, len(f.ratings.Items))
	for i, truth := range f.truths {
		nearest, _ := lists.Row(i)
		similar := seq.Map(nearest, func(other int32) Truth { return f.truths[other] })
		for _, record := range truth.Records {
			r := f.fit.Review(i, record)
			findings[record] = Finding{record, truth.Item, "", r.Rating, r.Expected, r.Class, r.ExpectedClass, r.Surprise, false, similar}
		}
	}
	for record, rater := range f.ratings.Raters {
		findings[record].Rater = rater
	}
	audit := Audit{findings, f.conflicts(), f.raterAgreements(findings)}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Surprise, a.Surprise) })
	markSuspects(findings)
	return audit, nil
}

// markSuspects takes the findings in order of surprise. Among many ratings some are
// surprising by chance, so it keeps to a false discovery rate (Benjamini and Hochberg 1995).
func markSuspects(findings []Finding) {
	const falseRate = 0.05
	for rank, found := len(findings), false; rank > 0; rank-- {
		f := &findings[rank-1]
		found = found || 2*distuv.UnitNormal.Survival(f.Surprise) < falseRate*float64(rank)/float64(len(findings))
		f.Suspect = (found || f.Class != "") && f.Surprise > likelihood.OutlierSurprise
	}
}

// raterAgreements takes the findings in the records' order.
func (f *Fit) raterAgreements(findings []Finding) (raters []RaterAgreement) {
	const fewest = 8
	if len(f.fit.RaterBias) < 2 {
		return nil
	}
	_, byRater := seq.Group(f.ratings.Raters)
	for _, records := range byRater {
		if len(records) >= fewest {
			expected := seq.Map(records, func(record int) float64 { return findings[record].Expected })
			raters = append(raters, RaterAgreement{
				Rater: f.ratings.Raters[records[0]], Ratings: len(records), Bias: f.fit.RaterBias[f.ratings.Raters[records[0]]],
				Correlation: stats.Correlation(seq.At(f.ratings.Values, records), expected),
			})
		}
	}
	slices.SortStableFunc(raters, func(a, b RaterAgreement) int { return cmp.Compare(a.Correlation, b.Correlation) })
	for i, rater := range raters {
		usual := raters[len(raters)/2].Correlation
		raters[i].Outlier = rater.Correlation < usual/2 && usual-rater.Correlation > 2/math.Sqrt(float64(rater.Ratings))
	}
	return raters
}

// conflicts lists the copies whose ratings differ by more than half of a usual error.
func (f *Fit) conflicts() (conflicts [][]Truth) {
	_, sets := seq.Group(f.copies)
	for _, set := range sets {
		truths := seq.At(f.truths, set)
		values := seq.Map(truths, func(t Truth) float64 { return t.Value })
		if slices.ContainsFunc(truths, func(t Truth) bool { return t.Class != truths[0].Class }) ||
			f.summary.Accuracy != nil && slices.Max(values)-slices.Min(values) > f.summary.Accuracy.MAE/2 {
			conflicts = append(conflicts, truths)
		}
	}
	return conflicts
}
