package stats

import (
	"math/rand/v2"
	"slices"
)

// Sampler makes the random choices among some items. They depend only on the seed.
type Sampler struct {
	Seed     uint64
	shuffled []int // its prefixes are the samples
}

// NewSampler returns the sampler for n items.
func NewSampler(n int, seed uint64) Sampler {
	return Sampler{seed, Sampler{Seed: seed}.Random("samples").Perm(n)}
}

// Random returns a generator of its own for each purpose.
func (s Sampler) Random(purpose string) *rand.Rand {
	stream := uint64(0)
	for _, letter := range purpose {
		stream = stream*31 + uint64(letter)
	}
	return rand.New(rand.NewPCG(s.Seed, stream))
}

// Sample returns count random items, or all of them, ascending.
func (s Sampler) Sample(count int) []int {
	return slices.Sorted(slices.Values(s.shuffled[:min(count, len(s.shuffled))]))
}

// SampleExcept returns up to count random items that are not listed.
func (s Sampler) SampleExcept(listed []int, count int) (items []int) {
	taken := make([]bool, len(s.shuffled))
	for _, item := range listed {
		taken[item] = true
	}
	for _, item := range s.shuffled {
		if !taken[item] && len(items) < count {
			items = append(items, item)
		}
	}
	return items
}
