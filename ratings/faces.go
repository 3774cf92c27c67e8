package ratings

import (
	"image"
	"math"
	"slices"

	"facefold/internal/filenames"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/table"
)

// boxesIn reads what [table.BoxColumns] wrote. It is nil if the table lacks one of them.
func boxesIn(g *grid.Grid) []image.Rectangle {
	columns := seq.Map(table.BoxNames[:], func(name string) int { return grid.IndexOfName(g.Names, name) })
	if slices.Contains(columns, -1) {
		return nil
	}
	boxes := make([]image.Rectangle, len(g.Body))
	for i, row := range g.Body {
		var cells [len(table.BoxNames)]int
		for k, j := range columns {
			if value, ok := g.Number(row.Cell(j)); ok && math.Abs(value) < math.MaxInt32 {
				cells[k] = int(value)
			}
		}
		boxes[i] = image.Rect(0, 0, max(cells[2], 0), max(cells[3], 0)).Add(image.Pt(cells[0], cells[1]))
	}
	return boxes
}

// matchFaces finds each reference's photo, and in it the face at its box. A face's number
// is only its rank by size, which changes with a crop or a better detector.
func (m *Matcher) matchFaces(file string, references References) (matching, error) {
	photoOf, photos := seq.Index(seq.Map(m.ids, filenames.PhotoOf))
	_, facesIn := seq.Group(photoOf)
	firsts := seq.Map(facesIn, func(faces []int) int { return faces[0] })
	whole := NewPhotoMatcher(photos, Photos{
		Paths:        seq.IfAny(m.disk.Paths, firsts),
		Fingerprints: seq.At(m.disk.Fingerprints, firsts),
		Identify:     m.disk.Identify,
	})
	found, err := whole.match(file, References{
		Names:        seq.Map(references.Names, filenames.PhotoOf),
		Fingerprints: references.Fingerprints,
		OneEach:      references.OneEach,
	})
	if err != nil {
		return found, err
	}
	for i, photo := range found.items {
		if found.remarks[i] == remarkReplaced { // after a crop, the old box may lie on a neighbour
			found.remarks[i] = "is another picture than the row was about: list its faces again"
		}
		if photo < 0 {
			continue
		}
		// No two faces share half of their union. Without a fingerprint, only the same box shows the same picture.
		least := 0.5
		if references.Fingerprints == nil || references.Fingerprints[i] == "" {
			least = 0.9
		}
		found.items[i] = m.faceAmong(facesIn[photo], references.Names[i], references.Boxes[i], least)
		if found.items[i] < 0 {
			found.remarks[i] = "has no face at that place"
		}
	}
	return found, nil
}

// faceAmong returns the face that covers most of the box, or -1. Without a box, the face's number must do.
func (m *Matcher) faceAmong(faces []int, name string, box image.Rectangle, leastOverlap float64) int {
	best, most := -1, leastOverlap
	for _, face := range faces {
		if box.Empty() && faceNumber(m.ids[face]) == faceNumber(name) {
			return face
		}
		if shared := overlap(m.disk.Boxes[face], box); shared > most {
			best, most = face, shared
		}
	}
	return best
}

func faceNumber(id string) string { return id[len(filenames.PhotoOf(id)):] }

// overlap returns the area of two boxes' intersection, over that of their union.
func overlap(a, b image.Rectangle) float64 {
	area := func(box image.Rectangle) float64 { return float64(box.Dx()) * float64(box.Dy()) }
	shared := area(a.Intersect(b))
	return shared / max(area(a)+area(b)-shared, 1)
}
