package project

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

var (
	settings1 = Settings{Question: "How good is it?", Scale: &Scale{Min: 1, Max: 5}}
	// decisions1 are those of testdata/format1, which must never change.
	decisions1 = map[Kind][]Decision{
		Ratings: {
			{ID: "trip/a.jpg", Value: "4.5", Fingerprint: "p0123456789abcdef", Line: 2},
			{ID: "b, c.jpg", Value: "1", Fingerprint: "pfedcba9876543210", Line: 3},
		},
		Names: {
			{ID: "trip/a.jpg#2", Value: "Zoë", Fingerprint: "p0123456789abcdef", Box: image.Rect(10, 20, 40, 60), Line: 2},
		},
		Picks: {
			{ID: "trip/a.jpg", Value: Keep, Fingerprint: "p0123456789abcdef", Line: 2},
			{ID: "b, c.jpg", Value: Reject, Fingerprint: "pfedcba9876543210", Line: 3},
		},
		Exclusions: {
			{ID: "d.jpg", Value: "Zoë", Fingerprint: "p00112233aabbccdd", Box: image.Rect(5, 5, 25, 25), Line: 2},
			{ID: "d.jpg", Value: Anyone, Fingerprint: "p00112233aabbccdd", Box: image.Rect(5, 5, 25, 25), Line: 3},
		},
		Albums: {
			{ID: "trip/a.jpg", Value: "Summer", Fingerprint: "p0123456789abcdef", Line: 2},
			{ID: "trip/a.jpg", Value: "=best", Fingerprint: "p0123456789abcdef", Line: 3},
		},
	}
)

func create(t *testing.T) *Project {
	return testkit.Must(Create(t.Context(), filepath.Join(t.TempDir(), FolderName), settings1))
}

func add(t *testing.T, p *Project, kind Kind, d Decision) error {
	return p.Update(t.Context(), kind, func(f *File) error { return f.Add(d) })
}

func text(path string) string { return string(testkit.Must(os.ReadFile(path))) }

func TestFormat1OpensWhole(t *testing.T) {
	p := testkit.Must(Open("testdata/format1"))
	if !reflect.DeepEqual(p.Settings, settings1) {
		t.Errorf("settings %+v", p.Settings)
	}
	for kind, want := range decisions1 {
		if file := testkit.Must(p.Read(kind)); !reflect.DeepEqual(file.Decisions, want) || file.Damaged != nil {
			t.Errorf("%s: %+v, damaged %q", kind, file.Decisions, file.Damaged)
		}
	}
}

