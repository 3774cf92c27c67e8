package identify

import (
	"math"
	"slices"
	"testing"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
)

// alike gives the faces from a row on a common trait, so that strangers among them have the given cosine.
// It leaves them as long as clear faces are.
func alike(views []matrix.View, from int, cosine float64) []matrix.View {
	x := unitRows(views[0].X)
	trait := unitRows(testkit.Normal[float32](testkit.Random(77), 1, 128))
	for row := from; row < x.Rows; row++ {
		linalg.Scale(float32(math.Sqrt(1-cosine)), x.Row(row))
		linalg.Axpy(float32(math.Sqrt(cosine)), trait.Data, x.Row(row))
	}
	linalg.Scale(12, x.Data)
	return []matrix.View{{Name: "sface", X: x}}
}

func grouped(t *testing.T, faces Faces) []Member { return testkit.Must(Group(t.Context(), faces, 0)) }

func TestBabiesAreNotOnePerson(t *testing.T) {
	adults := slices.Repeat(seq.UpTo(30), 4)
	people := slices.Concat(adults, slices.Repeat(seq.UpTo(70)[30:], 3))
	found := grouped(t, Faces{Views: alike(faces(people, 0.55, 1), len(adults), 0.42)})
	babies := countPairs(people, found, func(person int) bool { return person >= 30 })
	if !(babies.precision() > 0.9 && babies.recall() > 0.8) || randIndex(adults, found) < 0.95 {
		t.Errorf("babies: %+v; adults: %.2f", babies, randIndex(adults, found))
	}
}

func TestOnePersonsVariedPhotosAreNoCrowd(t *testing.T) {
	for _, people := range [][]int{make([]int, 9), make([]int, 150), slices.Repeat(seq.UpTo(3), 50)} {
		found := grouped(t, Faces{Views: faces(people, 0.55, 1)})
		if pairs := countPairs(people, found, func(int) bool { return true }); pairs.recall() < 0.9 {
			t.Errorf("%d faces: %+v", len(people), pairs)
		}
	}
}

func TestBlurredFacesNeedMoreLikeness(t *testing.T) {
	// Scaled features, of length 1, say nothing of their quality.
	for length, wantJoined := range map[float32]bool{12: true, 7: false, 1: true} {
		views := faces([]int{0, 0, 1, 2, 3}, 0.55, 1)
		views[0].X = unitRows(views[0].X)
		linalg.Scale(length, views[0].X.Data)
		if found := grouped(t, Faces{Views: views}); (found[0].Person >= 0) != wantJoined {
			t.Errorf("length %g: %v", length, found)
		}
		gallery := enrolledFaces(t, []int{0}, matrix.GatherViews(views, []int{0}))
		identifier := testkit.Must(gallery.Identifier(t.Context(), Settings{}))
		if match := testkit.Must(identifier.Identify(t.Context(), views))[1]; (match.Person != "") != wantJoined {
			t.Errorf("length %g: %+v", length, match)
		}
	}
}

// pairWith returns two clear faces with the given cosine, and the given cosine with the blank face each.
func pairWith(cosine, blankness float64) []matrix.View {
	x := testkit.Normal[float32](testkit.Random(3), 2, 128)
	for row := range x.Rows {
		linalg.Axpy(-linalg.Dot(x.Row(row), blankFace), blankFace, x.Row(row))
	}
	first, second := x.Row(0), x.Row(1)
	normalise(first)
	linalg.Axpy(-linalg.Dot(first, second), first, second)
	normalise(second)
	rest := 1 - blankness*blankness
	restCosine := (cosine - blankness*blankness) / rest
	linalg.Scale(float32(math.Sqrt(1-restCosine*restCosine)), second)
	linalg.Axpy(float32(restCosine), first, second)
	linalg.Scale(float32(math.Sqrt(rest)), x.Data)
	linalg.AddToRows(x, float32(blankness), blankFace)
	linalg.Scale(12, x.Data)
	return []matrix.View{{Name: "sface", X: x}}
}

