package score

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/likelihood"
	"facefold/score/internal/stats"
)

// RatingOrder says which of some items a panel should rate, one rating after another, before any is given.
// Each is where a rating lowers the summed variance of the items' true means most, given those before it.
// An item may come several times. A large collection is cut into pools, which take turns.
func (it *Items) RatingOrder(ctx context.Context, items []int, count int) ([]int, error) {
	const poolSize, picksInTurn = 800, 10
	pools := make([][]int, (len(items)+poolSize-1)/poolSize)
	for at, place := range (stats.Sampler{Seed: it.settings.Seed}).Random("pools").Perm(len(items)) {
		pools[at%len(pools)] = append(pools[at%len(pools)], items[place])
	}
	var turns [][][]int // by turn, and then by pool
	for _, pool := range pools {
		covariance, noise, err := it.meansCovariance(ctx, pool)
		if err != nil {
			return nil, err
		}
		// An item comes once in a turn, so a small pool has short ones.
		size := min(picksInTurn, (len(pool)+3)/4)
		for turn := 0; turn*size*len(pools) < count; turn++ {
			if turn == len(turns) {
				turns = append(turns, nil)
			}
			turns[turn] = append(turns[turn], seq.At(pool, mostInformative(ctx, covariance, noise, size)))
		}
	}
	order := slices.Concat(slices.Concat(turns...)...)
	return order[:min(count, len(order))], ctx.Err()
}

// meansCovariance returns the prior covariance of some items' true means about their average, and one rating's noise.
// As is usual for tastes, that noise is as large as the differences between the items.
func (it *Items) meansCovariance(ctx context.Context, pool []int) (covariance matrix.F64, noise float64, err error) {
	const ownShare = 0.1 // what no feature explains
	if covariance, err = it.centredKernel(ctx, pool); err != nil {
		return covariance, 0, err
	}
	noise = stats.Mean(seq.Tabulate(len(pool), func(i int) float64 { return covariance.At(i, i) }))
	noise = max(noise, 1e-9)
	linalg.AddToDiagonal(covariance, func(int) float64 { return ownShare * noise })
	return covariance, noise, nil
}

// centredKernel returns the untuned kernel's covariance of some items' departures from their average.
func (it *Items) centredKernel(ctx context.Context, pool []int) (matrix.F64, error) {
	covariance, _, err := it.poolCovariance(ctx, pool, nil, nil)
	if err != nil {
		return covariance, err
	}
	means := linalg.ColumnMeans(covariance)
	grand := stats.Mean(means)
	for i := range covariance.Rows {
		floats.Sub(covariance.Row(i), means)
		floats.AddConst(grand-means[i], covariance.Row(i))
	}
	return covariance, nil
}

// Reliability says how close the scores of rated and unrated items together are to what endless raters would give.
//
// An item's true value differs from what the features predict with a variance u, and an answer from that value with a
// variance e. After n answers its score's error has the variance 1/(1/u + n/e). With v the mean of those, and t the
// variance of the true values, the scores correlate with them at √(1 − v/t). The features also learn what the raters'
// own tastes leave in their average, so v grows by that, as far as a score rests on the features.
type Reliability struct {
	total, unexplained, noise float64
	// learnable is the part of unexplained that falls as the answers grow.
	learnable float64
	// taste is the variance of that average.
	taste float64
	// counts has each item's number of answers, by different raters.
	counts []float64
	// perAnswer is the number of items in one answer.
	perAnswer float64
}

// Reliability is about the listed items. It is nil for classes, and until some items have had several raters.
func (f *Fit) Reliability(ctx context.Context, items []int) (_ *Reliability, err error) {
	// A comparison tells p(1 − p) of a difference in log odds, which is about a sixth for random pairs.
	const comparisonNoise = 6
	r := &Reliability{perAnswer: 1}
	switch {
	case f.worth != nil:
		r.unexplained = stats.Square(f.worth.ErrorSD(likelihood.Whole))
		r.noise, r.perAnswer = comparisonNoise, 2
	case f.fit.Panel != nil:
		r.unexplained, r.learnable = f.fit.Unexplained()
		r.noise = max(f.fit.Panel.Error, math.SmallestNonzeroFloat32)
		if r.taste, err = f.averageTaste(ctx); err != nil {
			return nil, err
		}
	default:
		return nil, nil
	}
	estimates, err := f.EstimatesOf(ctx, items)
	if err != nil {
		return nil, err
	}
	r.counts = seq.At(f.answerCounts(), items)
	scores := seq.Map(estimates, func(e Estimate) float64 { return e.Score })
	missed := r.meanError(r.unexplained, r.counts)
	r.total = max(stat.Variance(scores, nil)-r.taste*missed/r.unexplained, 0) + missed
	return r, nil
}

