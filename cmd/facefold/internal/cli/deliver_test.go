package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

// inAlbum makes three photos. The first has a raw twin and a sidecar.
func inAlbum(t *testing.T) {
	inFolder(t, map[string]string{
		"photos/a.jpg": "A", "photos/a.dng": "raw", "photos/a.jpg.xmp": "stars", "photos/b.jpg": "B", "photos/c.jpg": "C",
	})
}

// choose runs select so that it picks the named photos, such as "a b".
func choose(t *testing.T, names, flags string) outcome {
	t.Helper()
	scores := "id,score\n"
	for name := range strings.FieldsSeq(names) {
		scores += name + ".jpg,1\n"
	}
	write("scores.csv", scores)
	return line(t, "select --scores scores.csv --top 99 --keep-duplicates "+flags)
}

func wantFiles(t *testing.T, folder, want string) {
	t.Helper()
	var got []string
	files := shownIn(folder)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		got = append(got, name+"="+files[name])
	}
	wantList(t, got, want)
}

func move(from, to string) { testkit.Must(0, os.Rename(from, to)) }

func remove(path string) { testkit.Must(0, os.RemoveAll(path)) }

func symlink(t *testing.T, target, name string) {
	err := os.Symlink(filepath.FromSlash(target), name)
	if _, unread := os.Readlink(name); err != nil || unread != nil {
		t.Skip("this system makes no symbolic links")
	}
}

func TestEarlierPicksStopARerun(t *testing.T) {
	for _, to := range []string{"photos --copy-to best", "photos --link-to best"} {
		inAlbum(t)
		choose(t, "a b", to).want(t, statusDone, "Put 4 files")
		before := filesIn("best")
		choose(t, "b c", to).want(t, statusFailed, `"a.jpg"`, "--add", "--replace")
		if !maps.Equal(filesIn("best"), before) {
			t.Fatalf("a run that stopped left %q", filesIn("best"))
		}
		choose(t, "b c", to+" --add").want(t, statusDone, "Put 1 file")
		wantFiles(t, "best", "a.dng=raw a.jpg=A a.jpg.xmp=stars b.jpg=B c.jpg=C")
		choose(t, "c", to+" --replace").want(t, statusDone, "Took back 4 files")
		wantFiles(t, "best", "c.jpg=C")
		choose(t, "a b c", to).want(t, statusDone, "Put 4 files")
		wantFiles(t, "photos", "a.dng=raw a.jpg=A a.jpg.xmp=stars b.jpg=B c.jpg=C")
	}
	choose(t, "a", "photos --replace").want(t, statusUsage, "--replace goes with --copy-to")
	choose(t, "a", "photos --copy-to best --add --replace").want(t, statusUsage, "--add does not go with --replace")
}

func TestRenumberedPeopleAreNotMixed(t *testing.T) {
	inAlbum(t)
	const command = "select photos --scores people.csv --keep-duplicates --copy-to people"
	write("people.csv", "id,person,confidence\nb.jpg,one,1\nc.jpg,three,1\n")
	line(t, command).want(t, statusDone)
	write("people.csv", "id,person,confidence\nb.jpg,two,1\nc.jpg,one,1\n")
	line(t, command).want(t, statusFailed, "2 photos")
	line(t, command+" --replace").want(t, statusDone)
	wantFiles(t, "people", "one/c.jpg=C two/b.jpg=B")
	if _, err := os.Stat("people/three"); err == nil {
		t.Error("an empty folder is left")
	}
}

