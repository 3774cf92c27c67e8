package session

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"facefold"
	"facefold/encoder"
	"facefold/internal/drawn"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/photo"
)

func open(t *testing.T, photos, ratings, rater, crop string) *Session {
	options := library.Options{Photos: encoder.Settings{Encoder: encoder.Pixels, Crop: crop}}
	lib := testkit.Must(library.Open(t.Context(), []string{photos}, options))
	return testkit.Must(Open(lib, facefold.LearnRequest{Ratings: []string{ratings}, Rater: rater}, onScale))
}

func embedFirst(t *testing.T, s *Session, count int) *library.Collection {
	files := slices.SortedFunc(slices.Values(s.Files), func(a, b photo.File) int { return strings.Compare(a.ID, b.ID) })
	return testkit.Must(s.source.(librarySource).Only(files[:count]).Features(t.Context()))
}

func TestLearnsFromTheFirstRatingOnWhileEmbedding(t *testing.T) {
	testkit.Slow(t)
	photos, _ := testkit.Photos(t, 24)
	for name, start := range map[string]string{"no file": "", "a list of names": "id\nface000.jpg\n"} {
		ratings := filepath.Join(t.TempDir(), "ratings.csv")
		if start != "" {
			ratings = testkit.File(t, "ratings.csv", start)
		}
		s := open(t, photos, ratings, "ann", "")
		pool, rated := embedFirst(t, s, 16), map[string]bool{}
		var ranking *Ranking
		for turn := range 12 {
			ranking = testkit.Must(s.fit(t.Context(), s.lesson(pool)))
			if len(ranking.next) != 16-turn || rated[ranking.next[0][0]] {
				t.Fatalf("%s: after %d ratings it suggests %q", name, turn, ranking.next)
			}
			rated[ranking.next[0][0]] = true
			testkit.Must(0, s.save(ranking.next[0][0], 1+turn/2%5))
		}
		var download bytes.Buffer
		testkit.Must(0, ranking.Scores.Table().WriteCSV(&download))
		if math.IsNaN(ranking.Scores.Columns[0].Estimates[0].Low) ||
			strings.Count(download.String(), "not embedded yet") != 8 {
			t.Errorf("%s: the table is\n%s", name, &download)
		}
	}
}

func TestRatersShareAFile(t *testing.T) {
	testkit.Slow(t)
	photos, faces := testkit.Photos(t, 16)
	ratings := testkit.File(t, "ratings.csv", string(drawn.Ratings(faces[:10])))
	ann, bob := open(t, photos, ratings, "Ann", ""), open(t, photos, ratings, "bob", "")
	pool := embedFirst(t, ann, 16)
	for turn, face := range faces[:6] {
		for i, s := range []*Session{ann, bob} {
			if testkit.Must(s.fit(t.Context(), s.lesson(pool))).Scores == nil {
				t.Errorf("after %d ratings of their own, the others' gave no scores", turn)
			}
			testkit.Must(0, s.save(face.Name, 1+(turn+i)%5))
		}
	}
	if given := open(t, photos, ratings, "ann", "").ledger.own; len(given) != 6 || given[single(faces[2].Name)][0] != "3" {
		t.Errorf("Ann resumes with %v from\n%s", given, testkit.Must(os.ReadFile(ratings)))
	}
}

func TestTheFacesOfAGroupPhotoAreRatedOneByOne(t *testing.T) {
	photos, _ := testkit.Photos(t, 2)
	ratings := filepath.Join(t.TempDir(), "ratings.csv")
	for i, id := range []string{"face001.jpg#2", "face001.jpg#1", "face000.jpg"} {
		s := open(t, photos, ratings, "", encoder.CropFace)
		if len(s.ledger.own) != i {
			t.Fatalf("run %d resumes with %v", i, s.ledger.own)
		}
		testkit.Must(0, s.save(id, 2))
	}
}

func (s *Session) save(id string, value int) error {
	return s.ledger.apply(edit{about: single(id), to: []string{fmt.Sprint(value)}})
}

func TestASecondRaterSavesBesideFacesThatItHasNotSeen(t *testing.T) {
	photos, _ := testkit.Photos(t, 2)
	ratings := filepath.Join(t.TempDir(), "ratings.csv")
	ann, bob := open(t, photos, ratings, "ann", encoder.CropFace), open(t, photos, ratings, "bob", encoder.CropFace)
	testkit.Must(0, errors.Join(ann.save("face001.jpg#2", 1), bob.save("face000.jpg#3", 2)))
	if saved := testkit.Must(os.ReadFile(ratings)); strings.Count(string(saved), ".jpg#") != 2 {
		t.Errorf("the file holds\n%s", saved)
	}
}
