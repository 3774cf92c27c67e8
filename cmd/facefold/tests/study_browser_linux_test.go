package tests

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"golang.org/x/sys/unix"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

const planOfEachKind = `
title = "First <impressions>"
consent = "You will see **faces**, and say what you think of each.\n\nWe store your id and your answers."
instructions = "Go by your first impression."
thanks = "Thank you for taking part."
completion_code = 12345
completion_url = "https://example.org/done?id={id}"
gap_ms = 0

[[ask]]
name = "age"
question = "How old are you?"
range = [18, 120]
[[ask]]
name = "hand"
question = "Which hand do you write with?"
choices = ["left", "right"]
[[ask]]
name = "note"
question = "Anything else?"
optional = true

[[block]]
trait = "warm"
question = "How warm is this person?"
scale = [0, 10]
ends = ["not at all", "very"]
trials = 2
practice = 1
checks = 1
repeats = 1
[[block]]
trait = "glasses"
question = "How many pairs of glasses?"
choices = [0, 1, "two or more"]
trials = 2
[[block]]
trait = "happy"
question = "Who looks happier?"
instructions = "Now you will see **two** faces."
pairs = true
trials = 2
`

// participant is a tab in a study.
type participant struct{ *tab }

// tap clicks as a pointer does, so it fails on what is hidden or covered.
func (p participant) tap(selector string) {
	p.t.Helper()
	p.await(fmt.Sprintf("$(%q)?.checkVisibility()", selector))
	const centre = `($(%[1]q).scrollIntoView({block: "nearest"}), [$(%[1]q).getBoundingClientRect()]
		.flatMap(box => [box.x + box.width / 2, box.y + box.height / 2]))`
	at := value[[]float64](p.tab, fmt.Sprintf(centre, selector))
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (p participant) awaitScreen(name string) {
	p.t.Helper()
	p.await(fmt.Sprintf("document.body?.dataset.screen == %q", name))
}

// awaitTrial also checks that the photos are loaded, and that they and the answers are on the screen together.
func (p participant) awaitTrial(number int) {
	p.t.Helper()
	p.await(fmt.Sprintf(`$("#stage")?.dataset.trial == %d`, number))
	const isWhole = `$$("#stage img").every(e => e.naturalWidth > 0 && e.height > 100) && $$("#options button").every(e =>
		e.getBoundingClientRect().bottom <= innerHeight && e.scrollWidth <= e.clientWidth && e.offsetWidth >= 24)`
	if !value[bool](p.tab, isWhole) {
		p.t.Errorf("trial %d does not fit the screen, or is timed without its photo", number)
	}
}

func (p participant) awaitText(text string) {
	p.t.Helper()
	p.await(fmt.Sprintf("document.body?.innerText.includes(%q)", text))
}

// awaitLoaded is await across a navigation, during which a page cannot be asked.
func (p participant) awaitLoaded(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](condition)); err == nil && holds {
			return
		}
	}
	p.t.Fatalf("%s never came true", condition)
}

// strike presses the key at a place, which types something else on another layout.
func (p participant) strike(key, code string) {
	value[bool](p.tab, fmt.Sprintf(`document.dispatchEvent(new KeyboardEvent("keydown", {key: %q, code: %q}))`, key, code))
}

func (p participant) forgetCookies() {
	testkit.Must(chromedp.Call(p.ctx, network.ClearBrowserCookies, struct{}{}))
}

func (p participant) fillQuestions(note string) {
	p.tap("[name=ask0]")
	p.press("34")
	p.tap("[name=ask1][value=right]")
	p.tap("[name=ask2]")
	p.press(note)
	p.tap("#send")
}

func (p participant) namedAnswer() string {
	return value[string](p.tab, `$("#check")?.textContent.match(/“(.*)”/)[1] ?? ""`)
}

func TestParticipantsGoFromConsentToTheCompletionCode(t *testing.T) {
	p, u := participant{newChromium(t)}, newUser(t)
	u.drawPhotos(20, 200)
	u.write("plan.toml", []byte(planOfEachKind))
	s := u.startStudy("0")
	p.open(s.link + "?PROLIFIC_PID=5f3a&STUDY_ID=1")
	withAKeyboard(p)
	p.open(s.link)
	p.tap("#another")
	p.awaitLoaded(`document.body.dataset.screen == "consent"`)
	p.do(chromedp.EmulateViewport(360, 640, chromedp.EmulateMobile, chromedp.EmulateTouch))
	onAPhone(p)

	answers := seq.Map(u.studyRows("answers.csv"), func(row map[string]string) string {
		if row["kind"] == "check" {
			return row["failed_check"]
		}
		return row["rating"] + row["class"] + row["side"]
	})
	keyboard, phone := slices.DeleteFunc(answers[:9], isPassedCheck), slices.DeleteFunc(answers[9:], isPassedCheck)
	if got := fmt.Sprint(keyboard, phone); got != "[ 10 1 7 0 two or more left tie] [1 1 right right  3 3 3]" {
		t.Errorf("the answers are %s", got)
	}

	p.open(s.ownersPage)
	p.awaitText("2 of 100 finished")
	p.await(`$(".trait") && $$(".reply").some(e => e.textContent == "<b>=1</b>")`)
	p.look("study-owner")
	p.tap(`[data-action=erase][data-id="5f3a"]`)
	p.tap("#confirm-yes")
	p.awaitText("1 withdrew")
	s.stop()
	people := u.studyRows("answers.participants.csv")
	if len(people) != 1 || people[0]["age"]+people[0]["hand"] != "34right" {
		t.Errorf("the participants are %v", people)
	}
}

