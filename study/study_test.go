package study

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"facefold/internal/drawn"
	"facefold/internal/seq"
	"facefold/internal/testkit"
)

var warm = block("warm", "scale = [1, 9]; trials = 6")

const askNote = "[[ask]]\nname = 'note'\nquestion = 'Anything?'\n"

func TestOnlyTheOpenTrialCanBeAnsweredAndOnlyOnce(t *testing.T) {
	l := newLab(t, 20, warm)
	v := l.join("ann")
	for _, step := range []struct {
		Answer
		want error
	}{
		{Answer{2, "3", 1}, ErrNotOpen},
		{Answer{1, "10", 1}, ErrBadReply},
		{Answer{1, "3", -1}, ErrBadReply},
		{Answer{1, "3", 1}, nil},
		{Answer{1, "3", 1}, nil},
		{Answer{1, "4", 1}, ErrNotOpen},
	} {
		if err := l.Answer(v, step.Answer); !errors.Is(err, step.want) {
			t.Errorf("%v: got %v, want %v", step.Answer, err, step.want)
		}
	}
	var tabs sync.WaitGroup
	for tab := range 8 {
		tabs.Go(func() { _ = l.Answer(v, Answer{2, fmt.Sprint(tab + 1), 1}) })
	}
	tabs.Wait()
	if rows := l.rows("answers.csv"); len(rows) != 2 || rows[0]["rating"] != "3" {
		t.Errorf("the file has %v", rows)
	}
}

func TestAnIDIsNotEnough(t *testing.T) {
	l := newLab(t, 20, warm)
	ann, other := l.join("Ann"), Visitor{Browser: "other", ID: "Ann"}
	l.join("007")
	for id, want := range map[string]error{
		"Ann": ErrTakenID, " aNN ": ErrTakenID, "7": ErrTakenID, "７": ErrTakenID,
		"": ErrBadID, "NA": ErrBadID, "=1+1": ErrBadID, "{{%PROLIFIC_PID%}}": ErrBadID, strings.Repeat("a", 65): ErrBadID,
	} {
		if err := l.Join(Visitor{Browser: "other", ID: id}); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", id, err, want)
		}
	}
	if l.Answer(other, Answer{1, "1", 1}) != ErrUnknown || l.Withdraw(other) != ErrUnknown { //nolint:errorlint
		t.Error("another browser can act as Ann")
	}

	void, link := testkit.Must(l.NewLink("ann")), testkit.Must(l.NewLink("ann"))
	l.mustOpen()
	_, voidErr := l.Claim("other", void)
	id := testkit.Must(l.Claim("other", link))
	_, usedErr := l.Claim("third", link)
	l.mustOpen()
	if !errors.Is(voidErr, ErrBadLink) || !errors.Is(usedErr, ErrBadLink) || id != "Ann" ||
		l.View(other).Stage != Rating || l.View(ann).Stage != Consenting {
		t.Errorf("the links gave %v, %q and %v", voidErr, id, usedErr)
	}
	if record := l.text("answers.study"); strings.Contains(record, link) || strings.Contains(record, ann.Browser) {
		t.Error("the record has a secret")
	}
}

func TestWhoeverHasJoinedFindsTheWayBack(t *testing.T) {
	l := newLab(t, 20, "participants = 1\n"+warm)
	ann := l.join("ann")
	for v, want := range map[Visitor]Stage{
		{Browser: ann.Browser, ID: "{{%PROLIFIC_PID%}}"}: Rating,
		{Browser: ann.Browser, ID: "bob"}:                Full,
		{Browser: "other", ID: "{{%PROLIFIC_PID%}}"}:     Full,
		{Browser: "other", ID: "ann"}:                    Consenting,
	} {
		if got := l.View(v).Stage; got != want {
			t.Errorf("%v: got %s, want %s", v, got, want)
		}
	}
	if err := l.Join(Visitor{Browser: "other", ID: "ann"}); !errors.Is(err, ErrTakenID) {
		t.Errorf("in another browser, ann gets %v", err)
	}
}

func TestAWriteThatWasCutShortIsPassedOver(t *testing.T) {
	l := newLab(t, 20, warm)
	v := l.join("ann")
	l.rate(v, 3, firstOption)
	record, answers := l.text("answers.study"), l.text("answers.csv")
	for cut := 1; cut < len(answers); cut += 37 {
		l.write("answers.study", record+`{"id":"ann","answer":{"trial":4,"val`)
		l.write("answers.csv", answers[:cut])
		l.mustOpen()
		if l.text("answers.csv") != answers || l.text("answers.study") != record || l.View(v).Trials[0].Number != 4 {
			t.Fatalf("cut at %d, the answers became\n%s", cut, l.text("answers.csv"))
		}
	}
	if copies, _ := l.own.editedCopies(); copies != nil {
		t.Errorf("%q were taken for edits", copies)
	}
	l.write("answers.study", strings.Replace(record, `"trial":2`, `"trial":99`, 1))
	l.wantError(l.open(), "damaged at line 4")
	l.write("answers.study", strings.Replace(record, `"facefold_study":1`, `"facefold_study":2`, 1))
	l.wantError(l.open(), "newer facefold")
}

