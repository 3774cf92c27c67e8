package photo

import (
	"image"
	"math"
	"slices"
)

// YuNet knows only upright faces. It gives one that is upside down a lower score and wrong landmarks,
// and one on its side less still. So a doubtful face is looked at again, turned each way.
const (
	sureScore   = 0.912 // more than a turned face gets, and less than most upright ones do
	hintScore   = 0.5   // enough for a second look
	turnedScore = 0.87  // above minScore, since four turns give an object four chances
	mostHints   = 6
	turnedArea  = 500_000 // of the finest copy in which a whole photo is tried turned
)

var turns = []orientation{exifOrientations[6], exifOrientations[8], exifOrientations[3]}

// Faces returns the faces in img, largest first, whichever way they are turned.
func (d *Detector) Faces(img *image.RGBA) ([]Face, error) {
	faces, err := d.facesAt(img, orientation{}, finestArea)
	if err != nil || slices.ContainsFunc(faces, Face.isUpright) {
		return largestFirst(faces), err
	}
	// The whole photo may be turned. The turn that shows the clearest face in coarse copies gets a full search.
	small := scale(img, min(1, math.Sqrt(turnedArea/float64(area(img.Rect)))))
	var best orientation
	var found []Face
	for _, turn := range turns {
		seen, err := d.facesAt(small, turn, turnedArea)
		if err != nil {
			return nil, err
		}
		if len(seen) > 0 && seen[0].Score >= turnedScore && (found == nil || seen[0].Score > found[0].Score) {
			best, found = turn, seen
		}
	}
	if found != nil && small != img {
		found, err = d.facesAt(img, best, finestArea)
	}
	return largestFirst(distinct(append(faces, found...))), err
}

func (f Face) isUpright() bool {
	left, right := f.Landmarks[0], f.Landmarks[1]
	return right.X-left.X > math.Abs(right.Y-left.Y)
}

// facesAt searches the turned image, and returns the faces in their places in img, the surest first.
func (d *Detector) facesAt(img *image.RGBA, turn orientation, finest float64) (faces []Face, err error) {
	found, err := d.pyramid(turn.apply(img), pyramid{least: hintScore, area: finest})
	if err != nil {
		return nil, err
	}
	hints := 0
	for _, face := range distinct(found) {
		needed := minScore
		if face = face.turnedBack(turn, img); face.Score < minScore {
			if needed, hints = turnedScore, hints+1; hints > mostHints {
				break
			}
		}
		if face.Score < sureScore {
			if face, err = d.secondLook(img, face, turn); err != nil {
				return nil, err
			}
		}
		if face.Score >= needed {
			faces = append(faces, face)
		}
	}
	return distinct(faces), nil
}

// secondLook returns the clearest sight of a face that was seen at one turn: close up, at any turn, or as it was.
func (d *Detector) secondLook(img *image.RGBA, face Face, seenAt orientation) (Face, error) {
	const window, faceSide = 128, 72
	side := max(face.Box.Dx(), face.Box.Dy())
	centre := face.Box.Min.Add(face.Box.Max).Div(2)
	region := image.Rectangle{centre, centre}.Inset(-side*window/faceSide/2 - 1).Intersect(img.Rect)
	zoom := min(faceSide/float64(side), window/float64(max(region.Dx(), region.Dy())))
	patch := Resize(img.SubImage(region).(*image.RGBA), max(int(zoom*float64(region.Dx())), 1), max(int(zoom*float64(region.Dy())), 1))
	best, bestTurn := Face{}, seenAt
	for _, turn := range append([]orientation{{}}, turns...) {
		seen, err := d.search(turn.apply(patch), 1, hintScore, centred(window))
		if err != nil {
			return face, err
		}
		for _, other := range seen {
			other = other.turnedBack(turn, patch).Scaled(patch.Rect.Size(), region.Size())
			other = other.moved(func(p Point) Point { return Point{p.X + float64(region.Min.X), p.Y + float64(region.Min.Y)} })
			if other.Score > best.Score && other.covers(face) {
				best, bestTurn = other, turn
			}
		}
		if best.Score >= sureScore {
			break
		}
	}
	if best.Score > face.Score || bestTurn != seenAt && best.Score >= minScore {
		return best, nil
	}
	return face, nil
}

// turnedBack takes a face of the turned image to its place in img.
func (f Face) turnedBack(turn orientation, img *image.RGBA) Face {
	return f.moved(func(p Point) Point { return turn.source(p, img.Rect.Size()) })
}
