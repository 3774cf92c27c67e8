package compare

import (
	"cmp"
	"math"
	"slices"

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
	verdict := Verdict{Relation: Copies, Likeness: likeness, IsTurned: p.isTurned()}
	for _, edit := range []func(own, other *view) Edit{loss, addition, dithering, processing, conversion, lostTags} {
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
	case own.a.coding.IsCutShort && !other.a.coding.IsCutShort:
		return Damaged
	case other.showsMore() && other.surround() != plainFrame:
		return Cropped
	case own.showsMore() && own.surround() == letteredFrame: // each is then kept
		return Framed
	case other.isMarked && own.wasCompressedAfter(other): // then the strokes were there first
		return Recompressed
	case own.isSmaller() && !own.wasEnlarged():
		return Smaller
	case own.a.isGrey && !other.a.isGrey:
		return Grey
	case own.isMarked:
		return Watermarked
	}
	return lossBeyondPixels(own.a, other.a)
}

func lossBeyondPixels(own, other *version) Edit {
	switch {
	case other.isTransparent && !own.isTransparent:
		return Flattened
	case other.coding.IsDeep && !own.coding.IsDeep:
		return Shallow
	case other.coding.Appended > 0 && other.coding.Appended != own.coding.Appended:
		return Bare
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

func dithering(own, other *view) Edit {
	if own.isDithered() && !other.isDithered() {
		return Dithered
	}
	return NoEdit
}

// The bounds of [rounding] for a JPEG that was compressed straight from the other photo. What it has rounded is
// gone, so a photo that lies much closer than that came later.
const leastRounding, mostRounding = 0.8, 2.2

func isRounded(variance float64) bool { return variance >= leastRounding && variance <= mostRounding }

// processing looks for the traces of compression and of filters, in photos of one size.
func processing(own, other *view) Edit {
	ownRounding, otherRounding := own.rounding(), other.rounding()
	switch {
	case max(ownRounding, otherRounding) <= mostRounding && min(ownRounding, otherRounding) > leastRounding*3/4:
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
	switch {
	case other.isBelowNoise():
		return Dithered
	case own.isBelowNoise():
		return NoEdit
	case other.isSofter() && other.isBelowSharpening():
		return Sharpened
	case own.isSofter() && !own.isBelowSharpening():
		return Blurred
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

// lostTags goes by the capture time, and then by the tag that turns a photo upright.
func lostTags(own, other *view) Edit {
	isDated := func(v *view) bool { return photo.ExposureOf(v.a.data).Second != 0 }
	switch {
	case isDated(own) != isDated(other) && isDated(other):
		return Stripped
	case isDated(own) == isDated(other) && own.isTurned() && other.a.coding.IsTurned && !own.a.coding.IsTurned:
		return Sideways
	}
	return NoEdit
}
