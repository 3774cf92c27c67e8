package tests

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

const scorePixels = "facefold score photos --encoder pixels --ratings ratings.csv -o scores.csv"

func (u *user) columns(name string) map[string][]string {
	rows, columns := testkit.Must(csv.NewReader(bytes.NewReader(read(u.path(name)))).ReadAll()), map[string][]string{}
	for j, header := range rows[0] {
		columns[header] = seq.Map(rows[1:], func(row []string) string { return row[j] })
	}
	return columns
}

// wantScoresDownload compares the page's table with that of facefold score.
func (u *user) wantScoresDownload(b *tab, flags string) {
	u.Helper()
	got := b.download("table")
	if u.run("%s %s", scorePixels, flags); !bytes.Equal(got, read(u.path("scores.csv"))) {
		u.Errorf("the download is\n%.300s\nand facefold score gives\n%.300s", got, u.text("scores.csv"))
	}
}

func TestPairs(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	u.drawPhotos(30, 64)
	b.open(u.serve(ratePixels + " --pairs --question 'Who <smiles> more?'").url)
	b.await(`$$("#stage img").length == 2 && $("#question").textContent == "Who <smiles> more?"`)
	b.look("pairs")
	b.rateAll(strings.Repeat(kb.ArrowLeft+kb.ArrowRight+kb.ArrowDown, 4))
	b.undo()
	b.click("#stage img + img")
	b.await(`$("#given").textContent == 12 && ` + allSaved)
	if winners := u.columns("ratings.csv")["winner"]; strings.Join(winners, " ") != strings.Repeat("left right tie ", 3)+"left right right" {
		t.Errorf("the winners are %q", winners)
	}
	b.press("g")
	b.await(fitted)
	u.wantScoresDownload(b, "--report report.html")
	if report := u.text("report.html"); strings.Contains(report, "Rated ") || strings.Contains(report, ": given ") {
		t.Error("the report of comparisons shows ratings")
	}
}

func TestChoices(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	u.drawPhotos(30, 64)
	b.open(u.serve(ratePixels + " --choices 1.0,2.0").url)
	b.rateAll("qwqwqwqq")
	b.look("choices")
	if classes := u.columns("ratings.csv")["class"]; len(classes) != 8 || classes[0] != "1.0" || classes[1] != "2.0" {
		t.Errorf("the classes are %q", classes)
	}
	b.press("g")
	b.await(fitted + ` && $("#grid [data-place='0'] .score").textContent == "1"`)
	b.choose("[name=score]", "2")
	b.await(`$$("#grid .score").length && $$("#grid .score").every(e => e.textContent == "2")`)
	b.press(right + "q")
	b.await(`$("#grid [data-place='0'] .given").textContent == "Rated 1.0"`)
	u.wantScoresDownload(b, "--classes class --report report.html")
	b.open("file://" + u.path("report.html"))
	b.await(`$("#class1 img")?.naturalWidth`)
	b.look("report-classes")
}

func TestThePhotosTellTheTruthOfTheirScores(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	ratings := "id,rating\n"
	for i, face := range u.drawPhotos(100, 64)[:20] {
		ratings += fmt.Sprintf("%s,%d\n", face.Name, 1+i*7%5)
	}
	u.write("ratings.csv", []byte(ratings))
	b.open(u.serve(ratePixels).url + "#photos")
	b.await(fitted + ` && $("#total").textContent == "100 photos" &&
		$("#caption").textContent.startsWith("From 20 ratings it is too early")`)
	u.write("ratings.csv", []byte(ratings+"face050.jpg,1\n"))
	u.wantScoresDownload(b, "--scale 1,5")

	b.mouseClick("#grid [data-place='5'] .open", 2)
	b.await(`$("#closeup").open && $("#closeup-name").textContent && !history.back()`)
	if b.await(`!$("#closeup").open`); len(u.columns("ratings.csv")["id"]) != 21 {
		t.Errorf("a double click rated a photo:\n%s", u.text("ratings.csv"))
	}

	b.open(u.serve(ratePixels+" --rater new").url + "#photos")
	b.await(`$("#caption").textContent.includes("the other raters'")`)
	u.write("alike.csv", []byte("id,rating\nface000.jpg,3\nface001.jpg,3\nface002.jpg,3\nface003.jpg,3\n"))
	b.open(u.serve("facefold rate photos --encoder pixels --ratings alike.csv").url + "#photos")
	b.awaitTotal(100)
}
