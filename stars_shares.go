package facefold

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/library"
	"facefold/photo"
)

// usualShares are those of 1 to 5 stars, unless a person has rated a fair sample.
var usualShares = [5]float64{0.1, 0.2, 0.4, 0.2, 0.1}

// sample is the stars that a person gave to some of the items.
type sample struct {
	// name stands for it in messages.
	name string
	// stars has 1 to 5 for each item in the sample.
	stars map[int]int
}

// starredSample counts a rejected photo as having one star.
func starredSample(given []photo.Stars) sample {
	s := sample{name: "your stars", stars: map[int]int{}}
	for item, stars := range given {
		if stars.Rating != 0 {
			s.stars[item] = max(stars.Rating, 1)
		}
	}
	return s
}

// ratedSample takes each item's rating, or NaN. It is empty unless they run from 1 to 5.
func ratedSample(ratings []float64) sample {
	s := sample{name: "your ratings", stars: map[int]int{}}
	for item, rating := range ratings {
		if rating < 1 || rating > 5 {
			return sample{}
		}
		if !math.IsNaN(rating) {
			s.stars[item] = int(math.Round(rating))
		}
	}
	if len(s.stars) == 0 || s.shares()[4] == 0 { // the scale may end lower
		return sample{}
	}
	return s
}

// chooseShares returns the shares of the first sample that is fair, and says why it passes over others.
func chooseShares(samples []sample, scores []float64, notify library.Notifier) (shares [5]float64, learned bool) {
	for _, s := range samples {
		if len(s.stars) == 0 {
			continue
		}
		flaw := s.flaw(scores)
		if flaw == "" {
			return s.shares(), true
		}
		notify.Say("Not using the shares of %s, which are no fair sample: %s.", s.name, flaw)
	}
	return usualShares, false
}

func (s sample) shares() (shares [5]float64) {
	for _, stars := range s.stars {
		shares[stars-1]++
	}
	for i := range shares {
		shares[i] /= float64(len(s.stars))
	}
	return shares
}

// flaw says why the sample cannot stand for the other items, or is "" if it can.
// It takes two checks, since scores that were learned from favourites alone rate every item as one.
func (s sample) flaw(scores []float64) string {
	const fewest = 10
	const smallestShare = 0.1
	if len(s.stars) < fewest {
		return fmt.Sprintf("there are fewer than %d", fewest)
	}
	shares := s.shares()
	switch {
	case shares[0]+shares[1] < smallestShare:
		return "few are below 3"
	case shares[2] < smallestShare:
		return "few are 3"
	case shares[3]+shares[4] < smallestShare:
		return "few are above 3"
	}
	var inside, outside []float64
	for item, score := range scores {
		_, isInside := s.stars[item]
		switch {
		case math.IsNaN(score):
		case isInside:
			inside = append(inside, score)
		default:
			outside = append(outside, score)
		}
	}
	if meansDiffer(inside, outside) {
		return "those photos score unlike the rest"
	}
	return ""
}

// meansDiffer tells whether two groups lie apart by more than chance, by Welch's statistic, and by enough to matter.
func meansDiffer(a, b []float64) bool {
	const standardErrors = 3
	const standardDeviations = 0.25
	if len(a) < 2 || len(b) < 2 {
		return false
	}
	meanA, varianceA := stat.MeanVariance(a, nil)
	meanB, varianceB := stat.MeanVariance(b, nil)
	gap := math.Abs(meanA - meanB)
	standardError := math.Sqrt(varianceA/float64(len(a)) + varianceB/float64(len(b)))
	return gap > standardErrors*standardError && gap > standardDeviations*math.Sqrt(varianceA)
}

// awardStars returns the stars of each item, which are 0 but for the open ones.
// An item keeps the rating that a person gave it, and the others go by rank.
func awardStars(open []int, scores []float64, rated sample, shares [5]float64) []int {
	stars := make([]int, len(scores))
	for _, item := range open {
		stars[item] = rated.stars[item]
	}
	unrated := seq.Filter(open, func(item int) bool { return stars[item] == 0 })
	for i, byRank := range byQuantile(seq.At(scores, unrated), shares) {
		stars[unrated[i]] = byRank
	}
	return stars
}

// byQuantile gives equal scores equal stars.
func byQuantile(scores []float64, shares [5]float64) []int {
	sorted := slices.Sorted(slices.Values(scores))
	return seq.Map(scores, func(score float64) (stars int) {
		for rank := seq.MidRank(sorted, score); rank > 0 && stars < len(shares); stars++ {
			rank -= shares[stars]
		}
		return stars
	})
}