func TestReplaceTakesBackNothingThatWouldBeMissed(t *testing.T) {
	for reason, change := range map[string]func(){
		"a.jpg was edited":          func() { write("best/a.jpg", "X") },
		"a.jpg.xmp was edited":      func() { write("best/a.jpg.xmp", "five stars") },
		"a.xmp was added":           func() { write("best/a.xmp", "five stars") },
		"original of a.jpg is gone": func() { remove("photos/a.jpg") },
		"original of a.dng is gone": func() { write("photos/a.dng", "RAW") },
		"original of a.jpg.xmp":     func() { remove("photos/a.jpg.xmp") },
		"or has changed":            func() { write("photos/a.jpg", "X") },
	} {
		inAlbum(t)
		choose(t, "a", "photos --copy-to best").want(t, statusDone)
		change()
		want := shownIn("best")
		want["b.jpg"] = "B"
		choose(t, "b", "photos --copy-to best").want(t, statusFailed, "--replace")
		choose(t, "b", "photos --copy-to best --replace").want(t, statusDone, reason)
		choose(t, "b", "photos --copy-to best").want(t, statusDone) // the person has been told
		if got := shownIn("best"); !maps.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", reason, got, want)
		}
	}
}

func TestACopyThatTheInputLinksToIsItsOnlyOriginal(t *testing.T) {
	inAlbum(t)
	choose(t, "b", "photos --copy-to best").want(t, statusDone)
	remove("photos/b.jpg")
	symlink(t, "../best/b.jpg", "photos/b.jpg")
	choose(t, "c", "photos --copy-to best --replace").want(t, statusDone, "original of b.jpg")
	wantFiles(t, "best", "b.jpg=B c.jpg=C")
}

func TestAStaleSidecarIsRenewedUnlessItWasEdited(t *testing.T) {
	inAlbum(t)
	write("photos/b.jpg.xmp", "1")
	choose(t, "a b", "photos --copy-to best").want(t, statusDone)
	write("photos/a.jpg.xmp", "later")
	write("photos/b.jpg.xmp", "2")
	write("photos/a.dng", "RAW")
	write("best/b.jpg.xmp", "mine")
	choose(t, "a b", "photos --copy-to best").want(t, statusDone, "1 sidecar", "b.jpg.xmp: it was edited", "a.dng: its")
	wantFiles(t, "best", "a.dng=raw a.jpg=A a.jpg.xmp=later b.jpg=B b.jpg.xmp=mine")

	// New stars on the original do not keep an earlier pick in the folder.
	write("photos/a.dng", "raw")
	write("photos/a.jpg.xmp", "later still")
	choose(t, "b", "photos --copy-to best --replace").want(t, statusDone, "Took back 3 files")
}

func TestWhatAPersonEditedOrDeletedInTheFolderStands(t *testing.T) {
	inAlbum(t)
	choose(t, "a b c", "photos --copy-to best").want(t, statusDone)
	write("best/b.jpg", "cropped")
	remove("best/c.jpg")
	remove("best/a.dng")
	for _, flag := range []string{"", "--add", "--replace"} {
		choose(t, "a b c", "photos --copy-to best "+flag).want(t, statusDone, "Did not put back 2 files", "Put 0 files")
		wantFiles(t, "best", "a.jpg=A a.jpg.xmp=stars b.jpg=cropped")
	}
	for name := range shownIn("best") {
		remove("best/" + name)
	}
	choose(t, "b c", "photos --copy-to best").want(t, statusDone)
	wantFiles(t, "best", "b.jpg=B c.jpg=C")
}

func TestTheRecordFollowsMovesAndRenames(t *testing.T) {
	inAlbum(t)
	choose(t, "a b", "photos --copy-to best").want(t, statusDone)
	testkit.Must(0, os.Mkdir("far", 0o777))
	move("best", "far/away")
	move("photos", "album")
	move("album/b.jpg", "album/beach.jpg")
	write("album/beach.xmp", "new")
	choose(t, "beach c", "album --copy-to far/away --replace").want(t, statusDone, "Took back 3 files")
	wantFiles(t, "far/away", "b.jpg=B b.xmp=new c.jpg=C")

	// The originals of another input are still known.
	testkit.Must(0, os.Mkdir("june", 0o777))
	write("june/c.jpg", "June")
	choose(t, "c", "june --copy-to far/away --replace").want(t, statusDone)
	wantFiles(t, "far/away", "c.jpg=June")
}

