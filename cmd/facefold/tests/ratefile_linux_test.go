package tests

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/xuri/excelize/v2"

	"facefold/internal/testkit"
)

func (u *user) text(name string) string { return string(read(u.path(name))) }

func (b *tab) rateAll(keys string) {
	for _, key := range keys {
		b.rate(string(key))
	}
}

func (b *tab) click(selector string) { value[bool](b, fmt.Sprintf("($(%q).click(), true)", selector)) }

// mouseClick clicks so many times in quick succession, after a pause that parts it from any click before.
func (b *tab) mouseClick(selector string, clicks int64) {
	time.Sleep(400 * time.Millisecond)
	at := value[[]float64](b, fmt.Sprintf("(r => [r.x + r.width/2, r.y + r.height/2])($(%q).getBoundingClientRect())", selector))
	for count := range clicks {
		for _, kind := range []input.DispatchMouseEventType{input.DispatchMouseEventTypeMousePressed, input.DispatchMouseEventTypeMouseReleased} {
			testkit.Must(chromedp.Call(b.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: at[0], Y: at[1], Button: input.MouseButtonLeft, ClickCount: count + 1}))
		}
	}
}

func (b *tab) undo() {
	b.press("z")
	b.saved("Undone")
}

func TestASpreadsheetThatSavesOverRatings(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	u.drawPhotos(20, 64)
	b.open(u.serve(ratePixels).url)
	b.rateAll("12345")
	open := u.text("ratings.csv")
	b.rateAll("1234512345")
	whole := u.rated()
	u.write("ratings.csv", []byte(strings.Replace(open, ",1,", ",5,", 1)))
	b.await(`$("#given").textContent == 5 && $("#lost").offsetParent && $("#lost").innerText.includes("10 answers")`)
	b.look("lost")
	b.click("#restore")
	b.await(`$("#given").textContent == 15 && $("#lost").hidden`)
	if whole[0][1] = "5"; fmt.Sprint(u.rated()) != fmt.Sprint(whole) {
		t.Errorf("the file holds\n%s", u.text("ratings.csv"))
	}
}

func TestARepeatKeepsTheFilesValueAndACorrectionReplacesBoth(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	ratings := "id,rating\n"
	for i, face := range u.drawPhotos(40, 64)[:34] {
		ratings += fmt.Sprintf("%s,%d\n", face.Name, 1+i%2)
	}
	u.write("ratings.csv", []byte(ratings))
	b.open(u.serve(ratePixels).url)
	b.await(photoOnStage)
	u.write("ratings.csv", []byte(strings.Replace(ratings, "face000.jpg,1", "face000.jpg,4", 1)))
	b.rateAll("33333")
	first := func() (values string) {
		for _, row := range u.rated() {
			if row[0] == "face000.jpg" {
				values += row[1]
			}
		}
		return values
	}
	b.await(`$("#given").textContent == 39`)
	if !strings.Contains(u.text("ratings.csv"), "face000.jpg,4,") || first() != "43" {
		t.Fatalf("after the repeat the file holds\n%s", u.text("ratings.csv"))
	}
	b.press("g")
	b.typeIn("#named", "FACE000")
	b.awaitTotal(1)
	b.press(escape + right + "5")
	b.await(`$("#grid .given").textContent == "Rated 5"`)
	if first() != "5" {
		t.Errorf("the correction left %s", first())
	}
	b.undo()
	if b.await(`$("#grid .given").textContent == "Rated 4, 3"`); first() != "43" {
		t.Errorf("the undo left %s", first())
	}
}

