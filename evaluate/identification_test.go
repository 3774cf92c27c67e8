package evaluate_test

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"testing"

	"facefold"
	"facefold/encoder"
	"facefold/evaluate"
	"facefold/identify"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
)

// A photo of "far" is nearer to the cluster of "near" than to their own other photo.
func TestIdentificationCountsByHand(t *testing.T) {
	views := []matrix.View{{X: matrix.F32{Rows: 5, Cols: 1, Data: []float32{0, 1, -100, 100, 50}}}}
	people := []string{"near", "near", "far", "far", "single"}
	protocol := evaluate.IdentificationProtocol{Rules: []identify.Rule{identify.Nearest}, Enrolled: []int{1}, Repeats: 4}
	got := testkit.Must(evaluate.Identification(t.Context(), views, people, protocol))
	if want := (evaluate.IdentificationResult{Rule: identify.Nearest, Enrolled: 1, People: 2, Unseen: 0.5, All: 0.75}); len(got) != 1 || got[0] != want {
		t.Errorf("%+v, want %+v", got, want)
	}
	protocol.Enrolled = []int{2}
	if _, err := evaluate.Identification(t.Context(), views, people, protocol); err == nil || !strings.Contains(err.Error(), "enrol fewer") {
		t.Errorf("with no photo left to test: %v", err)
	}
}

func loadORL(t *testing.T, name string) (views []matrix.View, people []string) {
	options := facefold.Options{Photos: encoder.Settings{Encoder: name}}
	items := testkit.Must(facefold.Load(t.Context(), []string{testkit.Shared(t, "data/orl")}, options))
	for _, id := range items.IDs {
		people = append(people, path.Dir(id))
	}
	return items.Views, people
}

func measureNaming(t *testing.T, views []matrix.View, people []string, rule identify.Rule, strangers int, enrolled ...int) []evaluate.IdentificationResult {
	protocol := evaluate.IdentificationProtocol{Rules: []identify.Rule{rule}, Enrolled: enrolled, Strangers: strangers, Repeats: 20}
	return testkit.Must(evaluate.Identification(t.Context(), views, people, protocol))
}

func wantShare(t *testing.T, what string, share, least, most float64) {
	t.Helper()
	if t.Logf("%s: %.2f%%", what, 100*share); share < least || share > most {
		t.Errorf("%s is not between %v and %v", what, least, most)
	}
}

func TestEntropyRuleReachesThePublishedTable(t *testing.T) {
	testkit.Slow(t)
	views, people := loadORL(t, encoder.Pixels)
	published := []float64{0.705, 0.872, 0.952, 0.970, 0.975, 0.982}
	for i, r := range measureNaming(t, views, people, identify.Entropy, 0, 3, 4, 5, 6, 7, 8) {
		wantShare(t, fmt.Sprint("all 400, from ", r.Enrolled), r.All, published[i], 1)
	}
	wantNoFavour(t, views, people, identify.Entropy, 0.08)
}

func TestDefaultIdentificationOnORL(t *testing.T) {
	testkit.Slow(t)
	views, people := loadORL(t, encoder.SigLIP2)
	for i, r := range measureNaming(t, views, people, identify.Auto, 0, 1, 3, 5) {
		wantShare(t, fmt.Sprint("unseen, from ", r.Enrolled), r.Unseen, []float64{0.90, 0.98, 0.99}[i], 1)
	}
	open := measureNaming(t, views, people, identify.Auto, 20, 5)[0]
	wantShare(t, "strangers named", *open.StrangersNamed, 0, 0.02)
	wantShare(t, "members named rightly", open.Unseen, 0.80, 1)
	wantNoFavour(t, views, people, identify.Auto, 0.02)
	wantNoFavour(t, views, people, identify.Entropy, 0.08)
}

// wantNoFavour enrols half of ORL's people from two photos and half from six,
// and lets neither half fall behind 1-NN by more than margin.
func wantNoFavour(t *testing.T, views []matrix.View, people []string, rule identify.Rule, margin float64) {
	const splits = 20
	right := map[identify.Rule]*[2]float64{rule: {}, identify.Nearest: {}}
	for seed := range uint64(splits) {
		random, half := testkit.Random(seed), map[string]int{}
		var rows []int
		var names []string
		for place, person := range random.Perm(40) {
			half[people[10*person]] = place % 2
			for _, photo := range random.Perm(10)[:2+4*(place%2)] {
				rows, names = append(rows, 10*person+photo), append(names, people[10*person])
			}
		}
		var enrolled []matrix.View
		for _, view := range views {
			enrolled = append(enrolled, view.Gather(rows))
		}
		for rule, shares := range right {
			for row, name := range testkit.Must(identify.BestMatches(t.Context(), rule, enrolled, names, views)) {
				if h := half[people[row]]; name == people[row] && !slices.Contains(rows, row) {
					shares[h] += 1 / float64(splits*20*(8-4*h))
				}
			}
		}
	}
	for h, nearest := range right[identify.Nearest] {
		wantShare(t, fmt.Sprintf("%s from %d photos (1-NN %.2f%%)", rule, 2+4*h, 100*nearest), right[rule][h], nearest-margin, math.Inf(1))
	}
}

func TestTheRecogniserOnORLAndAcrossALifetime(t *testing.T) {
	features := testkit.Must(facefold.Load(t.Context(), []string{testkit.Shared(t, "data/fgnet-sface.npz")}, facefold.Options{}))
	lifetime := measureNaming(t, features.Views, seq.Map(features.IDs, path.Dir), identify.Auto, 20, 3)[0]
	wantShare(t, "FG-NET, named rightly", lifetime.Unseen, 0.70, 1)
	wantShare(t, "FG-NET, strangers named", *lifetime.StrangersNamed, 0, 0.015)

	testkit.Slow(t)
	t.Setenv("FACEFOLD_MODELS", testkit.Shared(t, "models"))
	views, people := loadORL(t, encoder.SFace)
	for _, strangers := range []int{20, 35} {
		open := measureNaming(t, views, people, identify.Auto, strangers, 1)[0]
		wantShare(t, "ORL from one photo, named rightly", open.Unseen, 0.99, 1)
		wantShare(t, "ORL, strangers named", *open.StrangersNamed, 0, 0.01)
	}
}
