package encoder

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/cache"
	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/photo"
	"facefold/table"
)

// withRealWeights gives the test an empty cache, but for the weights of the usual one.
func withRealWeights(t *testing.T) {
	testkit.Slow(t)
	kept := testkit.Must(cache.Weights.Path())
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	if err := os.MkdirAll(kept, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(kept, testkit.Must(cache.Weights.Path())); err != nil {
		t.Fatal(err)
	}
}

func cosine(x, y []float32) float64 {
	return float64(linalg.Dot(x, y)) / math.Sqrt(float64(linalg.Dot(x, x)*linalg.Dot(y, y)))
}

// portraits returns the photos of SCUT-FBP5500 and their ratings, in the order of the reference views.
func portraits(t *testing.T) (files []photo.File, ratings []float64) {
	labels := testkit.Shared(t, "data/scut-fbp5500/All_labels.txt")
	for line := range strings.Lines(string(testkit.Must(os.ReadFile(labels)))) {
		fields := strings.Fields(line)
		files = append(files, photo.File{ID: fields[0], Path: filepath.Join(filepath.Dir(labels), "Images", fields[0])})
		ratings = append(ratings, testkit.Must(strconv.ParseFloat(fields[1], 64)))
	}
	return files, ratings
}

func referenceView(t *testing.T, name string) matrix.F32 {
	path := testkit.Shared(t, "data/scut-fbp5500/siglip2/"+name+".npy")
	return testkit.Must(table.ReadFeatures(t.Context(), path, table.FeatureOptions{})).Views[0].X
}

func TestViewsMatchTheReferenceImplementation(t *testing.T) {
	withRealWeights(t)
	files, _ := portraits(t)
	for settings, least := range map[Settings]float64{
		{Precision: Exact}: 0.9999,
		{Precision: High}:  0.997,
		{Precision: Auto}:  0.994,
		{Precision: Fast}:  0.97,

		{Precision: Exact, Revision: 1}: 0.9999,
		{Precision: Auto, Revision: 1}:  0.997,
		{Precision: Fast, Revision: 1}:  0.9,
		{Precision: Exact, Revision: 2}: 0.9999,
		{Precision: Auto, Revision: 2}:  0.997,
		{Precision: Fast, Revision: 2}:  0.9,
	} {
		matchReference(t, testkit.Must(Open(settings, Options{})), files[:5], least)
	}
}

func matchReference(t *testing.T, e *Embedder, files []photo.File, least float64) {
	items := resultsOf(t, e, files)
	for v, name := range e.ViewNames()[:4] {
		want := referenceView(t, name)
		for i, item := range items {
			if got := cosine(item.Views[v].Data, want.Row(i)); !(got >= least) {
				t.Errorf("%s, %s of %s: cosine %.5f", e.Encoders[0].Recipe(), name, files[i].ID, got)
			}
		}
	}
}

func TestTextsMatchTheReferenceImplementation(t *testing.T) {
	withRealWeights(t)
	var golden []struct {
		Text      string
		Embedding []float32 `json:"unit_embedding"`
	}
	testkit.Golden(t, "siglip2_text.json", &golden)
	tower, texts := registered(SigLIP2).words, []string{golden[0].Text, golden[1].Text}
	for i, got := range testkit.Must(tower.embedTexts(t.Context(), texts, Options{}.OrSilent())) {
		testkit.Close(t, golden[i].Text, got, golden[i].Embedding, 1e-4)
	}
	if _, err := DescribeAxis(t.Context(), SigLIP2, strings.Repeat("very ", 70), "not", Options{}); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Errorf("70 words gave %v", err)
	}
}

func TestDescriptionAloneRanksPortraits(t *testing.T) {
	withRealWeights(t)
	_, ratings := portraits(t)
	axis, pooled := testkit.Must(DescribeAxis(t.Context(), SigLIP2, "attractive", "unattractive", Options{})), referenceView(t, "pooled")
	scores := make([]float64, pooled.Rows)
	for i := range scores {
		scores[i] = cosine(pooled.Row(i), axis)
	}
	if pc := stat.Correlation(scores, ratings, nil); !(pc >= 0.76) {
		t.Errorf("PC %.3f", pc)
	}

	if err := os.Remove(testkit.Must(cache.Weights.Path())); err != nil { // the link only
		t.Fatal(err)
	}
	t.Setenv("HF_HUB_OFFLINE", "1")
	testkit.Close(t, "cached axis", testkit.Must(DescribeAxis(t.Context(), SigLIP2, " Attractive", "UNATTRACTIVE", Options{})), axis, 0)
}

func TestDescriptionNeedsTwoEnds(t *testing.T) {
	for _, ends := range [][2]string{{"old", " Old "}, {"", "old"}, {"a b", "a▁b"}} {
		if _, err := DescribeAxis(t.Context(), SigLIP2, ends[0], ends[1], Options{}); err == nil {
			t.Errorf("%q was accepted", ends)
		}
	}
}
