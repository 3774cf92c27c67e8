// Package parallel spreads loops over the CPU's cores.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// Blocks calls work on consecutive ranges [from, to) of the given size that
// cover [0, n), and stops early only if ctx ends. The ranges do not depend on
// the number of cores, so results that are combined in range order do not either.
func Blocks(ctx context.Context, n, size int, work func(from, to int)) error {
	var next atomic.Int64
	drain := func() {
		for ctx.Err() == nil {
			from := int(next.Add(int64(size))) - size
			if from >= n {
				return
			}
			work(from, min(from+size, n))
		}
	}
	var helpers sync.WaitGroup
	for range min(workers(), (n+size-1)/size) - 1 {
		helpers.Go(drain)
	}
	drain()
	helpers.Wait()
	return ctx.Err()
}

// Range is [Blocks] for work too short to be worth interrupting.
func Range(n, size int, work func(from, to int)) {
	_ = Blocks(context.Background(), n, size, work) // fails only when the context ends
}

// Parts is [Range] on at most so many cores.
func Parts(n, parts int, work func(from, to int)) {
	if parts == 1 {
		work(0, n)
		return
	}
	Range(n, (n+parts-1)/parts, work)
}

// Try is [Blocks] for work that can fail. It returns the first failure.
func Try(ctx context.Context, n, size int, work func(from, to int) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	_ = Blocks(ctx, n, size, func(from, to int) { // the cause says more
		if err := work(from, to); err != nil {
			stop(err)
		}
	})
	return context.Cause(ctx)
}
