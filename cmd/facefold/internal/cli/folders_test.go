package cli

import (
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/photo"
)

// texture is a picture with fine detail, unlike that of any other seed.
func texture(seed uint64) *image.RGBA {
	random, coarse := testkit.Random(seed), image.NewRGBA(image.Rect(0, 0, 9, 9))
	for i := range coarse.Pix {
		coarse.Pix[i] = byte(random.IntN(200))
	}
	img := photo.Resize(coarse, 200, 200)
	for i := range img.Pix {
		img.Pix[i] += byte(random.IntN(40))
	}
	return img
}

func asJPEG(img image.Image, quality int) string {
	return string(testkit.JPEG(img, quality))
}

// inFolder makes a new working folder with these files, and gives the test a cache of its own.
func inFolder(t *testing.T, files map[string]string) {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	t.Chdir(t.TempDir())
	for name, content := range files {
		testkit.Must(0, os.MkdirAll(filepath.Dir(name), 0o777))
		testkit.Must(0, os.WriteFile(name, []byte(content), 0o666))
	}
}

func filesIn(folder string) map[string]string {
	files := map[string]string{}
	testkit.Must(0, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = string(testkit.Must(os.ReadFile(filepath.Join(folder, name))))
		}
		return err
	}))
	return files
}

func wantList(t *testing.T, got []string, want string) {
	t.Helper()
	if strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func numbersOf(cells []string) []float64 {
	return seq.Map(cells, func(cell string) float64 { return testkit.Must(strconv.ParseFloat(cell, 64)) })
}
