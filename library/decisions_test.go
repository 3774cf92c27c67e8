package library

import (
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/atomicfile"
	"facefold/internal/testkit"
	"facefold/library/project"
	"facefold/photo"
)

func columnOf(t *testing.T, name string, paths ...string) string {
	return fmt.Sprint(testkit.Must(open(t, Options{}, paths...).Column(t.Context(), name)).Values())
}

func withProject(t *testing.T, photos int) (string, *Library) {
	folder := greyPhotos(t, photos)
	return folder, testkit.Must(Create(t.Context(), folder, project.Settings{}, Options{}))
}

func TestADecisionFollowsItsPicture(t *testing.T) {
	folder, lib := withProject(t, 3)
	for _, d := range [][3]string{
		{"picks", "000.pgm", "reject"}, {"picks", "000.pgm", "keep"}, {"picks", "001.pgm", "reject"},
		{"albums", "000.pgm", "Trip"}, {"albums", "000.pgm", "Best"}, {"albums", "002.pgm", "Trip"},
	} {
		testkit.Must(0, lib.Decide(t.Context(), project.Kind(d[0]), d[1], d[2]))
	}
	// The first is renamed, another picture takes its name, and the second is replaced.
	testkit.Must(0, os.Rename(filepath.Join(folder, "000.pgm"), filepath.Join(folder, "moved.pgm")))
	writeGrey(t, filepath.Join(folder, "000.pgm"), 200)
	writeGrey(t, filepath.Join(folder, "001.pgm"), 201)
	got := columnOf(t, "pick", folder) + columnOf(t, "album", folder)
	if got != "[[] [] [] [keep]][[] [] [Trip] [Trip Best]]" {
		t.Errorf("got %s", got)
	}

	lib = open(t, Options{}, folder)
	testkit.Must(0, lib.Withdraw(t.Context(), project.Albums, "moved.pgm", "Trip"))
	testkit.Must(0, lib.Decide(t.Context(), project.Picks, "001.pgm", project.Keep))
	got = columnOf(t, "pick", folder) + columnOf(t, "album", folder)
	if got != "[[] [keep] [] [keep]][[] [] [Trip] [Best]]" {
		t.Errorf("got %s", got)
	}
	picks := string(testkit.Must(os.ReadFile(project.Picks.In(lib.Projects()[0].Folder))))
	if !strings.Contains(picks, "001.pgm,reject") {
		t.Errorf("the pick of the picture that is away was dropped: %q", picks)
	}
}

func TestEachFolderKeepsItsOwnProject(t *testing.T) {
	a, _ := withProject(t, 2)
	b, inB := withProject(t, 2) // the same names, and even the same pictures
	testkit.Must(0, inB.Decide(t.Context(), project.Picks, "001.pgm", project.Keep))
	both := open(t, Options{}, a, b)
	testkit.Must(0, both.Decide(t.Context(), project.Picks, filepath.ToSlash(a)+"/000.pgm", project.Reject))
	if got := columnOf(t, "pick", a, b) + columnOf(t, "pick", a); got != "[[reject] [] [] [keep]][[reject] []]" {
		t.Errorf("got %s", got)
	}
}

func TestColumnsNeedNoEncoder(t *testing.T) {
	folder, _ := withProject(t, 2)
	t.Setenv("HF_HUB_OFFLINE", "1")
	testkit.Must(0, os.Mkdir(filepath.Join(folder, "day"), 0o777))
	write(t, folder, "day/a.jpg", string(testkit.Dated([]byte("\xff\xd8\xff\xd9"), "2026:06:01 14:30:05")))
	write(t, folder, "facefold/names.csv", "id,person\n001.pgm#1,Ann\n001.pgm#2,Bob\n")
	for name, want := range map[string]string{
		"Folder": "[[.] [.] [day]]",
		"taken":  "[[] [] [2026-06-01T14:30:05]]",
		"person": "[[] [Ann Bob] []]",
	} {
		if got := columnOf(t, name, folder); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	_, err := open(t, Options{}, folder).Column(t.Context(), "colour")
	if err == nil || !strings.Contains(err.Error(), "taken") {
		t.Errorf("an unknown column gave %v", err)
	}
}

func TestARejectedCopyTakesItsPickWithIt(t *testing.T) {
	folder, _ := withProject(t, 1)
	writeGrey(t, filepath.Join(folder, "copy.pgm"), 0)
	lib := open(t, Options{}, folder)
	testkit.Must(0, lib.Decide(t.Context(), project.Picks, "000.pgm", project.Keep))
	testkit.Must(0, lib.Decide(t.Context(), project.Picks, "copy.pgm", project.Reject))
	testkit.Must(0, os.Remove(filepath.Join(folder, "copy.pgm")))
	if got := columnOf(t, "pick", folder); got != "[[keep]]" {
		t.Errorf("the photo that is left has %s", got)
	}
}

func TestAFolderCountsOnceHoweverItIsReached(t *testing.T) {
	folder, _ := withProject(t, 2)
	link := filepath.Join(t.TempDir(), "link")
	if os.Symlink(folder, link) != nil || !atomicfile.SameFile(folder, link) {
		t.Skip("this system has no symbolic links")
	}
	lib := open(t, Options{}, folder, link)
	if files := testkit.Must(lib.Files()); len(files) != 2 || len(lib.Projects()) != 1 {
		t.Errorf("%d photos and %d projects", len(files), len(lib.Projects()))
	}
}

func TestAProjectThatIsNotUsedIsNamed(t *testing.T) {
	folder, _ := withProject(t, 2)
	for _, path := range []string{filepath.Join(folder, "000.pgm"), filepath.Dir(folder)} {
		var named []string
		lib := open(t, Options{Notify: func(n Notice) { named = append(named, n.Details...) }}, path)
		testkit.Must(lib.Column(t.Context(), "pick"))
		if len(named) != 1 || named[0] != filepath.Join(folder, project.FolderName) {
			t.Errorf("%s: %q", path, named)
		}
	}
}

func TestAFingerprintOfAnEarlierReleaseStillFindsItsPhoto(t *testing.T) {
	folder, _ := withProject(t, 1)
	img := image.NewGray(image.Rect(0, 0, 400, 400))
	random := testkit.Random(1)
	for i := range img.Pix {
		img.Pix[i] = byte(random.Uint32())
	}
	path := filepath.Join(folder, "large.png")
	testkit.Must(0, atomicfile.Write(path, func(w io.Writer) error { return png.Encode(w, img) }))
	fingerprint := photo.Fingerprint(path)
	short, sameStart := fingerprint[:17], fingerprint[:17]+"000000000000"
	write(t, folder, "facefold/albums.csv", "id,album,fingerprint\nlarge.png,A,"+short+"\nmoved.png,B,"+short+
		"\nlarge.png,C,"+sameStart+"\nmoved.png,D,"+sameStart)
	if got := columnOf(t, "album", folder); got != "[[] [A B]]" || short == fingerprint {
		t.Errorf("got %s for %s", got, fingerprint)
	}
}
