package study

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/internal/testkit/owncache"
	"facefold/library"
	"facefold/matrix"
)

func TestMain(m *testing.M) {
	defer owncache.Use()()
	m.Run()
}

func check(err error) { testkit.Must(0, err) }

// lab is a folder with a study in it, which can be opened again and again.
type lab struct {
	*testing.T
	*Study
	folder, photos string
	plan           string
	// features stands in for photos, and truth has each one's true value, with a variance near 1.
	features *library.Collection
	truth    map[string]float64
	said     []string
}

// newLab has features, of which two columns explain most of the truth.
func newLab(t *testing.T, count int, plan string) *lab { return newWideLab(t, count, 6, plan) }

func newWideLab(t *testing.T, count, columns int, plan string) *lab {
	l := &lab{T: t, folder: t.TempDir(), plan: plan, truth: map[string]float64{}}
	random := testkit.Random(1)
	x := testkit.Normal[float64](random, count, columns)
	l.features = library.NewCollection([]matrix.View{matrix.NewView("x", x)}, library.Source{})
	for item := range count {
		id := fmt.Sprintf("photo%03d.jpg", item)
		l.features.IDs[item] = id
		l.truth[id] = 0.65*(x.At(item, 0)+x.At(item, 1)) + 0.4*random.NormFloat64()
	}
	return l.mustOpen()
}

// newPhotoLab has drawn faces, and is not open yet.
func newPhotoLab(t *testing.T, count int, plan string) *lab {
	l := &lab{T: t, folder: t.TempDir(), plan: plan}
	l.photos, _ = testkit.Photos(t, count)
	return l
}

func (l *lab) library() *library.Library {
	options := library.Options{Photos: encoder.Settings{Encoder: "pixels"}}
	options.Notify = func(n library.Notice) { l.said = append(l.said, n.Text) }
	if l.photos == "" {
		return library.Of(l.features, options)
	}
	lib := testkit.Must(library.Open(l.Context(), []string{l.photos}, options))
	l.Cleanup(lib.Close)
	return lib
}

func (l *lab) path(name string) string { return filepath.Join(l.folder, name) }

func (l *lab) text(name string) string { return string(testkit.Must(os.ReadFile(l.path(name)))) }

func (l *lab) write(name, text string) { check(os.WriteFile(l.path(name), []byte(text), 0o666)) }

// kill lets go of the study without closing it.
func (l *lab) kill() {
	if l.Study != nil {
		l.unlock()
		l.Study = nil
	}
}

func (l *lab) open() error {
	l.kill()
	plan, err := ParsePlan([]byte("consent = 'I agree.'\n" + l.plan))
	if err == nil {
		l.Study, err = Open(l.Context(), l.library(), plan, Options{Ratings: l.path("answers.csv")})
	}
	l.Cleanup(l.kill)
	return err
}

func (l *lab) mustOpen() *lab {
	l.Helper()
	if err := l.open(); err != nil {
		l.Fatal(err)
	}
	return l
}

func (l *lab) wantError(err error, phrases string) {
	l.Helper()
	testkit.Check(l, "error: "+phrases, func() string { return "" }, err)
}

func (l *lab) wantSaid(phrase string) {
	l.Helper()
	if said := strings.Join(l.said, "\n"); !strings.Contains(said, phrase) {
		l.Errorf("the notices lack %q:\n%s", phrase, said)
	}
}

func visitor(id string) Visitor { return Visitor{Browser: "secret of " + id, ID: id} }

func (l *lab) join(id string) Visitor {
	check(l.Join(visitor(id)))
	return visitor(id)
}

// rate answers up to count trials. judge gets each trial's photos. Checks are passed.
func (l *lab) rate(v Visitor, count int, judge func(block Block, photos []string) string) {
	schedule := l.Schedule(v.ID)
	for view := l.View(v); view.Stage == Rating && count > 0; view, count = l.View(v), count-1 {
		open := view.Trials[0]
		value := open.Named
		if value == "" {
			value = judge(l.Plan().Blocks[open.Block], schedule[open.Number-1])
		}
		check(l.Answer(v, Answer{Trial: open.Number, Value: value, ResponseMS: 800}))
	}
}

const everyTrial = math.MaxInt

func firstOption(b Block, _ []string) string { return b.options()[0].Value }

// honest sees each photo's truth with an error as large as the differences between them. Its scale is 1 to 9.
func (l *lab) honest(seed int) func(Block, []string) string {
	random := testkit.Random(uint64(seed))
	bias := 0.3 * random.NormFloat64()
	return func(b Block, photos []string) string {
		seen := seq.Map(photos, func(id string) float64 { return l.truth[id] + random.NormFloat64() })
		switch {
		case b.Pairs && seen[0] > seen[1]:
			return "left"
		case b.Pairs:
			return "right"
		case b.Choices != nil && seen[0] > 0:
			return string(b.Choices[0])
		case b.Choices != nil:
			return string(b.Choices[1])
		}
		return fmt.Sprint(min(max(math.Round(5+bias+seen[0]), 1), 9))
	}
}

// panel lets some honest people take part.
func (l *lab) panel(from, to int) {
	for person := from; person < to; person++ {
		l.rate(l.join(fmt.Sprint("p", person)), everyTrial, l.honest(person))
	}
}

// rows returns a table's rows by column.
func (l *lab) rows(name string) []map[string]string {
	records := testkit.Must(csv.NewReader(strings.NewReader(l.text(name))).ReadAll())
	return seq.Map(records[1:], func(record []string) map[string]string {
		row := map[string]string{}
		for j, heading := range records[0] {
			row[heading] = record[j]
		}
		return row
	})
}

func block(trait, settings string) string {
	return fmt.Sprintf("[[block]]\ntrait = %q\n%s\n", trait, strings.ReplaceAll(settings, "; ", "\n"))
}
