package duplicates

import (
	"cmp"
	"image"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
)

// samePerson lies between the cosines of strangers in one studio, up to 0.3, and those of one sitting, from 0.55.
const samePerson = 0.43

func (f face) length() float64 { return math.Sqrt(float64(linalg.Dot(f.identity, f.identity))) }

func (f face) cosine(other face) float64 {
	return float64(linalg.Dot(f.identity, other.identity)) / (f.length()*other.length() + 1e-9)
}

// knowable lists the faces that are clear enough to be told from others. A blurred one has short features.
func (p portrait) knowable() []face {
	const leastLength = 9.5
	return seq.Filter(p.faces, func(f face) bool { return f.length() >= leastLength })
}

// shareMissingFrom is the share of some faces that a frame does not show.
func shareMissingFrom(p portrait, faces []face) float64 {
	missing := seq.Filter(faces, func(f face) bool {
		return !slices.ContainsFunc(p.faces, func(other face) bool { return f.cosine(other) >= samePerson })
	})
	return float64(len(missing)) / float64(max(len(faces), 1))
}

// showOtherPeople tells whether each frame lacks half of the other's people. Fewer may only have turned away.
func showOtherPeople(a, b portrait) bool {
	return shareMissingFrom(a, b.knowable()) >= 0.5 && shareMissingFrom(b, a.knowable()) >= 0.5
}

// showSamePeople is false for frames without faces.
func showSamePeople(a, b portrait) bool {
	if len(a.faces) == 0 || len(b.faces) == 0 {
		return false
	}
	return shareMissingFrom(a, b.faces) < 0.5 && shareMissingFrom(b, a.faces) < 0.5
}

// subject is one person's face in each frame of a burst that shows it, by the frame's place in the burst.
type subject struct {
	faces map[int]face
	// latest is the place of the last frame that shows it.
	latest int
}

// subjectsOf follows the people through the frames. It leaves out passers-by.
func subjectsOf(portraits []portrait) []*subject {
	var subjects []*subject
	for at := range portraits {
		subjects = follow(subjects, portraits, at)
	}
	return seq.Filter(subjects, func(s *subject) bool {
		const large = 0.1 // of the shorter side
		size := portraits[s.latest].size
		isLarge := float64(s.faces[s.latest].Box.Dy()) >= large*float64(min(size.X, size.Y))
		return 2*len(s.faces) > len(portraits) || 2*len(s.faces) == len(portraits) && isLarge
	})
}

// follow gives each face of a frame to the subject that it fits best, or to a new one.
// Its place counts beside its features, since those of a blurred face say little.
func follow(subjects []*subject, portraits []portrait, at int) []*subject {
	type match struct {
		subject *subject
		face    int
		fit     float64
	}
	faces := portraits[at].faces
	var matches []match
	for _, s := range subjects {
		last := s.faces[s.latest]
		place := last.Scaled(portraits[s.latest].size, portraits[at].size).Box
		for i, f := range faces {
			matches = append(matches, match{s, i, f.cosine(last) + overlap(f.Box, place)/3})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.fit, a.fit) })
	isTaken := make([]bool, len(faces))
	for _, m := range matches {
		if m.fit >= samePerson && !isTaken[m.face] && m.subject.latest != at {
			isTaken[m.face] = true
			m.subject.faces[at] = faces[m.face]
			m.subject.latest = at
		}
	}
	for i, f := range faces {
		if !isTaken[i] {
			subjects = append(subjects, &subject{faces: map[int]face{at: f}, latest: at})
		}
	}
	return subjects
}

// overlap is the area that two boxes share, over that which they cover.
func overlap(a, b image.Rectangle) float64 {
	area := func(r image.Rectangle) float64 { return float64(r.Dx() * r.Dy()) }
	shared := area(a.Intersect(b))
	return shared / max(area(a)+area(b)-shared, 1)
}
