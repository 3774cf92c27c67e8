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
	protocol := evaluate.IdentificationProtocol{
		Rules: []identify.Rule{identify.Auto}, Enrolled: []int{1, 3}, Strangers: 20, Repeats: 40,
	}
	people := seq.Map(features.IDs, path.Dir)
	results := testkit.Must(evaluate.Identification(t.Context(), features.Views, people, protocol))
	for _, result := range results {
		if *result.StrangersNamed > 0.015 || result.Enrolled == 3 && result.Unseen < 0.72 {
			const format = "from %d photos, %.3f of strangers are named, and %.3f of the people rightly"
			t.Errorf(format, result.Enrolled, *result.StrangersNamed, result.Unseen)
		}
	}
}
