package siglip

import (
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// Merges says how many tokens go after the attention of each block, counted from 1.
// The counts are fixed, so every photo costs the same and a batch keeps its shape.
type Merges map[int]int

// tokenSet tells what each token of a pass stands for.
type tokenSet struct {
	sizes      []float32 // in patches
	logSizes   []float32 // empty until tokens have merged
	isRegister []bool
}

// patchTokens returns a token for each patch.
func (s Config) patchTokens() tokenSet {
	set := tokenSet{sizes: slices.Repeat([]float32{1}, s.patchCount()), isRegister: make([]bool, s.patchCount())}
	for _, patch := range s.Registers {
		set.isRegister[patch] = true
	}
	return set
}

// join is one step of merging: the token into takes in the token from.
type join struct{ from, into int }

// merge makes the joins in turn, and returns the rows of x that are left. Each is the mean of its patches' rows.
func (s *tokenSet) merge(x matrix.F32, joins []join) matrix.F32 {
	for _, j := range joins {
		total := s.sizes[j.from] + s.sizes[j.into]
		linalg.Scale(s.sizes[j.into]/total, x.Row(j.into))
		linalg.Axpy(s.sizes[j.from]/total, x.Row(j.from), x.Row(j.into))
		s.sizes[j.from], s.sizes[j.into] = 0, total
	}
	s.logSizes = s.logSizes[:0]
	for token, size := range s.sizes {
		if size == 0 {
			continue
		}
		place := len(s.logSizes)
		copy(x.Row(place), x.Row(token))
		s.sizes[place] = size
		s.isRegister[place] = s.isRegister[token]
		s.logSizes = append(s.logSizes, float32(math.Log(float64(size))))
	}
	kept := len(s.logSizes)
	s.sizes, s.isRegister = s.sizes[:kept], s.isRegister[:kept]
	return x.Slice(0, kept)
}
