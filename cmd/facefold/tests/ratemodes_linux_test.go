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

const (
	scorePixels = "facefold score photos --encoder pixels --ratings ratings.csv -o scores.csv"
	fitted      = `$("#tiles .tile") && $("#fitting").hidden && ($("#refresh").hidden || $("#refresh").click())`
)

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
	got := download(value[string](b, `$("#download").href`))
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
	b.open(u.serve(ratePixels + " --choices keep,reject").url)
	b.rateAll("12121211")
	b.look("choices")
	if classes := u.columns("ratings.csv")["class"]; len(classes) != 8 || classes[0] != "keep" || classes[1] != "reject" {
		t.Errorf("the classes are %q", classes)
	}
	b.press("g")
	b.await(`!$("#panel progress") && ` + fitted + ` && $$("#tiles .score").every(e => e.textContent == "keep")`)
	value[bool](b, `($("#order").focus(), $("#order").selectedIndex = 1, $("#order").onchange(), true)`)
	b.await(`$("#tiles .score")?.textContent == "reject"`)
	b.press(kb.ArrowRight + "1")
	b.await(`$("#tiles .given").textContent == "Rated keep"`)
	u.wantScoresDownload(b, "--report report.html")
	b.open("file://" + u.path("report.html"))
	b.await(`$("#class1 img")?.naturalWidth`)
	b.look("report-classes")
}

func TestTheGalleryTellsTheTruthAndFindsPhotos(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	ratings := "id,rating\n"
	for i, face := range u.drawPhotos(100, 64)[:20] {
		ratings += fmt.Sprintf("%s,%d\n", face.Name, 1+i*7%5)
	}
	u.write("ratings.csv", []byte(ratings))
	b.open(u.serve(ratePixels).url)
	b.await(`$("#panel .card") && !$("#panel progress")`)
	b.press("g")
	b.await(fitted + ` && $("#caption").textContent.startsWith("From 20 ratings it is too early")`)

	u.write("ratings.csv", []byte(ratings+"face050.jpg,1\n"))
	u.wantScoresDownload(b, "--scale 1,5")
	b.await(`!$("#refresh").hidden && (scrollBy(0, 900), scrollY > 0 && $("#refresh").getBoundingClientRect().top > 0)`)
	value[bool](b, "(scrollTo(0, 0), true)")

	b.doubleClick("#tiles .tile:nth-child(18)")
	b.await(`$("dialog[open] .score")?.textContent == $("#tiles .tile:nth-child(18) .score").textContent`)
	name := value[string](b, `$("#closeup-name").textContent`)
	b.press("m")
	b.await(fmt.Sprintf(`$("#tiles .name")?.textContent == %q`, name))
	b.press(kb.ArrowRight + kb.Enter)
	b.await(`$("dialog[open]") && !history.back()`)
	if b.await(`!$("dialog[open]") && $("#gallery").hidden`); len(u.columns("ratings.csv")["id"]) != 21 {
		t.Errorf("a double click rated a photo:\n%s", u.text("ratings.csv"))
	}
}
