package evaluate_test

import (
	"path"
	"testing"

	"facefold/evaluate"
	"facefold/identify"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/table"
)

// FG-NET's children look alike, and once got each other's names far more often than was asked for.
func TestFewStrangersAreNamedAcrossALifetime(t *testing.T) {
	file := testkit.Shared(t, "data/fgnet-sface.npz")
	features := testkit.Must(table.ReadFeatures(t.Context(), file, table.FeatureOptions{}))
	people := seq.Map(features.IDs, path.Dir)
	for _, c := range []struct {
		people, photos, splits int
		leastNamed             float64
	}{{1, 1, 200, 0.5}, {5, 1, 80, 0.45}, {10, 1, 40, 0.4}, {21, 3, 30, 0.72}} {
		protocol := evaluate.IdentificationProtocol{
			Rules: []identify.Rule{identify.Auto}, Enrolled: []int{c.photos}, Strangers: 41 - c.people, Repeats: c.splits,
		}
		result := testkit.Must(evaluate.Identification(t.Context(), features.Views, people, protocol))[0]
		if *result.StrangersNamed > 0.015 || result.Unseen < c.leastNamed {
			const format = "%+v: %.3f of strangers are named, and %.3f of the people rightly"
			t.Errorf(format, c, *result.StrangersNamed, result.Unseen)
		}
	}
}
