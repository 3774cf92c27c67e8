package tests

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"facefold/internal/drawn"
	"facefold/internal/seq"
	"facefold/internal/testkit"
)

const (
	openPixels   = "facefold open photos --encoder pixels"
	scoreProject = "facefold score photos --encoder pixels -o scores.csv"
	// tileIDs lists those that exist, in the grid's order.
	tileIDs = `$$("#grid .photo").sort((a, b) => a.dataset.place - b.dataset.place).map(tile => tile.dataset.id)`
	// fitted also asks for the new order, if there is one.
	fitted = `$("#grid .score")?.textContent && $("#fitting").hidden && $("#grid").ariaBusy == "false" &&
		($("#refresh").hidden || $("#refresh").click())`
	allScored = fitted + ` && $("#caption").textContent.includes("50 ratings") &&
		parseInt($("#total").textContent) == 150`

	enter, escape, right = kb.Enter, kb.Escape, kb.ArrowRight
)

// offline keeps the app's work in the background from looking for the face models on the hub.
func (u *user) offline() *user {
	u.env = append(u.env, "HF_HUB_OFFLINE=1")
	return u
}

// ratedProject draws photos, and gives the first third their smiles as ratings in a project.
func (u *user) ratedProject(count int) []drawn.Face {
	faces := u.drawPhotos(count, 64)
	for i := range faces {
		faces[i].Smile = math.Round(faces[i].Smile)
	}
	u.write("photos/facefold/project.json", []byte(`{"format": 1, "scale": {"min": 1, "max": 5}}`))
	u.write("photos/facefold/ratings.csv", drawn.Ratings(faces[:count/3]))
	return faces
}

// visit follows a link of the header.
func (b *tab) visit(view string) {
	b.t.Helper()
	b.await(`$("nav [aria-current]")`)
	b.click(fmt.Sprintf("nav [href^='#%s']", view))
	b.await(fmt.Sprintf(`!$("#%s").hidden`, view))
}

// typeIn replaces a field's text, by the keyboard.
func (b *tab) typeIn(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`$(%q)?.checkVisibility() && ($(%[1]q).focus(), $(%[1]q).select(), true)`, selector))
	b.press(text)
}

// choose picks the option of a list that has a value, once it is there.
func (b *tab) choose(selector, option string) {
	b.t.Helper()
	const script = `($(%q).value = %q, $(%[1]q).value == %[2]q && $(%[1]q).dispatchEvent(new Event("change")))`
	b.await(fmt.Sprintf(script, selector, option))
}

// saved waits for the words that confirm a decision.
func (b *tab) saved(words string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`%s && $("#saved").textContent.includes(%q)`, allSaved, words))
}

func (b *tab) awaitTotal(total int) {
	b.t.Helper()
	b.await(fmt.Sprintf(`parseInt($("#total").textContent) == %d && %s.every(Boolean)`, total, tileIDs))
}

// output runs a command that writes a table, and returns one of its columns.
func (u *user) output(command, column string) []string {
	u.Helper()
	u.run("%s > output.csv", command)
	return u.columns("output.csv")[column]
}

// wantSameAsCommand compares the first photos of the view, and their number, with what its command gives.
func (u *user) wantSameAsCommand(b *tab) []string {
	u.Helper()
	command := value[string](b, `$("#command").textContent`)
	ids := u.output(command, "id")
	b.awaitTotal(len(ids))
	if shown := value[[]string](b, tileIDs); !slices.Equal(shown, ids[:len(shown)]) {
		u.Errorf("the page shows %q, and %s gives %q", shown, command, ids)
	}
	return ids
}

// contents returns that of each photo under a folder, by its path there.
func (u *user) contents(folder string) map[string]string {
	found := map[string]string{}
	check(filepath.WalkDir(u.path(folder), func(path string, _ os.DirEntry, err error) error {
		if filepath.Ext(path) == ".jpg" {
			found[testkit.Must(filepath.Rel(u.path(folder), path))] = string(read(path))
		}
		return err
	}))
	return found
}

