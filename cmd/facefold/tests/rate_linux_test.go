package tests

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"facefold/cmd/facefold/internal/workspace"
	"facefold/internal/drawn"
	"facefold/internal/testkit"
)

const (
	ratePixels   = "facefold rate photos --encoder pixels --ratings ratings.csv"
	photoOnStage = `$("#stage img")?.naturalWidth`
	allSaved     = `$("#saved").textContent.startsWith("✓")`
)

func (b *tab) shown() string {
	b.t.Helper()
	b.await(photoOnStage)
	return value[string](b, `$("#stage img").src`)
}

func (b *tab) rate(key string) {
	b.t.Helper()
	b.await(photoOnStage)
	b.press(key)
	b.await(allSaved)
}

// rated returns the rows of the ratings file whose last cell is filled, without the header.
func (u *user) rated() [][]string {
	rows := testkit.Must(csv.NewReader(bytes.NewReader(read(u.path("ratings.csv")))).ReadAll())
	return slices.DeleteFunc(rows[1:], func(row []string) bool { return row[min(2, len(row)-2)] == "" })
}

// idOf returns the name of the photo at a picture's address.
func idOf(url string) string {
	var key workspace.Key
	check(key.UnmarshalText([]byte(path.Base(strings.Split(url, "?")[0]))))
	return key.ID
}

// download fetches what a button of the view Export saves.
func (b *tab) download(name string) []byte {
	const address = "new URL(`download/%s?folder=${document.body.dataset.folder}`, location).href"
	response, err := http.Get(value[string](b, fmt.Sprintf(address, name)))
	check(err)
	defer response.Body.Close()
	return testkit.Must(io.ReadAll(response.Body))
}

func TestRatingFromTheKeyboard(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	faces := u.drawPhotos(9, 64)
	u.write("photos/broken.jpg", nil)
	u.write("ratings.csv", []byte("id,comment,rating\n"+faces[0].Name+",\"keep, this\",2\n"+faces[1].Name+",and this,\n"))
	s := u.serve(ratePixels)
	b.open(s.url)

	first := b.shown()
	b.rate("4")
	if rows := u.rated(); len(rows) != 2 || rows[1][2] != "4" || b.shown() == first {
		t.Fatalf("after one key the file holds %q", rows)
	}
	b.undo()
	if len(u.rated()) != 1 || b.shown() != first {
		t.Fatalf("after undo the file holds %q", u.rated())
	}
	b.press("s")
	if b.shown() == first || len(u.rated()) != 1 {
		t.Fatal("skipping did not just move on")
	}
	b.undo()
	b.open(s.url)
	for idOf(b.shown()) != idOf(first) { // the photo is dealt again
		b.press("s")
	}

	second := b.another()
	second.open(s.url)
	if second.shown() == b.shown() {
		t.Error("two tabs show one photo")
	}
	second.rate("1")
	b.rate("5")

	check(s.Process.Kill())
	_ = s.Wait()
	last := b.shown()
	b.press("3")
	b.await(`$("#trouble").textContent.includes("not saved")`)
	if len(u.rated()) != 3 || b.shown() != last {
		t.Fatalf("after a kill the file holds %q, or the unsaved photo did not come back", u.rated())
	}

	b.open(u.serve(ratePixels).url)
	b.await(`$("#given")?.textContent == 3`)
	for range 6 {
		b.rate("3")
	}
	b.await(`$("#stage").textContent.includes("Nothing is left")`)
	if text := string(read(u.path("ratings.csv"))); len(u.rated()) != 9 || !strings.Contains(text, `,"keep, this",2`) || !strings.Contains(text, ",and this,") {
		t.Errorf("in the end the file holds\n%s", text)
	}
}

// markup is a file name that must show as it is.
const markup = `<img src=x onerror=alert(1)>"&.jpg`

// ratedCollection draws photos, and rates a third of them on a scale of whole numbers.
func ratedCollection(u *user) {
	side := 64
	if os.Getenv("FACEFOLD_TEST_SCREENSHOTS") != "" {
		side = 640
	}
	faces := u.drawPhotos(150, side)
	check(os.Rename(u.path("photos/"+faces[149].Name), u.path("photos/"+markup)))
	for i := range faces {
		faces[i].Smile = math.Round(faces[i].Smile)
	}
	u.write("ratings.csv", drawn.Ratings(faces[:50]))
}

func TestKeysAndClicksMeanWhatTheyShow(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	ratedCollection(u)
	s := u.serve(ratePixels + " --scale -5,5 --ends 'not at all,very'")
	b.open(s.url)
	b.await(`$("#panel svg path") && !$("#embedding") && ` + photoOnStage)
	b.look("rate")
	if !value[bool](b, `$("#rate .answers").lastChild.textContent.endsWith("very") &&
		!$("nav [href='#people']").offsetParent`) {
		t.Error("an end's word is not on its button, or there is a view that needs a project")
	}
	b.mouseClick(`#rate [value="2"]`, 1)
	b.await(allSaved + " && " + photoOnStage)
	b.press(" " + enter)
	b.mouseClick(`#rate [value="3"]`, 2)
	b.await(`$("#given").textContent == 52 && ` + photoOnStage)
	value[bool](b, `dispatchEvent(new KeyboardEvent("keydown", {key: "й", code: "KeyQ"}))`)
	b.await(`$("#given").textContent == 53`)
	if given := u.columns("ratings.csv")["rating"]; fmt.Sprint(given[50:]) != "[2 3 -5]" {
		t.Errorf("the new ratings are %q", given[50:])
	}
	s.interrupt()
	_, hint, _ := strings.Cut(s.stderr.String(), "writes the scores:\n")
	if u.run("%s", hint); len(u.columns("scores.csv")["id"]) != 150 {
		t.Errorf("%s gave\n%.300s", hint, u.text("scores.csv"))
	}
}

func TestTheReport(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	ratedCollection(u)
	u.run("facefold score photos --encoder pixels --ratings ratings.csv --report report.html -o scores.csv; rm -r photos")
	b.open("file://" + u.path("report.html"))
	for selector, want := range map[string]int{
		"#predicted circle": 50, "#curve svg": 1, "#map circle": 150, "#suspects": 1,
		"#highest img": 12, "#lowest img": 12, "#uncertain img": 12, "script, img:not([src^=data])": 0,
	} {
		if got := value[int](b, fmt.Sprintf("$$(%q).length", selector)); got != want {
			t.Errorf("%d of %s, want %d", got, selector, want)
		}
	}
	if !value[bool](b, `$$("img").every(img => img.naturalWidth) && $("#accuracy").innerText.includes("50 ratings")`) {
		t.Error("a picture or the accuracy is missing")
	}
	if !value[bool](b, fmt.Sprintf(`$("#map").textContent.includes(%q)`, markup)) {
		t.Error("a name was taken for markup")
	}
	b.look("report")
}
