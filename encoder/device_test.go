package encoder

import (
	"image"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"

	"facefold/internal/testkit"
	"facefold/matrix"
)

// useAsGPU puts a back end in the place of the GPU's.
func useAsGPU(t *testing.T, backend compute.Backend, err error) {
	usual := newCUDA
	t.Cleanup(func() { newCUDA = usual })
	newCUDA = func() (compute.Backend, error) { return backend, err }
}

func TestTheGraphOfTheGPUMatchesTheReferenceImplementation(t *testing.T) {
	withRealWeights(t)
	files, _ := portraits(t)
	base := registered(SigLIP2).words
	defer func(usual int) { base.batch = usual }(base.batch)
	base.batch = 1
	useAsGPU(t, testkit.Must(gobackend.New("no_probe")), nil)
	matchReference(t, testkit.Must(Open(Settings{Precision: Exact, Device: CUDA}, Options{})), files[:1], 0.9999)

	// Fast merges most, so it would show most plainly if the devices merged otherwise.
	got := resultsOf(t, testkit.Must(Open(Settings{Precision: Fast, Device: CUDA}, Options{})), files[:2])
	want := resultsOf(t, testkit.Must(Open(Settings{Precision: Fast}, Options{})), files[:2])
	for i := range want {
		for v, view := range want[i].Views {
			if likeness := cosine(got[i].Views[v].Data, view.Data); !(likeness >= 0.995) {
				t.Errorf("view %d of %s: cosine %.5f", v, files[i].ID, likeness)
			}
		}
	}
}

// fakeTower gives each image the features 1 and value, where the CPU gives 1 and 1.
type fakeTower struct {
	value float32
	wait  time.Duration
}

func (f fakeTower) Views([]*image.RGBA) ([]matrix.F32, error) {
	return []matrix.F32{matrix.Column([]float32{1, f.value})}, nil
}

func (f fakeTower) Compare(*image.RGBA) (onDevice, onCPU [][]float32, err error) {
	time.Sleep(f.wait)
	return [][]float32{{1}, {f.value}}, [][]float32{{1}, {1}}, nil
}

func TestADeviceThatDisagreesWithTheCPUGivesNothing(t *testing.T) {
	for value, trusted := range map[float32]bool{1.001: true, 1.1: false, float32(math.NaN()): false} {
		n := checkedNetwork{tower: fakeTower{value: value}, warn: func(string) {}}
		for range 2 {
			if views, err := n.embed(t.Context(), []*image.RGBA{nil}); (err == nil) != trusted || (views != nil) != trusted {
				t.Errorf("%v gave %v, %v", value, views, err)
			}
		}
	}
}

func TestOnlyALongWaitIsExplained(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for wait, want := range map[time.Duration]int{time.Second: 0, time.Minute: 1} {
			warnings := make(chan string, 2)
			n := checkedNetwork{tower: fakeTower{1, wait}, warn: func(message string) { warnings <- message }}
			testkit.Must(n.embed(t.Context(), []*image.RGBA{nil}))
			time.Sleep(time.Hour)
			if len(warnings) != want {
				t.Errorf("a wait of %v gave %d warnings", wait, len(warnings))
			}
		}
	})
}

func TestWhatAGPUCannotDoIsRefused(t *testing.T) {
	for _, s := range []Settings{
		{Device: "tpu"},
		{Device: CUDA, Precision: Fast, Revision: FirstRevision},
		{Device: CUDA, Encoder: Pixels},
	} {
		if _, err := Open(s, Options{}); err == nil || !strings.Contains(err.Error(), "cpu") {
			t.Errorf("%+v gave %v", s, err)
		}
	}
}
