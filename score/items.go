package score

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"facefold/internal/memory"
	"facefold/matrix"
)

// Items is a collection made ready for scoring. Any number of fits, from any
// goroutines, can share it and the graphs that it builds on demand.
type Items struct {
	settings Settings
	space    *space
	rows     rows
	shuffled []int // the items in a seeded random order, whose prefixes are the samples
	built    *sync.Map
}

// Prepare normalises the views, which hold a row for each item, and keeps no
// reference to them. With settings.Graph there may be no views.
func Prepare(ctx context.Context, views []matrix.View, settings Settings) (*Items, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	it := &Items{settings: settings.withDefaults(), built: new(sync.Map)}
	if len(views) == 0 && settings.Graph != nil && settings.Graph.Len() > 0 {
		modes, err := settings.Graph.SmoothestModes(ctx, leadingColumns, it.random("layout"))
		if err != nil {
			return nil, err
		}
		views = []matrix.View{matrix.NewView("graph", modes.Values)}
	}
	if err := checkViews(views); err != nil {
		return nil, err
	}
	n, columns := views[0].X.Rows, 0
	for _, view := range views {
		columns += view.X.Cols
	}
	switch {
	case n < 2:
		return nil, fmt.Errorf("scoring needs several items, and there are %d", n)
	case settings.Groups != nil && len(settings.Groups) != n:
		return nil, fmt.Errorf("%d groups were given for %d items", len(settings.Groups), n)
	case settings.Graph != nil && settings.Graph.Len() != n:
		return nil, fmt.Errorf("the graph has %d nodes for %d items", settings.Graph.Len(), n)
	}
	const bytesPerItem = 4*sketchColumns + 256 // the sketch, and the estimates to come
	if err := memory.Check(fmt.Sprintf("scoring %d × %d features", n, columns), float64(n)*float64(4*columns+bytesPerItem)); err != nil {
		return nil, err
	}
	it.shuffled = it.random("samples").Perm(n)
	const sketchSample = 2000
	var err error
	if it.space, it.rows, err = newSpace(views, it.settings, it.sample(sketchSample), it.random("sketch")); err != nil {
		return nil, err
	}
	it.rows.items = upTo(n)
	return it, ctx.Err()
}

// Len returns the number of items.
func (it *Items) Len() int { return len(it.shuffled) }

// Using returns the same items with another method, sharing all that has been built.
func (it *Items) Using(method Method, parameters Parameters) (*Items, error) {
	other := *it
	parameters.ViewWeights = it.settings.Parameters.ViewWeights // part of the preparation
	other.settings.Method, other.settings.Parameters = method, parameters
	return &other, other.settings.Check()
}

// Map returns a place on a plane for each item: its first two principal components.
func (it *Items) Map() matrix.F32 {
	return matrix.Beside(it.rows.sketch.Columns(0, min(2, it.rows.sketch.Cols)), matrix.New[float32](it.Len(), 1)).Columns(0, 2)
}

// random returns a generator that depends only on the seed and the purpose.
func (it *Items) random(purpose string) *rand.Rand {
	stream := uint64(0)
	for _, letter := range purpose {
		stream = stream*31 + uint64(letter)
	}
	return rand.New(rand.NewPCG(it.settings.Seed, stream))
}

// sample returns count random items, or all of them, in order.
func (it *Items) sample(count int) []int {
	return slices.Sorted(slices.Values(it.shuffled[:min(count, it.Len())]))
}

// once returns what build returned for this key before, or calls it. A failure, such as an ended context, is not kept.
func once[T any](it *Items, key string, build func() (T, error)) (T, error) {
	type slot struct {
		sync.Mutex
		value T
		full  bool
	}
	stored, _ := it.built.LoadOrStore(key, new(slot))
	s := stored.(*slot)
	s.Lock()
	defer s.Unlock()
	var err error
	if !s.full {
		s.value, err = build()
		s.full = err == nil
	}
	return s.value, err
}
