package library

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/photo"
)

// starsPacket has the same length for a reject as for stars, so that only a file's times tell of the edit.
func starsPacket(rating int) string {
	const format = `<x:xmpmeta xmlns:x="adobe:ns:meta/">` +
		`<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">` +
		`<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="%02d"/></rdf:RDF></x:xmpmeta>`
	return fmt.Sprintf(format, rating)
}

func TestARejectCountsWhereverAndWheneverItIsMade(t *testing.T) {
	const grey = "P5 1 1 255\nx"
	root := greyPhotos(t, 0)
	write := func(name, content string) string {
		path := filepath.Join(root, name)
		testkit.Must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		testkit.Must(0, os.WriteFile(path, []byte(content), 0o666))
		return path
	}
	// Each has its own folder, so that a change to one folder's list of files hides no other case.
	cases := []string{"inside", "sidecar", "twin", "added", "removed", "untouched"}
	paths := seq.Map(cases, func(name string) string { return write(name+"/a.pgm", grey) })
	write("inside/a.pgm", grey+starsPacket(3))
	write("sidecar/a.xmp", starsPacket(3))
	write("twin/a.dng", starsPacket(3))
	write("untouched/a.xmp", starsPacket(-1))
	awaitStamp(write("removed/a.xmp", starsPacket(-1)))

	var said []string
	options := Options{Notify: func(notice Notice) { said = append(said, notice.Details...) }}
	kept := open(t, options, root)
	check := func(want string) {
		t.Helper()
		for _, lib := range []*Library{open(t, options, root), kept} {
			isRejected := testkit.Must(lib.Rejects(t.Context(), paths))
			got := seq.At(cases, seq.Where(len(cases), func(i int) bool { return isRejected[i] }))
			if !slices.Equal(got, strings.Fields(want)) {
				t.Errorf("rejected: %q, want %s", got, want)
			}
		}
	}
	check("removed untouched")

	write("inside/a.pgm", grey+starsPacket(-1))
	write("sidecar/a.xmp", starsPacket(-1))
	write("twin/a.dng", starsPacket(-1))
	testkit.Must(0, os.Remove(filepath.Join(root, "removed/a.xmp")))
	last := write("added/a.xmp", starsPacket(-1))
	check("inside sidecar twin added untouched")

	// Now the stamps must differ, where before they were missing.
	awaitStamp(last)
	check("inside sidecar twin added untouched")

	write("untouched/a.xmp", "<broken")
	check("inside sidecar twin added")
	if len(said) != 2 || !strings.Contains(said[0], "a.xmp") {
		t.Errorf("of a broken sidecar, the two libraries said %q", said)
	}
}

func TestUnchangedFilesAreNotReadForRejectsAgain(t *testing.T) {
	folder := greyPhotos(t, 1)
	paths := []string{filepath.Join(folder, "000.pgm")}
	if !awaitStamp(paths[0]) {
		t.Skip("files have no stamps here")
	}
	// Only what is stored can say that this photo is rejected.
	flags := open(t, Options{}, folder).flagsIn(folder)
	read := testkit.Must(flags.refresh(t.Context(), paths))
	read[0].Stars = photo.Rejected
	flags.store(paths, read)
	for _, change := range []string{"nothing", "another photo"} {
		if !testkit.Must(open(t, Options{}, folder).Rejects(t.Context(), paths))[0] {
			t.Errorf("the photo was read again after %s came", change)
		}
		writeGrey(t, filepath.Join(folder, "new.pgm"), 1)
	}
}