func TestAFolderWithoutARecordLosesNothing(t *testing.T) {
	inAlbum(t)
	testkit.Must(0, os.CopyFS("best", os.DirFS("photos")))
	remove("best/c.jpg")
	write("best/mine.jpg", "M")
	choose(t, "a c", "photos --copy-to best").want(t, statusFailed, `this selection ("b.jpg")`, "no record")
	choose(t, "a c", "photos --copy-to best --add").want(t, statusDone, "Put 1 file in best; it had 3")
	choose(t, "b", "photos --copy-to best --replace").want(t, statusDone, "Took back 1 file", "a.jpg: there is no record")
	wantFiles(t, "best", "a.dng=raw a.jpg=A a.jpg.xmp=stars b.jpg=B mine.jpg=M")

	write("best/.facefold-selection", "facefold selection 1\nnonsense")
	choose(t, "c", "photos --copy-to best --replace").want(t, statusFailed, "damaged")
}

func TestNoLinkLetsPicksIntoTheInput(t *testing.T) {
	for _, link := range [][2]string{
		{"photos/inner", "best"}, {"photos/new", "best"}, {"../photos", "best/one"}, {"../photos/inner", "best/one"},
		{"../best", "photos/inner/../linked"}, {"../../best/one", "photos/inner/linked"},
	} {
		inAlbum(t)
		testkit.Must(0, os.Mkdir("photos/inner", 0o777))
		testkit.Must(0, os.MkdirAll(filepath.Dir(link[1]), 0o777))
		symlink(t, link[0], link[1])
		write("people.csv", "id,person,confidence\nb.jpg,one,1\n")
		got := line(t, "select photos --scores people.csv --keep-duplicates --copy-to best")
		if got.status == statusDone || !strings.Contains(got.stderr, "lies in photos") {
			t.Errorf("with a link from %s to %s: %s", link[1], link[0], got.stderr)
		}
	}
}

func TestCompanionsStayWithAPhotoThatGetsANumber(t *testing.T) {
	const pixel = "PXL_20240101_120000000"
	names := []string{
		"v@.jpg", "v@_01.jpg.xmp", "v@.MOV", "v@.MOV.xmp", "v@.jpg.supplemental-metadata.json",
		"t@(1).jpg", "t@.jpg(1).json", pixel + "@.RAW-01.COVER.jpg", pixel + "@.RAW-02.ORIGINAL.dng",
	}
	files, want, picks := map[string]string{}, map[string]string{}, ""
	for folder, number := range map[string]string{"1": "", "2": "-2"} {
		for _, name := range names {
			files["photos/"+folder+"/"+strings.ReplaceAll(name, "@", "")] = folder + name
			want[strings.ReplaceAll(name, "@", number)] = folder + name
		}
		picks += fmt.Sprintf("%s/v %[1]s/t(1) %[1]s/%s.RAW-01.COVER ", folder, pixel)
	}
	inFolder(t, files)
	for _, said := range []string{"Put 18 files", "Put 0 files"} {
		choose(t, picks, "photos --copy-to best").want(t, statusDone, said)
		if got := shownIn("best"); !maps.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestASharedCompanionGoesWithTheLastOfItsPhotos(t *testing.T) {
	inFolder(t, map[string]string{
		"photos/a.jpg": "A", "photos/a-edited.jpg": "E", "photos/a.jpg.json": "date", "photos/b.jpg": "B",
	})
	choose(t, "a a-edited", "photos --copy-to best").want(t, statusDone, "Put 3 files")
	write("photos/a.jpg.json", "place")
	choose(t, "a", "photos --copy-to best --add").want(t, statusDone)
	choose(t, "a", "photos --copy-to best --replace").want(t, statusDone)
	wantFiles(t, "best", "a.jpg=A a.jpg.json=place")
	choose(t, "b", "photos --copy-to best --replace").want(t, statusDone)
	wantFiles(t, "best", "b.jpg=B")
}
