// Package detail measures a photo's focus, noise and exposure, which an encoder hardly sees in its small input.
//
// Focus and noise come from the Haar wavelet's bands at two sizes. Patches show what a viewer sees on a large
// screen, or in a small photo's own pixels. An overview of a fixed size shows what is left in a thumbnail, and is
// the same for a small copy as for the original. Exposure and colour come from the overview.
//
// The measures stay the same, but for rounding, if the photo is mirrored or turned.
package detail

import (
	"image"
	"slices"

	"facefold/photo"
)

// Version rises whenever the measures of any photo change.
const Version = 2

// Columns is the number of measures.
const Columns = exposureColumns + summaries*(patchTraits+overviewTraits)

// OverviewSide is the width and height to which [Measure] resizes its image, which a caller may have done already.
// It is below the sides of a HEIC file's usual thumbnail.
const OverviewSide = 224

// Measure takes what [photo.Source.Examine] returns, and gives [Columns] finite numbers.
// Their units differ, so they should be standardised over a collection.
func Measure(img *image.RGBA, patches photo.Patches) []float32 {
	overview := photo.Resize(img, OverviewSide, OverviewSide)
	values := slices.Concat(exposure(overview), focus(patches, patchLevels), focus(cellsOf(overview), overviewLevels))
	measures := make([]float32, len(values))
	for i, value := range values {
		measures[i] = float32(value)
	}
	return measures
}

// cellsOf cuts the overview into a grid like that of a photo's patches.
func cellsOf(overview *image.RGBA) photo.Patches {
	var cells photo.Patches
	for _, square := range squares(OverviewSide / photo.PatchGrid) {
		cells = append(cells, photo.Grey(overview, square))
	}
	return cells
}

// squares returns those of a side that cover the overview, row after row.
func squares(side int) []image.Rectangle {
	all := make([]image.Rectangle, 0, OverviewSide*OverviewSide/(side*side))
	for y := 0; y < OverviewSide; y += side {
		for x := 0; x < OverviewSide; x += side {
			all = append(all, image.Rect(x, y, x+side, y+side))
		}
	}
	return all
}
