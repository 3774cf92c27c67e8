package photo

import (
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/photo/internal/xmp"
	"facefold/photo/sidecar"
)

func packetWith(attributes string) string {
	return `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:f="urn:facefold:xmp:1/"
 xmlns:ms="http://ns.microsoft.com/photo/1.0" xmlns:acd="http://ns.acdsee.com/iptc/1.0/"
 xmlns:dk="http://www.digikam.org/ns/1.0/" ` + attributes + `/></rdf:RDF></x:xmpmeta>`
}

func byPerson(stars any) string { return packetWith(fmt.Sprintf(`xmp:Rating="%v"`, stars)) }

func byFacefold(stars int) string {
	return packetWith(fmt.Sprintf(`xmp:Rating="%d" f:Stars="%d"`, stars, stars))
}

// sidecarOf020 is byte for byte what release 0.2.0 wrote.
const sidecarOf020 = "<?xpacket begin=\"\ufeff\"" + ` id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about=""
   xmlns:xmp="http://ns.adobe.com/xap/1.0/"
   xmp:Rating="4"
   xmlns:facefold="urn:facefold:xmp:1/"
   facefold:Stars="4"/>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>
`

// jpegHolding has the segments of a JPEG's metadata, and no picture.
func jpegHolding(packet string, exifTag, exifValue uint16) string {
	file := []byte("\xff\xd8")
	segment := func(content []byte) {
		file = binary.BigEndian.AppendUint16(append(file, 0xff, 0xe1), uint16(len(content)+2))
		file = append(file, content...)
	}
	if exifTag != 0 {
		const short = 3
		entries := []uint16{1, exifTag, short, 0, 1, exifValue, 0, 0, 0}
		segment(testkit.Must(binary.Append([]byte("Exif\x00\x00MM\x00*\x00\x00\x00\x08"), binary.BigEndian, entries)))
	}
	if packet != "" {
		segment([]byte("http://ns.adobe.com/xap/1.0/\x00" + packet))
	}
	return string(file) + "\xff\xda\x00\x02" + strings.Repeat("\x00", 64) + "\xff\xd9"
}

func jpegWithXMP(packet string) string { return jpegHolding(packet, 0, 0) }

const exifRating, exifPercent = 0x4746, 0x4749

// enterFiles writes a plain a.jpg, and then pairs of a name and its content, each a minute after the last.
func enterFiles(t *testing.T, pairs ...string) {
	t.Chdir(t.TempDir())
	saved := time.Unix(1e9, 0)
	for pair := range slices.Chunk(append([]string{"a.jpg", jpegWithXMP("")}, pairs...), 2) {
		saved = saved.Add(time.Minute)
		testkit.Must(0, os.WriteFile(pair[0], []byte(pair[1]), 0o666))
		testkit.Must(0, os.Chtimes(pair[0], saved, saved))
	}
}

// starsOfA returns the rating of a.jpg, or a word for why it has none.
func starsOfA() string {
	stars, err := ReadStars("a.jpg", testkit.Must(FindCompanions([]string{"a.jpg"}))[0])
	switch {
	case err != nil:
		return "error"
	case stars.Cleared:
		return "cleared"
	case stars.Unclear != "":
		return "unclear"
	case !stars.Decided():
		return "none"
	}
	return fmt.Sprint(stars.Rating)
}

