package score

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"facefold/internal/pick"
	"facefold/neighbors"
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
func (f *Fit) HeldOut() []Prediction {
	if f.heldOut == nil {
		return nil
	}
	return tabulate(len(f.truths), func(i int) Prediction {
		return Prediction{f.truths[i], f.output.estimate(f.heldOut[i], 0, "").Score}
	})
}

// Audit ranks the records by how unlike they are to what the rest predict.
func (f *Fit) Audit(ctx context.Context) (Audit, error) {
	const similarCount = 3
	if len(f.truths) == 0 || f.ratings.Rankings != nil {
		return Audit{}, errors.New("an audit needs ratings or classes")
	}
	lists, err := neighbors.All(ctx, f.items.rows.sketch.Gather(f.seen.items), min(similarCount, len(f.truths)-1), neighbors.Options{Seed: f.items.settings.Seed})
	if err != nil {
		return Audit{}, err
	}
	find, audit := f.findClass, Audit{Findings: make([]Finding, len(f.ratings.Items))}
	if f.output.Classifier == nil {
		find = f.scoreFinder()
	}
	for i, truth := range f.truths {
		nearest, _ := lists.Row(i)
		similar := tabulate(len(nearest), func(n int) Truth { return f.truths[nearest[n]] })
		for _, record := range truth.records {
			finding := find(i, record)
			finding.Record, finding.Item, finding.Similar, finding.Suspect = record, truth.Item, similar, finding.Surprise > far
			if f.ratings.Raters != nil {
				finding.Rater = f.ratings.Raters[record]
			}
			audit.Findings[record] = finding
		}
	}
	audit.Raters = f.raterAgreements(audit.Findings)
	slices.SortStableFunc(audit.Findings, func(a, b Finding) int { return cmp.Compare(b.Surprise, a.Surprise) })
	audit.Conflicts, err = f.conflicts(ctx)
	return audit, err
}

// findClass measures surprise as the normal deviate with the same likelihood ratio.
func (f *Fit) findClass(i, record int) Finding {
	c, given := f.output.Classifier, f.ratings.Classes[record]
	expected := c.estimate(f.solution.heldOut.Row(i), "")
	class, _ := slices.BinarySearch(c.Classes, given)
	ratio := expected.Score / max(expected.Probabilities[class], 1e-100)
	return Finding{Class: given, ExpectedClass: expected.Class, Surprise: math.Sqrt(2 * math.Log(ratio))}
}

func (f *Fit) scoreFinder() func(i, record int) Finding {
	surprises, predictions := f.surprises(f.heldOut), f.HeldOut()
	p, between := f.panel, square(f.summary.Accuracy.RMSE)
	return func(i, record int) Finding {
		finding := Finding{Rating: f.truths[i].Value, Expected: predictions[i].Score, Surprise: surprises[i]}
		if p == nil {
			return finding
		}
		bias, others := p.bias[p.raters[record]], float64(len(f.truths[i].records)-1)
		finding.Rating = f.ratings.Values[record]
		if others > 0 {
			// Weigh the model against the item's other ratings.
			within := max(p.variance.error, between/100, math.SmallestNonzeroFloat32)
			theirs, trust := (p.values[i]*(others+1)-(finding.Rating-bias))/others, others/within
			variance := 1 / (1/(between+math.SmallestNonzeroFloat32) + trust)
			finding.Expected += variance * trust * (theirs - finding.Expected)
			finding.Surprise = math.Abs(finding.Rating-bias-finding.Expected) / math.Sqrt(variance+within)
		}
		finding.Expected += bias
		return finding
	}
}

// raterAgreements takes the findings in the records' order.
func (f *Fit) raterAgreements(findings []Finding) (raters []RaterAgreement) {
	const fewest = 8
	if f.panel == nil || len(f.panel.byRater) < 2 {
		return nil
	}
	for rater, records := range f.panel.byRater {
		if len(records) >= fewest {
			expected := tabulate(len(records), func(r int) float64 { return findings[records[r]].Expected })
			raters = append(raters, RaterAgreement{
				Rater: f.ratings.Raters[records[0]], Ratings: len(records), Bias: f.panel.bias[rater],
				Correlation: correlation(pick.At(f.ratings.Values, records), expected),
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
func (f *Fit) conflicts(ctx context.Context) (conflicts [][]Truth, err error) {
	copies, err := f.items.duplicatesAmong(ctx, f.seen.items)
	if err != nil {
		return nil, err
	}
	_, sets := number(copies)
	for _, set := range sets {
		truths := pick.At(f.truths, set)
		values := tabulate(len(set), func(i int) float64 { return truths[i].Value })
		if slices.ContainsFunc(truths, func(t Truth) bool { return t.Class != truths[0].Class }) ||
			f.summary.Accuracy != nil && slices.Max(values)-slices.Min(values) > f.summary.Accuracy.MAE/2 {
			conflicts = append(conflicts, truths)
		}
	}
	return conflicts, nil
}
