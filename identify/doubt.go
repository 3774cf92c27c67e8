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
// and is measured in cosines. The constants for it were chosen on every second person of FG-NET.
type doubt struct {
	// crowding is how much more alike than usual this face's strangers are. Babies, for one, all look alike.
	crowding float32
	// blur is what the face's low quality adds.
	blur float32
}

// with returns what to take off the likeness of two faces. Only a crowd that both belong to makes them alike.
func (d doubt) with(other doubt) float32 {
	return min(d.crowding, other.crowding) + d.blur + other.blur
}

// mixed moves the doubt by a share of the way to another, as a mean does when it gains faces.
func (d doubt) mixed(other doubt, share float32) doubt {
	return doubt{
		crowding: d.crowding + share*(other.crowding-d.crowding),
		blur:     d.blur + share*(other.blur-d.blur),
	}
}

// tinyLength stands in for the length of features that are all zero.
const tinyLength = 1e-12

func lengthOf(features []float32) float32 {
	return float32(math.Sqrt(float64(linalg.Dot(features, features))))
}

// blurOf reads a face's quality from the length of its features: about 12 for a clear face, and 8 for a blurred one.
func blurOf(features []float32) float32 {
	const clearLength, perLength = 10, 0.05
	const shortest = 2 // SFace gives none below this, so such features were scaled, and tell nothing
	length := lengthOf(features)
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

// matchDoubts tells how much of a face's score in a gallery may be chance. The gallery's calibration knows
// only the usual stranger.
type matchDoubts struct {
	sample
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
	return &matchDoubts{sample: s, means: means, alikeness: max(meanOverPairs(means)-mixedCosine, 0)}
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

// discount lowers a face's scores by what may be chance. It takes the runners-up for the face's strangers.
func (m *matchDoubts) discount(features []float32, candidates []candidate) {
	const runnersUp = 2
	length := max(lengthOf(features), tinyLength)
	cosines := make([]float64, 0, candidatesKept)
	for _, other := range candidates[1:] {
		cosines = append(cosines, float64(linalg.Dot(features, m.means.Row(other.person))/length))
	}
	slices.SortFunc(cosines, func(a, b float64) int { return cmp.Compare(b, a) })
	excess := excessLikeness(cosines[:min(len(cosines), runnersUp)], 0, m.means.Rows-1)

	best := candidates[0]
	crowding := max(excess-m.slack(best.person), 0)
	blur := blurOf(features) + blurOf(m.x.Row(best.nearest))
	for i := range candidates {
		candidates[i].score -= crowding + float64(blur)
	}
}

// slack is the crowding that a gallery allows for by itself. The more people it has, the more of what they share
// its rule removes, and the better its trials show the rest. Many photos of a person even out their age and light.
func (m *matchDoubts) slack(person int) float64 {
	const forManyPhotos = 0.125
	photos := float64(len(m.members[person]))
	return (1 - uncentred(m.means.Rows)) * (m.alikeness + forManyPhotos*(1-1/photos))
}
