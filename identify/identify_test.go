package identify

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/neighbors"
)

// A world has people who are points, and photos that are those points plus noise.
// The noise is much stronger along a few directions, as pose and light make it.
type world struct {
	random         *rand.Rand
	centres, poses matrix.F32
	noise          float32
}

func newWorld(seed uint64, people, columns int, noise float32) world {
	random := testkit.Random(seed)
	return world{random, testkit.Normal[float32](random, people, columns), testkit.Normal[float32](random, 2, columns), noise}
}

// photos returns new photos of the people numbered [from, to).
func (w world) photos(from, to, each int) (p Photos) {
	x := testkit.Normal[float32](w.random, (to-from)*each, w.centres.Cols)
	for i := range x.Rows {
		person := from + i/each
		for pose := range w.poses.Rows {
			linalg.Axpy(float32(w.random.NormFloat64()), w.poses.Row(pose), x.Row(i))
		}
		linalg.Scale(w.noise, x.Row(i))
		linalg.Axpy(1, w.centres.Row(person), x.Row(i))
		p.People, p.IDs = append(p.People, fmt.Sprint("person ", person)), append(p.IDs, fmt.Sprint(person, "/", i%each))
	}
	p.Views = []matrix.View{{X: x}}
	return p
}

func galleryOf(t testing.TB, parts ...Photos) *Gallery {
	g := &Gallery{}
	for _, photos := range parts {
		testkit.Must(g.Add(t.Context(), photos))
	}
	return g
}

func match(t testing.TB, g *Gallery, settings Settings, photos Photos) []Match {
	return testkit.Must(testkit.Must(g.Identifier(t.Context(), settings)).Identify(t.Context(), photos.Views))
}

// shares returns how many of the photos get a name, and the right one.
func shares(matches []Match, photos Photos) (named, right float64) {
	for i, m := range matches {
		if m.Person != "" {
			named += 1 / float64(len(matches))
		}
		if m.Person == photos.People[i] {
			right += 1 / float64(len(matches))
		}
	}
	return named, right
}

func TestFalseAcceptsHoldAsTheGalleryGrows(t *testing.T) {
	for _, c := range []struct {
		people, each, worlds int
		leastRight           float64
	}{{3, 5, 12, 0.8}, {20, 1, 12, 0.5}, {20, 4, 6, 0.95}, {200, 3, 1, 0.95}, {2000, 2, 1, 0.95}} {
		var named, right, namedLoosely float64
		for seed := range uint64(c.worlds) {
			w := newWorld(seed, c.people+1000, 48, 0.4)
			g, strangers, members := galleryOf(t, w.photos(0, c.people, c.each)), w.photos(c.people, c.people+1000, 1), w.photos(0, c.people, 2)
			n, _ := shares(match(t, g, Settings{}, strangers), strangers)
			loosely, _ := shares(match(t, g, Settings{FalseAccept: 0.1}, strangers), strangers)
			_, r := shares(match(t, g, Settings{}, members), members)
			named, namedLoosely, right = named+n/float64(c.worlds), namedLoosely+loosely/float64(c.worlds), right+r/float64(c.worlds)
		}
		t.Logf("%d people × %d: %.4f of strangers named (%.3f at 0.1), %.3f of members rightly", c.people, c.each, named, namedLoosely, right)
		if named > 0.02 || namedLoosely > 0.2 || c.people >= 200 && namedLoosely < 0.06 || right < c.leastRight {
			t.Fail()
		}
	}
}

func TestConfidenceIsTheShareThatIsRight(t *testing.T) {
	w := newWorld(1, 2100, 24, 0.8)
	g := galleryOf(t, w.photos(0, 100, 4))
	var surplus, count [5]float64
	for _, photos := range []Photos{w.photos(0, 100, 20), w.photos(100, 2100, 1)} {
		for i, m := range match(t, g, Settings{}, photos) {
			best := m.Candidates[0]
			bin := min(int(best.Confidence*5), 4)
			count[bin], surplus[bin] = count[bin]+1, surplus[bin]+best.Confidence
			if best.Person == photos.People[i] {
				surplus[bin]--
			}
		}
	}
	t.Log(surplus, count)
	for bin := range count {
		if count[bin] < 100 || math.Abs(surplus[bin]/count[bin]) > 0.12 {
			t.Errorf("confidences from %.1f: %v photos, too high by %.2f", float64(bin)/5, count[bin], surplus[bin]/count[bin])
		}
	}
}

// graphLength builds the whole graph.
func graphLength(x matrix.F32, k int) (length float64) {
	for i := range x.Rows {
		var distances []float64
		for j := range x.Rows {
			distances = append(distances, euclidean(x.Row(i), x.Row(j)))
		}
		slices.Sort(distances)
		for _, edge := range distances[1 : k+1] {
			length += edge
		}
	}
	return length
}

