package identify

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
)

// faces imitates SFace: one person's photos have the given cosine.
func faces(people []int, cosine float64, seed uint64) []matrix.View {
	x := testkit.Normal[float32](testkit.Random(seed), len(people), 128)
	for row, person := range people {
		linalg.Axpy(float32(math.Sqrt(cosine/(1-cosine))), testkit.Normal[float32](testkit.Random(uint64(1e6+person)), 1, 128).Data, x.Row(row))
	}
	return []matrix.View{{Name: "sface", X: x}}
}

func enrolledFaces(t *testing.T, people []int, views []matrix.View) *Gallery {
	g, names := &Gallery{}, seq.Map(people, func(person int) string { return fmt.Sprint(person) })
	testkit.Must(g.Add(t.Context(), Photos{People: names, IDs: seq.Tabulate(len(people), strconv.Itoa), Views: views}))
	return g
}

func wantNamed(t *testing.T, g *Gallery, members int) {
	t.Helper()
	id, strangers := testkit.Must(g.Identifier(t.Context(), Settings{})), 0
	for person, m := range testkit.Must(id.Identify(t.Context(), faces(seq.UpTo(500), 0.7, 9))) {
		if person < members && (m.Person != fmt.Sprint(person) || !(m.Candidates[0].Confidence > 0.95)) {
			t.Errorf("%d of %d people: %+v", person, members, m)
		} else if person >= members && m.Person != "" {
			strangers++
		}
	}
	if strangers > 10 {
		t.Errorf("%d people: %d strangers are named", members, strangers)
	}
}

func TestSmallGalleriesAndBurstsNamePeople(t *testing.T) {
	for _, count := range []int{1, 2, 30} {
		people := seq.UpTo(count)
		wantNamed(t, enrolledFaces(t, people, faces(people, 0.7, 1)), count)
		burst := faces(people, 0.7, 1)[0].Gather(slices.Repeat(people, 6))
		linalg.Axpy(0.1, testkit.Normal[float32](testkit.Random(2), burst.X.Rows, 128).Data, burst.X.Data)
		wantNamed(t, enrolledFaces(t, slices.Repeat(people, 6), []matrix.View{burst}), count)
	}
}

func TestAPhotoInTheWrongFolderIsReportedAndSpoilsNoOtherName(t *testing.T) {
	people := slices.Repeat(seq.UpTo(4), 3)
	g := enrolledFaces(t, append(people, 4, 4), faces(append(people, 4, 5), 0.75, 1))
	wantNamed(t, g, 4)
	if g = enrolledFaces(t, append(people, 9), faces(append(people, 3), 0.75, 1)); !slices.Equal(slices.Sorted(slices.Values(g.Alike())), []string{"3", "9"}) {
		t.Errorf("alike: %v", g.Alike())
	}
}

var addFixture = flag.Bool("add-fixture", false, "write the fixture of the newest format, if there is none")

// A fixture is never made again.
func TestStoredGalleriesOpen(t *testing.T) {
	const newest = "testdata/v3-recogniser.gallery"
	if _, err := os.Stat(newest); err != nil && *addFixture {
		var g Gallery
		photos := Photos{People: []string{"0", "1", "1"}, IDs: []string{"a", "b", "c"}, Scores: []float32{0.93, 0.88, 0}}
		photos.Views = faces([]int{0, 1, 1}, 0.7, 1)
		testkit.Must(g.Add(t.Context(), photos))
		var file bytes.Buffer
		testkit.Must(0, g.Write(&file))
		testkit.Must(0, os.WriteFile(newest, file.Bytes(), 0o666))
	}
	for fixture, scores := range map[string][]float32{
		"testdata/v2-recogniser.gallery": {0, 0, 0},
		newest:                           {0.93, 0.88, 0},
	} {
		g := testkit.Must(ReadGallery(bytes.NewReader(testkit.Must(os.ReadFile(fixture)))))
		wantNamed(t, g, 2)
		if found := g.content.scores(); !slices.Equal(found, scores) {
			t.Errorf("%s has the scores %v", fixture, found)
		}
	}
}

func TestGroupsArePeopleAndStrangersStayAlone(t *testing.T) {
	people := slices.Concat(slices.Repeat([]int{0}, 700), slices.Repeat(seq.UpTo(40), 5), seq.UpTo(400)[40:])
	found := testkit.Must(Group(t.Context(), Faces{Views: faces(people, 0.65, 1)}, 0))
	joined := seq.Filter(found[900:], func(m Member) bool { return m.Person >= 0 })
	if index := randIndex(people[650:], found[650:]); index < 0.97 || found[0].Person != 0 || len(joined) > 20 {
		t.Errorf("index %.3f; %d strangers joined a group", index, len(joined))
	}
}

func TestTwoFacesOfOnePhotoAreTwoPeople(t *testing.T) {
	photos := []int{0, 0, 1, 1, 2, 3, 4, 4, 4}
	found := testkit.Must(Group(t.Context(), Faces{Views: faces(make([]int, len(photos)), 0.55, 1), Photos: photos}, 0))
	for i := range photos {
		for j := range i {
			if photos[i] == photos[j] && found[i].Person >= 0 && found[i].Person == found[j].Person {
				t.Errorf("faces %d and %d: %v", j, i, found)
			}
		}
	}
	if found[4].Person < 0 {
		t.Errorf("nothing was joined: %v", found)
	}
}
