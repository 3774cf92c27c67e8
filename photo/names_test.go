package photo

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"facefold/internal/testkit"
	"facefold/photo/sidecar"
)

// spotted is a JPEG that is stored with 200×100 pixels. It has a white spot of 40×30, whose centre is at 50, 25.
func spotted(exifValue int, packet string) []byte {
	img := image.NewGray(image.Rect(0, 0, 200, 100))
	testkit.Fill(img, spot, color.White)
	var coded bytes.Buffer
	testkit.Must(0, jpeg.Encode(&coded, img, nil))
	var segment []byte
	if packet != "" {
		body := "http://ns.adobe.com/xap/1.0/\x00" + packet
		segment = append([]byte{0xff, 0xe1, byte((len(body) + 2) >> 8), byte(len(body) + 2)}, body...)
	}
	return slices.Concat(coded.Bytes()[:2], orientationSegment(exifOrientations[exifValue]), segment, coded.Bytes()[2:])
}

var (
	spot      = image.Rect(30, 10, 70, 40)
	elsewhere = image.Rect(120, 50, 160, 90)
)

// spotIn finds the spot in the pixels of the upright photo.
func spotIn(data []byte) (box image.Rectangle) {
	img := testkit.Must(Decode(data, 0))
	for i := range len(img.Pix) / 4 {
		if x, y := i%img.Rect.Dx(), i/img.Rect.Dx(); img.Pix[4*i] > 128 {
			box = box.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	return box
}

func described(content string) string {
	return `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:r="http://www.metadataworkinggroup.com/schemas/regions/"
xmlns:a="http://ns.adobe.com/xmp/sType/Area#" xmlns:d="http://ns.adobe.com/xap/1.0/sType/Dimensions#"
xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
xmlns:xmp="http://ns.adobe.com/xap/1.0/">` + content + `</rdf:Description></rdf:RDF></x:xmpmeta>`
}

// atSpot is a region as Lightroom and digiKam spell it, with attributes.
func atSpot(kind, name string) string {
	return `<r:Regions rdf:parseType="Resource"><r:AppliedToDimensions d:w="400" d:h="200" d:unit="pixel"/>
<r:RegionList><rdf:Bag><rdf:li><rdf:Description r:Name="` + name + `" r:Type="` + kind + `">
<r:Area a:x="0.25" a:y="0.25" a:w="0.2" a:h="0.3" a:unit="normalized"/></rdf:Description></rdf:li></rdf:Bag>
</r:RegionList></r:Regions>`
}

func listOf(property, keyword string) string {
	return "<" + property + "><rdf:Bag><rdf:li>" + keyword + "</rdf:li></rdf:Bag></" + property + ">"
}

// inOrder writes names and contents in a new folder, each an hour after the one before, and returns the first's path.
func inOrder(t *testing.T, files ...string) string {
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(folder, files[i])
		testkit.Must(0, os.WriteFile(path, []byte(files[i+1]), 0o666))
		testkit.Must(0, os.Chtimes(path, time.Time{}, time.Unix(1e9+1800*int64(i), 0)))
	}
	return filepath.Join(folder, files[0])
}

func companionsOf(path string) Companions { return testkit.Must(FindCompanions([]string{path}))[0] }

func giveNames(t *testing.T, path string, faces ...NamedFace) NamingPlan {
	plan := testkit.Must(PlanNames(t.Context(), []Naming{{path, companionsOf(path), faces}}))[0]
	testkit.Must(0, cmp.Or(testkit.Must(sidecar.Apply(t.Context(), "names", plan.Edits))...))
	return plan
}

func wantNames(t *testing.T, path string, want ...NamedFace) {
	t.Helper()
	if got, err := ReadNames(path, companionsOf(path)); err != nil || !slices.Equal(got.Faces, want) {
		t.Errorf("the names are %v (%v), want %v", got, err, want)
	}
}

func textOf(path string) string { return string(testkit.Must(os.ReadFile(path))) }

func TestRegionsArePlacesInTheStoredPicture(t *testing.T) {
	for exifValue := 1; exifValue <= 8; exifValue++ {
		data := spotted(exifValue, described(atSpot("Face", "Ann")))
		ann := NamedFace{"Ann", spotIn(data)}
		wantNames(t, inOrder(t, "a.jpg", string(data)), ann)

		path := inOrder(t, "a.jpg", string(spotted(exifValue, "")))
		giveNames(t, path, ann)
		wantNames(t, path, ann)
		for _, want := range []string{"x>0.250000<", "y>0.250000<", "w>0.200000<", "h>0.300000<", "w>200<", "h>100<"} {
			if written := textOf(path + ".xmp"); !strings.Contains(written, want) {
				t.Errorf("orientation %d lacks %s in %s", exifValue, want, written)
			}
		}
	}
}

func TestExiftoolAgreesOnRegions(t *testing.T) {
	if _, err := exec.LookPath("exiftool"); err != nil {
		t.Skip("needs exiftool")
	}
	exiftool := func(args ...string) []byte {
		return testkit.Must(exec.CommandContext(t.Context(), "exiftool", args...).Output())
	}
	const name = `Zoë <O'Neil> & "李" ]]>`
	var theirs, sidecars []string
	for exifValue := 1; exifValue <= 8; exifValue++ {
		data := spotted(exifValue, "")
		theirs = append(theirs, inOrder(t, "a.jpg", string(data)))
		ours := inOrder(t, "a.jpg", string(data))
		giveNames(t, ours, NamedFace{name, spotIn(data)})
		sidecars = append(sidecars, ours+".xmp")
	}
	const area = "Area={X=0.25,Y=0.25,W=0.2,H=0.3,Unit=normalized}"
	const info = "-RegionInfo={AppliedToDimensions={W=200,H=100,Unit=pixel},RegionList=[{" + area + ",Type=Face,Name=Bo}]}"
	exiftool(append([]string{"-overwrite_original", info, "-IPTC:Keywords=beach", "-IPTC:Keywords=sun"}, theirs...)...)
	for _, path := range theirs {
		wantNames(t, path, NamedFace{"Bo", spotIn([]byte(textOf(path)))})
	}
	giveNames(t, theirs[0], NamedFace{"Cy", elsewhere})

	var read []map[string]any
	asked := []string{"-json", "-Region*", "-Subject", "-Warning", theirs[0] + ".xmp"}
	testkit.Must(0, json.Unmarshal(exiftool(append(asked, sidecars...)...), &read))
	if got := fmt.Sprint(read[0]["RegionName"], read[0]["Subject"]); got != "[Bo Cy] [beach sun Cy]" {
		t.Errorf("beside those inside the photo, exiftool reads %s", got)
	}
	for _, tags := range read[1:] {
		got := fmt.Sprintln(tags["RegionAreaX"], tags["RegionAreaY"], tags["RegionAreaW"], tags["RegionAreaH"],
			tags["RegionAppliedToDimensionsW"], tags["RegionType"], tags["Warning"])
		if got != "0.25 0.25 0.2 0.3 200 Face <nil>\n" || tags["RegionName"] != name || tags["Subject"] != name {
			t.Errorf("exiftool reads %v", tags)
		}
	}
}

func TestWhichRegionsNameAFace(t *testing.T) {
	plain, ann := string(spotted(1, "")), described(atSpot("Face", "Ann"))
	wantNames(t, inOrder(t, "a.jpg", plain, "a.XMP", ann), NamedFace{"Ann", spot})
	wantNames(t, inOrder(t, "a.jpg", plain, "a.xmp", described(atSpot("Pet", "Rex"))))
	wantNames(t, inOrder(t, "a.jpg", plain, "a.xmp", described(atSpot("Face", "Ignored"))))

	corrected := inOrder(t, "a.jpg", string(spotted(1, ann)), "a.jpg.xmp", described(atSpot("Face", "Bo")))
	wantNames(t, corrected, NamedFace{"Bo", spot})
	if names, _ := ReadNames(corrected, companionsOf(corrected)); !strings.Contains(names.Conflict, `not "Ann" in a.jpg`) {
		t.Errorf("the conflict is %q", names.Conflict)
	}
	fromPhone := inOrder(t, "a.jpg.xmp", ann, "a.jpg", string(spotted(1, described(atSpot("Face", "")))))
	wantNames(t, strings.TrimSuffix(fromPhone, ".xmp"), NamedFace{"Ann", spot})

	cropped := inOrder(t, "a.jpg", plain, "a.jpg.xmp", strings.Replace(ann, `d:w="400"`, `d:w="300"`, 1))
	if _, err := ReadNames(cropped, companionsOf(cropped)); err == nil || !strings.Contains(err.Error(), "300×200") {
		t.Errorf("regions from before a crop give %v", err)
	}
	if plan := giveNames(t, cropped, NamedFace{"Bo", elsewhere}); plan.Fault == nil {
		t.Error("a region was put among those of another picture")
	}
}

func TestOtherPeoplesRegionsAndKeywordsStay(t *testing.T) {
	theirs := described(atSpot("Face", "Ann") + listOf("dc:subject", "beach") + listOf("lr:hierarchicalSubject", "At|sea"))
	inSidecar := inOrder(t, "a.jpg", string(spotted(1, "")), "a.jpg.xmp", theirs)
	for _, path := range []string{inSidecar, inOrder(t, "a.jpg", string(spotted(1, theirs)))} {
		plan := giveNames(t, path, NamedFace{"Eve", spot.Inset(3)}, NamedFace{"Bo", elsewhere})
		if !slices.Equal(plan.Others, []string{"Ann", ""}) {
			t.Errorf("the plan is %+v", plan)
		}
		wantNames(t, path, NamedFace{"Ann", spot}, NamedFace{"Bo", elsewhere})
		for _, want := range []string{">beach<", ">At|sea<", "<rdf:li>Bo<", ">People|Bo<"} {
			if written := textOf(path + ".xmp"); !strings.Contains(written, want) || strings.Contains(written, "Eve") {
				t.Errorf("it lacks %s: %s", want, written)
			}
		}
		if again := giveNames(t, path, NamedFace{"Ann", spot}, NamedFace{"Bo", elsewhere}); again.Edits != nil {
			t.Error("a second run changes it again")
		}
	}
	testkit.Must(sidecar.Undo(t.Context(), "names", []string{inSidecar}))
	if undone := textOf(inSidecar + ".xmp"); undone != theirs {
		t.Errorf("undone, it is %s", undone)
	}
}

func TestANameIsRenewedUntilAPersonChangesIt(t *testing.T) {
	path := inOrder(t, "a.jpg", string(spotted(1, "")), "a.jpg.xmp", described(listOf("dc:subject", "Bo")))
	giveNames(t, path, NamedFace{"Anne", spot}, NamedFace{"Bo", elsewhere})
	giveNames(t, path, NamedFace{"Ann", spot}, NamedFace{"Cy", elsewhere})
	wantNames(t, path, NamedFace{"Ann", spot}, NamedFace{"Cy", elsewhere})
	written := textOf(path + ".xmp")
	if strings.Contains(written, "Anne") || !strings.Contains(written, "<rdf:li>Bo<") {
		t.Errorf("only facefold's own keyword should go: %s", written)
	}
	testkit.Must(0, os.WriteFile(path+".xmp", []byte(strings.Replace(written, "rs:Name>Ann", "rs:Name>Di", 1)), 0o666))
	if plan := giveNames(t, path, NamedFace{"Ann", spot}); plan.Edits != nil || plan.Others[0] != "Di" {
		t.Errorf("the plan is %+v", plan)
	}
	if plan := giveNames(t, path, NamedFace{"a\x1bb", elsewhere}); plan.Fault == nil {
		t.Error("a control character was written")
	}
}

func TestNamesDoNotChangeWhichStarsCount(t *testing.T) {
	starred := string(spotted(1, described("<xmp:Rating>5</xmp:Rating>")))
	for _, older := range []string{"a.jpg.xmp", "a.xmp"} {
		folder := filepath.Dir(inOrder(t, older, described("<xmp:Rating>0</xmp:Rating>"), "a.jpg", starred))
		path := filepath.Join(folder, "a.jpg")
		giveNames(t, path, NamedFace{"Ann", spot})
		wantNames(t, path, NamedFace{"Ann", spot})
		if stars := testkit.Must(ReadStars(path, companionsOf(path))); stars.Rating != 5 {
			t.Errorf("with %s, the stars became %+v", older, stars)
		}
	}
}

func TestARawTwinGetsRegionsInItsOwnFrame(t *testing.T) {
	preview := spotted(6, "")
	upright := string(testkit.JPEG(Resize(testkit.Must(Decode(preview, 0)), 200, 400), 90))
	big := testkit.JPEG(Resize(testkit.Must(Decode(spotted(1, ""), 0)), 1600, 800), 50)
	raw := "FUJIFILMCCD-RAW " + string(slices.Concat(big[:2], orientationSegment(exifOrientations[6]), big[2:]))
	path := inOrder(t, "a.jpg", upright, "a.raf", raw)
	box := spotIn(preview)
	ann := NamedFace{"Ann", image.Rectangle{box.Min.Mul(2), box.Max.Mul(2)}}
	if plan := giveNames(t, path, ann); len(plan.Edits) != 3 {
		t.Fatalf("the plan is %+v", plan)
	}
	wantNames(t, path, ann)
	stem := strings.TrimSuffix(path, ".jpg")
	if !strings.Contains(textOf(stem+".xmp"), "x>0.250000<") || !strings.Contains(textOf(path+".xmp"), "x>0.750000<") {
		t.Errorf("the sidecars are %s and %s", textOf(stem+".xmp"), textOf(path+".xmp"))
	}
}

func TestABoxFollowsAChangeOfOrientation(t *testing.T) {
	for now := 1; now <= 8; now++ {
		data := spotted(now, "")
		path := inOrder(t, "a.jpg", string(data))
		if got := OrientationOf(data); got != now {
			t.Errorf("orientation %d is read as %d", now, got)
		}
		for then := 1; then <= 8; then++ {
			if got := Reorient(path, spotIn(spotted(then, "")))[then]; got != spotIn(data) {
				t.Errorf("from orientation %d to %d, the box goes to %v", then, now, got)
			}
		}
	}
}

func TestStarsDoNotChangeWhichNamesCount(t *testing.T) {
	named, stale := string(spotted(1, described(atSpot("Face", "Ann")))), described(atSpot("Face", "Wrong"))
	for _, older := range []string{"a.jpg.xmp", "a.xmp"} {
		path := filepath.Join(filepath.Dir(inOrder(t, older, stale, "a.jpg", named)), "a.jpg")
		edits, _, err := PlanStars(t.Context(), []Award{{path, companionsOf(path), 4}})
		if err != nil || edits[0] == nil {
			t.Fatalf("with %s, nothing is planned: %v", older, err)
		}
		testkit.Must(sidecar.Apply(t.Context(), "stars", edits[0]))
		wantNames(t, path, NamedFace{"Ann", spot})
	}

	// The shared sidecar is left, and its 0 would pass for a person's removal of the new stars.
	unstarred := described("<xmp:Rating>0</xmp:Rating>")
	folder := filepath.Dir(inOrder(t, "a.jpg.xmp", stale, "a.xmp", unstarred, "a.jpg", named, "a.png", ""))
	path, sharer := filepath.Join(folder, "a.jpg"), filepath.Join(folder, "a.png")
	_, faults, err := PlanStars(t.Context(), []Award{{path, companionsOf(path), 4}, {sharer, companionsOf(sharer), 0}})
	if err != nil || !strings.Contains(fmt.Sprint(faults[0]), "other names") {
		t.Errorf("the faults are %v and %v", faults, err)
	}
}

func TestASidecarThatContradictsANewerFileIsReported(t *testing.T) {
	named := string(spotted(1, described(atSpot("Face", "Ann"))))
	path := strings.TrimSuffix(inOrder(t, "a.jpg.xmp", described(atSpot("Face", "Wrong")), "a.jpg", named), ".xmp")
	if plan := giveNames(t, path, NamedFace{"Ann", spot}); !strings.Contains(fmt.Sprint(plan.Fault), `"Wrong"`) {
		t.Errorf("the plan is %+v", plan)
	}
}

func TestARemovedNameStaysRemoved(t *testing.T) {
	path := inOrder(t, "a.jpg", string(spotted(1, "")), "a.xmp", described(""))
	short, ann := strings.TrimSuffix(path, ".jpg")+".xmp", NamedFace{"Ann", spot}
	giveNames(t, path, ann)
	regions := regexp.MustCompile(`(?s)<\S+:Regions .*:Regions>`)
	testkit.Must(0, os.WriteFile(short, []byte(regions.ReplaceAllString(textOf(short), "")), 0o666))
	testkit.Must(0, os.Chtimes(path+".xmp", time.Time{}, time.Unix(1e9, 0)))
	wantNames(t, path)

	for range 2 {
		if plan := giveNames(t, path, ann, NamedFace{"Bo", elsewhere}); !slices.Equal(plan.Removed, []bool{true, false}) {
			t.Errorf("the plan is %+v", plan)
		}
		wantNames(t, path, NamedFace{"Bo", elsewhere})
	}
	if written := textOf(path + ".xmp"); strings.Contains(written, "Ann") {
		t.Errorf("the other sidecar is %s", written)
	}
	giveNames(t, path, NamedFace{"Cy", spot})
	wantNames(t, path, NamedFace{"Bo", elsewhere}, NamedFace{"Cy", spot})
}

func TestAFaceGetsNoSecondRegion(t *testing.T) {
	for _, name := range []string{"", "Unknown", "Ignored"} {
		theirs := strings.Replace(described(atSpot("Face", name)), "r:Type=", `r:Description="in a hat" r:Type=`, 1)
		inSidecar := inOrder(t, "a.jpg", string(spotted(1, "")), "a.jpg.xmp", theirs)
		for _, path := range []string{inSidecar, inOrder(t, "a.jpg", string(spotted(1, theirs)))} {
			giveNames(t, path, NamedFace{"Bo", elsewhere}, NamedFace{"Ann", spot.Inset(2)})
			want := []NamedFace{{"Bo", elsewhere}, {"Ann", spot}}
			if name == "Ignored" {
				want = want[:1]
			}
			wantNames(t, path, want...)
			kinds := regexp.MustCompile(`[">]Face["<]`)
			written := textOf(path + ".xmp")
			if len(kinds.FindAllString(written, -1)) != 2 || !strings.Contains(written, "in a hat") {
				t.Errorf("over %q, the sidecar is %s", name, written)
			}
		}
	}
}
