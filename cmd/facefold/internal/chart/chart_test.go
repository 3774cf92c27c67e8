package chart

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"facefold/internal/testkit"
)

func saved(t *testing.T, name string) []byte {
	path := filepath.Join(t.TempDir(), name)
	if err := Save(path, New("<script>a & b</script>", "x", "y"), New("second", "x", "y")); err != nil {
		t.Fatal(err)
	}
	return testkit.Must(os.ReadFile(path))
}

func TestSaveWritesBothFormats(t *testing.T) {
	if size := testkit.Must(png.Decode(bytes.NewReader(saved(t, "a.PNG")))).Bounds(); size.Dx() < 2*size.Dy() {
		t.Errorf("two plots are %v", size)
	}
	svg := saved(t, "a.svg")
	if err := xml.Unmarshal(svg, new(struct{})); err != nil || bytes.Contains(svg, []byte("<script>")) || !bytes.Contains(svg, []byte("second")) {
		t.Errorf("the titles did not stay text (%v):\n%s", err, svg)
	}
}

func TestOtherFormatsAreRefused(t *testing.T) {
	if CheckPath("a.pdf") == nil || CheckPath("a.svg") != nil {
		t.Error("only .svg and .png should pass")
	}
}