func TestTheMainPath(t *testing.T) {
	for name, browser := range map[string]func(testing.TB) *tab{"Chromium": newChromium, "Firefox": newFirefox} {
		t.Run(name, func(t *testing.T) { followTheMainPath(browser(t), newUser(t).offline()) })
	}
}

// followTheMainPath chooses a folder, rates, makes an album of the two best, and copies that.
func followTheMainPath(b *tab, u *user) {
	u.drawPhotos(40, 64)
	before := u.contents("photos")
	b.open(u.serve("facefold open --encoder pixels").url)
	b.await(`$("#chooser input")?.value`)
	b.typeIn("#chooser input", u.path("photos"))
	b.click("#chooser .main")
	b.await(`$("#grid img")?.naturalWidth && $("#total").textContent == "40 photos"`)

	b.press("v")
	b.rateAll("123451234512")
	b.press("g")
	b.await(fitted + ` && $("#caption").textContent.includes("12 ratings") && $("#sort").value == "-score"`)
	best := u.wantSameAsCommand(b)[:2]
	b.press(right + enter)
	b.await(`$("#closeup img")?.naturalWidth && !$("#why").hidden`)
	b.press(escape)
	b.await(`!location.hash.includes("photo=")`)
	b.press(" " + right + " +")
	b.await(`document.activeElement.id == "album"`)
	b.typeIn("#album", "Best of"+enter)
	b.saved("Added 2 photos to Best of")

	b.visit("export")
	b.choose("#source", "where=album%3DBest+of")
	b.await(`$("#copy-total").textContent == "2 photos."`)
	b.typeIn("#destination", u.path("best")+enter)
	b.await(`$("#copied").textContent.startsWith("Put 2 files")`)

	slices.Sort(best)
	copied := slices.Sorted(maps.Keys(u.contents("best")))
	inAlbum := u.output("facefold select photos --where 'album=Best of'", "id")
	if !slices.Equal(copied, best) || !slices.Equal(inAlbum, best) || !maps.Equal(u.contents("photos"), before) {
		u.Errorf("the best are %q, the album has %q and the folder %q, or a photo has changed", best, inAlbum, copied)
	}
}

func TestEachViewOfThePhotosIsWhatItsCommandGives(t *testing.T) {
	b, u := newBrowser(t), newUser(t).offline()
	faces := u.ratedProject(150)
	const odd = "it's Zoe\u0308, $HOME/" // the accent is apart, as macOS has it
	for i, face := range faces[140:] {
		dated := testkit.Dated(read(u.path("photos/"+face.Name)), fmt.Sprintf("2026:06:%02d 10:00:%02d", 1+i/5, 5*i))
		u.write("photos/"+odd+face.Name, dated)
		check(os.Remove(u.path("photos/" + face.Name)))
	}
	check(os.Rename(u.path("photos/"+faces[139].Name), u.path("photos/"+markup)))
	s := u.serve(openPixels)
	b.open(s.url)
	b.await(allScored)
	b.look("photos")
	all := u.wantSameAsCommand(b)
	if count := value[int](b, `$$("#grid .photo").length`); count >= 60 {
		t.Errorf("%d tiles exist before any scrolling", count)
	}
	b.press(kb.End)
	b.await(fmt.Sprintf(`document.activeElement.parentNode.dataset.id == %q`, all[149]))

	for _, step := range []struct {
		do      func()
		command string
		total   int
	}{
		{func() { b.choose("#sort", "-uncertainty") }, "--sort -uncertainty", 150},
		{func() { b.choose("#sort", "-taken") }, "--sort -taken", 150},
		{func() { b.typeIn("#named", "ZOË") }, "--named ZOË", 10},
		{func() { b.choose("[name=event]", "2026-06-02T10") }, "event=", 5},
		{func() { b.choose("[name=folder]", strings.TrimSuffix(odd, "/")) }, "folder=", 5},
		{func() { b.open(s.url + "#photos?named=onerror") }, "--named onerror", 1},
	} {
		step.do()
		b.await(fmt.Sprintf(`$("#command").textContent.includes(%q)`, step.command))
		if ids := u.wantSameAsCommand(b); len(ids) != step.total {
			t.Errorf("%s gives %d photos, want %d", step.command, len(ids), step.total)
		}
	}

	b.press(escape + right + enter)
	b.await(fmt.Sprintf(`$("#closeup-name").textContent == %q && !$("#why").hidden`, markup))
	b.look("closeup")
	b.press("f")
	b.await(`$("#closeup .zoomed .full")?.naturalWidth == 64`)
	b.press("m")
	b.await(`!$("#closeup").open && $("#command").textContent.includes("--like")`)
	if ids := u.wantSameAsCommand(b); len(ids) != 150 || ids[0] != markup {
		t.Errorf("the photos most like one are %q", ids)
	}
	b.typeIn("#least", "4"+enter)
	b.await(`$("#command").textContent.includes("score>=4")`)
	u.wantSameAsCommand(b)
	const outside = `performance.getEntriesByType("resource")
		.map(e => e.name).filter(url => !url.startsWith(location.origin))`
	if asked := value[[]string](b, outside); len(asked) > 0 {
		t.Errorf("the page asked for %q", asked)
	}
}

