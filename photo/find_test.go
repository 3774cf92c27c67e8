package photo

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"facefold/internal/testkit"
)

func write(t *testing.T, root string, files map[string][]byte) {
	for name, data := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func wantIDs(t *testing.T, root string, want ...string) {
	t.Helper()
	var ids []string
	for _, file := range testkit.Must(Find(t.Context(), root)) {
		ids = append(ids, file.ID)
	}
	if !slices.Equal(ids, want) {
		t.Errorf("found %q, want %q", ids, want)
	}
}

func TestFindTellsPhotosFromClutter(t *testing.T) {
	root, jpg := filepath.Join(t.TempDir(), ".hidden root"), read("testdata/same/plain.jpg")
	write(t, root, map[string][]byte{
		"A.JPG": jpg, "bare": jpg, "download.php": read("testdata/same/plain.avif"), "empty.png": nil,
		"José/김 민수.jpeg": jpg, "José.jpg": jpg, "folder.jpg/in.png": jpg,

		"._A.JPG": jpg, ".thumbnails/a.png": jpg, "@eaDir/A.JPG/SYNOPHOTO_THUMB_M.jpg": jpg, "__MACOSX/a.jpg": jpg,
		"raw.NEF": read("testdata/same/lzw.tiff"), "README": []byte("P5 is the fifth person"), "bmi.csv": []byte("BMI,name\n22.5,Ann Example\n"),
	})
	wantIDs(t, root, "A.JPG", "José.jpg", "José/김 민수.jpeg", "bare", "download.php", "empty.png", "folder.jpg/in.png", "raw.NEF")
	wantIDs(t, filepath.Join(root, "folder.jpg", "in.png"), "in.png")
}

func TestFindFollowsLinksOnce(t *testing.T) {
	top := t.TempDir()
	write(t, top, map[string][]byte{"root/real/a.jpg": nil, "elsewhere/b.jpg": nil, "private.jpg": nil})
	for link, target := range map[string]string{
		"root/alias": "real", "root/real/loop": "..", "root/up": "..", "root/self": "self", "root/more": "../elsewhere",
		"elsewhere/back": "../root", "root/c.jpg": "real/a.jpg", "root/gone.jpg": "nowhere", "shortcut": "root",
	} {
		if err := os.Symlink(target, filepath.Join(top, link)); err != nil {
			t.Skip(err)
		} else if _, err := os.Lstat(filepath.Join(top, link)); err != nil {
			t.Skip("Wine only pretends to make links")
		}
	}
	for _, root := range []string{"root", "shortcut"} {
		wantIDs(t, filepath.Join(top, root), "c.jpg", "gone.jpg", "more/b.jpg", "real/a.jpg")
	}
}
