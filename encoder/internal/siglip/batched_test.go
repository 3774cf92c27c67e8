package siglip

import (
	"image"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/gobackend"

	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/matrix"
)

func TestBatchesGiveTheViewsOfSinglePhotos(t *testing.T) {
	data, _ := randomWeights(small.readVision)
	vision := small.NewVision(data)
	vision.Registers = []int{3, 40}
	backend := testkit.Must(gobackend.New("no_probe"))
	images := []*image.RGBA{noise(small.Side), noise(100), noise(37)}
	for _, merges := range []Merges{nil, {1: 60, 3: 40, 4: 20}} {
		batched := testkit.Must(vision.Batched(backend, dtypes.Float32, 2, merges))
		var callers sync.WaitGroup
		for range 2 {
			callers.Go(func() {
				for i, got := range testkit.Must(batched.Views(images)) {
					testkit.Close(t, "views", got.Data, vision.Views(images[i], Shortcuts{Merges: merges}).Data, 1e-3)
				}
			})
		}
		callers.Wait()
	}
}

// In float16 the tokens of noise merge otherwise than in float32.
func TestAComparisonIsNotUpsetByNearTies(t *testing.T) {
	data, _ := randomWeights(small.readVision)
	backend := testkit.Must(gobackend.New("no_probe"))
	batched := testkit.Must(small.NewVision(data).Batched(backend, dtypes.Float16, 1, Merges{1: 80, 2: 60}))
	img := noise(small.Side)
	got, want, err := batched.Compare(img)
	if err != nil || len(got) != 2+len(small.ViewNames()) {
		t.Fatalf("%d results, %v", len(got), err)
	}
	const rounding = 0.003
	for i := range got {
		if off := gap(got[i], want[i]); !(off < rounding) {
			t.Errorf("result %d is off by %.4f", i, off)
		}
	}
	ownWay := batched.vision.Views(img, Shortcuts{Merges: batched.merges})
	if gap(got[2], ownWay.Row(0)) < rounding {
		t.Log("no tie went the other way, so this shows less than it could")
	}
}

// gap is a distance, as a share of the length of want.
func gap(got, want []float32) float64 {
	return math.Sqrt(float64(linalg.SquaredDistance(got, want) / linalg.Dot(want, want)))
}

func TestTokensThatAreNoNumbersKeepTheBatchInShape(t *testing.T) {
	config := Config{Side: 2 * patchSide}
	grams := matrix.F32{Rows: 4, Cols: 4, Data: slices.Repeat([]float32{float32(math.NaN())}, 16)}
	weights, _ := mergeAll([]tokenSet{config.patchTokens()}, grams, 2)
	if dims := weights.Shape().Dimensions; !slices.Equal(dims, []int{1, 2, 4}) {
		t.Errorf("the weights are %v", dims)
	}
}
