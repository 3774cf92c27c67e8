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

// orientationsIn reads what [table.OrientationColumn] wrote, or returns nil.
func orientationsIn(g *grid.Grid) []int {
	column := grid.IndexOfName(g.Names, table.OrientationName)
	if column < 0 {
		return nil
	}
	orientations := make([]int, len(g.Body))
	for i, row := range g.Body {
		if value, ok := g.Number(row.Cell(column)); ok && value >= 1 && value <= 8 {
			orientations[i] = int(value)
		}
	}
	return orientations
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
		least, box := 0.5, references.Boxes[i]
		if references.Fingerprints == nil || references.Fingerprints[i] == "" {
			least = 0.9
		} else if box, found.remarks[i] = m.disk.placeNow(facesIn[photo], references, i); found.remarks[i] != "" {
			found.items[i] = -1
			continue
		}
		found.items[i] = m.faceAmong(facesIn[photo], references.Names[i], box, least)
		if found.items[i] < 0 {
			found.remarks[i] = "has no face at that place"
		}
	}
	return found, nil
}

// placeNow returns where a row's box lies among a photo's faces, or else a remark on why that is in doubt.
// A photo that is turned by its Exif tag keeps its fingerprint, while its faces move.
func (d *disk) placeNow(faces []int, rows References, row int) (box image.Rectangle, remark string) {
	box = rows.Boxes[row]
	then := 0
	if rows.Orientations != nil {
		then = rows.Orientations[row]
	}
	boxes := seq.At(d.Boxes, faces)
	isUnturned := slices.Contains(boxes, box)
	if then != 0 {
		isUnturned = d.Orientations != nil && d.Orientations[faces[0]] == then
	}
	if isUnturned || box.Empty() || d.Reorient == nil || !d.hasPaths() {
		return box, ""
	}
	places := d.Reorient(d.Paths[faces[0]], box)
	if place, isKnown := places[then]; isKnown {
		return place, ""
	}
	// The row does not say how the photo was turned, so no other turn may fit another face better.
	face, fit := closest(boxes, box)
	for _, place := range places {
		if other, otherFit := closest(boxes, place); other != face && otherFit > max(fit, 0.5) {
			return box, "seems to have been turned since the row was written: list its faces again"
		}
	}
	return box, ""
}

// closest returns the one of some boxes that overlaps another most, or -1 if none does, and their overlap.
func closest(boxes []image.Rectangle, box image.Rectangle) (best int, most float64) {
	best = -1
	for i, other := range boxes {
		if shared := overlap(other, box); shared > most {
			best, most = i, shared
		}
	}
	return best, most
}

// faceAmong returns the face that covers most of the box, or -1. Without a box, the face's number must do.
func (m *Matcher) faceAmong(faces []int, name string, box image.Rectangle, leastOverlap float64) int {
	for _, face := range faces {
		if box.Empty() && faceNumber(m.ids[face]) == faceNumber(name) {
			return face
		}
	}
	if best, shared := closest(seq.At(m.disk.Boxes, faces), box); shared > leastOverlap {
		return faces[best]
	}
	return -1
}

func faceNumber(id string) string { return id[len(filenames.PhotoOf(id)):] }

// overlap returns the area of two boxes' intersection, over that of their union.
func overlap(a, b image.Rectangle) float64 {
	area := func(box image.Rectangle) float64 { return float64(box.Dx()) * float64(box.Dy()) }
	shared := area(a.Intersect(b))
	return shared / max(area(a)+area(b)-shared, 1)
}
