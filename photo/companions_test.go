package photo

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func folderOf(t *testing.T, names ...string) string {
	t.Helper()
	folder := t.TempDir()
	for _, name := range names {
		write(t, folder, map[string][]byte{name: nil})
	}
	return folder
}

func TestCompanionsAreFoundAsProgramsNameThem(t *testing.T) {
	const pixel = "PXL_20240101_120000000"
	long := strings.Repeat("é123456789", 5)
	cases := []struct{ photo, twins, sidecars, videos, others string }{
		{photo: "a.jpg", twins: "A.CR2", sidecars: "a.XMP a.jpg.xmp A.CR2.pp3", others: "a.png a.png.xmp ab.xmp"},
		{photo: "a.dng", sidecars: "a.xmp a_01.dng.xmp", others: "a.nef a.nef.xmp"},
		{
			photo: "a.jpg", twins: "a.nef", sidecars: "a_02.jpg.xmp a_01.nef.xmp",
			others: "a_01.JPG a_01.jpg.xmp a_03.xmp a_04.png.xmp a_1234.jpg.xmp",
		},
		{photo: "a_01.jpg", sidecars: "a_01.jpg.xmp a_01_01.jpg.xmp", others: "a.jpg a_02.jpg.xmp"},
		{photo: "a.HEIC", sidecars: "a.xmp a.AAE", videos: "a.MOV a.MOV.xmp a.MOV.json", others: "a2.MOV"},
		{photo: "a.jpg", sidecars: "a.jpg.json a.jpg.supplemental-metadata.json", others: "a.jpg(1).json metadata.json"},
		{photo: "a.jpg", sidecars: "a.json a.jpg.suppl.json a.jpg..json", others: "a.jpg.other.json a.png.json"},
		{photo: "a(1).jpg", sidecars: "a.jpg(1).json a.jpg.supplemental-metadata(1).json", others: "a.jpg.json"},
		{photo: "a(1).jpg", sidecars: "a(1).jpg.json", others: "a.jpg(2).json"},
		{photo: "a-edited.jpg", sidecars: "a.jpg.json", others: "a.jpg a.jpg.xmp"},
		{photo: long + ".jpg", sidecars: strings.TrimSuffix(long, "6789") + ".json", others: "é123456789.json"},
		{photo: pixel + ".MP.jpg", twins: pixel + ".dng", sidecars: pixel + ".xmp", videos: pixel + ".MP"},
		{
			photo: pixel + ".RAW-01.MP.COVER.jpg", twins: pixel + ".RAW-02.ORIGINAL.dng",
			sidecars: pixel + ".RAW-02.ORIGINAL.dng.xmp", others: "PXL_20240101_120000001.RAW-02.ORIGINAL.dng",
		},
		{photo: "trip.1.jpg", others: "trip.2.dng trip.dng trip.xmp"},
	}
	for _, c := range cases {
		names := strings.Join([]string{c.photo, c.twins, c.sidecars, c.videos, c.others}, " ")
		folder := folderOf(t, strings.Fields(names)...)
		found, err := FindCompanions([]string{filepath.Join(folder, c.photo)})
		if err != nil {
			t.Fatal(err)
		}
		check := func(kind string, paths []string, want string) {
			var names []string
			for _, path := range paths {
				names = append(names, filepath.Base(path))
			}
			slices.Sort(names)
			if !slices.Equal(names, slices.Sorted(strings.FieldsSeq(want))) {
				t.Errorf("%s has the %s %q, want %q", c.photo, kind, names, want)
			}
		}
		check("twins", found[0].Twins, c.twins)
		check("sidecars", found[0].Sidecars, c.sidecars)
		check("videos", found[0].Videos, c.videos)
	}
}

func TestAPixelsRawFileIsOneItemWithItsJPEG(t *testing.T) {
	want := []string{
		"PXL_20240101_110000000.MP.jpg", "PXL_20240101_120000000.RAW-01.COVER.jpg",
		"PXL_20240101_130000000.RAW-02.ORIGINAL.dng",
	}
	twins := []string{"PXL_20240101_110000000.dng", "PXL_20240101_120000000.RAW-02.ORIGINAL.dng"}
	files, err := Find(t.Context(), folderOf(t, slices.Concat(want, twins)...))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(files, want, func(file File, id string) bool { return file.ID == id }) {
		t.Errorf("found %v, want %v", files, want)
	}
}

func TestPhotosWhoseNamesAreAlikeKeepTheirOwnSidecars(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems cannot tell these names apart")
	}
	for _, stems := range [][2]string{{"a", "A"}, {"caf\xe9", "caf\xe8"}} {
		own, other := stems[0], stems[1]
		folder := folderOf(t, own+".jpg", own+".xmp", other+".jpg", other+".xmp", other+".jpg.xmp")
		found, err := FindCompanions([]string{filepath.Join(folder, own+".jpg")})
		if err != nil || !slices.Equal(found[0].Sidecars, []string{filepath.Join(folder, own+".xmp")}) {
			t.Errorf("%q has %q, %v", own, found, err)
		}
	}
}
