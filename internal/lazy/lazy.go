// Package lazy keeps a value that is made when it is first asked for.
package lazy

import "sync"

// Value is empty at first. Goroutines may share it.
type Value[T any] struct {
	mu    sync.Mutex
	value T
	full  bool
}

// Get returns what build returned before, or calls it. A failure, such as an ended context, is not kept.
func (v *Value[T]) Get(build func() (T, error)) (T, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	var err error
	if !v.full {
		v.value, err = build()
		v.full = err == nil
	}
	return v.value, err
}
