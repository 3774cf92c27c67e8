package gp

import (
	"testing"

	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/matrix"
)

func TestTheEvidenceOverWeightsIsThatOverRatings(t *testing.T) {
	const rated, weights = 60, 12
	random := testkit.Random(1)
	o := unevenObservations(random, rated)
	phi := matrix.Beside(linalg.Ones(rated), testkit.Normal[float64](random, rated, weights))
	for _, noise := range []float64{1e-4, 1, 100} {
		got := testkit.Must(overWeights(o, phi)(noise)).logEvidence()
		want := testkit.Must(overRatings(o, phi)(noise)).logEvidence()
		testkit.Close(t, "log evidence", []float64{got}, []float64{want}, 1e-6)
	}
}
