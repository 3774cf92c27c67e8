package encoder

import (
	"image"
	"math"
	"strings"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"

	"facefold/internal/testkit"
	"facefold/matrix"
)

func TestTheGraphOfTheGPUMatchesTheReferenceImplementation(t *testing.T) {
	withRealWeights(t)
	files, _ := portraits(t)
	base := registered(SigLIP2).words
	opener, batch := newCUDA, base.batch
	defer func() { newCUDA, base.batch = opener, batch }()
	newCUDA, base.batch = func() (compute.Backend, error) { return gobackend.New("no_probe") }, 2
	for precision, least := range map[string]float64{Exact: 0.9999, Auto: 0.999} {
		matchReference(t, testkit.Must(Open(Settings{Precision: precision, Device: CUDA}, Options{})), files[:3], least)
	}
}

func TestADeviceThatDisagreesWithTheCPUGivesNothing(t *testing.T) {
	for value, trusted := range map[float32]bool{1.001: true, 1.1: false, float32(math.NaN()): false} {
		n := checkedNetwork{
			run: func([]*image.RGBA) ([]matrix.F32, error) {
				return []matrix.F32{matrix.Column([]float32{1, value})}, nil
			},
			reference: func(*image.RGBA) matrix.F32 { return matrix.Column([]float32{1, 1}) },
		}
		for range 2 {
			if views, err := n.embed(t.Context(), []*image.RGBA{nil}); (err == nil) != trusted || (views != nil) != trusted {
				t.Errorf("%v gave %v, %v", value, views, err)
			}
		}
	}
}

func TestWhatAGPUCannotDoIsRefused(t *testing.T) {
	for _, s := range []Settings{{Device: "tpu"}, {Device: CUDA, Precision: Fast}, {Device: CUDA, Encoder: Pixels}} {
		if _, err := Open(s, Options{}); err == nil || !strings.Contains(err.Error(), "cpu") {
			t.Errorf("%+v gave %v", s, err)
		}
	}
}
