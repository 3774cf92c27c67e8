package score_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"facefold/encoder"
	"facefold/internal/linalg"
	"facefold/internal/memory"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

// BenchmarkLibrary scores as many photos as a large library has, from read-only mapped views such as SigLIP 2's.
// It takes 1.2 GB of disk for each 100,000 photos.
func BenchmarkLibrary(b *testing.B) {
	const views, columns, words, rated = 4, 768, 131, 100
	memory.CollectNearLimit() // as the program does
	for _, photos := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(photos), func(b *testing.B) {
			if photos > 100_000 && os.Getenv("FACEFOLD_TEST_SLOW") == "" {
				b.Skip("set FACEFOLD_TEST_SLOW")
			}
			random := rand.New(rand.NewPCG(1, 2))
			traits := fadingTraits(photos, random)
			truth := seq.Tabulate(photos, func(i int) float64 { return float64(traits.At(i, 1) + traits.At(i, 4)) })
			mapped := seq.Tabulate(views, func(int) matrix.View { return mappedView(b, traits, columns, random) })
			ratings := score.Ratings{Items: random.Perm(photos)[:rated]}
			for _, item := range ratings.Items {
				ratings.Values = append(ratings.Values, truth[item]+0.2*random.NormFloat64())
			}
			var settings score.Settings
			hyperpriors := encoder.Hyperpriors(encoder.SigLIP2)
			for range words {
				direction := normalMatrix(1, columns, random).Data
				settings.Words = append(settings.Words, score.Axis{Direction: direction, Hyperpriors: hyperpriors})
			}

			var correlation float64
			peakHeap := watchHeap()
			for b.Loop() {
				items := testkit.Must(score.Prepare(b.Context(), mapped, settings))
				fit := testkit.Must(items.Fit(b.Context(), ratings))
				correlation = stat.Correlation(scoresOf(b, fit), truth, nil)
			}
			b.ReportMetric(peakHeap()/1e6, "peak-heap-MB")
			b.ReportMetric(correlation, "PC")
		})
	}
}

func normalMatrix(rows, columns int, random *rand.Rand) matrix.F32 {
	values := seq.Tabulate(rows*columns, func(int) float32 { return float32(random.NormFloat64()) })
	return matrix.F32{Rows: rows, Cols: columns, Data: values}
}

// fadingTraits returns what the views show of each photo. The variance of trait j is 1/j, as in an embedding.
func fadingTraits(photos int, random *rand.Rand) matrix.F32 {
	traits := normalMatrix(photos, 96, random)
	for i := range traits.Data {
		traits.Data[i] /= float32(math.Sqrt(float64(1 + i%traits.Cols)))
	}
	return traits
}

// mappedView writes mixtures of the traits to a file, with noise and at length 1, and maps it.
func mappedView(b *testing.B, traits matrix.F32, columns int, random *rand.Rand) matrix.View {
	const rowsAtOnce = 1000
	file := testkit.Must(os.Create(filepath.Join(b.TempDir(), "view")))
	defer file.Close()
	mixing := normalMatrix(columns, traits.Cols, random)
	for from := 0; from < traits.Rows; from += rowsAtOnce {
		x := linalg.MulT(traits.Slice(from, from+rowsAtOnce), mixing)
		for i := range x.Data {
			x.Data[i] += 4 * (random.Float32() - 0.5)
		}
		for i := range x.Rows {
			linalg.Normalize(x.Row(i))
		}
		if err := binary.Write(file, binary.NativeEndian, x.Data); err != nil {
			b.Fatal(err)
		}
	}
	values := testkit.MapFloats(b, file)
	return matrix.View{Name: "view", X: matrix.F32{Rows: traits.Rows, Cols: columns, Data: values}}
}

// watchHeap returns a function that ends the watch, and gives the most bytes that the heap held, garbage included.
func watchHeap() (stop func() float64) {
	runtime.GC()
	peak := make(chan float64)
	go func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		most := 0.0
		for {
			metrics.Read(heap)
			most = max(most, float64(heap[0].Value.Uint64()))
			select {
			case peak <- most:
				return
			case <-time.After(2 * time.Millisecond):
			}
		}
	}()
	return func() float64 { return <-peak }
}
