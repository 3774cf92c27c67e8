package bridge

import (
	"errors"
	"slices"
)

// errForgotten makes Python repeat its request in full.
var errForgotten = errors.New("forgotten")

// recent keeps the values that were last used.
type recent[T any] struct {
	limit  int
	keys   []string // oldest first
	values map[string]T
}

func newRecent[T any](limit int) *recent[T] { return &recent[T]{limit: limit, values: map[string]T{}} }

func (r *recent[T]) get(key string) (T, error) {
	value, found := r.values[key]
	if !found {
		return value, errForgotten
	}
	r.add(key, value)
	return value, nil
}

func (r *recent[T]) add(key string, value T) {
	r.keys = slices.DeleteFunc(r.keys, func(other string) bool { return other == key })
	r.makeRoom()
	r.keys, r.values[key] = append(r.keys, key), value
}

// makeRoom forgets the oldest value if there is no place for another.
func (r *recent[T]) makeRoom() {
	if len(r.keys) == r.limit {
		delete(r.values, r.keys[0])
		r.keys = r.keys[1:]
	}
}
