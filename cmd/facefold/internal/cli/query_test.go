package cli

import (
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/library/project"
	"facefold/photo"
	edits "facefold/photo/sidecar"
)

// inQueryFolder has six photos, whose scores fall from a to f, and a table of their faces.
func inQueryFolder(t *testing.T) {
	inFolder(t, map[string]string{
		"photos/x/a.jpg": "1", "photos/x/b.jpg": "2", "photos/x/c.jpg": "3",
		"photos/y/d.jpg": "4", "photos/y/e.jpg": "5", "photos/y/f.jpg": "6",
		"scores.csv": "id,score,note\nx/a.jpg,6,\nx/b.jpg,5,\nx/c.jpg,4,\ny/d.jpg,3,\ny/e.jpg,2,\ny/f.jpg,1,\n",
		"people.csv": "id,person,confidence,note\nx/a.jpg#1,Ann,0.5,big\nx/b.jpg#1,Ann,0.6,\nx/b.jpg#2,Bob,0.7,\n" +
			"x/c.jpg#1,Ann,0.9,\ny/d.jpg#1,\"Lee, Cy\",0.9,\ny/e.jpg#1,Bob,1,\ny/f.jpg,,,no face found\n",
		"facts.csv": "Photo;Code;Age;Weight;Note\n" +
			"x/a.jpg;007;30;1,5;old\nx/b.jpg;7;-99;2,5;\nx/c.jpg;7;41;x;\ny/d.jpg;;52;;\n",
	})
}

// ask runs a query whose flags are parted by "|", and returns each row's photo and set, as in "a:top".
func ask(t *testing.T, flags string, said ...string) []string {
	t.Helper()
	got := query(t, flags).want(t, statusDone, said...).columns()
	var rows []string
	for i, id := range got["id"] {
		rows = append(rows, strings.Replace(id[2:], ".jpg", "", 1)+":"+got["set"][i])
	}
	return rows
}

func query(t *testing.T, flags string) outcome {
	return run(t, append([]string{"select", "photos", "--keep-duplicates"}, strings.Split(flags, "|")...)...)
}

func TestAGroupPhotoCountsForEveryoneInIt(t *testing.T) {
	inQueryFolder(t)
	const tables = "--scores=scores.csv|--by=people.csv|"
	wantList(t, ask(t, tables+"--each=person|--top=2|--copy-to=out", "Left out 1 item with no person"),
		"a:Ann b:Ann b:Bob e:Bob d:Lee, Cy")
	wantList(t, slices.Sorted(maps.Keys(shownIn("out"))), "Ann/a.jpg Ann/b.jpg Bob/b.jpg Bob/e.jpg Lee, Cy/d.jpg")
	wantList(t, ask(t, tables+"--where=person=ann|--where=person=Bob"), "b:top")
	wantList(t, ask(t, tables+"--where=person=Lee, Cy"), "d:top")
	wantList(t, ask(t, tables+`--where=person=Bob, "Lee, Cy"`), "b:top d:top e:top")
	wantList(t, ask(t, tables+"--where=person!=Ann|--bottom=2"), "e:bottom f:bottom")
	wantList(t, ask(t, tables+"--where=person!=Lee, Cy|--balance=person|--top=3"), "a:top b:top e:top")
	wantList(t, query(t, tables+"--top=2|--show=person,folder,score").columns()["person"], "Ann Ann | Bob")
	// A row of scores that is a face has its own values.
	wantList(t, ask(t, "--scores=people.csv|--where=person=Bob|--where=confidence<1"), "b#2:Bob")
}

func TestPeopleComeFromTheProjectAndFromFaceRegions(t *testing.T) {
	inQueryFolder(t)
	lib := newProject(t, "photos")
	names := []byte("id,person\ny/f.jpg#1,Di\nx/c.jpg#2,bob\n")
	testkit.Must(0, os.WriteFile(project.Names.In(lib.Projects()[0].Folder), names, 0o666))
	wantList(t, ask(t, "--each=person"), "f:Di c:bob")
	wantList(t, ask(t, "--by=people.csv|--where=person=Bob,Di"), "b:top c:top e:top f:top")

	photos, faces := testkit.Photos(t, 2)
	naming := photo.Naming{Path: filepath.Join(photos, faces[1].Name)}
	naming.Faces = []photo.NamedFace{
		{Name: "Ann", Box: image.Rect(0, 0, 20, 20)},
		{Name: "Bob", Box: image.Rect(30, 30, 60, 60)},
	}
	plan := testkit.Must(photo.PlanNames(t.Context(), []photo.Naming{naming}))[0]
	testkit.Must(edits.Apply(t.Context(), "names", plan.Edits))
	got := mustRun(t, "select", photos, "--by", photos, "--by", "folder", "--each", "person").columns()
	wantList(t, append(got["set"], got["id"]...), "Ann Bob "+faces[1].Name+" "+faces[1].Name)
}

func TestRejectsStayOutUnlessAskedFor(t *testing.T) {
	inQueryFolder(t)
	lib := newProject(t, "photos")
	wantList(t, ask(t, "--where=pick!=reject|--where=folder=y"), "d:top e:top f:top")
	picks := []byte("id,pick\nx/a.jpg,reject\n")
	testkit.Must(0, os.WriteFile(project.Picks.In(lib.Projects()[0].Folder), picks, 0o666))
	wantList(t, ask(t, "--scores=scores.csv|--each=folder|--top=1", "1 rejected photo"), "b:x d:y")
	wantList(t, ask(t, "--where=folder=x", "1 rejected photo"), "b:top c:top")
	wantList(t, ask(t, "--where=pick=reject"), "a:top")
}

