package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"facefold/internal/testkit"
	"facefold/photo"
)

// withFaceModels skips the test without the reference data, which has them.
func (u *user) withFaceModels() *user {
	u.env = append(u.env, "FACEFOLD_MODELS="+testkit.Shared(u, "models"))
	return u.offline()
}

// addPortraits saves some of ORL's photos of one person as photos/NAME-1.jpg and so on.
func (u *user) addPortraits(name string, subject, first, last int) {
	for number := first; number <= last; number++ {
		data := read(testkit.Shared(u, fmt.Sprintf("data/orl/s%d/%d.pgm", subject, number)))
		larger := photo.Resize(testkit.Must(photo.Decode(data, 0)), 184, 224)
		u.write(fmt.Sprintf("photos/%s-%d.jpg", name, number), testkit.JPEG(larger, 92))
	}
}

func TestBurstsAndCopies(t *testing.T) {
	b, u := newBrowser(t), newUser(t).withFaceModels()
	for seed := range uint64(12) {
		scene := testkit.Scene(seed, 320, 240)
		u.write(fmt.Sprintf("photos/scene%d.jpg", seed), testkit.JPEG(scene, 95))
		if seed == 0 {
			u.write("photos/small.jpg", testkit.JPEG(photo.Resize(scene, 160, 120), 80))
		}
	}
	u.addPortraits("ann", 1, 1, 1)
	u.write("photos/ann-copy.jpg", read(u.path("photos/ann-1.jpg")))
	b.open(u.serve(openPixels).url + "#bursts")
	b.await(`$("#sets-open").textContent == "Set 1 of 2. 2 to decide."`)
	b.await(`$$(".close-ups img").filter(i => i.naturalWidth).length == 2`)
	b.look("bursts")
	time.Sleep(400 * time.Millisecond)
	b.press(enter)
	b.await(`$("#sets-open").textContent == "Set 2 of 2. 1 to decide."`)
	ticks := value[[]bool](b, `$$("#frames .tick").map(tick => tick.checked)`)
	if !slices.Equal(ticks, []bool{true, false}) {
		t.Errorf("of the original and its small copy, it proposes %v", ticks)
	}
	time.Sleep(400 * time.Millisecond) // a decision needs a look first
	b.press("12" + enter)              // the person prefers the small one
	b.await(`$("#sets-open").textContent.includes("All are decided")`)
	rejected := func() string { return fmt.Sprint(u.output("facefold select photos --where pick=reject", "id")) }
	u.run("facefold duplicates photos --encoder pixels -o sets.csv")
	if rejected() != "[ann-copy.jpg scene0.jpg]" || !strings.Contains(u.text("sets.csv"), "small.jpg,2,true,copy,true") {
		t.Errorf("rejected %s, and duplicates gives\n%s", rejected(), u.text("sets.csv"))
	}
	b.undo()
	b.await(`$("#sets-open").textContent == "Set 2 of 2. 1 to decide."`)

	b.press("g")
	b.awaitTotal(14)
	b.choose("[name=pick]", "reject")
	b.await(tileIDs + `.join() == "ann-copy.jpg"`)
	b.click("#grid .tick")
	b.click("#unpick")
	b.saved("Brought back")
	if rejected() != "[]" {
		t.Errorf("in the end %s are rejected", rejected())
	}
}

func TestPeople(t *testing.T) {
	b, u := newBrowser(t), newUser(t).withFaceModels()
	u.addPortraits("ann", 2, 1, 6)
	u.addPortraits("bob", 5, 1, 5)
	u.addPortraits("cy", 6, 1, 4)
	u.addPortraits("stranger", 7, 1, 3)
	url := u.serve(openPixels).url
	b.open(url + "#people")
	awaitCards := func(want string) {
		t.Helper()
		const cards = `$$(".person")
			.map(card => card.querySelector(".field").value + parseInt(card.lastChild.textContent)).join()`
		b.await(fmt.Sprintf(`%s == %q`, cards, want))
	}
	named := func(name string) string {
		return fmt.Sprint(u.output("facefold select photos --where person="+name, "id"))
	}
	awaitCards("6,5,4,3")
	b.typeIn(".person .field", "Ann"+enter)
	awaitCards("Ann6,5,4,3")
	b.press("Bob" + enter) // the focus has moved on
	awaitCards("Ann6,Bob5,4,3")
	b.click(".person:last-child .hide")
	awaitCards("Ann6,Bob5,4")
	b.look("people")

	// Cy's group is merged into Bob's by mistake, and that is undone.
	value[bool](b, `$$(".person .tick").slice(1).every(tick => (tick.click(), true))`)
	b.typeIn("#name", "bob"+enter)
	awaitCards("Bob9,Ann6")
	b.undo()
	awaitCards("Ann6,Bob5,4")

	b.click(".person .cover")
	b.await(`$$("#groups .faces img").filter(image => image.naturalWidth).length == 6`)
	removed := idOf(value[string](b, `$("#groups .faces img").src`))
	b.click("#groups .faces .tick")
	b.look("person")
	b.click("#not-them")
	b.saved("1 face taken out")

	u.addPortraits("bob", 5, 6, 8)
	b.open(url + "#people")
	b.await(`$("#batch h2").textContent == "Is this Bob?" && $$("#batch .tick").length == 3`)
	refused := idOf(value[string](b, `$("#batch img").src`))
	b.click("#batch .tick")
	b.look("batch")
	b.click("#confirm")
	awaitCards("Bob7,Ann5,4")

	people := u.output("facefold people photos", "person")
	ids := u.columns("output.csv")["id"]
	if people[slices.Index(ids, removed)] == "Ann" || people[slices.Index(ids, refused)] == "Bob" ||
		strings.Contains(named("Ann"), removed) || strings.Count(named("Bob"), "bob") != 7 {
		t.Errorf("%s is not Ann and %s not Bob, but people gives\n%s", removed, refused, u.text("output.csv"))
	}

	b.visit("export")
	b.click("[data-plans=plan-names]")
	b.await(`$("#plan").open && $("#plan").textContent.includes("12 faces")`)
	b.click("#write")
	b.saved("Wrote")
	check(os.RemoveAll(u.path("photos/facefold")))
	inSidecars := u.output("facefold select photos --by photos --where person=Bob", "id")
	if len(inSidecars) != 7 || len(testkit.Must(filepath.Glob(u.path("photos/stranger*.xmp")))) > 0 {
		t.Errorf("the sidecars name Bob in %q, or a stranger", inSidecars)
	}
}
