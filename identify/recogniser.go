package identify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// SFace's cosines mean much the same in any collection, so its rule starts from what is known of
// them, and lets the gallery refine that. The figures were measured on ORL, FG-NET and SCUT-FBP5500.
const (
	// The mean of so many people counts half. That of a few would remove what tells them from strangers.
	peopleToCentre = 8
	// A score of two strangers, after Fisher's transform, is Student's t. Its mean is that before any centring.
	strangerMean, strangerScale, strangerFreedom = 0.12, 0.1, 20
	// Above surelySame, two names are one person's, or twins'.
	surelySame = 0.8
	// One person's scores run from below this, across many years, to far above.
	memberMean, memberSD = 0.6, 0.25
)

// isRecogniser knows SFace's features by the name and the width of their view.
func isRecogniser(views []matrix.View) bool {
	return len(views) == 1 && views[0].Name == "sface" && views[0].X.Cols == 128
}

func unitRows(x matrix.F32) matrix.F32 {
	x = x.Clone()
	for i := range x.Rows {
		normalise(x.Row(i))
	}
	return x
}

// learnRecogniserMetric whitens as [learnMetric] does, but by covariances at their own size:
// few photos, or the frames of one burst, then change little.
func learnRecogniserMetric(s sample) (metric, error) {
	const withinWeight, betweenWeight, photosToTrust, peopleToTrust = 1.5, 0.2, 30, 100
	s = s.thinned(rowsToLearnFrom(s.x.Cols))
	within := unitRows(s.x)
	means := personMeans(within, s.members)
	for row, person := range s.owner {
		linalg.Axpy(-1, means.Row(person), within.Row(row))
	}
	m := metric{Mean: columnMeans(means), Scale: slices.Repeat([]float32{1}, s.x.Cols), Unit: true}
	linalg.Scale(float32(1-uncentred(means.Rows)), m.Mean)
	linalg.AddToRows(means, -1, m.Mean)
	columns := float64(min(s.x.Cols, 128))
	linalg.Scale(float32(math.Sqrt(withinWeight*columns/float64(within.Rows-means.Rows+photosToTrust))), within.Data)
	linalg.Scale(float32(math.Sqrt(betweenWeight*columns/float64(means.Rows+peopleToTrust))), means.Data)
	var err error
	m.Axes, err = dampingAxes(matrix.F32{Rows: means.Rows + within.Rows, Cols: means.Cols, Data: append(means.Data, within.Data...)})
	return m, err
}

// uncentred is the share of the mean that stays in, among so many people.
func uncentred(people int) float64 { return peopleToCentre / float64(people+peopleToCentre) }

// luckOf is what a stranger's score gains from a person's having so many photos to resemble.
func luckOf(photos int) float64 { return 0.025 * math.Sqrt(2*math.Log(float64(photos))) }

// strangerLaw is the distribution of a stranger's score with one person.
type strangerLaw struct{ distuv.StudentsT }

func newStrangerLaw(mean, scale float64) strangerLaw {
	return strangerLaw{distuv.StudentsT{Mu: mean, Sigma: scale, Nu: strangerFreedom}}
}

// bestExceeds returns the chance that the best score among so many people passes this one.
func (l strangerLaw) bestExceeds(score float64, people int) float64 {
	return -math.Expm1(float64(people) * math.Log1p(-l.Survival(score)))
}

// logOdds weighs "it is this person" against "it is none of them", for one of so many people.
// Scores above a member's usual one count as usual: bursts must not raise the bar.
func (l strangerLaw) logOdds(score float64, people int) float64 {
	member := distuv.Normal{Mu: memberMean, Sigma: memberSD}.LogProb(min(score, memberMean))
	return member - l.LogProb(max(score, l.Mu)) - math.Log(float64(people))
}

// calibrateRecogniser moves the known law of strangers towards the gallery's own trials.
//
// A few people tell little of how alike others are to them. So the law is that of the next stranger,
// which is wider by what remains unknown of its mean. Its scale hardly moves: the trials show
// the bulk of the scores, and the threshold lies in their tail.
func calibrateRecogniser(people int, strangers []trial) calibration {
	const meanSD, logScaleSD = 0.04, 0.04
	const doubtedMean = 0.05 // what is left of strangerMean once the doubts are taken off
	c := calibration{Gallery: people}
	strangers = slices.DeleteFunc(strangers, func(t trial) bool {
		if t.score() > surelySame {
			c.Alike = []int{t.person, t.candidates[0].person}
		}
		return t.score() > surelySame
	})
	_, byPerson := seq.Group(seq.Map(strangers, func(t trial) int { return t.person }))
	met := max(people-(people+strangerFolds-1)/strangerFolds, people-enoughPeople, 1)
	lawAt := func(offsets []float64, people int) strangerLaw {
		return newStrangerLaw(doubtedMean*uncentred(people)+meanSD*offsets[0], strangerScale*math.Exp(logScaleSD*offsets[1]))
	}
	cost := func(offsets []float64) float64 {
		law, total := lawAt(offsets, met), linalg.Dot(offsets, offsets)/2
		for _, trials := range byPerson { // one person's trials are alike, and count as one
			for _, t := range seq.At(strangers, trials) {
				total -= (law.LogProb(t.score()) + float64(met-1)*math.Log(law.CDF(t.score()))) / float64(len(trials))
			}
		}
		return total
	}
	offsets := []float64{0, 0}
	if best, err := optimize.Minimize(optimize.Problem{Func: cost}, offsets, nil, &optimize.NelderMead{}); err == nil {
		offsets = best.X
	}
	law := lawAt(offsets, people)
	c.Mean, c.People = law.Mu, len(byPerson)
	meanVariance := 1 / (1/(meanSD*meanSD) + float64(c.People)/(strangerScale*strangerScale))
	c.Spread = math.Sqrt(law.Sigma*law.Sigma + meanVariance)
	c.Strangers = slices.Sorted(slices.Values(seq.Map(strangers, trial.score)))
	return c
}