func TestASpreadsheetsSaveLosesNothing(t *testing.T) {
	l := newLab(t, 20, warm)
	v := l.join("ann")
	l.rate(v, 2, firstOption)
	edited := strings.ReplaceAll(l.text("answers.csv"), ",", ";")
	l.rate(v, 2, firstOption)
	l.write("answers.csv", edited)
	l.rate(v, 2, firstOption)
	check(l.writeTables())
	if len(l.rows("answers.csv")) != 6 || l.text("answers.edited-1.csv") != edited {
		t.Errorf("the answers are\n%s", l.text("answers.csv"))
	}
	check(os.Remove(l.path("answers.csv")))
	l.mustOpen().wantSaid("written anew from")
}

func TestAnEditOfTheParticipantsBetweenRunsIsKept(t *testing.T) {
	l := newLab(t, 20, warm)
	l.join("ann")
	check(l.writeTables())
	l.join("bob")
	if copies, _ := l.mustOpen().own.editedCopies(); copies != nil {
		t.Errorf("a table that was only behind the record became %q", copies)
	}
	l.kill()
	written := l.text("answers.participants.csv")
	edited := strings.TrimSuffix(written, "\n") + "was on the phone\n"
	l.write("answers.participants.csv", edited)
	l.mustOpen().wantSaid("changed by another program")
	if l.text("answers.edited-1.csv") != edited || l.text("answers.participants.csv") != written {
		t.Errorf("the table is\n%s", l.text("answers.participants.csv"))
	}
}

func TestATabFromBeforeAnErasureCannotAnswer(t *testing.T) {
	l := newLab(t, 20, warm)
	stale := l.join("ann")
	stale.Joined = l.View(stale).Joined
	check(l.Erase("ann"))
	time.Sleep(time.Millisecond)
	fresh := l.join("ann")
	fresh.Joined = l.View(fresh).Joined
	l.mustOpen()
	if err := l.Answer(stale, Answer{1, "3", 1}); !errors.Is(err, ErrUnknown) {
		t.Errorf("the stale tab got %v", err)
	}
	check(l.Answer(fresh, Answer{1, "4", 1}))
	if rows := l.rows("answers.csv"); len(rows) != 1 || rows[0]["rating"] != "4" {
		t.Errorf("the file has %v", rows)
	}
}

func TestWhoeverWithdrawsIsErasedFromEveryFile(t *testing.T) {
	l := newLab(t, 20, askNote+warm)
	for _, id := range []string{"stays", "leaver"} {
		v := l.join(id)
		check(l.Reply(v, []string{"=note of\n" + id}))
		l.rate(v, 5, firstOption)
	}
	check(l.writeTables())
	l.write("answers.csv", strings.ReplaceAll(l.text("answers.csv"), ",", ";"))
	l.write("answers.participants.csv", "rater,paid\nstays,yes\nleaver,no\n")
	check(l.Withdraw(visitor("leaver")))
	testkit.Check(t, "rater,paid\nstays,yes\n", func() string { return l.text("answers.edited-2.csv") }, nil)
	for _, entry := range testkit.Must(os.ReadDir(l.folder)) {
		if entry.Name()[0] == '.' && testkit.Must(entry.Info()).Size() <= 2*sha256.Size { // a lock or a digest
			continue
		}
		if text := l.text(entry.Name()); strings.Contains(text, "leaver") || !strings.Contains(text, "stays") {
			t.Errorf("%s has\n%s", entry.Name(), text)
		}
	}
	l.rate(visitor("stays"), 1, firstOption)
	l.mustOpen()
	if o := l.Overview(); o.Withdrawn != 1 || len(o.People) != 1 || len(l.rows("answers.csv")) != 6 {
		t.Errorf("the study has %+v", o)
	}
	if note := l.rows("answers.participants.csv")[0]["note"]; note != "'=note of stays" {
		t.Errorf("the note is %q", note)
	}
}

