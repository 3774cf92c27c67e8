package compare

import (
	"cmp"
	"math"
	"slices"

	"facefold/duplicates/internal/plane"
	"facefold/photo"
)

// origin says which of two photos that agree was made from the other. marked may tell which has a watermark.
// If each has lost something that the other has, such as a small whole picture and a large crop, they are no copies.
func (p pair) origin(likeness float64, marked []bool) (Verdict, error) {
	const wholeSize = math.MaxInt32
	if err := cmp.Or(p.a.decode(wholeSize), p.b.decode(wholeSize)); err != nil {
		return Verdict{}, err
	}
	views := [2]*view{newView(p), newView(p.swapped())}
	for i := range marked {
		views[i].isMarked = marked[i]
	}
	orientation, _ := nearestOrientation(p.warp)
	verdict := Verdict{Relation: Copies, Likeness: likeness, IsTurned: orientation != plane.Identity}
	for _, edit := range []func(own, other *view) Edit{loss, addition, processing, conversion, missingDate} {
		verdict.Edits = [2]Edit{edit(views[0], views[1]), edit(views[1], views[0])}
		switch {
		case verdict.Edits[0] != NoEdit && verdict.Edits[1] != NoEdit:
			return Verdict{}, nil
		case verdict.Edits != [2]Edit{}:
			return verdict, nil
		}
	}
	return verdict, nil
}

// loss is what a photo lacks of the other. It is the only evidence that can hold against both.
func loss(own, other *view) Edit {
	switch {
	case other.showsMore() && !other.isFramed():
		return Cropped
	case own.isSmaller() && !own.wasEnlarged():
		return Smaller
	case own.a.isGrey && !other.a.isGrey:
		return Grey
	case own.isMarked:
		return Watermarked
	case other.a.isTransparent && !own.a.isTransparent:
		return Flattened
	}
	return NoEdit
}

// addition is what makes a photo larger and no better.
func addition(own, other *view) Edit {
	switch {
	case own.showsMore():
		return Framed
	case other.isSmaller() && !other.showsMore():
		return Enlarged
	}
	return NoEdit
}

// processing looks for the traces of compression and of filters, in photos of one size.
func processing(own, other *view) Edit {
	// What a JPEG has rounded is gone. So if the other photo lies much closer than rounding would, it came later.
	const leastRounding, mostRounding = 0.8, 2.2
	ownRounding, otherRounding := own.rounding(), other.rounding()
	isRounded := func(variance float64) bool { return variance >= leastRounding && variance <= mostRounding }
	switch {
	case isRounded(ownRounding) && isRounded(otherRounding):
		return NoEdit
	case isRounded(ownRounding) && other.a.coding.Format == own.a.coding.Format:
		return Recompressed
	case isRounded(ownRounding), otherRounding < leastRounding && own.a.coding.Format != other.a.coding.Format:
		return Converted
	case min(ownRounding, otherRounding) <= mostRounding:
		return NoEdit
	}
	return filtering(own, other)
}

// filtering goes by the spectra. Noise is as strong at the highest frequencies as at low ones, which detail is not.
// Sharpening levels off toward the highest, while a blur takes ever more, and leaves those uncorrelated.
func filtering(own, other *view) Edit {
	isDithered := func(own, other *view) bool {
		return other.isBelowNoise() || own.hasFewColours() && !other.hasFewColours()
	}
	switch {
	case isDithered(own, other):
		return Dithered
	case isDithered(other, own):
		return NoEdit
	case other.isSofter() && other.isBelowSharpening():
		return Sharpened
	case own.isSofter() && !own.isBelowSharpening():
		return Blurred
	case !own.isSofter() && !other.isSofter() && own.isClipped():
		return Clipped
	}
	return NoEdit
}

// sourceFormats are in the order in which photos are usually converted.
var sourceFormats = []string{"HEIC", "TIFF", "PNG", "BMP", "Netpbm", "JPEG", "AVIF", "WebP", "GIF"}

// conversion takes a JPEG for the source if its blocks show in the other file, and else goes by the formats.
func conversion(own, other *view) Edit {
	rank := func(v *view) int {
		if v.a.coding.Format == "JPEG" && v.hasLeftItsBlocks() {
			return -1
		}
		return slices.Index(sourceFormats, v.a.coding.Format)
	}
	if own.a.coding.Format != other.a.coding.Format && rank(own) > rank(other) {
		return Converted
	}
	return NoEdit
}

func missingDate(own, other *view) Edit {
	if photo.ExposureOf(own.a.data).Second == 0 && photo.ExposureOf(other.a.data).Second != 0 {
		return Stripped
	}
	return NoEdit
}
