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
	"facefold/score/internal/calibrate"
	"facefold/score/internal/likelihood"
	"facefold/score/internal/stats"
)

// Audit is a review of the ratings.
type Audit struct {
	// Findings has one entry for each record, the most surprising first.
	Findings []Finding
	// Conflicts lists sets of copies that were rated differently.
	Conflicts [][]Truth
	// Raters has everyone who rated, the one who agrees least first.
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
	// Suspect marks a rating that is probably wrong, or a doubtful label among many that are.
	Suspect bool
	// Similar lists the most similar rated items, nearest first.
	Similar []Truth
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
	if f.fit.NewReviewer == nil {
		return Audit{}, ErrNoAudit
	}
	review, err := f.fit.NewReviewer(ctx)
	if err != nil {
		return Audit{}, err
	}
	rated := f.items.collection.PCAScores.Gather(f.fit.Observations.Items)
	lists, err := neighbors.All(ctx, rated, min(similarCount, len(f.truths)-1), neighbors.Options{Seed: f.items.settings.Seed})
	if err != nil {
		return Audit{}, err
	}
	findings := make([]Finding, len(f.all.Items))
	trusted, doubts := f.trustedRecords(), make([]float64, len(findings))
	for i, truth := range f.truths {
		nearest, _ := lists.Row(i)
		similar := seq.Map(nearest, func(other int32) Truth { return f.truths[other] })
		for _, record := range truth.Records {
			r := review(i, record)
			findings[trusted[record]] = Finding{
				Rating: r.Rating, Expected: r.Expected, Class: r.Class, ExpectedClass: r.ExpectedClass,
				Surprise: r.Surprise, Similar: similar,
			}
			doubts[trusted[record]] = r.Doubt
		}
	}
	markSuspectLabels(findings, doubts)
	if err := f.reviewLeftOut(ctx, findings, trusted); err != nil {
		return Audit{}, err
	}
	for record, item := range f.all.Items {
		findings[record].Record, findings[record].Item = record, item
	}
	for record, rater := range f.all.Raters {
		findings[record].Rater = rater
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Surprise, a.Surprise) })
	if f.all.Classes == nil {
		markSuspects(findings)
	}
	raters, err := f.Raters(ctx)
	return Audit{findings, f.conflicts(), raters}, err
}

// trustedRecords gives the place among all the records of each one that was learned from.
func (f *Fit) trustedRecords() []int {
	leftOut := seq.Set(f.summary.LeftOut)
	return seq.Where(
		len(f.all.Items),
		func(record int) bool { return f.all.Raters == nil || !leftOut[f.all.Raters[record]] },
	)
}

// reviewLeftOut compares the records of the raters who were left out with their items' scores.
func (f *Fit) reviewLeftOut(ctx context.Context, findings []Finding, trusted []int) error {
	isTrusted := seq.Set(trusted)
	records := seq.Where(len(findings), func(record int) bool { return !isTrusted[record] })
	places, items := seq.Index(seq.At(f.all.Items, records))
	estimates, err := f.EstimatesOf(ctx, items)
	if err != nil {
		return err
	}
	misses := seq.Map(seq.At(findings, trusted), func(f Finding) float64 { return f.Rating - f.Expected })
	sd := stats.RMS(misses) + math.SmallestNonzeroFloat32
	given := stats.RangeOf(seq.Map(seq.At(findings, trusted), func(f Finding) float64 { return f.Rating }))
	link, areClasses := f.predictor.Link.(calibrate.Softmax)
	for at, record := range records {
		e := estimates[places[at]]
		if !areClasses {
			rating, expected := f.all.Values[record], given.Clamp(e.Score)
			findings[record] = Finding{Rating: rating, Expected: expected, Surprise: math.Abs(rating-expected) / sd}
			continue
		}
		label, chance := f.all.Classes[record], 1e-9
		if class, known := slices.BinarySearch(link.Classes, label); known {
			chance = max(e.Probabilities[class], chance)
		}
		surprise := math.Sqrt(2 * math.Log(e.Score/chance))
		findings[record] = Finding{Class: label, ExpectedClass: e.Class, Surprise: surprise, Suspect: label != e.Class}
	}
	return nil
}

// falseRate is the share of the suspects that may be right after all.
const falseRate = 0.05

// markSuspectLabels marks those that are more likely wrong than right. Where mistakes are many, the next most
// doubtful deserve a look too, so it goes on while the share of right ones to expect keeps to the false rate.
func markSuspectLabels(findings []Finding, doubts []float64) {
	const leastDoubt = 0.25 // below it, the list would gain several right labels for each wrong one
	right := 0.0
	mostDoubtfulFirst := seq.Order(len(doubts), func(a, b int) int { return cmp.Compare(doubts[b], doubts[a]) })
	for rank, record := range mostDoubtfulFirst {
		doubt := doubts[record]
		right += 1 - doubt
		if doubt < leastDoubt || doubt <= 0.5 && right > falseRate*float64(rank+1) {
			return
		}
		findings[record].Suspect = true
	}
}

// markSuspects takes the findings in order of surprise. Among many ratings some are
// surprising by chance, so it keeps to a false discovery rate (Benjamini and Hochberg 1995).
func markSuspects(findings []Finding) {
	for rank, found := len(findings), false; rank > 0; rank-- {
		f := &findings[rank-1]
		found = found || 2*distuv.UnitNormal.Survival(f.Surprise) < falseRate*float64(rank)/float64(len(findings))
		f.Suspect = found && f.Surprise > likelihood.OutlierSurprise
	}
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
