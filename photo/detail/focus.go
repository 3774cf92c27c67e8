package detail

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/photo"
)

const focusColumns = 4 * (5*levels - 1)

func focus(patches photo.Patches) (measures []float64) {
	const floor = 1
	var p pyramid
	traits := make([][]float64, 5*levels-1)
	for _, patch := range patches {
		var values []float64
		finer := 0.0
		for level, b := range p.bandsOf(patch) {
			energy, diagonal := math.Log(b.across+b.down+2*floor), math.Log(b.diagonal+floor)
			values = append(values, energy, diagonal, diagonal-energy, math.Abs(math.Log((b.across+floor)/(b.down+floor))))
			if level > 0 {
				values = append(values, finer-energy)
			}
			finer = energy
		}
		for i, value := range values {
			traits[i] = append(traits[i], value)
		}
	}
	for _, values := range traits {
		measures = append(measures, stat.Mean(values, nil))
		slices.Sort(values)
		for _, share := range []float64{0.05, 0.5, 0.95} {
			measures = append(measures, stat.Quantile(share, stat.Empirical, values, nil))
		}
	}
	return measures
}