func TestACorrectionKeepsTheReadersPlace(t *testing.T) {
	b, u := newBrowser(t), newUser(t).offline()
	u.ratedProject(150)
	b.open(u.serve(openPixels).url)
	b.await(allScored)
	b.press(kb.PageDown + kb.PageDown + kb.PageDown + kb.PageDown)
	b.await(`$("#grid").scrollTop > 1000 && ` + tileIDs + `.every(Boolean)`)
	id, order := value[string](b, `document.activeElement.parentNode.dataset.id`), value[[]string](b, tileIDs)
	b.press("5")
	b.await(`document.activeElement.parentNode.querySelector(".given").textContent == "Rated 5" && !$("#refresh").hidden`)
	b.press(" ")
	b.typeIn("#album", "=x"+enter)
	b.await(fmt.Sprintf(`$("[name=album]").length == 2 && $("#grid").ariaBusy == "false" &&
		document.activeElement.parentNode.dataset.id == %q`, id))
	if now := value[[]string](b, tileIDs); !slices.Equal(now[:len(order)/2], order[:len(order)/2]) {
		t.Errorf("the tiles moved by themselves, from %q to %q", order, now)
	}
	b.press("n")
	b.await(fitted)
	stayed := seq.Filter(value[[]string](b, tileIDs), func(id string) bool { return slices.Contains(order, id) })
	if 2*len(stayed) < len(order) {
		t.Errorf("of %d photos in sight, %d stayed", len(order), len(stayed))
	}
	b.choose("[name=album]", "=x")
	b.awaitTotal(1)
	if rated := u.output("facefold select photos --encoder pixels --where rating=5", "id"); !slices.Contains(rated, id) {
		t.Errorf("the correction of %s is not among %q", id, rated)
	}
}

