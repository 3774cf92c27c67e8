package identify

import (
	"maps"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
)

// A cluster sums up some faces that are taken for one person.
type cluster struct {
	mean     []float32 // of the faces' unit rows
	lift     float32   // the logarithm of the mean's [linkWeight]
	size     int
	doubt    doubt        // the mean of the faces' doubts
	name     string       // that a person gave some of the faces, or ""
	notNames []string     // that a person has ruled out for some of the faces
	photos   map[int]bool // those of the faces' photos that show several faces
}

// linkWeight scales a group's mean for comparing it. At a power of 0 that is average linkage,
// which splits a person whose looks vary, and at 1 the cosine of the means, which joins lookalikes.
func linkWeight(mean []float32) float32 {
	const power = 0.6
	return float32(math.Pow(float64(linalg.Dot(mean, mean))+1e-12, -power/2))
}

// likeness is near the cosine of the means, less what may be chance.
//
// In a crowd the weights fade out. They would magnify what the crowd shares,
// so that each group that grew would find the next stranger more alike.
func (c *cluster) likeness(other *cluster) float32 {
	crowded := min(c.doubt.crowding, other.doubt.crowding, fullCrowding) / fullCrowding
	weight := math.Exp(float64((1 - crowded) * (c.lift + other.lift)))
	return (linalg.Dot(c.mean, other.mean) - c.doubt.with(other.doubt)) * float32(weight)
}

// mayJoin tells whether two clusters with this likeness can be one person. Two names are two people.
// So are two faces of one photo, unless they are as alike as a mirror or a collage makes them.
func (c *cluster) mayJoin(other *cluster, likeness float32) bool {
	const mirrored = 0.75
	if c.name != "" && other.name != "" {
		return c.name == other.name
	}
	if c.rulesOut(other) || other.rulesOut(c) {
		return false
	}
	return likeness >= mirrored || !c.sharesPhoto(other)
}

// rulesOut is false for a cluster with a name, which settles who it is.
func (c *cluster) rulesOut(other *cluster) bool {
	return c.name == "" && slices.Contains(c.notNames, other.name)
}

func (c *cluster) sharesPhoto(other *cluster) bool {
	fewer, more := c.photos, other.photos
	if len(fewer) > len(more) {
		fewer, more = more, fewer
	}
	for photo := range fewer {
		if more[photo] {
			return true
		}
	}
	return false
}

// absorb adds the faces of another cluster, which is of no use afterwards.
func (c *cluster) absorb(other *cluster) {
	c.size += other.size
	c.moveTowards(other, float32(other.size)/float32(c.size))
	if c.name == "" {
		c.name = other.name
	}
	if other.notNames != nil {
		c.notNames = seq.Distinct(slices.Concat(c.notNames, other.notNames))
	}
	if len(c.photos) < len(other.photos) {
		c.photos, other.photos = other.photos, c.photos
	}
	maps.Copy(c.photos, other.photos)
	other.photos = nil
}

// without returns the cluster as it would be without one of its faces, for comparing the two.
func (c *cluster) without(face *cluster) *cluster {
	rest := &cluster{mean: slices.Clone(c.mean), size: c.size - 1, doubt: c.doubt}
	rest.moveTowards(face, -1/float32(rest.size))
	return rest
}

func (c *cluster) moveTowards(other *cluster, share float32) {
	linalg.Scale(1-share, c.mean)
	linalg.Axpy(share, other.mean, c.mean)
	c.lift = float32(math.Log(float64(linkWeight(c.mean))))
	c.doubt = c.doubt.mixed(other.doubt, share)
}
