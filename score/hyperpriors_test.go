package score_test

import (
	"math"
	"slices"
	"testing"

	"facefold/internal/testkit"
	"facefold/score"
	"facefold/score/hyperprior"
)

func TestTheHyperpriorsOfTheWordsAreHeeded(t *testing.T) {
	random := testkit.Random(1)
	x, _, y := embeddings(random, 200, 40, 0.2)
	believed := hyperprior.General()
	believed.Rate, believed.Noise = hyperprior.LogT{Location: 0.01}, hyperprior.LogT{Location: 3}
	var settings score.Settings
	for direction := range slices.Chunk(testkit.Normal[float32](random, 30, x.Cols).Data, x.Cols) {
		settings.Words = append(settings.Words, score.Axis{Direction: direction, Hyperpriors: &believed})
	}
	settings.Without = []score.Refinement{score.PlainGraph}
	hasFixedNoise := func() bool {
		noise := fitFirst(t, x, y[:50], settings).Summary().Parameters.Noise
		return math.Abs(*noise-0.01*3) < 1e-6
	}
	if !hasFixedNoise() {
		t.Error("the noise left a hyperprior that has no scale")
	}
	settings.Without = append(settings.Without, score.WordPrior)
	if hasFixedNoise() {
		t.Error("the hyperpriors hold without their words")
	}
	believed.Rate.Location = math.NaN()
	if settings.Check() == nil {
		t.Error("a NaN was accepted")
	}
}
