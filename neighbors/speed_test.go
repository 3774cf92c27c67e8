package neighbors

import (
	"fmt"
	"testing"

	"facefold/internal/testkit"
)

func BenchmarkExact(b *testing.B) {
	for _, s := range [][3]int{{5500, 768, 10}, {5500, 768, 64}, {20000, 128, 10}, {2500, 10, 64}} {
		b.Run(fmt.Sprint(s), func(b *testing.B) {
			x := testkit.Normal[float32](testkit.Random(1), s[0], s[1])
			for b.Loop() {
				testkit.Must(All(b.Context(), x, s[2], Options{Search: Exact}))
			}
		})
	}
}

func BenchmarkApproximate(b *testing.B) {
	x := flat(testkit.Random(1), 100_000, 12, 128)
	for b.Loop() {
		testkit.Must(All(b.Context(), x, 10, Options{Search: Approximate}))
	}
}