func TestChangesWhileTheAppIsOpenLoseNoDecision(t *testing.T) {
	b, u := newBrowser(t), newUser(t).offline()
	faces := u.drawPhotos(12, 64)
	spare := read(u.path("photos/" + faces[11].Name))
	check(os.Remove(u.path("photos/" + faces[11].Name)))
	s := u.serve(openPixels)
	second := b.another()
	second.open(s.url)
	b.open(s.url)
	b.awaitTotal(11)
	b.await(`$("#command").textContent.startsWith("facefold")`)
	b.press(right + "5 " + right + "1 ")
	b.typeIn("#album", "Trip"+enter)
	b.saved("Added 2 photos")

	// A photo is renamed while it is on the stage, another takes a rated one's name, and a rated one is deleted.
	b.press("v")
	onStage := idOf(b.shown())
	check(os.Rename(u.path("photos/"+onStage), u.path("photos/moved.jpg")))
	b.rate("3")
	check(os.Rename(u.path("photos/face000.jpg"), u.path("photos/renamed.jpg")))
	u.write("photos/face000.jpg", spare)
	check(os.Remove(u.path("photos/face001.jpg")))

	second.open(s.url + "#photos?sort=taken")
	const ratings = `$$("#grid .photo").filter(t => t.querySelector(".given").textContent)
		.map(t => t.dataset.id + " " + t.querySelector(".given").textContent).sort().join()`
	second.await(ratings + ` == "moved.jpg Rated 3,renamed.jpg Rated 5"`)
	second.choose("[name=album]", "Trip")
	second.await(tileIDs + `.join() == "renamed.jpg"`)

	// The first tab undoes what it did before those changes.
	b.open(s.url + "#rate")
	b.undo()
	b.await(`$("#given")?.textContent == 1`)
	b.rate("4")

	s.interrupt()
	b.open(u.serve(openPixels).url + "#photos?sort=taken")
	b.await(ratings + ` == "moved.jpg Rated 4,renamed.jpg Rated 5"`)
	if inAlbum := u.output("facefold select photos --where album=Trip", "id"); fmt.Sprint(inAlbum) != "[renamed.jpg]" {
		t.Errorf("the album has %q", inAlbum)
	}
}

func TestTheQuestionAndAStartFromStars(t *testing.T) {
	b, u := newBrowser(t), newUser(t).offline()
	for i, face := range u.drawPhotos(20, 64)[:8] {
		u.write("photos/"+face.Name+".xmp", fmt.Appendf(nil, starredSidecar, 1+i%5))
	}
	b.open(u.serve(openPixels).url + "#rate")
	b.await(`!$("#stars").hidden && $("#stars").textContent.includes("8 photos")`)
	b.click("#adopt")
	b.await(`$("#given")?.textContent == 8`)
	rated := u.text("photos/facefold/ratings.csv")
	given := u.output("facefold score photos --encoder pixels", "rating")
	if fmt.Sprint(given[:9]) != "[1 2 3 4 5 1 2 3 ]" {
		t.Errorf("the ratings are %q", given)
	}

	b.click("#show-settings")
	b.typeIn("[name=question]", "Is it <sharp>?")
	b.click("[name=kind][value=choices]")
	b.typeIn("[name=choices]", "0, 1"+enter)
	b.await(`$("#settings .note").textContent.includes("do not fit") && $("[name=encoder]").checked`)
	b.look("settings")
	b.click("#set-aside input")
	b.click("#settings .main")
	b.await(`$("#question").textContent == "Is it <sharp>?" && $("#given").textContent == 0`)
	b.rate("1")
	if classes := u.columns("photos/facefold/ratings.csv")["class"]; fmt.Sprint(classes) != "[1]" {
		t.Errorf("the key 1 saved %q", classes)
	}
	if u.text("photos/facefold/earlier-ratings-1.csv") != rated {
		t.Error("the earlier ratings were not kept")
	}

	b.undo()
	b.press("z")
	b.await(`$("#question").textContent == "" && $("#given").textContent == 8`)
	if u.text("photos/facefold/ratings.csv") != rated {
		t.Errorf("the undo left\n%s", u.text("photos/facefold/ratings.csv"))
	}
}

const starredSidecar = `<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="%d"/>
</rdf:RDF>
</x:xmpmeta>`

