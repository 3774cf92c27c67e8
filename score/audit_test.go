package score

import (
	"slices"
	"testing"

	"facefold/internal/seq"
)

func TestADoubtfulLabelIsASuspectOnlyAmongManyThatAreWrong(t *testing.T) {
	doubtful := []float64{0.2, 0.3, 0.6}
	for wrong, want := range map[int][]bool{2: {false, false, true}, 100: {false, true, true}} {
		doubts := slices.Concat(doubtful, slices.Repeat([]float64{0.99}, wrong))
		findings := make([]Finding, len(doubts))
		markSuspectLabels(findings, doubts)
		got := seq.Map(findings[:len(doubtful)], func(f Finding) bool { return f.Suspect })
		if !slices.Equal(got, want) {
			t.Errorf("beside %d wrong labels, the suspects are %v, want %v", wrong, got, want)
		}
	}
}
