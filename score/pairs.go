package score

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/score/internal/gp"
	"facefold/score/internal/likelihood"
	"facefold/score/internal/stats"
)

// SuggestPairs returns up to count pairs to compare, while there are too few comparisons to fit.
// It takes the pairs that have been compared so far.
func (it *Items) SuggestPairs(ctx context.Context, count int, compared ...[2]int) ([][2]int, error) {
	items, err := it.contestants(ctx, 2*count, seq.Distinct(likelihood.Compared(nil, compared)), compared, nil)
	if err != nil {
		return nil, err
	}
	return it.pairUp(items, make([]float64, len(items)), compared), nil
}

// SuggestPairs returns up to count pairs to compare next, best first. No item is in two.
func (f *Fit) SuggestPairs(ctx context.Context, count int) ([][2]int, error) {
	compared := f.ratings.Pairs()
	items, err := f.items.contestants(ctx, 2*count, f.fit.Seen.Items, compared, f.predictor.Regressor)
	if err != nil || len(items) < 2 {
		return nil, err
	}
	estimates, err := f.EstimatesOf(ctx, items)
	if err != nil {
		return nil, err
	}
	return f.items.pairUp(items, seq.Map(estimates, func(e Estimate) float64 { return e.Score }), compared), nil
}

// Pairs lists the ties, and the neighbours in each ranking.
func (r Ratings) Pairs() [][2]int {
	pairs := slices.Clone(r.Ties)
	for _, ranking := range r.Rankings {
		for place := range len(ranking) - 1 {
			pairs = append(pairs, [2]int{ranking[place], ranking[place+1]})
		}
	}
	return pairs
}

// contestants returns up to count items to compare: those most worth rating, then the other new ones,
// and then the least compared.
func (it *Items) contestants(
	ctx context.Context, count int, seen []int, compared [][2]int, r *gp.Regressor,
) ([]int, error) {
	// Once half the items have been compared, random ones teach as much as chosen ones.
	// Choosing on would leave only the most typical, and the comparisons cannot show how well those are scored.
	items, err := it.suggest(ctx, min(count, it.Len()/2-len(seen)), seen, nil, r)
	if err != nil {
		return nil, err
	}
	items = append(items, it.collection.SampleExcept(slices.Concat(seen, items), count-len(items))...)
	if len(items) >= count {
		return items, nil
	}

	times := map[int]int{}
	for _, item := range likelihood.Compared(nil, compared) {
		times[item]++
	}
	// The order changes with each answer, or every round would have the pairs of the last.
	again := seq.At(seen, it.collection.Random(fmt.Sprint("pairs ", len(compared))).Perm(len(seen)))
	slices.SortStableFunc(again, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	items = append(items, again...)
	return items[:min(count, len(items))], nil
}

// pairUp gives each item the rival against which the outcome would teach most: they have not met, their difference
// is uncertain, and neither is sure to win. Such pairs cannot show what the scores are worth,
// so some are chosen without regard to the scores.
func (it *Items) pairUp(items []int, scores []float64, compared [][2]int) (pairs [][2]int) {
	const rivals, blindEvery = 40, 3
	x, met := it.collection.PCAScores, seq.Set(compared)
	variance := stat.Variance(scores, nil) + math.SmallestNonzeroFloat32
	for left := seq.UpTo(len(items)); len(left) > 1; {
		first := left[0]
		best := 1 + floats.MaxIdx(seq.Map(left[1:min(len(left), 1+rivals)], func(other int) float64 {
			a, b := items[first], items[other]
			if met[[2]int{a, b}] || met[[2]int{b, a}] {
				return math.Inf(-1)
			}
			apart := math.Log(float64(linalg.SquaredDistance(x.Row(a), x.Row(b))))
			if (len(pairs)+len(compared))%blindEvery == 0 {
				return apart
			}
			return apart - stats.Square(scores[first]-scores[other])/variance/2
		}))
		pairs = append(pairs, [2]int{items[first], items[left[best]]})
		left = slices.Delete(left, best, best+1)[1:]
	}
	return pairs
}