func TestAStudyKeepsItsPlanOnceSomeoneHasJoined(t *testing.T) {
	l := newLab(t, 20, warm)
	key := l.Key()
	l.plan = block("warm", "pairs = true; trials = 4")
	l.mustOpen().join("ann")
	if l.Key() != key || !strings.Contains(l.text("answers.csv"), "winner") {
		t.Error("a plan that is changed in time needs another link, or keeps its columns")
	}
	_, err := Open(t.Context(), l.library(), l.Plan(), l.options)
	l.wantError(err, "running already")

	l.plan = "participants = 7\nthanks = 'Bye'\n" + l.plan
	l.mustOpen()
	l.plan += "question = 'Who is cold?'"
	l.wantError(l.open(), `block 1's question…Who is cold?…start this one over`)
	check(os.Remove(l.path("answers.study")))
	l.write("answers.csv", "id,rating\nphoto000.jpg,3\n")
	l.wantError(l.open(), "name a new file")
}

func TestPhotosThatComeOrGo(t *testing.T) {
	l := newPhotoLab(t, 8, "design = 'all'\n"+block("warm", "scale = [1, 9]")).mustOpen()
	want := seq.Distinct(l.photosOf(l.join("ann").ID))
	inFolder := func(name string) string { return filepath.Join(l.photos, name) }
	check(drawn.Save(inFolder("more"), drawn.Faces(2, 9), 64))
	check(os.Rename(inFolder("face001.jpg"), inFolder("renamed.jpg")))
	l.mustOpen().wantSaid("lacks 2 photos")
	if got := seq.Distinct(l.photosOf(l.join("bob").ID)); !slices.Equal(got, want) {
		t.Errorf("bob gets %q, and ann %q", got, want)
	}

	check(os.Rename(inFolder("more/face000.jpg"), inFolder("face002.jpg")))
	check(os.Remove(inFolder("face003.jpg")))
	l.wantError(l.open(), `2 photos…face002.jpg…face003.jpg…leave_out`)
	plan := l.plan
	l.plan = "leave_out = ['face002.jpg', 'face003.jpg', 'fcae004.jpg']\n" + plan
	l.wantError(l.open(), "leave_out…fcae004")
	l.plan = "leave_out = ['face002.jpg', 'face003.jpg', 'FACE004']\n" + plan
	l.mustOpen().rate(visitor("ann"), everyTrial, firstOption)
	rated := seq.Distinct(seq.Map(l.rows("answers.csv"), func(row map[string]string) string { return row["id"] }))
	if !slices.Equal(rated, slices.Delete(want, 2, 5)) {
		t.Errorf("ann rated %q", rated)
	}
}

func TestAStudyOfFacesDoesNotResumeWithWholePhotos(t *testing.T) {
	l := newPhotoLab(t, 4, warm).mustOpen()
	l.join("ann")
	l.write("answers.study", strings.ReplaceAll(l.text("answers.study"), `"fingerprint"`, `"box":[1,1,9,9],"fingerprint"`))
	l.wantError(l.open(), "Settings.Crop face")
}

// The fixture has a withdrawal, replies, a new link, each kind of question and trial, and someone who is halfway.
func TestARecordOfVersion1Resumes(t *testing.T) {
	l := newLab(t, 12, warm)
	l.kill()
	l.folder = t.TempDir()
	check(os.CopyFS(l.folder, os.DirFS("testdata/version1")))
	l.plan = strings.TrimPrefix(l.text("plan.toml"), "consent = 'I agree.'\n")
	answers := l.text("answers.csv")
	check(os.Remove(l.path("answers.csv")))
	l.mustOpen()
	if got := l.text("answers.csv"); got != answers {
		t.Errorf("the record gives\n%s", got)
	}
	o := l.Overview()
	if o.Withdrawn != 1 || o.People[0].Replies[0] != "=1+1" || l.View(visitor("bob")).Trials[0].Number != 5 {
		t.Errorf("the study has %+v", o)
	}
}

func TestManyPeopleAtOnceWhileSomeWithdraw(t *testing.T) {
	l := newLab(t, 20, warm)
	ctx, stop := context.WithCancel(t.Context())
	var background, people sync.WaitGroup
	background.Go(func() { l.Study.Run(ctx) })
	for person := range 24 {
		people.Go(func() {
			v := l.join(fmt.Sprint("p", person))
			l.rate(v, everyTrial, l.honest(person))
			if l.Overview(); person%4 == 0 {
				check(l.Withdraw(v))
			}
		})
	}
	people.Wait()
	stop()
	background.Wait()
	rows := len(l.rows("answers.csv"))
	if o := l.mustOpen().Overview(); rows != 18*6 || len(l.rows("answers.csv")) != rows || o.Withdrawn != 6 {
		t.Errorf("there are %d rows, and %d withdrew", rows, o.Withdrawn)
	}
}