func TestWhoseStarsCount(t *testing.T) {
	const long, short = "a.jpg.xmp", "a.xmp"
	profile := func(general string) string { return "[Version]\r\nRank=1\r\n\r\n[General]\r\n" + general }
	// Each case has the expected stars, and then its files from the oldest to the newest.
	for name, c := range map[string][]string{
		"a guess":                      {"none", long, byFacefold(2)},
		"a guess of release 0.2.0":     {"none", long, sidecarOf020},
		"a guess of 0.2.0, changed":    {"2", long, strings.Replace(sidecarOf020, `ing="4"`, `ing="2"`, 1)},
		"inside, equal to a guess":     {"4", "a.jpg", jpegWithXMP(byPerson(4)), long, byFacefold(4)},
		"a sidecar, equal to a guess":  {"4", short, byPerson(4), long, byFacefold(4)},
		"a guess in an export":         {"none", "a.jpg", jpegWithXMP(byFacefold(4))},
		"a guess in an export's Exif":  {"none", "a.jpg", jpegHolding(byFacefold(4), exifRating, 4)},
		"a guess in all fields":        {"none", long, packetWith(`xmp:Rating="4" f:Stars="4" ms:Rating="75"`)},
		"a guess, changed in ACDSee":   {"2", long, packetWith(`xmp:Rating="4" f:Stars="4" acd:rating="2"`)},
		"a guess, rejected":            {"-1", long, packetWith(`xmp:Rating="4" f:Stars="4" dk:PickLabel="1"`)},
		"a guess, cleared":             {"cleared", long, packetWith(`xmp:Rating="0" f:Stars="4"`)},
		"a guess, removed":             {"cleared", long, packetWith(`f:Stars="4" acd:rating="4"`)},
		"a guess, cleared elsewhere":   {"cleared", short, byFacefold(4), long, byPerson(0)},
		"a run killed between two":     {"none", short, byPerson(0), long, byFacefold(4)},
		"never rated":                  {"none", "a.jpg", jpegWithXMP(byPerson(0)), long, byPerson(0)},
		"cleared in a sidecar":         {"cleared", "a.jpg", jpegWithXMP(byPerson(4)), long, byPerson(0)},
		"cleared in one field":         {"cleared", long, packetWith(`xmp:Rating="0" ms:Rating="75"`)},
		"a sidecar without stars":      {"4", "a.jpg", jpegWithXMP(byPerson(4)), long, packetWith("")},
		"starred again inside":         {"5", long, byPerson(0), "a.jpg", jpegWithXMP(byPerson(5))},
		"newer inside":                 {"5", long, byPerson(1), "a.jpg", jpegWithXMP(byPerson(5))},
		"newer in the sidecar":         {"1", "a.jpg", jpegWithXMP(byPerson(5)), long, byPerson(1)},
		"a camera's zero":              {"3", long, byPerson(3), "a.jpg", jpegHolding(byPerson(0), exifRating, 0)},
		"Exif beside a camera's zero":  {"3", "a.jpg", jpegHolding(byPerson(0), exifRating, 3)},
		"Exif's percent":               {"2", "a.jpg", jpegHolding("", exifPercent, 25)},
		"Windows":                      {"5", "a.jpg", jpegWithXMP(packetWith(`ms:Rating="99"`))},
		"ACDSee":                       {"4", long, packetWith(`acd:rating="4"`)},
		"RawTherapee":                  {"5", "a.jpg.pp3", profile("Rank=5\r\nInTrash=false\r\n")},
		"RawTherapee's trash":          {"-1", "a.jpg.pp3", profile("Rank=5\r\nInTrash=true\r\n")},
		"RawTherapee, unset":           {"3", long, byPerson(3), "a.jpg.pp3", profile("Rank=-1\r\n")},
		"RawTherapee's zero":           {"3", long, byPerson(3), "a.jpg.pp3", profile("Rank=0\r\n")},
		"PhotoLab":                     {"3", "a.jpg.dop", "ShouldProcess = 1,\nRating = 3,\nShouldProcess = 2,"},
		"PhotoLab's reject":            {"-1", "a.jpg.dop", "Rating = 3,\r\nShouldProcess = 1,\r\n"},
		"ON1":                          {"2", "a.on1", `{"photos":{"x":{"metadata":{"Rating":2}},"y":{}}}`},
		"darktable's best version":     {"5", "a_01.jpg.xmp", byPerson(5), long, byPerson(2)},
		"darktable's rejected version": {"2", long, byPerson(2), "a_01.jpg.xmp", byPerson(-1)},
		"only the twin is starred":     {"5", "a.nef", "raw", "a.nef.xmp", byPerson(5), long, byPerson(0)},
		"only the JPEG is rejected":    {"5", "a.nef", "raw", "a.nef.xmp", byPerson(5), long, byPerson(-1)},
		"cleared for both twins":       {"cleared", "a.nef", byPerson(5), short, byPerson(0)},
		"six":                          {"unclear", long, byPerson(6)},
		"a word":                       {"unclear", "a.jpg", jpegWithXMP(byPerson("good"))},
		"not a number":                 {"unclear", long, byPerson("NaN")},
		"a damaged sidecar":            {"error", long, "<x:xmpmeta"},
		"an empty sidecar":             {"none", long, "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			enterFiles(t, c[1:]...)
			if got := starsOfA(); got != c[0] {
				t.Errorf("got %s, want %s", got, c[0])
			}
		})
	}
}

