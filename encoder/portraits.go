package encoder

import (
	"context"
	"slices"
	"strings"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// These are among the built-in words, and as many of each.
const (
	portraitWords = "smiling serious young middle-aged masculine feminine attractive handsome dark-haired short-haired"
	sceneWords    = "indoor outdoor urban rural natural crowded empty cluttered distant peaceful"
)

// ArePortraits tells whether most rows of a [Describer]'s pooled view are nearer to words for faces than to words for
// places. It is a rough guess, which runs no network.
func ArePortraits(describer string, pooled matrix.F32) (bool, error) {
	// With the default encoder, nine portraits in ten lead by more than this, and one everyday photo in ten.
	const lead, sample = 0.03, 200
	words := slices.Concat(strings.Fields(portraitWords), strings.Fields(sceneWords))
	// The built-in words need no tower, so this neither waits nor downloads.
	directions, err := WordDirections(context.Background(), describer, words, Options{})
	if err != nil {
		return false, err
	}
	each := len(words) / 2
	axis := make([]float32, directions.Cols)
	for w := range each {
		linalg.Axpy(1/float32(each), directions.Row(w), axis)
		linalg.Axpy(-1/float32(each), directions.Row(each+w), axis)
	}
	rows := seq.Spaced(seq.UpTo(pooled.Rows), sample)
	portraits := seq.Filter(rows, func(row int) bool {
		return linalg.Dot(linalg.Normalize(slices.Clone(pooled.Row(row))), axis) > lead
	})
	return 2*len(portraits) > len(rows), nil
}
