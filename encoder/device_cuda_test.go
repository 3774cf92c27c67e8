//go:build cuda

package encoder

import (
	"image"
	"testing"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/testkit"
)

// networkOn skips the test if it needs a GPU and there is none. It returns drawn photos too, more than one batch.
func networkOn(t testing.TB, s Settings) (network, []*image.RGBA) {
	testkit.Slow(t)
	if _, err := openGPU(); err != nil {
		t.Skip(err)
	}
	e := testkit.Must(Open(s, Options{})).Encoders[0]
	scene := func(i int) *image.RGBA { return testkit.Scene(uint64(i), e.model.width, e.model.height) }
	return testkit.Must(e.network(t.Context())), seq.Tabulate(e.Batch()+3, scene)
}

func TestTheGPUAgreesWithTheCPU(t *testing.T) {
	for _, name := range Describers() {
		for precision, least := range map[string]float64{Exact: 0.99999, Auto: 0.99, Fast: 0.97} {
			onGPU, images := networkOn(t, Settings{Encoder: name, Precision: precision, Device: CUDA})
			onCPU, _ := networkOn(t, Settings{Encoder: name, Precision: precision})
			want := testkit.Must(onCPU.embed(t.Context(), images))
			// The back end records a graph at its second run and replays it from then on, on two streams.
			runs := make([][]views, 8)
			parallel.Range(len(runs), 1, func(run, _ int) { runs[run] = testkit.Must(onGPU.embed(t.Context(), images)) })
			lowest := 1.0
			for _, run := range runs {
				for i, got := range run {
					for v := range got {
						lowest = min(lowest, cosine(got[v], want[i][v]))
					}
				}
			}
			t.Logf("%s, %s: the lowest cosine is %.7f", name, precision, lowest)
			if !(lowest >= least) {
				t.Fail()
			}
		}
	}
}

// BenchmarkGPU times the network on photos that are already decoded, with all cores sending them.
func BenchmarkGPU(b *testing.B) {
	for _, name := range Describers() {
		for _, precision := range []string{Auto, Exact, Fast} {
			onGPU, images := networkOn(b, Settings{Encoder: name, Precision: precision, Device: CUDA})
			batch := images[:registered(name).words.batch]
			for range 3 {
				testkit.Must(onGPU.embed(b.Context(), batch))
			}
			b.Run(name+"/"+precision, func(b *testing.B) {
				b.RunParallel(func(runs *testing.PB) {
					for runs.Next() {
						testkit.Must(onGPU.embed(b.Context(), batch))
					}
				})
				b.ReportMetric(float64(b.N*len(batch))/b.Elapsed().Seconds(), "photos/s")
			})
		}
	}
}