func TestASidecarPrevailsOverAPhotoThatWasCopiedWithIt(t *testing.T) {
	enterFiles(t, "a.jpg", jpegWithXMP(byPerson(5)), "a.jpg.xmp", byPerson(1))
	justAfter := testkit.Must(os.Stat("a.jpg.xmp")).ModTime().Add(time.Second)
	testkit.Must(0, os.Chtimes("a.jpg", justAfter, justAfter))
	if got := starsOfA(); got != "1" {
		t.Error(got)
	}
}

// giveStars writes them, and returns each XMP sidecar in the folder.
func giveStars(t *testing.T, stars map[string]int) map[string]*xmp.Packet {
	t.Helper()
	paths := slices.Sorted(maps.Keys(stars))
	companions := testkit.Must(FindCompanions(paths))
	awards := seq.Tabulate(len(paths), func(i int) Award { return Award{paths[i], companions[i], stars[paths[i]]} })
	edits, faults, err := PlanStars(t.Context(), awards)
	failures := testkit.Must(sidecar.Apply(t.Context(), "stars", slices.Concat(edits...)))
	for _, err := range slices.Concat(faults, failures, []error{err}) {
		if err != nil {
			t.Fatal(err)
		}
	}
	packets := map[string]*xmp.Packet{}
	for _, entry := range testkit.Must(os.ReadDir(".")) {
		if strings.HasSuffix(strings.ToLower(entry.Name()), ".xmp") {
			packets[entry.Name()] = testkit.Must(xmp.Parse(testkit.Must(os.ReadFile(entry.Name()))))
		}
	}
	return packets
}

func TestWhichSidecarsGetStars(t *testing.T) {
	blank := packetWith("")
	enterFiles(t,
		"a.dng", "raw", "a_01.jpg.xmp", blank,
		"b.DNG", "raw",
		"c.nef", "raw",
		"d.jpg", "", "d.JPG.XMP", blank,
		"e.jpg", "", "e.tif", "", "e.nef", "raw",
		"f.jpg", "", "f.png", "", "f.xmp", blank)
	packets := giveStars(t, map[string]int{
		"a.jpg": 1, "b.DNG": 2, "c.nef": 3, "d.jpg": 4, "e.jpg": 2, "e.tif": 5, "f.jpg": 0, "f.png": 3,
	})
	want := map[string]string{
		"a.jpg.xmp": "1", "a.dng.xmp": "1", "a_01.jpg.xmp": "",
		"b.DNG.xmp": "2",
		"c.nef.xmp": "3", "c.xmp": "3",
		"d.JPG.XMP": "4",
		"e.jpg.xmp": "2", "e.tif.xmp": "5", "e.nef.xmp": "5", "e.xmp": "5",
		"f.png.xmp": "3", "f.xmp": "",
	}
	got := map[string]string{}
	for name, packet := range packets {
		got[name] = packet.Get(xmpRating)
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestANewSidecarStartsAsACopy(t *testing.T) {
	enterFiles(t, "a.xmp", packetWith(`xmp:Label="Red"`))
	packets := giveStars(t, map[string]int{"a.jpg": 2})
	long := string(packets["a.jpg.xmp"].Bytes)
	if long != string(packets["a.xmp"].Bytes) || !strings.Contains(long, `xmp:Label="Red"`) {
		t.Error(long)
	}
}

func TestRenewedStarsAreStillAGuess(t *testing.T) {
	enterFiles(t,
		"a.jpg.xmp", packetWith(`xmp:Rating="4" f:Stars="4" ms:Rating="75" acd:rating="4"`),
		"a.xmp", sidecarOf020)
	packets := giveStars(t, map[string]int{"a.jpg": 2})
	if got := starsOfA(); got != "none" || packets["a.jpg.xmp"].Get(windowsRating) != "25" {
		t.Errorf("%s is read as %s", packets["a.jpg.xmp"].Bytes, got)
	}
	if got := string(packets["a.xmp"].Bytes); got != strings.ReplaceAll(sidecarOf020, `"4"`, `"2"`) {
		t.Error(got)
	}
}