func isPassedCheck(answer string) bool { return answer == "FALSE" }

// withAKeyboard comes by a link, and has French and Russian keys too.
func withAKeyboard(p participant) {
	p.awaitScreen("consent")
	p.await(`$("#id-field").hidden && $("h1").textContent == "First <impressions>"`)
	p.look("study-consent")
	p.tap("#agree")
	p.awaitScreen("questions")
	p.look("study-questions")
	p.fillQuestions("")
	p.tap("#start")
	p.awaitTrial(1)
	p.look("study-scale")
	p.press("5")
	p.awaitText("That was the practice")
	p.tap("#start")
	keys := [][2]string{{"x", "KeyX"}, {"&", "Digit1"}, {"7", "Digit1"}}
	for trial := 2; trial <= 5; trial++ {
		if p.awaitTrial(trial); p.namedAnswer() != "" {
			p.tap(fmt.Sprintf("#options [value=%q]", p.namedAnswer()))
			continue
		}
		p.strike(keys[0][0], keys[0][1])
		keys = keys[1:]
	}
	p.tap("#start")
	p.awaitTrial(6)
	p.press("20")
	p.awaitTrial(7)
	p.strike("й", "KeyQ")
	p.awaitText("two faces")
	p.tap("#start")
	p.awaitTrial(8)
	p.look("study-pairs")
	p.press(kb.ArrowLeft)
	p.awaitTrial(9)
	p.press(kb.ArrowDown)
	p.await(`$("#code").innerText == "12345" && $("#return").href == "https://example.org/done?id=5f3a"`)
	p.look("study-done")
}

// onAPhone types an id, and gets the blocks in another order.
func onAPhone(p participant) {
	p.tap("#typed-id")
	p.press("Lab 7")
	p.tap("#agree")
	p.fillQuestions("<b>=1</b>")
	for trial := 1; trial <= 9; trial++ {
		if slices.Contains([]int{1, 3, 5, 6}, trial) {
			p.tap("#start")
		}
		p.awaitTrial(trial)
		switch named := p.namedAnswer(); {
		case named != "":
			p.tap(fmt.Sprintf("#options [value=%q]", named))
		case trial <= 2:
			p.tap(`#options [value="1"]`)
		case trial <= 4:
			p.tap("#stage img + img")
		default:
			p.tap(`#options [value="3"]`)
		}
	}
	p.await(`$("#code").innerText == "12345" && innerWidth == 360`)
}

func TestManyChoicesLeaveThePhotoItsRoomOnAPhone(t *testing.T) {
	p, u := participant{newBrowser(t)}, newUser(t)
	u.drawPhotos(4, 64)
	choices := seq.Tabulate(21, func(at int) string { return fmt.Sprintf("'a longer choice %c'", 'a'+at) })
	const plan = "consent = 'Yes'\n[[block]]\ntrait = 'mood'\ntrials = 1\nchoices = [%s]\n"
	u.write("plan.toml", fmt.Appendf(nil, plan, strings.Join(choices, ",")))
	s := u.startStudy("0")
	p.do(chromedp.EmulateViewport(360, 640, chromedp.EmulateMobile, chromedp.EmulateTouch))
	p.open(s.link + "?id=ann")
	p.tap("#agree")
	p.tap("#start")
	p.await(`$("#stage img")?.height > 180`)
	p.look("study-choices")
	p.tap("#options > :last-child")
	p.awaitScreen("done")
	s.stop()
	if got := u.studyColumn("answers.csv", "class"); !slices.Equal(got, []string{"a longer choice u"}) {
		t.Errorf("the answers are %q", got)
	}
}

