package identify

import (
	"cmp"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// A face's crowd is the groups that are most like its own, apart from the very nearest, which may be the same person.
const firstOfCrowd, lastOfCrowd = 3, 12

const (
	// crowdingWeight is the share of its crowd's excess likeness that a face loses. With all of it, few babies join.
	crowdingWeight = 0.5
	// fullCrowding is about that of a baby among babies.
	fullCrowding = 0.1
)

// crowdings takes the groups so far for different people, and returns each face's level of strangers.
// The linkage is of the plain features.
func (l *linkage) crowdings() []float32 {
	const facesToOutnumber = 2.5 // a crowd counts in full if it has so many faces for each of the group's
	groups := l.groups()
	trust := crowdingWeight * chanceOfSeveral(l.z)
	ofGroup := make([]float32, l.z.Rows)
	for _, group := range groups {
		cosines, faces := l.crowdOf(group)
		excess := max(excessLikeness(cosines, firstOfCrowd, len(groups)-1), 0)
		// The few faces around a large group are mostly that person's poor photos.
		share := min(float64(faces)/(facesToOutnumber*float64(l.clusters[group].size)), 1)
		ofGroup[group] = float32(trust * share * excess)
	}
	return seq.At(ofGroup, l.owners())
}

// crowdOf returns a group's mean cosine with each group of its crowd, highest first, and counts their faces.
func (l *linkage) crowdOf(group int) (cosines []float64, faces int) {
	nearest := seq.Map(l.others(group), func(other int) offer {
		return offer{to: other, likeness: linalg.Dot(l.means.Row(group), l.means.Row(other))}
	})
	slices.SortStableFunc(nearest, func(a, b offer) int { return cmp.Compare(b.likeness, a.likeness) })
	for rank := firstOfCrowd; rank < min(lastOfCrowd, len(nearest)); rank++ {
		cosines = append(cosines, float64(nearest[rank].likeness))
		faces += l.clusters[nearest[rank].to].size
	}
	return cosines, faces
}

// chanceOfSeveral falls from 1 to 0 as the mean cosine of all the faces passes that of different babies.
// Faces as alike as that are mostly one person's, and no crowd.
func chanceOfSeveral(z matrix.F32) float64 {
	const several, one = 0.42, 0.48
	return min(max((one-meanOverPairs(z))/(one-several), 0), 1)
}
