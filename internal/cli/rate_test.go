package cli

import (
	"bytes"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold"
	"facefold/encoder"
	"facefold/internal/drawn"
	"facefold/internal/testkit"
	"facefold/internal/web"
	"facefold/score"
)

// The page itself is tested in a browser, in the package tests.

func setUpRating(t *testing.T, photos, ratings, rater, crop string) web.Setup {
	in := &inputFlags{}
	in.Photos = encoder.Settings{Encoder: encoder.Pixels, Crop: crop}
	f := &rateFlags{scoringFlags: scoringFlags{in: in, ratings: ratings, rater: rater, scale: scaleValue{1, 5}, settings: score.Settings{Method: score.Auto}}}
	return testkit.Must((&app{console: newConsole(io.Discard, io.Discard)}).rateSetup(t.Context(), photos, f))
}

func embedFirst(t *testing.T, setup web.Setup, count int) *facefold.Collection {
	var batches []*facefold.Collection
	for batch, err := range setup.Embed(t.Context(), setup.Files[:count]) {
		batches = append(batches, testkit.Must(batch, err))
	}
	return facefold.Merge(batches...)
}

func TestRateLearnsFromTheFirstRatingOnWhileEmbedding(t *testing.T) {
	photos, _ := drawnPhotos(t, 24)
	for name, start := range map[string]string{"no file": "", "a list of names": "id\nface000.jpg\n"} {
		ratings := filepath.Join(t.TempDir(), "ratings.csv")
		if start != "" {
			ratings = tempFile(t, "ratings.csv", start)
		}
		setup := setUpRating(t, photos, ratings, "ann", "")
		pool, rated := embedFirst(t, setup, 16), map[string]bool{}
		var lesson *web.Lesson
		for turn := range 12 {
			lesson = testkit.Must(setup.Learn(t.Context(), pool, rated))
			if len(lesson.Next) != 16-turn || rated[lesson.Next[0]] {
				t.Fatalf("%s: after %d ratings it suggests %q", name, turn, lesson.Next)
			}
			rated[lesson.Next[0]] = true
			testkit.Must(0, setup.Save(lesson.Next[0], []float64{float64(1 + turn/2%5)}))
		}
		var download bytes.Buffer
		testkit.Must(0, lesson.WriteTable(&download))
		if len(lesson.Estimates) != 16 || math.IsNaN(lesson.Estimates[0].Low) || strings.Count(download.String(), "not embedded yet") != 8 {
			t.Errorf("%s: the table is\n%s", name, &download)
		}
	}
}

func TestRatersShareAFile(t *testing.T) {
	photos, faces := drawnPhotos(t, 16)
	ratings := tempFile(t, "ratings.csv", string(drawn.Ratings(faces[:10])))
	ann, bob := setUpRating(t, photos, ratings, "Ann", ""), setUpRating(t, photos, ratings, "bob", "")
	pool := embedFirst(t, ann, 16)
	for turn, face := range faces[:6] {
		for i, setup := range []web.Setup{ann, bob} {
			if lesson := testkit.Must(setup.Learn(t.Context(), pool, nil)); lesson.Estimates == nil {
				t.Errorf("after %d ratings of their own, the others' gave no scores", turn)
			}
			testkit.Must(0, setup.Save(face.Name, []float64{float64(1 + (turn+i)%5)}))
		}
	}
	if given := setUpRating(t, photos, ratings, "ann", "").Given; len(given) != 6 || given[faces[2].Name][0] != 3 {
		t.Errorf("Ann resumes with %v from\n%s", given, testkit.Must(os.ReadFile(ratings)))
	}
}

func TestTheFacesOfAGroupPhotoAreRatedOneByOne(t *testing.T) {
	photos, _ := drawnPhotos(t, 2)
	ratings := filepath.Join(t.TempDir(), "ratings.csv")
	for i, id := range []string{"face001.jpg#2", "face001.jpg#1", "face000.jpg"} {
		setup := setUpRating(t, photos, ratings, "", encoder.CropFace)
		if len(setup.Given) != i {
			t.Fatalf("run %d resumes with %v", i, setup.Given)
		}
		testkit.Must(0, setup.Save(id, []float64{2}))
	}
}

func TestRateRefusesWhatWouldSpoilTheRatings(t *testing.T) {
	photos, _ := drawnPhotos(t, 2)
	run(t, "rate", photos, "--ratings", tempFile(t, "r.csv", "id,rating\nface000.jpg,8\n")).want(t, statusFailed, "--scale")
	run(t, "rate", photos, "--ratings", tempFile(t, "r.csv", "id,rating\nother.jpg,2\n")).want(t, statusFailed, "no name matches")
	run(t, "rate", photos, "--ratings", filepath.Join(photos, "absent", "r.csv")).want(t, statusFailed, "does not exist")
	run(t, "rate", tempFile(t, "x.csv", "a\n1\n"), "--ratings", "r.csv").want(t, statusFailed, "photos are needed")
	run(t, "rate", photos, "--ratings", "r.csv", "--step", "3").want(t, statusUsage, "equal parts")
}
