package encoder

import (
	"context"
	"fmt"
	"image"
	"runtime"
	"sync"
	"time"

	"github.com/gomlx/compute/dtypes"

	"facefold/internal/cache"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// onDevice runs the checkpoint on a GPU, in float16 unless the precision is exact. It merges tokens as the CPU does.
func (c checkpoint) onDevice(s Settings, options Options) runner {
	products := dtypes.Float16
	if s.Precision == Exact {
		products = dtypes.Float32
	}
	merges := c.shortcuts(s).Merges
	return runner{
		variant: fmt.Sprintf(", on %s in %v, merges %v", s.Device, products, merges),
		batch:   c.batch,
		load: func(ctx context.Context) (network, error) {
			backend, err := openGPU()
			if err != nil {
				return nil, err
			}
			weights, err := c.floatWeights(ctx, options)
			if err != nil {
				return nil, err
			}
			vision := c.NewVision(weights.Bytes)
			runtime.AddCleanup(vision, cache.Mapped.Close, weights)
			batched, err := vision.Batched(backend, products, c.batch, merges)
			if err != nil {
				return nil, runError(err)
			}
			return &checkedNetwork{tower: batched, warn: options.Warn}, nil
		},
	}
}

// deviceTower is a tower on a GPU, such as [siglip.Batched].
type deviceTower interface {
	Views([]*image.RGBA) ([]matrix.F32, error)
	Compare(*image.RGBA) (onDevice, onCPU [][]float32, err error)
}

// checkedNetwork gives no features before those of its first photo have agreed with the CPU's.
type checkedNetwork struct {
	tower   deviceTower
	warn    func(string)
	once    sync.Once
	verdict error
}

func (n *checkedNetwork) embed(ctx context.Context, images []*image.RGBA) ([]views, error) {
	n.once.Do(func() { n.verdict = n.check(images[0]) })
	if n.verdict != nil {
		return nil, n.verdict
	}
	all, err := n.tower.Views(images)
	if err != nil {
		return nil, runError(err)
	}
	return seq.Map(all, rowsOf), ctx.Err()
}

// check is the tower's first run, so it is here that the driver compiles the kernels, unless it has kept them.
func (n *checkedNetwork) check(img *image.RGBA) error {
	const patience = 5 * time.Second
	waiting := time.AfterFunc(patience, func() {
		n.warn("The first run on a GPU waits while NVIDIA's driver compiles the kernels. It keeps them for later runs.")
	})
	defer waiting.Stop()
	got, want, err := n.tower.Compare(img)
	if err != nil {
		return runError(err)
	}
	const tolerance = 0.03 // of a view's length; float16 is off by a tenth of that
	for i := range want {
		allowed := tolerance * tolerance * linalg.Dot(want[i], want[i])
		if !(linalg.SquaredDistance(got[i], want[i]) <= allowed) {
			return gpuError("the GPU's features of the first photo differ from the CPU's, so none are used: " +
				"try Settings.Precision exact")
		}
	}
	return nil
}