func TestAParticipantWhoseVisitGoesWrong(t *testing.T) {
	p, u := participant{newBrowser(t)}, newUser(t)
	u.drawPhotos(20, 64)
	u.write("plan.toml", []byte("consent = 'Yes'\ngap_ms = 0\n[[block]]\ntrait = 'warm'\nscale = [1, 7]\ntrials = 9\n"))
	s := u.startStudy("0")
	resume := func(p participant, address string, trial int) {
		p.open(address)
		p.awaitText(fmt.Sprintf("You have done %d of 9", trial-1))
		p.tap("#start")
		p.awaitTrial(trial)
	}
	p.open(s.link + "?id=ann")
	p.tap("#agree")
	p.tap("#start")
	p.awaitTrial(1)
	p.press("1")
	p.awaitTrial(2)

	// A second tab answers first.
	second := participant{p.another()}
	resume(second, s.link, 2)
	second.press("2")
	second.awaitTrial(3)
	p.strike("7", "Digit7")
	p.awaitText("another tab")
	resume(p, s.link+"?id=ANN", 3)

	// The back button leads to a start screen, and not to a trial whose clock has run on.
	p.open(s.link + "static/icon.svg")
	value[bool](p.tab, "!setTimeout(() => history.back())")
	p.awaitLoaded(`document.body.innerText.includes("You have done 2 of 9")`)
	p.tap("#start")
	p.awaitTrial(3)

	// The study is down when an answer is given.
	s.kill()
	p.press("3")
	p.awaitText("cannot be reached")
	s = u.startStudy(s.port())
	p.awaitTrial(4)

	// The disk has room for a part of the next answer.
	limitFiles := func(size uint64) {
		check(unix.Prlimit(s.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	limitFiles(uint64(testkit.Must(os.Stat(u.path("answers.study"))).Size()) + 10)
	p.press("4")
	p.awaitText("disk is full")
	limitFiles(unix.RLIM_INFINITY)
	p.tap("#retry")
	p.awaitTrial(5)

	// The cookie is lost, and the owner gives a new link.
	p.forgetCookies()
	p.open(s.link + "?id=ann")
	p.tap("#agree")
	p.awaitText("This id is in use")
	p.open(s.ownersPage)
	p.tap("[data-action=link]")
	p.await(`$("#new-link").value`)
	resume(p, value[string](p.tab, `$("#new-link").value`), 5)
	if got := u.studyColumn("answers.csv", "rating"); strings.Join(got, "") != "1234" {
		t.Errorf("the ratings are %q", got)
	}

	// They withdraw in another tab and join again, so the photo in this one is no longer theirs.
	third := participant{p.another()}
	third.open(s.link + "?id=ann")
	third.tap("#withdraw")
	third.tap("#confirm-yes")
	third.awaitText("You have withdrawn")
	third.open(s.link + "?id=ann")
	third.tap("#agree")
	third.awaitScreen("intro")
	p.strike("7", "Digit7")
	p.awaitScreen("consent")
	p.open(s.link + "?id=ann")

	p.tap("#withdraw")
	p.tap("#confirm-yes")
	p.awaitText("You have withdrawn")
	s.stop()
	u.run("! grep -w ann answers.* .answers.*")
}

func TestRateWithAStudy(t *testing.T) {
	const command = "facefold rate photos --encoder pixels --ratings ratings.csv --study 4 --scale 1,100 --rater "
	p, u := participant{newBrowser(t)}, newUser(t)
	u.drawPhotos(40, 64)
	rate := func(flags string, from int, keys string) {
		s := u.serve(command + flags)
		defer s.interrupt()
		p.open(s.url)
		p.tap("#start")
		for at, key := range keys {
			p.awaitTrial(from + at)
			p.press(string(key))
		}
		p.await(fmt.Sprintf(`$("#stage").dataset.trial == %d || $("#thanks").checkVisibility()`, from+len(keys)))
	}
	rate("ann --ends 'not at all,very'", 1, "qw")
	rate("bob", 1, "qwea")
	rate("ann", 3, "ea")
	u.fail("has done all 4 trials", command+"Bob")
	u.fail("start another study", command+"cy --study 5")

	ids, times := u.studyColumn("ratings.csv", "id"), u.studyColumn("ratings.csv", "response_ms")
	got := fmt.Sprint(u.studyColumn("ratings.csv", "trial"), u.studyColumn("ratings.csv", "rating"))
	if len(seq.Distinct(ids)) != 4 || ids[0] == ids[2] || got != "[1 2 1 2 3 4 3 4] [1 10 1 10 20 100 20 100]" ||
		slices.Contains(times, "") {
		t.Errorf("the file holds\n%s", read(u.path("ratings.csv")))
	}
	u.run("facefold score photos --encoder pixels --ratings ratings.csv -o scores.csv")
	twice := seq.Count(u.studyColumn("scores.csv", "count"), func(count string) bool { return count == "2" })
	if twice != 4 {
		t.Errorf("%d photos have both ratings", twice)
	}
}