func TestAFailedDownloadSaysWhatToDoAndRatingGoesOn(t *testing.T) {
	b, u := newBrowser(t), newUser(t).offline()
	u.env = append(u.env, "FACEFOLD_MODELS=", "HF_HUB_CACHE="+t.TempDir())
	u.drawPhotos(4, 64)
	b.open(u.serve("facefold open photos").url + "#rate")
	b.await(`!$("#failure").hidden && $("#failure").textContent.includes("FACEFOLD_MODELS")`)
	b.look("failure")
	b.rate("2")
	b.click("#failure .main")
	b.saved("Trying again")
	b.await(`$("#given").textContent == 1`)
}

func TestExports(t *testing.T) {
	b, u := newBrowser(t), newUser(t).offline()
	u.ratedProject(45)
	before := u.contents("photos")
	b.open(u.serve(openPixels).url + "#export?take=varied&top=5")
	b.await(`$("#copy-total").textContent == "5 photos." && $("#copy img")?.naturalWidth`)
	b.look("export")
	b.typeIn("#destination", u.path("photos/inside")+enter)
	b.await(`$("#copied.failed")`)

	b.typeIn("#destination", u.folder)
	b.click("#browse")
	b.await(`$("#browser .places").textContent.includes("photos")`)
	b.look("chooser")
	b.typeIn("#browser input", u.path("album")+enter)
	b.click("#start-copy")
	b.await(`$("#copied").textContent.startsWith("Put 5 files")`)
	wantCopied := func() {
		t.Helper()
		want := slices.Sorted(slices.Values(u.output(value[string](b, `$("#copy .command").textContent`), "id")))
		if got := slices.Sorted(maps.Keys(u.contents("album"))); !slices.Equal(got, want) {
			t.Errorf("copied %q, and the command gives %q", got, want)
		}
	}
	wantCopied()
	b.choose("#take", "best")
	b.typeIn("#how-many input", "2")
	b.await(`$("#copy-total").textContent == "2 photos."`)
	b.click("#start-copy")
	b.await(`!$("#earlier").hidden`)
	b.click("#replace")
	b.await(`$("#copied").textContent.includes("Took back")`)
	wantCopied()

	sidecars := func() int { return len(testkit.Must(filepath.Glob(u.path("photos/*.xmp")))) }
	b.click("[data-plans=plan-stars]")
	b.await(`$("#plan").open && $("#plan").textContent.includes("Will give 45 photos")`)
	b.look("plan")
	planned := sidecars()
	b.click("#write")
	b.saved("Wrote the sidecars")
	written := sidecars()
	b.press(escape)
	b.undo()
	if planned != 0 || written < 45 || sidecars() != 0 || !maps.Equal(u.contents("photos"), before) {
		t.Errorf("%d sidecars before, %d after and %d once undone, or a photo has changed", planned, written, sidecars())
	}

	b.click("[data-downloads=table]")
	b.await(`$("#downloaded").textContent.startsWith("scores.csv")`)
	u.run(scoreProject)
	u.write("taste.facefold", b.download("model"))
	predicted := u.output("facefold predict taste.facefold photos", "id")
	if !bytes.Equal(b.download("table"), read(u.path("scores.csv"))) || len(predicted) != 45 ||
		!bytes.Contains(b.download("report"), []byte("15 ratings")) {
		t.Errorf("a download is not what facefold score gives; the table is\n%.300s", b.download("table"))
	}
}

// New scores renew the preview at moments that nobody chose.
func TestCopyingNeedsNoWaitForThePreview(t *testing.T) {
	b, u := newBrowser(t), newUser(t).offline()
	u.ratedProject(45)
	b.open(u.serve(openPixels).url + "#export?take=best&top=5")
	b.await(`$("#copy-total").textContent == "5 photos."`)
	const holdPreviews = `(send => window.fetch = (url, request) =>
		url.startsWith("api/list") ? new Promise(() => {}) : send(url, request))(fetch)`
	b.await(holdPreviews)
	b.typeIn("#how-many input", "2")
	b.await(`$("#copy-total").textContent == "Choosing…"`)
	b.typeIn("#destination", u.path("album")+enter)
	b.await(`$("#copied").textContent.startsWith("Put 2 files")`)
}
