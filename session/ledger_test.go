package session

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"facefold/internal/testkit"
	"facefold/library"
	"facefold/table"
)

func TestRatingsFollowTheirPhotos(t *testing.T) {
	photos, _ := testkit.Photos(t, 5)
	ratings, at := filepath.Join(t.TempDir(), "ratings.csv"), func(name string) string { return filepath.Join(photos, name) }
	s := open(t, photos, ratings, "", "")
	for i, id := range []string{"face000.jpg", "face001.jpg", "face002.jpg", "face003.jpg"} {
		testkit.Must(0, s.save(id, 1+i))
	}
	before := testkit.Must(os.ReadFile(ratings))

	tagged := testkit.Must(os.ReadFile(at("face000.jpg")))
	testkit.Must(0, os.WriteFile(at("face000.jpg"), slices.Concat(tagged[:2], []byte("\xff\xfe\x00\x06note"), tagged[2:]), 0o666))
	testkit.Must(0, os.Mkdir(at("best"), 0o777))
	for _, move := range [][2]string{{"face001.jpg", "best/ann.jpg"}, {"face002.jpg", "face001.jpg"}, {"face004.jpg", "face003.jpg"}} {
		testkit.Must(0, os.Rename(at(move[0]), at(move[1])))
	}
	s = open(t, photos, ratings, "", "")
	if want := (map[subject][]string{single("face000.jpg"): {"1"}, single("best/ann.jpg"): {"2"}, single("face001.jpg"): {"3"}}); !reflect.DeepEqual(s.ledger.own, want) {
		t.Errorf("resumed with %v from\n%s", s.ledger.own, before)
	}
	testkit.Must(0, s.save("face003.jpg", 5))
	if after := testkit.Must(os.ReadFile(ratings)); !bytes.HasPrefix(after, before) {
		t.Errorf("the replaced photo's row did not stay:\n%s", after)
	}
	file := testkit.Must(table.OpenRatings(ratings, table.RatingOptions{}))
	read := testkit.Must(file.Read(library.Unembedded(s.Files).Matcher()))
	if len(read.Unmatched) != 1 || !strings.Contains(read.Unmatched[0], "another picture") {
		t.Errorf("reported %q", read.Unmatched)
	}
}

func TestNewRowsAreSpelledLikeTheOld(t *testing.T) {
	photos, _ := testkit.Photos(t, 2)
	folder := filepath.Base(photos)
	ratings := testkit.File(t, "ratings.csv", "other/face000.jpg,1\n"+folder+"/face001.jpg,2\n")
	testkit.Must(0, open(t, photos, ratings, "", "").save("face000.jpg", 3))
	if got, want := string(testkit.Must(os.ReadFile(ratings))), "other/face000.jpg,1\n"+folder+"/face001.jpg,2\n"+folder+"/face000.jpg,3\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestALookInTheMiddleOfASaveChangesNothing(t *testing.T) {
	photos, _ := testkit.Photos(t, 4)
	for cut := range 4 {
		ratings := filepath.Join(t.TempDir(), "ratings.csv")
		s := open(t, photos, ratings, "", "")
		testkit.Must(0, s.save("face000.jpg", 1))
		testkit.Must(0, s.save("face001.jpg", 2))
		edited := strings.Replace(string(testkit.Must(os.ReadFile(ratings))), ",1,", ",5,", 1)
		testkit.Must(0, s.ledger.apply(change{subject: single("face001.jpg"), from: "2", to: "4"}, change{subject: single("face002.jpg"), to: "3"}))
		for _, content := range []string{strings.Join(strings.SplitAfter(edited, "\n")[:cut], ""), edited} {
			testkit.Must(0, os.WriteFile(ratings, []byte(content), 0o666))
			s.ledger.look()
		}
		lost := s.ledger.lost
		slices.SortFunc(lost, func(a, b change) int { return strings.Compare(a.subject[0], b.subject[0]) })
		if want := []change{{subject: single("face001.jpg"), from: "2", to: "4"}, {subject: single("face002.jpg"), to: "3"}}; !reflect.DeepEqual(lost, want) {
			t.Errorf("after a look at %d lines, %v is lost", cut, lost)
		}
	}
}