func TestANewProjectHasFormat1(t *testing.T) {
	p := create(t)
	for kind, decisions := range decisions1 {
		for _, d := range decisions {
			testkit.Must(0, add(t, p, kind, d))
		}
	}
	for _, path := range Files(p.Folder) {
		if got, want := text(path), text("testdata/format1/"+filepath.Base(path)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDamagedLinesAreReportedAndKept(t *testing.T) {
	for kind, damaged := range map[Kind][]string{
		Ratings: {"x.jpg,good,", "x.jpg,9,", "x.jpg,NaN,", `"x.jpg,3,`, "x.jpg,3,p1,more", ",3,", "\x00\x00\x00", "\xff,3,"},
		Picks:   {"x.jpg,maybe,"},
		Names:   {"x.jpg,Ann,p1,10,20,wide,40", "x.jpg,Ann,p1,10,20"},
	} {
		p, good := create(t), decisions1[kind][0]
		content := text(kind.In(p.Folder)) + strings.Join(damaged, "\n") + "\n"
		testkit.Must(0, os.WriteFile(kind.In(p.Folder), []byte(content), 0o666))
		testkit.Must(0, add(t, p, kind, good))
		file := testkit.Must(p.Read(kind))
		if len(file.Damaged) != len(damaged) || len(file.Decisions) != 1 || file.Table().Len() != 1 {
			t.Errorf("%s: %+v, damaged %q", kind, file.Decisions, file.Damaged)
		}
		if !strings.HasPrefix(file.Damaged[0], "line 2: ") || !strings.HasPrefix(text(file.Path), content) {
			t.Errorf("%s: %q, and the file is now %q", kind, file.Damaged[0], text(file.Path))
		}
	}
}

func TestWithoutAScaleMostRatingsTellTheirKind(t *testing.T) {
	p := testkit.Must(Create(t.Context(), t.TempDir(), Settings{}))
	for content, damaged := range map[string]int{
		"id,rating\na,1\nb,four\nc,3\n":  1,
		"id,rating\na,cat\nb,dog\nc,3\n": 0,
		"left,right,winner\na,b,left\n":  0,
	} {
		testkit.Must(0, os.WriteFile(Ratings.In(p.Folder), []byte(content), 0o666))
		if file := testkit.Must(p.Read(Ratings)); len(file.Damaged) != damaged || file.Table().Len() == 0 {
			t.Errorf("%q: damaged %q", content, file.Damaged)
		}
	}
}

func TestAFileThatASpreadsheetSavedReadsAlike(t *testing.T) {
	p := create(t)
	for _, content := range []string{
		"\uFEFFID;Pick;Fingerprint;remark\r\na.jpg;KEEP;p1;mine\r\n;;;\r\n",
		"My picks\n\nfingerprint\tid\tpick\tremark\n\np1\ta.jpg\t Keep \tmine",
	} {
		testkit.Must(0, os.WriteFile(Picks.In(p.Folder), []byte(content), 0o666))
		testkit.Must(0, add(t, p, Picks, Decision{ID: "b.jpg", Value: Reject, Fingerprint: "p2"}))
		file := testkit.Must(p.Read(Picks))
		got := seq.Map(file.Decisions, func(d Decision) string { return d.ID + " " + d.Value + " " + d.Fingerprint })
		if fmt.Sprint(got) != "[a.jpg keep p1 b.jpg reject p2]" || file.Damaged != nil ||
			!strings.Contains(text(file.Path), "mine") {
			t.Errorf("%q gave %q, damaged %q", content, got, file.Damaged)
		}
	}
}

func TestAnyNameComesBackOrIsRefused(t *testing.T) {
	p := create(t)
	rapid.Check(t, func(r *rapid.T) {
		name := rapid.StringOfN(rapid.RuneFrom([]rune("a é,;\t\"'=+-@\n")), 1, 6, -1).Draw(r, "name")
		_ = os.Remove(Albums.In(p.Folder))
		if add(t, p, Albums, Decision{ID: "a.jpg", Value: name}) != nil {
			return
		}
		file := testkit.Must(p.Read(Albums))
		if len(file.Decisions) != 1 || file.Decisions[0].Value != strings.TrimSpace(name) {
			r.Fatalf("got %+v from %q", file.Decisions, text(file.Path))
		}
	})
}

func TestUpdatesAtOnceLoseNothing(t *testing.T) {
	const writers = 8
	folder := filepath.Join(t.TempDir(), FolderName)
	var running sync.WaitGroup
	for i := range writers {
		running.Go(func() {
			p := testkit.Must(Create(t.Context(), folder, settings1))
			testkit.Must(0, add(t, p, Picks, Decision{ID: fmt.Sprint(i), Value: Keep}))
		})
	}
	running.Wait()
	if got := testkit.Must(testkit.Must(Open(folder)).Read(Picks)).Decisions; len(got) != writers {
		t.Errorf("got %+v", got)
	}
}

func TestWhatIsNoProjectIsRefusedAndLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		`{"format": 2, "scale": "new"}`: "newer release",
		`{"name": "another tool's"}`:    "damaged",
		`{"format": 1`:                  "damaged",
		`{"format": 1, "scale": {}}`:    "must be below",
	} {
		path := testkit.File(t, settingsName, content)
		_, err := Create(t.Context(), filepath.Dir(path), Settings{})
		if err == nil || !strings.Contains(err.Error(), want) || text(path) != content {
			t.Errorf("%s: %v", content, err)
		}
	}
	folder := filepath.Dir(testkit.File(t, "notes.txt", "mine"))
	if _, err := Create(t.Context(), folder, Settings{}); err == nil || len(testkit.Must(os.ReadDir(folder))) != 1 {
		t.Errorf("a folder of other files gave %v", err)
	}
}
