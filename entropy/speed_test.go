package entropy

import (
	"testing"

	"facefold/internal/testkit"
)

func BenchmarkEstimate(b *testing.B) {
	random := testkit.Random(1)
	x := rotated(random, testkit.Normal[float32](random, 5500, 20), 768)
	for b.Loop() {
		testkit.Must(Estimate(b.Context(), x, Options{}))
	}
}
