package detail

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/photo"
)

const (
	// The numbers of scales that are measured.
	patchLevels    = 4
	overviewLevels = 2

	// A patch has four traits at each scale, but no slope at the finest.
	patchTraits    = 4*patchLevels - 1
	overviewTraits = 4*overviewLevels - 1

	// summaries is the number of columns for each trait.
	summaries = 4

	// few patches stand for a photo's extreme, so that a small subject counts, and a lone speck does not.
	few = 3

	// faint is the mean square of a difference that nobody sees, and that one codec keeps while another drops it.
	faint = 4
)

// focus summarises each trait of a grid of patches by four means: of its few lowest values, of its few highest,
// over the middle of the photo, and over the few patches with the most fine detail, which show the subject.
func focus(patches photo.Patches, levels int) (measures []float64) {
	var p pyramid
	traits, fineness := make([][]float64, len(patches)), make([]float64, len(patches))
	var middle, byFineness []int
	for i, patch := range patches {
		scales := p.bandsOf(patch, levels)
		traits[i], fineness[i] = traitsOf(scales), scales[1].diagonal
		byFineness = append(byFineness, i)
		if isInMiddle(i/photo.PatchGrid) && isInMiddle(i%photo.PatchGrid) {
			middle = append(middle, i)
		}
	}
	slices.SortStableFunc(byFineness, func(a, b int) int { return cmp.Compare(fineness[b], fineness[a]) })

	values := make([]float64, len(patches))
	for trait := range traits[0] {
		for i := range values {
			values[i] = traits[i][trait]
		}
		measures = append(measures, meanAt(values, middle), meanAt(values, byFineness[:few]))
		slices.Sort(values)
		measures = append(measures, stat.Mean(values[:few], nil), stat.Mean(values[len(values)-few:], nil))
	}
	return measures
}

// traitsOf turns a patch's bands into logarithms, in which a change of contrast only adds a constant, or cancels.
func traitsOf(scales []bands) []float64 {
	traits := make([]float64, 0, 4*len(scales))
	var finer float64
	for level, b := range scales {
		energy := math.Log(b.straight + 2*faint)
		// Crisp edges put their energy into few pixels, while blur and noise spread it over all.
		sparseness := energy - 2*math.Log(b.magnitude+2*math.Sqrt(faint))
		traits = append(traits, energy, math.Log(b.diagonal+faint), sparseness)
		if level > 0 {
			traits = append(traits, finer-energy) // the spectrum's slope, which blur steepens and noise flattens
		}
		finer = energy
	}
	return traits
}

// isInMiddle takes a row or a column of the grid.
func isInMiddle(index int) bool { return index >= photo.PatchGrid/4 && index < 3*photo.PatchGrid/4 }

func meanAt(values []float64, indices []int) float64 {
	sum := 0.0
	for _, i := range indices {
		sum += values[i]
	}
	return sum / float64(len(indices))
}