func TestOnlyTheRatingChanges(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	u.drawPhotos(4, 64)
	u.write("ratings.csv", []byte("photo;age;comment\nface000.jpg;3;\n"))
	s := u.serve(ratePixels)
	b.open(s.url)
	b.await(photoOnStage)
	b.mouseClick(`#rate [value="4"]`, 2)
	b.await(`$("#given")?.textContent == 1`)
	b.rate("2")
	lines := strings.Split(u.text("ratings.csv"), "\n")
	if lines[0] != "photo;age;comment;rating;fingerprint" || strings.Count(u.text("ratings.csv"), ";4;") != 1 || !strings.Contains(u.text("ratings.csv"), "face000.jpg;3;") {
		t.Fatalf("the file holds %q", lines)
	}
	u.write("ratings.csv", []byte(strings.Replace(u.text("ratings.csv"), ";;2;", ";blurred;2;", 1)))

	check(os.Remove(u.path(".ratings.csv.lock")))
	check(os.Mkdir(u.path(".ratings.csv.lock"), 0o777)) // stops a write even for root, as a read-only folder would not
	shown := b.shown()
	b.press("z")
	b.await(`$("#trouble").textContent.includes("not undone") && $("#given").textContent == 2`)
	if b.shown() != shown {
		t.Error("the photo came back, though its rating stayed")
	}
	check(os.Remove(u.path(".ratings.csv.lock")))
	if b.undo(); !strings.Contains(u.text("ratings.csv"), ";blurred;;") {
		t.Errorf("the undo left\n%s", u.text("ratings.csv"))
	}
}

func TestTwoRunsOnOneFileLoseNothing(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	u.drawPhotos(12, 64)
	other := b.another()
	b.open(u.serve(ratePixels).url)
	b.await(photoOnStage)
	other.open(u.serve(ratePixels).url)
	for _, key := range "1234" {
		b.rate(string(key))
		other.rate("5")
	}
	if b.await(`$("#given").textContent == 8`); len(u.rated()) != 8 {
		t.Errorf("the file holds\n%s", u.text("ratings.csv"))
	}
}

func TestThePageWaitsForADriveOrAProgramThatIsAway(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	u.drawPhotos(12, 64)
	s := u.serve(ratePixels)
	b.open(s.url)
	b.await(photoOnStage + ` && $("#panel .card") && !$("#embedding")`)
	pressUntil := func(condition string) {
		for !value[bool](b, condition) {
			b.await(photoOnStage + " || " + condition)
			b.press("3")
		}
	}
	check(s.Process.Signal(syscall.SIGSTOP))
	pressUntil(`$("#trouble").textContent.includes("not answering")`)
	if stage := value[string](b, `$("#stage").textContent`); stage != "Loading…" {
		t.Errorf("while the program hangs, the page says %q", stage)
	}
	check(s.Process.Signal(syscall.SIGCONT))
	b.await(allSaved + " && " + photoOnStage)

	check(os.Rename(u.path("photos"), u.path("away")))
	pressUntil(`$("#stage").textContent.includes("cannot be read")`)
	check(os.Rename(u.path("away"), u.path("photos")))
	if pressUntil(`$("#stage").textContent.includes("Nothing is left")`); len(u.rated()) != 12 {
		t.Errorf("the file holds\n%s", u.text("ratings.csv"))
	}
}

func TestAWorkbookRecalculatesInLibreOffice(t *testing.T) {
	testkit.Slow(t)
	if _, err := exec.LookPath("soffice"); err != nil {
		t.Fatal(err)
	}
	b, u := newBrowser(t), newUser(t)
	u.drawPhotos(6, 64)
	book := excelize.NewFile()
	testkit.Must(book.NewSheet("Sums"))
	check(book.SetSheetRow("Sheet1", "A1", &[]any{"photo", "rating"}))
	check(book.SetSheetRow("Sheet1", "A2", &[]any{"face000.jpg", 1}))
	check(book.SetCellFormula("Sums", "A1", "SUM(Sheet1!B2:B5)"))
	check(book.SaveAs(u.path("made.xlsx")))
	const convert = "soffice -env:UserInstallation=file://$PWD/office --headless --convert-to "
	u.run(convert + "xlsx --outdir saved made.xlsx") // which stores the sum
	b.open(u.serve("facefold rate photos --encoder pixels --ratings saved/made.xlsx").url)
	b.rateAll("55")
	b.undo()
	b.rateAll("34")
	u.run(convert + "'csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,2' saved/made.xlsx")
	if sum := bytes.TrimSpace(read(u.path("made-Sums.csv"))); string(sum) != "13" {
		t.Errorf("the sum is %s, want 13", sum)
	}
}