func TestAQuerySaysWhatItCannotAnswer(t *testing.T) {
	inQueryFolder(t)
	const tables = "--scores=scores.csv|--by=people.csv|--by=facts.csv|"
	for flags, said := range map[string]string{
		"--where=persn=Ann":        "Age, Code",
		"--show=colour":            "uniqueness",
		"--where=person=Ann,Bobby": `"Ann", "Bob", "Lee, Cy"`,
		"--where=person>Ann":       "only = and !=",
		"--where=score>high":       `"high" is not a number`,
		"--where=taken>June":       "2026-06",
		"--where=age<35":           "--missing=-99",
		"--where=weight>2":         `"x" is not a number`,
		"--show=note":              "people.note or facts.note",
		"--sure=0.9|--show=age":    "needs classes",
		"--show=relevance":         "needs --search",
		"--each=album":             "has a value",
	} {
		query(t, tables+flags).want(t, statusFailed, said)
	}
	for flags, said := range map[string]string{
		"--where=score":                    "in quotes",
		"--each=folder|--top=1|--bottom=1": "not both",
		"--sure=95":                        "between 0 and 1",
		"--varied":                         "needs --top",
		"--by=folder|--top=1":              "only adds columns",
		"--search=":                        "needs some words",
		"--top=1|--where=folder=x":         "--scores FILE is missing: --top and --bottom go by scores",
		"--where=rating>3":                 "the column rating would come from it",
		"--copy-to=out":                    "to list items without scores",
		"--each=folder|--each=person":      `has "folder" already`,
		"--search=dog|--search=beach":      "only one value",
	} {
		query(t, flags).want(t, statusUsage, said)
	}
	wantList(t, ask(t, tables+"--where=age<35|--missing=-99"), "a:top")
	wantList(t, ask(t, tables+"--where=weight>2|--missing=x"), "b:top")
	wantList(t, ask(t, tables+"--where=code=007|--where=facts.note=old"), "a:top")
	wantList(t, ask(t, tables+"--where=score>6|--top=2|--copy-to=out", "No item meets"), "")
}

func TestSearchFindsPhotosByWords(t *testing.T) {
	testkit.Slow(t)
	oasis := testkit.Shared(t, "data/oasis/photos")
	files := map[string]string{"scores.csv": "id,score\nGun1.jpg,5\nBeach2.jpg,4\nDog1.jpg,3\nBeach1.jpg,2\n"}
	for _, name := range []string{"Gun1.jpg", "Beach1.jpg", "Beach2.jpg", "Dog1.jpg"} {
		files["photos/"+name] = string(testkit.Must(os.ReadFile(oasis + "/" + name)))
	}
	cache := os.Getenv("FACEFOLD_CACHE") // which has the weights
	inFolder(t, files)
	t.Setenv("FACEFOLD_CACHE", cache)
	wantList(t, query(t, "--search=a dog|--top=1").columns()["id"], "Dog1.jpg")
	wantList(t, query(t, "--search=at the beach|--scores=scores.csv|--top=3").columns()["id"], "Beach2.jpg Beach1.jpg")
	wantList(t, ask(t, "--search=a violin", "Nothing fits"), "")
}

func TestAnAlbumHasNoCopyAndNoReject(t *testing.T) {
	photos, faces := testkit.Photos(t, 12)
	scores := "id,score\n"
	for i, face := range faces {
		write(filepath.Join(photos, "copy-"+face.Name), content(filepath.Join(photos, face.Name)))
		scores += fmt.Sprintf("%[1]s,%[2]d.5\ncopy-%[1]s,%[2]d.5\n", face.Name, 20-i)
	}
	lib := newProject(t, photos)
	for _, name := range []string{faces[0].Name, "copy-" + faces[0].Name} {
		testkit.Must(0, lib.Decide(t.Context(), project.Picks, name, project.Reject))
	}
	for _, flags := range [][]string{{"--scores", testkit.File(t, "scores.csv", scores)}, nil} {
		command := append([]string{"select", photos, "--encoder", "pixels", "--varied", "--top", "10"}, flags...)
		ids := mustRun(t, command...).columns()["id"]
		pictures := seq.Distinct(seq.Map(ids, func(id string) string { return strings.TrimPrefix(id, "copy-") }))
		if len(ids) != 10 || len(pictures) != 10 || slices.Contains(pictures, faces[0].Name) {
			t.Errorf("with %q, the album is %q", flags, ids)
		}
	}
}

func TestAnotherOrderThanByScore(t *testing.T) {
	inQueryFolder(t)
	const facts = "--by=facts.csv|--missing=-99|"
	wantList(t, ask(t, facts+"--sort=age"), "a:top c:top d:top b:top e:top f:top")
	wantList(t, ask(t, facts+"--sort=-age|--top=2"), "d:top c:top")
	wantList(t, ask(t, `--scores=scores.csv|--sort=score|--named=X\`), "c:top b:top a:top")
	wantList(t, ask(t, "--scores=scores.csv|--sort=-folder"), "d:top e:top f:top a:top b:top c:top")
	query(t, "--scores=scores.csv|--sort=age").want(t, statusFailed, `no column "age"`)
	query(t, facts+"--sort=age|--bottom=1").want(t, statusUsage, "--sort")
}
