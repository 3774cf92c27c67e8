package encoder

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"sync"
	"time"

	"github.com/gomlx/compute/dtypes"

	"facefold/encoder/internal/siglip"
	"facefold/internal/cache"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// onDevice runs the checkpoint on a GPU, in float16 unless the precision is exact.
func (c checkpoint) onDevice(s Settings, options Options) runner {
	products := dtypes.Float16
	if s.Precision == Exact {
		products = dtypes.Float32
	}
	return runner{
		variant: fmt.Sprintf(", on %s in %v", s.Device, products),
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
			batched, err := vision.Batched(backend, products, c.batch)
			if err != nil {
				return nil, runError(err)
			}
			return &checkedNetwork{
				run:       explainingWaits(batched.Views, options.Warn),
				reference: func(img *image.RGBA) matrix.F32 { return vision.Views(img, siglip.Shortcuts{}) },
			}, nil
		},
	}
}

// batchRun returns the views of each image, one a row.
type batchRun func([]*image.RGBA) ([]matrix.F32, error)

// explainingWaits says why a batch takes seconds, if one does.
func explainingWaits(run batchRun, warn func(string)) batchRun {
	const patience = 5 * time.Second
	return func(images []*image.RGBA) ([]matrix.F32, error) {
		timer := time.AfterFunc(patience, func() {
			warn("NVIDIA's driver is compiling the kernels for this GPU. It keeps them, so only the first run waits.")
		})
		defer timer.Stop()
		return run(images)
	}
}

// checkedNetwork gives no features before those of its first photo have agreed with the CPU's.
type checkedNetwork struct {
	run       batchRun
	reference func(*image.RGBA) matrix.F32
	once      sync.Once
	verdict   error
}

func (n *checkedNetwork) embed(ctx context.Context, images []*image.RGBA) ([]views, error) {
	all, err := n.run(images)
	if err != nil {
		return nil, runError(err)
	}
	n.once.Do(func() {
		const tolerance = 0.03 // of a view's length; float16 is off by a tenth of that
		want := n.reference(images[0])
		for v := range want.Rows {
			allowed := tolerance * tolerance * linalg.Dot(want.Row(v), want.Row(v))
			if !(linalg.SquaredDistance(all[0].Row(v), want.Row(v)) <= allowed) {
				n.verdict = errors.New("the GPU's features of the first photo differ from the CPU's, so none are used: try Settings.Precision exact, or Settings.Device cpu")
			}
		}
	})
	if n.verdict != nil {
		return nil, n.verdict
	}
	return seq.Map(all, rowsOf), ctx.Err()
}
