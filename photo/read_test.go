package photo

import (
	"bytes"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func plainJPEG(width, height int) string {
	var data bytes.Buffer
	testkit.Must(0, jpeg.Encode(&data, image.NewRGBA(image.Rect(0, 0, width, height)), nil))
	return data.String()
}

func TestARawFileGivesItsLargestPreviewUpright(t *testing.T) {
	turned := string(orientationSegment(exifOrientations[6]))
	directory, previews := turned[10:], plainJPEG(160, 120)+"\xff\xd8\xff\xe1junk"+plainJPEG(600, 400)+plainJPEG(300, 200)
	sensor := strings.Replace(plainJPEG(900, 600), "\xff\xc0", "\xff\xc3", 1)
	for name, content := range map[string]string{
		"a.NEF": directory + previews + sensor,
		"a.orf": "MMOR" + directory[4:] + previews,
		"a.cr3": "\x00\x00\x00\x18ftypcrx CMT1" + directory + previews,
		"a.raf": "FUJIFILMCCD-RAW \xff\xd8" + turned + plainJPEG(600, 400)[2:],
	} {
		if img, err := Decode(testkit.Must(Read(testkit.File(t, name, content))), 0); err != nil || img.Rect.Size() != image.Pt(400, 600) {
			t.Errorf("%s: %v, %v", name, img.Bounds(), err)
		}
	}
	for _, content := range []string{"", directory + plainJPEG(160, 120), directory + strings.Repeat(plainJPEG(256, 256), 9), plainJPEG(600, 400)[:700]} {
		if _, err := Read(testkit.File(t, "a.dng", content)); err == nil || !strings.Contains(err.Error(), "no JPEG preview") {
			t.Errorf("without a preview: %v", err)
		}
	}
}

func TestRealRawContainers(t *testing.T) {
	for _, path := range testkit.Must(filepath.Glob(testkit.Shared(t, "data/raw") + "/*")) {
		data := slices.Concat(testkit.Must(os.ReadFile(path)), []byte(plainJPEG(640, 426)))
		if size, err := Size(testkit.Must(Read(testkit.File(t, filepath.Base(path), string(data))))); err != nil || size.X*size.Y != 640*426 {
			t.Errorf("%s: %v, %v", path, size, err)
		}
	}
}
