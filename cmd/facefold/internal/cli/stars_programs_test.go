package cli

import (
	"bytes"
	"encoding/binary"
	"image/png"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func TestStarsAgreeWithOtherPrograms(t *testing.T) {
	starredPhotos(t)
	tool(t, "exiftool", "-overwrite_original", "-XMP:Rating=4", "photos/05.jpg")
	tool(t, "exiftool", "-overwrite_original", "-EXIF:Rating=3", "photos/06.jpg")
	tool(t, "exiftool", "-XMP:Subject=cat", "-o", "photos/27.jpg.xmp")
	mustRun(t, "stars", "photos", "--scores", "scores.csv")
	for _, name := range []string{"photos/27.jpg.xmp", "photos/29.xmp", "photos/29.raf.xmp"} {
		a := tool(t, "exiftool", "-s3", "-Rating", name)
		b := tool(t, "exiv2", "-Pv", "-K", "Xmp.xmp.Rating", name)
		if a != "5" || b != "5" {
			t.Errorf("%s: exiftool reads %q, and exiv2 %q", name, a, b)
		}
	}
	// Another program rewrites one, and changes no star.
	tool(t, "exiftool", "-overwrite_original", "-XMP:Label=Red", "photos/26.jpg.xmp")
	tool(t, "exiv2", "-M", "set Xmp.xmp.Rating 2", "photos/27.jpg.xmp")
	if got, want := starsRead(t), "0,1,0,5,,4,3"+strings.Repeat(",", 21)+"2,2,"; got != want {
		t.Errorf("the ratings are %s, want %s", got, want)
	}
	if got := tool(t, "exiftool", "-s3", "-Subject", "photos/27.jpg.xmp"); got != "cat" {
		t.Errorf("the keyword is %q", got)
	}
}

// smallDNG is a raw file that darktable can develop, with a colour matrix of its own.
func smallDNG() string {
	const side = 64
	const ascii, byteType, short, long, ratio, signedRatio = 2, 1, 3, 4, 5, 10
	type field struct {
		kind  uint16
		count uint32
		value any
	}
	pixels := make([]uint16, side*side)
	for i := range pixels {
		pixels[i] = uint16(2000 + 300*(i%side) + 200*(i/side))
	}
	matrix := []int32{10, 10, -2, 10, -1, 10, -4, 10, 12, 10, 2, 10, -1, 10, 2, 10, 6, 10}
	whiteBalance := []uint32{6, 10, 10, 10, 7, 10} // without one, darktable gives other pixels from run to run
	const header = 8
	fields := map[uint16]field{
		254: {long, 1, uint32(0)}, 256: {long, 1, uint32(side)}, 257: {long, 1, uint32(side)},
		258: {short, 1, uint16(16)}, 259: {short, 1, uint16(1)}, 262: {short, 1, uint16(32803)},
		271: {ascii, 4, []byte("Any\x00")}, 272: {ascii, 4, []byte("One\x00")},
		273: {long, 1, uint32(header)}, 277: {short, 1, uint16(1)},
		278: {long, 1, uint32(side)}, 279: {long, 1, uint32(2 * len(pixels))},
		33421: {short, 2, []uint16{2, 2}}, 33422: {byteType, 4, []byte{0, 1, 1, 2}},
		50706: {byteType, 4, []byte{1, 4, 0, 0}}, 50708: {ascii, 4, []byte("One\x00")},
		50721: {signedRatio, 9, matrix}, 50778: {short, 1, uint16(21)},
		50728: {ratio, 3, whiteBalance},
	}
	pack := func(values ...any) (packed []byte) {
		for _, value := range values {
			packed = testkit.Must(binary.Append(packed, binary.LittleEndian, value))
		}
		return packed
	}
	body := pack(pixels)
	directory := pack(uint16(len(fields)))
	for _, tag := range slices.Sorted(maps.Keys(fields)) {
		value := pack(fields[tag].value)
		if len(value) > 4 {
			offset := uint32(header + len(body))
			body = append(body, value...)
			value = pack(offset)
		}
		padding := make([]byte, 4-len(value))
		directory = append(directory, pack(tag, fields[tag].kind, fields[tag].count, value, padding)...)
	}
	return string(pack([]byte("II*\x00"), uint32(header+len(body)), body, directory, uint32(0)))
}

// exportWithDarktable imports the folder photos into a new catalogue, and exports it with all its metadata.
func exportWithDarktable(t *testing.T, folder string, settings ...string) {
	home := t.TempDir()
	args := []string{
		"photos", folder + "/$(FILE_NAME).png", "--core", "--configdir", home, "--cachedir", home, "--disable-opencl",
		"--conf", "plugins/lighttable/export/metadata_flags=2f",
	}
	tool(t, "darktable-cli", append(args, settings...)...)
}

func TestDarktableReadsTheStarsAndLosesNothing(t *testing.T) {
	const place = `xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:GPSLatitude="48,30.0N" exif:GPSLongitude="2,15.0E"`
	inFolder(t, map[string]string{
		"scores.csv":          "id,score\nraw.dng,1\nlabelled.jpg,2\n",
		"photos/raw.dng":      smallDNG(),
		"photos/labelled.jpg": asJPEG(texture(1), 50),
		"photos/labelled.xmp": sidecar(`xap:Label="Red" `+place, ""),
	})
	exportWithDarktable(t, "before")
	mustRun(t, "stars", "photos", "--scores", "scores.csv")
	exportWithDarktable(t, "after", "--conf", "write_sidecar_files=on import")

	const facts = "$XMP:Rating $XMP:ColorLabels $GPSLatitude#"
	got := tool(t, "exiftool", "-q", "-f", "-p", facts, "after/labelled.png", "after/raw.png")
	wantList(t, strings.Fields(got), "4 0 48.5 2 - -") // 0 is darktable's red
	picture := func(path string) any {
		return testkit.Must(png.Decode(bytes.NewReader(testkit.Must(os.ReadFile(path)))))
	}
	if !reflect.DeepEqual(picture("before/raw.png"), picture("after/raw.png")) {
		t.Error("darktable renders the DNG otherwise")
	}

	if !strings.Contains(filesIn("photos")["raw.dng.xmp"], "darktable:history") {
		t.Fatal("darktable did not save its sidecars")
	}
	for _, folder := range []string{"photos", "after"} {
		run(t, "score", folder, "--encoder", "pixels", "--ratings", folder).want(t, statusFailed, "no photo in")
	}
}
