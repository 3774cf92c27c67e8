package photo

import (
	"bytes"
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"facefold/internal/testkit"
)

// Ratings files hold fingerprints, so these must never change.
func TestFingerprintsAreStable(t *testing.T) {
	for name, want := range map[string]string{
		"same/plain.jpg": "p3a88f27bf93b36ff", "picture.png": "p1ceba3927f4a280e", "same/plain.webp": "p0f04987bd72096da",
		"same/plain.heic": "pb98da9dd055434f8", "same/plain.avif": "p2e3622c66058d707", "same/lzw.tiff": "pcd70284cdc84ba10", "absent.jpg": "",
	} {
		if got := Fingerprint("testdata/" + name); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestPicturesThatBeginAlikeHaveTheirOwnFingerprints(t *testing.T) {
	const shortLength = len("p3a88f27bf93b36ff")
	img := image.NewRGBA(image.Rect(0, 0, 600, 600))
	random := testkit.Random(1)
	for i := range img.Pix {
		img.Pix[i] = byte(random.Uint32())
	}
	before := FingerprintOf(encodeJPEG(img))
	clear(img.Pix[len(img.Pix)-4*600*20:])
	if after := FingerprintOf(encodeJPEG(img)); after == before || after[:shortLength] != before[:shortLength] {
		t.Errorf("%s became %s", before, after)
	}
}

func TestAFingerprintIgnoresMetadataAlone(t *testing.T) {
	for _, name := range fixtures(t, "tagged/*") {
		plain := filepath.Join("testdata/same", filepath.Base(name))
		if bytes.Equal(read(name), read(plain)) || Fingerprint(name) != Fingerprint(plain) {
			t.Errorf("%s has no other metadata, or another fingerprint", name)
		}
	}
	for _, extension := range []string{"jpg", "heic", "avif"} {
		if Fingerprint("testdata/same/turned2."+extension) == Fingerprint("testdata/grey/plain."+extension) {
			t.Errorf("two %s pictures have one fingerprint", extension)
		}
	}
}

func TestAJPEGThatIsALittleShortIsRead(t *testing.T) {
	want := Resize(load("testdata/picture.png"), 820, 540)
	whole := encodeJPEG(want)
	for _, data := range [][]byte{whole[:len(whole)-100], slices.Concat(whole[:len(whole)-100], []byte("\xff\xd9")), slices.Concat(whole[:len(whole)-2], []byte("\x00\x00\x01 a trailer"))} {
		if mean, _ := difference(testkit.Must(Decode(data, 0)), want); mean > 2 {
			t.Errorf("off by %.1f levels", mean)
		}
	}
	progressive := read("testdata/shrunk/progressive.jpg")
	if mean, _ := difference(testkit.Must(Decode(progressive[:len(progressive)-40], 0)), testkit.Must(Decode(progressive, 0))); mean > 2 {
		t.Errorf("progressive: off by %.1f levels", mean)
	}
}

func TestSkippedFilesAreCounted(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"a.jpg", "a.NEF", "a.xmp", "b.mp4", ".DS_Store", "Thumbs/a.jpg", "x Previews.lrdata/1/a.jpg"} {
		testkit.Must(0, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777))
		testkit.Must(0, os.WriteFile(filepath.Join(root, name), nil, 0o666))
	}
	found, err := Search(t.Context(), root, func(string) bool { return false })
	files, skipped := found.Photos, found.Skipped
	if got, want := skipped.String(), "2 preview files, 1 .mp4 file, 1 hidden file"; err != nil || len(files) != 1 || got != want {
		t.Errorf("found %v, and skipped %s (%v)", files, got, err)
	}
}
