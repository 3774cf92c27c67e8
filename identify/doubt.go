package identify

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// A doubt says how much of a face's likeness to another may be chance. It is known only for SFace's features,
// and is measured in cosines. Its constants were chosen on every second person of FG-NET, and those of the
// oddness on the animals of OASIS and on portraits with drawn masks.
type doubt struct {
	// crowding is how much more alike than usual this face's strangers were seen to be.
	crowding float32
	// blankness is its cosine with the [blankFace], which foretells the same where there is no crowd to see.
	blankness float32
	// oddness says how little the detector took it for a face. Animals look alike to SFace, and so do masks.
	oddness float32
	// blur is what the face's low quality adds.
	blur float32
}

// doubtsOf returns what each face shows by itself, and so no crowding. The scores are as in [Faces].
func doubtsOf(x matrix.F32, scores []float32) []doubt {
	doubts := make([]doubt, x.Rows)
	for row := range doubts {
		length := max(lengthOf(x.Row(row)), tinyLength)
		doubts[row].blankness = linalg.Dot(x.Row(row), blankFace) / length
		doubts[row].blur = blurOf(length)
		if scores != nil {
			doubts[row].oddness = oddnessOf(scores[row])
		}
	}
	return doubts
}

// with returns what to take off the likeness of two faces.
func (d doubt) with(other doubt) float32 {
	return d.shared(other) + d.blur + other.blur
}

// shared is the likeness that two faces get from being of one kind. A doubt that only one has adds nothing.
func (d doubt) shared(other doubt) float32 {
	const usualBlankness, perBlankness = 0.1, 0.65
	seen := min(d.crowding, other.crowding)
	foretold := perBlankness * max(min(d.blankness, other.blankness)-usualBlankness, 0)
	return max(seen, foretold) + min(d.oddness, other.oddness)
}

// mixed moves the doubt by a share of the way to another, as a mean does when it gains faces.
func (d doubt) mixed(other doubt, share float32) doubt {
	return doubt{
		crowding:  d.crowding + share*(other.crowding-d.crowding),
		blankness: d.blankness + share*(other.blankness-d.blankness),
		oddness:   d.oddness + share*(other.oddness-d.oddness),
		blur:      d.blur + share*(other.blur-d.blur),
	}
}

// oddnessOf reads the detector's score: about 0.93 for a clear face, 0.9 for a masked one and 0.88 for a dog.
func oddnessOf(score float32) float32 {
	const clearScore, perScore, most = 0.92, 5, 0.2
	if !(score > 0) {
		return 0
	}
	return min(perScore*max(clearScore-score, 0), most)
}

// tinyLength stands in for the length of features that are all zero.
const tinyLength = 1e-12

func lengthOf(features []float32) float32 {
	return float32(math.Sqrt(float64(linalg.Dot(features, features))))
}

// blurOf reads a face's quality from the length of its features: about 12 for a clear face, and 8 for a blurred one.
func blurOf(length float32) float32 {
	const clearLength, perLength = 10, 0.05
	const shortest = 2 // SFace gives none below this, so such features were scaled, and tell nothing
	if length < shortest {
		return 0
	}
	return perLength * max(clearLength-length, 0)
}

// excessLikeness returns how far a face's cosines with some of its strangers exceed the usual ones, and less if
// they are few. They are in falling order, and the first has the given rank, counted from 0, among so many strangers.
//
// The usual cosine at each rank is Blom's estimate of the order statistic, so the result
// does not grow with the number of strangers.
func excessLikeness(cosines []float64, firstRank, strangers int) float64 {
	const priorRanks = 2
	law := distuv.Normal{Mu: strangerMean, Sigma: strangerScale}
	total := 0.0
	for i, cosine := range cosines {
		above := (float64(firstRank+i) + 0.625) / (float64(strangers) + 0.25)
		total += cosine - law.Quantile(1-above)
	}
	return total / float64(len(cosines)+priorRanks)
}

// matchDoubts tells how much of a face's score in a gallery may be chance.
type matchDoubts struct {
	sample
	ofRows []doubt
	// means has each person's mean before any learned metric, which would hide what many people share.
	means matrix.F32
	// alikeness is how much more alike the enrolled people are than a mixed few ever are, as in a nursery.
	alikeness float64
}

func newMatchDoubts(s sample) *matchDoubts {
	const mixedCosine = 0.25
	means := matrix.New[float32](len(s.members), s.x.Cols)
	for person, rows := range s.members {
		mean := means.Row(person)
		for _, row := range rows {
			linalg.Axpy(1/(float32(len(rows))*max(lengthOf(s.x.Row(row)), tinyLength)), s.x.Row(row), mean)
		}
		linalg.Scale(linkWeight(mean), mean)
	}
	alikeness := max(meanOverPairs(means)-mixedCosine, 0)
	return &matchDoubts{sample: s, ofRows: doubtsOf(s.x, s.scores), means: means, alikeness: alikeness}
}

// meanOverPairs returns the mean dot product of two different rows, or 0 if there are no two.
func meanOverPairs(x matrix.F32) float64 {
	if x.Rows < 2 {
		return 0
	}
	rows := float64(x.Rows)
	allPairs := rows * rows * sumOfSquares(columnMeans(x))
	return (allPairs - sumOfSquares(x.Data)) / (rows * (rows - 1))
}

// discount lowers a face's scores by what may be chance, and sorts the candidates again.
func (m *matchDoubts) discount(features []float32, own doubt, candidates []candidate) {
	own.crowding = m.crowding(features, candidates)
	for i, c := range candidates {
		enrolled := m.ofRows[c.nearest]
		enrolled.crowding = own.crowding // it is one of that crowd
		candidates[i].score -= float64(own.with(enrolled))
	}
	sortByScore(candidates)
}

// crowding takes the runners-up for a face's strangers.
func (m *matchDoubts) crowding(features []float32, candidates []candidate) float32 {
	const runnersUp = 2
	length := max(lengthOf(features), tinyLength)
	cosines := make([]float64, 0, candidatesKept)
	for _, other := range candidates[1:] {
		cosines = append(cosines, float64(linalg.Dot(features, m.means.Row(other.person))/length))
	}
	slices.SortFunc(cosines, func(a, b float64) int { return cmp.Compare(b, a) })
	excess := excessLikeness(cosines[:min(len(cosines), runnersUp)], 0, m.means.Rows-1)
	return float32(max(excess-m.slack(candidates[0].person), 0))
}

// slack is the crowding that a gallery allows for by itself. The more people it has, the more of what they share
// its rule removes, and the better its trials show the rest. Many photos of a person even out their age and light.
func (m *matchDoubts) slack(person int) float64 {
	const forManyPhotos = 0.125
	photos := float64(len(m.members[person]))
	return (1 - uncentred(m.means.Rows)) * (m.alikeness + forManyPhotos*(1-1/photos))
}