func TestGrowthIsTheChangeInGraphLength(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 9).Draw(t, "photos")
		x := testkit.Normal[float32](testkit.Random(rapid.Uint64().Draw(t, "seed")), n+1, rapid.IntRange(1, 6).Draw(t, "columns"))
		s, _ := newSample(x.Slice(0, n), layout{Widths: []int{x.Cols}}, make([]int, n))
		got := testkit.Must(leastGrowth(s).rank(t.Context(), x.Slice(n, n+1), nil))[0][0].score
		k := min(3, n-1)
		if want := lengthScores(s)(graphLength(x, k) - graphLength(s.x, k)); math.Abs(got-want) > 1e-6 {
			t.Fatalf("score %v, want %v", got, want)
		}
	})
}

func TestEveryRuleNamesClearCases(t *testing.T) {
	for _, people := range []int{12, 2 * manyPeople} {
		w := newWorld(2, people, 36, 0.05)
		g, photos := galleryOf(t, w.photos(0, people-1, 4), w.photos(people-1, people, 1)), w.photos(0, people, 1)
		for _, rule := range slices.DeleteFunc(Rules(), func(r Rule) bool { return r == EntropyLiteral }) {
			if _, right := shares(match(t, g, Settings{Rule: rule}, photos), photos); right < 0.999 {
				t.Errorf("%s among %d: %.2f right", rule, people, right)
			}
		}
	}
}

func TestColumnsOfWildScalesAndOrigins(t *testing.T) {
	w := newWorld(3, 30, 12, 0.1)
	distort := func(p Photos) Photos {
		x := matrix.Convert[float64](p.Views[0].X)
		for i := range x.Rows {
			row := x.Row(i)
			row[0], row[1], row[2] = 1e6*w.random.NormFloat64(), 7, row[2]+1e12
		}
		p.Views = []matrix.View{matrix.NewView("", x)}
		return p
	}
	g, photos := galleryOf(t, distort(w.photos(0, 15, 4)), distort(w.photos(15, 30, 4))), distort(w.photos(0, 30, 3))
	if _, right := shares(match(t, g, Settings{FalseAccept: 1}, photos), photos); right < 0.98 {
		t.Errorf("%.2f right", right)
	}
}

func TestOddGalleriesGiveAnswers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		people := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 8).Draw(t, "people")
		x := matrix.New[float32](len(people)+1, rapid.SampledFrom([]int{1, 4}).Draw(t, "columns"))
		for i := range x.Data {
			x.Data[i] = rapid.SampledFrom([]float32{0, 0, 1, -3, 1e-12, 1e12}).Draw(t, "value")
		}
		var g Gallery
		var saved bytes.Buffer
		testkit.Must(g.Add(t.Context(), Photos{People: people, IDs: people, Views: []matrix.View{{X: x.Slice(1, x.Rows)}}}))
		if err := g.Write(&saved); err != nil {
			t.Fatal(err)
		}
		settings := Settings{rapid.SampledFrom(Rules()).Draw(t, "rule"), 1}
		identifier := testkit.Must(testkit.Must(ReadGallery(&saved)).Identifier(t.Context(), settings))
		for _, m := range testkit.Must(identifier.Identify(t.Context(), []matrix.View{{X: x}})) {
			c := m.Candidates[0].Confidence
			if m.Person == "" || c < 0 || c > 1 || math.IsNaN(c) && len(identifier.gallery.Calibration.Strangers) > 0 {
				t.Fatalf("%+v", m)
			}
		}
	})
}

// BenchmarkLargeGallery compares 1,000 queries against 10,000 people with the bare search among their 50,000 rows.
func BenchmarkLargeGallery(b *testing.B) {
	for _, columns := range []int{128, 512} {
		w := newWorld(4, 10_000, columns, 0.5)
		enrolled, queries := w.photos(0, 10_000, 5), w.photos(0, 1000, 1)
		g := galleryOf(b, enrolled)
		b.Run(fmt.Sprint("enroll/", columns), func(b *testing.B) {
			for b.Loop() {
				galleryOf(b, enrolled)
			}
		})
		b.Run(fmt.Sprint("search/", columns), func(b *testing.B) {
			for b.Loop() {
				testkit.Must(neighbors.Query(b.Context(), enrolled.Views[0].X, queries.Views[0].X, 1))
			}
		})
		b.Run(fmt.Sprint("identify/", columns), func(b *testing.B) {
			for b.Loop() {
				match(b, g, Settings{}, queries)
			}
		})
		entropy := testkit.Must(g.Identifier(b.Context(), Settings{Rule: Entropy}))
		b.Run(fmt.Sprint("entropy/", columns), func(b *testing.B) {
			for b.Loop() {
				testkit.Must(entropy.Identify(b.Context(), queries.Views))
			}
		})
	}
}
