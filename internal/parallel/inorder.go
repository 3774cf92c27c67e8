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
func InOrder[T any](
	ctx context.Context,
	n, workers int,
	work func(context.Context, int) (T, error),
) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)

		q := &queue[T]{n: n, work: work}
		q.slots = seq.Tabulate(min(n, workers*leadPerWorker), func(int) chan T { return make(chan T, 1) })
		q.taken = make(chan struct{}, len(q.slots))
		for range min(n, workers) {
			running.Go(func() {
				if err := q.serve(ctx); err != nil {
					stop(err)
				}
			})
		}
		for i := range n {
			select {
			case value := <-q.slots[i%len(q.slots)]:
				<-q.taken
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

// queue hands out the pieces of work, and has a slot for each result that may wait for the reader.
type queue[T any] struct {
	n     int
	work  func(context.Context, int) (T, error)
	next  atomic.Int64
	slots []chan T
	taken chan struct{} // a token for each slot in use
}

// serve does pieces until none is left, one fails or ctx ends.
func (q *queue[T]) serve(ctx context.Context) error {
	for ctx.Err() == nil {
		select {
		case q.taken <- struct{}{}:
		case <-ctx.Done():
			return nil
		}
		i := int(q.next.Add(1)) - 1
		if i >= q.n {
			return nil
		}
		value, err := q.work(ctx, i)
		if err != nil {
			return err
		}
		q.slots[i%len(q.slots)] <- value
	}
	return nil
}
