package photo

import (
	"image"
	"math"

	"facefold/internal/seq"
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
	found, err := d.pyramid(img, pyramid{least: hintScore, area: finestArea})
	if err != nil {
		return nil, err
	}
	var faces []Face
	upright, hints := false, 0
	for _, face := range distinct(found) {
		if face.Score < minScore {
			if hints++; hints > mostHints {
				break
			}
		}
		turned, err := d.secondLook(img, face)
		switch {
		case err != nil:
			return nil, err
		case turned.Score >= turnedScore || min(turned.Score, face.Score) >= minScore:
			faces = append(faces, turned)
		case face.Score >= minScore:
			faces, upright = append(faces, face), true
		}
	}
	if !upright {
		found, err = d.inTurnedPhoto(img)
		faces = append(faces, found...)
	}
	return largestFirst(distinct(faces)), err
}

// secondLook returns the face as seen turned, if it is then clearer, and else the zero Face.
func (d *Detector) secondLook(img *image.RGBA, face Face) (best Face, err error) {
	const window, faceSide = 128, 64
	if face.Score >= sureScore {
		return best, nil
	}
	side := max(face.Box.Dx(), face.Box.Dy())
	centre := face.Box.Min.Add(face.Box.Max).Div(2)
	region := image.Rectangle{centre, centre}.Inset(-side * window / faceSide / 2).Intersect(img.Rect)
	zoom := min(faceSide/float64(side), window/float64(max(region.Dx(), region.Dy())))
	patch := Resize(img.SubImage(region).(*image.RGBA), max(int(zoom*float64(region.Dx())), 1), max(int(zoom*float64(region.Dy())), 1))
	bar := 0.0
	for _, turn := range append([]orientation{{}}, turns...) {
		seen, err := d.search(turn.apply(patch), 1, hintScore, centred(window))
		if err != nil {
			return best, err
		}
		for _, other := range seen {
			other = other.turnedBack(turn, patch).Scaled(patch.Rect.Size(), region.Size())
			other = other.moved(func(p Point) Point { return Point{p.X + float64(region.Min.X), p.Y + float64(region.Min.Y)} })
			if other.Score > bar && other.covers(face) {
				if bar = other.Score; turn != (orientation{}) {
					best = other
				}
			}
		}
	}
	return best, nil
}

// inTurnedPhoto finds the turn that shows the clearest face in coarse copies, and returns all the faces at that turn.
func (d *Detector) inTurnedPhoto(img *image.RGBA) ([]Face, error) {
	small := scale(img, min(1, math.Sqrt(turnedArea/float64(area(img.Rect)))))
	var best orientation
	var found []Face
	for _, turn := range turns {
		seen, err := d.pyramid(turn.apply(small), pyramid{least: minScore, area: turnedArea})
		if err != nil {
			return nil, err
		}
		if seen = distinct(seen); len(seen) > 0 && seen[0].Score >= turnedScore && (found == nil || seen[0].Score > found[0].Score) {
			best, found = turn, seen
		}
	}
	var err error
	if found != nil && small != img {
		found, err = d.pyramid(best.apply(img), pyramid{least: minScore, area: finestArea})
	}
	return seq.Map(found, func(face Face) Face { return face.turnedBack(best, img) }), err
}

// turnedBack takes a face of the turned image to its place in img.
func (f Face) turnedBack(turn orientation, img *image.RGBA) Face {
	return f.moved(func(p Point) Point { return turn.source(p, img.Rect.Size()) })
}