func TestTwoDoubtfulFacesOfOneKindNeedMoreLikeness(t *testing.T) {
	for name, c := range map[string]struct {
		blankness  float64
		scores     []float32
		wantJoined bool
	}{
		"adults":                 {0.08, []float32{0.93, 0.93}, true},
		"adults from a file":     {0.08, nil, true},
		"one with a mask":        {0.08, []float32{0.93, 0.87}, true},
		"dogs":                   {0.08, []float32{0.88, 0.87}, false},
		"babies, with no others": {0.35, nil, false},
	} {
		views := pairWith(0.5, c.blankness)
		if found := grouped(t, Faces{Views: views, Scores: c.scores}); (found[0].Person >= 0) != c.wantJoined {
			t.Errorf("%s: %v", name, found)
		}
		var gallery Gallery
		first := Photos{People: []string{"Ann"}, IDs: []string{"a"}, Views: matrix.GatherViews(views, []int{0})}
		first.Scores = seq.IfAny(c.scores, []int{0})
		testkit.Must(gallery.Add(t.Context(), first))
		identifier := testkit.Must(gallery.Identifier(t.Context(), Settings{}))
		match := testkit.Must(identifier.IdentifyFaces(t.Context(), views, c.scores))[1]
		if (match.Person != "") != c.wantJoined {
			t.Errorf("%s: %+v", name, match)
		}
	}
	if _, err := Group(t.Context(), Faces{Views: pairWith(0.5, 0), Scores: []float32{0.9}}, 0); err == nil {
		t.Error("too few scores pass")
	}
}

func TestABabyNeedsMoreLikenessForAName(t *testing.T) {
	const adults, enrolled = 17, 3
	people := seq.UpTo(adults + enrolled)
	gallery := enrolledFaces(t, people, alike(faces(people, 0.7, 1), adults, 0.38))
	identifier := testkit.Must(gallery.Identifier(t.Context(), Settings{}))
	babies := alike(faces(seq.UpTo(500)[adults:], 0.7, 2), 0, 0.38)
	countNamed := func() (own, strangers int) {
		matches := testkit.Must(identifier.Identify(t.Context(), babies))
		isNamed := func(m Match) bool { return m.Person != "" }
		return len(seq.Filter(matches[:enrolled], isNamed)), len(seq.Filter(matches[enrolled:], isNamed))
	}
	own, strangers := countNamed()
	identifier.matcher.doubts = nil
	_, undoubted := countNamed()
	if own != enrolled || 3*strangers >= 2*undoubted {
		t.Errorf("%d enrolled babies are named, and %d others, against %d without doubts", own, strangers, undoubted)
	}
}

func TestAMirrorMakesNoExtraPerson(t *testing.T) {
	photos := []int{0, 0, 1, 1, 2, 2, 3, 4}
	found := grouped(t, Faces{Views: faces(make([]int, len(photos)), 0.88, 1), Photos: photos})
	if slices.ContainsFunc(found, func(m Member) bool { return m.Person != 0 }) {
		t.Errorf("%v", found)
	}
}

func TestACollageAloneIsNoPerson(t *testing.T) {
	found := grouped(t, Faces{Views: faces([]int{0, 0, 1, 1}, 0.88, 1), Photos: []int{0, 0, 1, 2}})
	if found[0].Person >= 0 || found[1].Person >= 0 || found[2].Person != 0 {
		t.Errorf("%v", found)
	}
}

func TestNamesDecideTheGroups(t *testing.T) {
	// Ann has two looks, the twins have one between them, and Cy has one face.
	looks := []int{0, 0, 1, 1, 2, 2, 2, 3, 4, 4}
	names := []string{"Ann", "", "Ann", "", "Twin 1", "Twin 2", "", "Cy", "", ""}
	found := grouped(t, Faces{Views: faces(looks, 0.8, 1), Names: names})
	persons := seq.Map(found, func(m Member) int { return m.Person })
	if len(seq.Set(persons[:4])) != 1 || len(seq.Set(seq.At(persons, []int{0, 4, 5, 7, 8}))) != 5 {
		t.Errorf("%v", found)
	}
	for row, name := range names {
		if name != "" && (found[row].Person < 0 || found[row].Confidence != 1) {
			t.Errorf("%s: %+v", name, found[row])
		}
	}
	if found[6].Confidence > 0.99 {
		t.Errorf("a twin is told from the other: %+v", found[6])
	}
	if _, err := Group(t.Context(), Faces{Views: faces(looks, 0.8, 1), Names: names[1:]}, 0); err == nil {
		t.Error("too few names pass")
	}
}