// averageTaste returns the variance, over items, of the raters' average departure from everyone's taste.
// A taste shows in residuals that are alike for similar items. So each rater's r·rᵀ is regressed on the kernel's matrix
// and the identity, both centred, and the kernel's part is the variance of one taste.
func (f *Fit) averageTaste(ctx context.Context) (float64, error) {
	const mostRaters, mostRatings, fewestRatings = 100, 300, 5
	once := f.ratings.oncePerRater()
	predicted := map[int]float64{}
	for at, truth := range f.truths {
		predicted[truth.Item] = f.fit.Predicted[at]
	}
	_, byRater := seq.Group(once.Raters)
	var moments tasteMoments
	for _, records := range seq.Spaced(byRater, mostRaters) {
		if len(records) < fewestRatings {
			continue
		}
		own := once.records(seq.Spaced(records, mostRatings))
		kernel, err := f.items.centredKernel(ctx, own.Items)
		if err != nil {
			return 0, err
		}
		moments.add(kernel, seq.Map(own.Items, func(item int) float64 { return predicted[item] }), own.Values)
	}
	// A rater weighs in the average as their share of the ratings.
	shares := seq.Map(byRater, func(records []int) float64 { return float64(len(records)) / float64(len(once.Items)) })
	return min(moments.variance(), f.fit.Panel.Error) * linalg.Dot(shares, shares), nil
}

// tasteMoments sums what the regression of r·rᵀ on a kernel's matrix K and the identity needs.
type tasteMoments struct{ kernelSquares, trace, freedom, alongKernel, squares float64 }

// add takes one rater's ratings. Their own origin and unit are no taste, so the residuals are those of a straight line
// through the predictions, and K loses that direction too.
func (m *tasteMoments) add(kernel matrix.F64, predicted, given []float64) {
	line, residuals := slices.Clone(predicted), slices.Clone(given)
	floats.AddConst(-stats.Mean(line), line)
	floats.AddConst(-stats.Mean(residuals), residuals)
	floats.Scale(1/(floats.Norm(line, 2)+math.SmallestNonzeroFloat32), line)
	floats.AddScaled(residuals, -floats.Dot(line, residuals), line)
	alongLine := 0.0
	for i, residual := range residuals {
		row := kernel.Row(i)
		onLine := floats.Dot(row, line)
		alongLine += line[i] * onLine
		m.kernelSquares += floats.Dot(row, row) - 2*onLine*onLine
		m.trace += row[i]
		m.alongKernel += residual * floats.Dot(row, residuals)
		m.squares += residual * residual
	}
	m.kernelSquares += alongLine * alongLine
	m.trace -= alongLine
	m.freedom += float64(len(residuals) - 2)
}

// variance is that of one rater's taste.
func (m tasteMoments) variance() float64 {
	amplitude := (m.alongKernel - m.trace*m.squares/m.freedom) / (m.kernelSquares - m.trace*m.trace/m.freedom)
	if !(amplitude > 0) {
		return 0
	}
	return amplitude * m.trace / m.freedom
}

// oncePerRater leaves out a rater's repeats.
func (r Ratings) oncePerRater() Ratings {
	type answer struct {
		item  int
		rater string
	}
	_, repeats := seq.Group(seq.Tabulate(len(r.Raters), func(at int) answer { return answer{r.Items[at], r.Raters[at]} }))
	return r.records(seq.Map(repeats, func(records []int) int { return records[0] }))
}

// answerCounts returns each item's number of raters, or else of comparisons.
func (f *Fit) answerCounts() []float64 {
	counts := make([]float64, f.items.Len())
	for _, item := range f.ratings.oncePerRater().Items {
		counts[item]++
	}
	for _, item := range slices.Concat(f.ratings.Rankings...) {
		counts[item]++
	}
	for _, tie := range f.ratings.Ties {
		counts[tie[0]]++
		counts[tie[1]]++
	}
	return counts
}

func (r *Reliability) meanError(unexplained float64, counts []float64) float64 {
	return stats.Mean(seq.Map(counts, func(count float64) float64 { return 1 / (1/unexplained + count/r.noise) }))
}

// Now is the correlation to expect between the scores and the true values.
func (r *Reliability) Now() float64 { return r.after(0, nil) }

// after is the correlation once the items at some places have shared so many more answers, the least rated first.
func (r *Reliability) after(answers float64, places []int) float64 {
	counts, given := slices.Clone(r.counts), floats.Sum(r.counts)
	more := answers * r.perAnswer
	level := waterLevel(seq.At(counts, places), more)
	for _, place := range places {
		counts[place] = max(counts[place], level)
	}
	// The posterior's doubt falls about as the root of the answers, if they go to all the items.
	reach := float64(len(places)) / float64(len(counts))
	unexplained := r.unexplained - reach*r.learnable*(1-math.Sqrt(given/(given+more)))
	taste := r.taste * given / (given + more)
	missed := r.meanError(unexplained, counts) * (1 + taste/unexplained)
	return math.Sqrt(max(1-missed/r.total, 0))
}

// waterLevel returns the height to which an amount raises the lowest of some counts.
func waterLevel(counts []float64, amount float64) (level float64) {
	slices.Sort(counts)
	for at, count := range counts {
		amount += count
		level = amount / float64(at+1)
		if at+1 < len(counts) && level <= counts[at+1] {
			break
		}
	}
	return level
}

// AnswersFor returns how many more answers would bring the correlation to a target, if they go to the items at some
// places in the list that it is about. It returns false if a thousand for each of those would not do.
func (r *Reliability) AnswersFor(target float64, places []int) (answers int, isReached bool) {
	const mostForEach = 1000
	low, high := 0, mostForEach*len(places)
	if r.after(float64(high), places) < target {
		return 0, false
	}
	for low < high {
		if middle := (low + high) / 2; r.after(float64(middle), places) < target {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, true
}
