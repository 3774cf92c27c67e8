// Package detail measures a photo's focus, noise and exposure, which an encoder hardly sees in its small input.
//
// Focus and noise come from the energy of the Haar wavelet's bands, in patches at the photo's own resolution.
// Exposure and colour come from the reduced image. No measure changes if the photo is mirrored or turned.
package detail

import (
	"image"

	"facefold/photo"
)

// Version rises whenever the measures of any photo change.
const Version = 1

// Columns is the number of measures.
const Columns = exposureColumns + focusColumns

// Measure takes what [photo.Examine] returns, and gives [Columns] finite numbers.
// Their units differ, so they should be standardised over a collection.
func Measure(img *image.RGBA, patches photo.Patches) []float32 {
	measures := make([]float32, 0, Columns)
	for _, value := range append(exposure(img), focus(patches)...) {
		measures = append(measures, float32(value))
	}
	return measures
}
