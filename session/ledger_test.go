package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"facefold"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/ratings"
	"facefold/table"
)

func TestRatingsFollowTheirPhotos(t *testing.T) {
	photos, _ := testkit.Photos(t, 5)
	path, at := filepath.Join(t.TempDir(), "ratings.csv"), func(name string) string { return filepath.Join(photos, name) }
	s := open(t, photos, path, "", "")
	for i, id := range []string{"face000.jpg", "face001.jpg", "face002.jpg", "face003.jpg"} {
		testkit.Must(0, s.save(id, 1+i))
	}
	before := testkit.Must(os.ReadFile(path))

	tagged := testkit.Must(os.ReadFile(at("face000.jpg")))
	testkit.Must(0, os.WriteFile(at("face000.jpg"), slices.Concat(tagged[:2], []byte("\xff\xfe\x00\x06note"), tagged[2:]), 0o666))
	testkit.Must(0, os.Mkdir(at("best"), 0o777))
	for _, move := range [][2]string{{"face001.jpg", "best/ann.jpg"}, {"face002.jpg", "face001.jpg"}, {"face004.jpg", "face003.jpg"}} {
		testkit.Must(0, os.Rename(at(move[0]), at(move[1])))
	}
	s = open(t, photos, path, "", "")
	if want := (map[subject][]string{single("face000.jpg"): {"1"}, single("best/ann.jpg"): {"2"}, single("face001.jpg"): {"3"}}); !reflect.DeepEqual(s.ledger.own, want) {
		t.Errorf("resumed with %v from\n%s", s.ledger.own, before)
	}
	testkit.Must(0, s.save("face003.jpg", 5))
	if after := testkit.Must(os.ReadFile(path)); !bytes.HasPrefix(after, before) {
		t.Errorf("the replaced photo's row did not stay:\n%s", after)
	}
	file := testkit.Must(ratings.Open(table.File(path), ratings.Layout{}))
	read := testkit.Must(file.Read(library.Unembedded(s.Files).Matcher()))
	if len(read.Unmatched) != 1 || !strings.Contains(read.Unmatched[0], "another picture") {
		t.Errorf("reported %q", read.Unmatched)
	}
}

func TestNewRowsAreSpelledLikeTheOld(t *testing.T) {
	photos, _ := testkit.Photos(t, 2)
	folder := filepath.Base(photos)
	path := testkit.File(t, "ratings.csv", "other/face000.jpg,1\n"+folder+"/face001.jpg,2\n")
	testkit.Must(0, open(t, photos, path, "", "").save("face000.jpg", 3))
	want := "other/face000.jpg,1\n" + folder + "/face001.jpg,2\n" + folder + "/face000.jpg,3\n"
	if got := string(testkit.Must(os.ReadFile(path))); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAPairFollowsItsPhotos(t *testing.T) {
	photos, _ := testkit.Photos(t, 3)
	path := filepath.Join(t.TempDir(), "pairs.csv")
	openPairs := func() *Session {
		lib := testkit.Must(library.Open(t.Context(), []string{photos}, library.Options{}))
		return testkit.Must(Open(lib, facefold.LearnRequest{Ratings: []string{path}}, Question{Pairs: true}))
	}
	s := openPairs()
	testkit.Must(s.Answer(Card{s.byID["face000.jpg"], s.byID["face001.jpg"]}, ratings.RightWins))
	testkit.Must(0, os.Rename(filepath.Join(photos, "face001.jpg"), filepath.Join(photos, "best.jpg")))

	s = openPairs()
	read := testkit.Must(testkit.Must(ratings.Open(table.File(path), ratings.Layout{})).Read(s.ledger.matcher))
	status := s.Status("")
	if status.Given != 1 || status.Lost != 0 || fmt.Sprint(read.Comparisons) != "[[best.jpg face000.jpg]]" {
		t.Errorf("%+v, and the file gives %+v", status, read)
	}
}

func TestARunThatEndsWithoutItsAnswersSaysSo(t *testing.T) {
	const before = "id,rating\np000,1\n"
	d := newDesk(t, 3, before)
	testkit.Must(0, d.give(d.deal("a", 1)[0], 2))
	testkit.Must(0, os.WriteFile(d.Path, []byte(before), 0o666))
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if err := d.Run(ctx); !errors.Is(err, ErrUnsaved) || deskOn(t, d.Path, 3, onScale).Status("").Lost != 1 {
		t.Errorf("it ended with %v", err)
	}
}
