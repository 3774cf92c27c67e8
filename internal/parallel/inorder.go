package parallel

import (
	"context"
	"iter"
	"sync"
	"sync/atomic"

	"facefold/internal/seq"
)

// leadPerWorker is how far work may run ahead of its reader: enough that one
// slow photo leaves no core idle, and little enough to bound the memory.
const leadPerWorker = 32

// InOrder yields work(0) to work(n-1), which run side by side. The first error
// ends the sequence, and no work outlives it.
func InOrder[T any](ctx context.Context, n, workers int, work func(context.Context, int) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)

		slots := seq.Tabulate(min(n, workers*leadPerWorker), func(int) chan T { return make(chan T, 1) })
		taken := make(chan struct{}, len(slots))
		var next atomic.Int64
		for range min(n, workers) {
			running.Go(func() {
				for ctx.Err() == nil {
					select {
					case taken <- struct{}{}:
					case <-ctx.Done():
						return
					}
					i := int(next.Add(1)) - 1
					if i >= n {
						return
					}
					value, err := work(ctx, i)
					if err != nil {
						stop(err)
						return
					}
					slots[i%len(slots)] <- value
				}
			})
		}
		for i := range n {
			select {
			case value := <-slots[i%len(slots)]:
				<-taken
				if !yield(value, nil) {
					return
				}
			case <-ctx.Done():
				yield(*new(T), context.Cause(ctx))
				return
			}
		}
	}
}
