package facefold

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/matrix"
	"facefold/table"
)

// plainRow is what the test knows of an item, apart from any table. Each value is spelled so that it sorts as text.
type plainRow struct {
	id     string
	score  float64
	values map[string][]string
}

// plainValues lists the values that each column may have.
var plainValues = map[string][]string{
	"folder": {"home", "trip", "trip/day"},
	"person": {"Ann", "Bob", "Zoë"},
	"age":    {"10", "25", "40", "61"},
	"seen":   {"2025-12-31T23:00:00", "2026-01-01T08:00:00", "2026-06-15T12:00:00"},
}

var plainColumns = []string{"folder", "person", "age", "seen"}

func oneOf[T any](random *rand.Rand, values []T) T { return values[random.IntN(len(values))] }

func textTable(name string, header []string, rows [][]string) table.Memory {
	memory := table.Memory{Name: name}
	for j, column := range header {
		memory.Columns = append(memory.Columns, table.Texts(column, rows, func(row []string) string { return row[j] }))
	}
	return memory
}

// plainWorld has a table of faces, with a person and an age, and one of whole photos. Both have gaps.
func plainWorld(random *rand.Rand) (rows []plainRow, request SelectRequest) {
	var scores, faces, times [][]string
	for i := range 120 {
		folder := oneOf(random, plainValues["folder"])
		row := plainRow{id: fmt.Sprintf("%s/%03d.jpg", folder, i), score: float64(random.IntN(40))}
		row.values = map[string][]string{"folder": {folder}}
		scores = append(scores, []string{row.id, fmt.Sprint(row.score)})
		for face := range random.IntN(4) {
			cells := []string{fmt.Sprint(row.id, "#", face+1), "", ""}
			for j, column := range []string{"person", "age"} {
				if random.IntN(5) > 0 {
					cells[j+1] = oneOf(random, plainValues[column])
					row.values[column] = append(row.values[column], cells[j+1])
				}
			}
			faces = append(faces, cells)
		}
		if random.IntN(5) > 0 {
			row.values["seen"] = []string{oneOf(random, plainValues["seen"])}
			times = append(times, []string{row.id, row.values["seen"][0]})
		}
		rows = append(rows, row)
	}
	request.KeepDuplicates = true
	request.Scores = textTable("scores", []string{"id", "score"}, scores)
	request.By = []table.Source{
		textTable("faces", []string{"id", "person", "age"}, faces),
		textTable("times", []string{"id", "seen"}, times),
	}
	return rows, request
}

// plainCondition returns a condition, and what it means.
func plainCondition(random *rand.Rand) (string, func(plainRow) bool) {
	column := oneOf(random, plainColumns)
	operator := oneOf(random, []string{"=", "!="})
	if column == "age" || column == "seen" {
		operator = oneOf(random, []string{"=", "!=", "<", "<=", ">", ">="})
	}
	listed := []string{oneOf(random, plainValues[column])}
	if column == "seen" {
		listed[0] = listed[0][:oneOf(random, []int{4, 7, 10, 19})]
	} else if strings.HasSuffix("!=", operator) && random.IntN(2) == 0 {
		listed = append(listed, oneOf(random, append([]string{""}, plainValues[column]...)))
	}
	orders := map[string][]int{"=": {0}, "!=": {0}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}[operator]
	return column + operator + strings.ToUpper(strings.Join(listed, ",")), func(row plainRow) bool {
		passes := len(row.values[column]) == 0 && slices.Contains(listed, "")
		for _, own := range row.values[column] {
			for _, value := range listed {
				if column == "seen" {
					own = own[:len(value)]
				}
				passes = passes || slices.Contains(orders, strings.Compare(own, value))
			}
		}
		return passes != (operator == "!=")
	}
}

// plainSelect lists "set id" for the rows that match.
func plainSelect(matches []plainRow, r SelectRequest) (lines []string) {
	slices.SortStableFunc(matches, func(a, b plainRow) int { return cmp.Compare(b.score, a.score) })
	sets := []string{Top}
	if r.Each != "" {
		sets = plainValues[r.Each]
	}
	for _, set := range sets {
		taken := 0
		for _, row := range matches {
			if (r.Each == "" || slices.Contains(row.values[r.Each], set)) && (r.Top == 0 || taken < r.Top) {
				lines = append(lines, set+" "+row.id)
				taken++
			}
		}
	}
	return lines
}

func libraryOf(ids []string, x matrix.F32) *library.Library {
	items := library.NewCollection([]matrix.View{{Name: "x", X: x}}, library.Source{})
	named := &library.Collection{IDs: ids, Rows: items.Rows, Notes: items.Notes, Views: items.Views}
	return library.Of(named, library.Options{})
}

func TestQueriesAgreeWithAPlainLoop(t *testing.T) {
	for seed := range uint64(5) {
		random := testkit.Random(seed)
		rows, request := plainWorld(random)
		ids := seq.Map(rows, func(row plainRow) string { return row.id })
		lib := libraryOf(ids, testkit.Normal[float32](random, len(rows), 2))
		for range 200 {
			r, matches := request, rows
			r.Top, r.Each = random.IntN(6), oneOf(random, append([]string{""}, plainColumns...))
			for range 1 + random.IntN(3) {
				text, holds := plainCondition(random)
				r.Where = append(r.Where, text)
				matches = seq.Filter(matches, holds)
			}
			want := plainSelect(matches, r)
			selection, err := Select(t.Context(), lib, r)
			if err != nil && want == nil && strings.Contains(err.Error(), "has a value in the column") {
				continue
			}
			got := seq.Map(testkit.Must(selection, err).Picks, func(p Pick) string { return p.Set + " " + p.ID })
			if !slices.Equal(got, want) {
				t.Fatalf("where %q, each %q, top %d:\n got %q\nwant %q", r.Where, r.Each, r.Top, got, want)
			}
		}
	}
}

func TestAnOpenLibrarySeesScoresChange(t *testing.T) {
	lib := libraryOf([]string{"a", "b"}, matrix.New[float32](2, 1))
	scores := textTable("scores", []string{"id", "score"}, [][]string{{"a", "2"}, {"b", "1"}})
	for _, want := range []string{"a", "b"} {
		selection := testkit.Must(Select(t.Context(), lib, SelectRequest{Scores: scores, Top: 1, KeepDuplicates: true}))
		if got := selection.Picks[0].ID; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		scores.Columns[1].Text[1] = "3"
	}
}

// albumWorld is 2,000 items of 12 events, of very unequal sizes, and 8 people, two of them seldom seen.
// The longest event scores highest. The last ten items are outliers, and belong to no event.
type albumWorld struct {
	lib            *library.Library
	events         []int
	people         [][]int
	scores         []float64
	scored, tables table.Memory
}

const albumItems, albumEvents, albumPeople, albumOutliers = 2000, 12, 8, 10

func newAlbumWorld(seed uint64) (w albumWorld) {
	const columns = 96
	random := testkit.Random(seed)
	looks, x := testkit.Normal[float32](random, albumEvents, columns), testkit.Normal[float32](random, albumItems, columns)
	ids := seq.Tabulate(albumItems, func(i int) string { return fmt.Sprintf("%04d.jpg", i) })
	var scores, facts [][]string
	for i, id := range ids {
		event := int(albumEvents * math.Pow(random.Float64(), 2.5))
		score := random.NormFloat64() + 0.3*math.Cos(float64(3*event))
		if event == 0 {
			score++
		}
		var people []int
		if i >= albumItems-albumOutliers {
			event = -1
		} else {
			for j, look := range looks.Row(event) {
				x.Row(i)[j] += 1.5 * look
			}
			people = seq.Tabulate(random.IntN(3), func(int) int { return random.IntN(albumPeople - 2) })
			if i%100 < 2 && event > 0 {
				people = append(people, albumPeople-1-i%100)
			}
			facts = append(facts, []string{id, strconv.Itoa(event), ""})
		}
		for face, person := range people {
			facts = append(facts, []string{fmt.Sprint(id, "#", face+1), "", fmt.Sprint("person ", person)})
		}
		w.events, w.people, w.scores = append(w.events, event), append(w.people, people), append(w.scores, score)
		scores = append(scores, []string{id, fmt.Sprint(score)})
	}
	w.lib = libraryOf(ids, x)
	w.scored = textTable("scores", []string{"id", "score"}, scores)
	w.tables = textTable("facts", []string{"id", "event", "person"}, facts)
	return w
}

// album sums up a selection.
type album struct {
	events, people, ofLongest, outliers int
	lead                                float64
}

func (w albumWorld) choose(t *testing.T, r SelectRequest) (a album) {
	events, people := map[int]bool{}, map[int]bool{}
	picks := testkit.Must(Select(t.Context(), w.lib, r)).Picks
	if ids := seq.Map(picks, func(p Pick) string { return p.ID }); len(seq.Distinct(ids)) != r.Top {
		t.Fatalf("asked for %d, and got %q", r.Top, ids)
	}
	for _, pick := range picks {
		switch event := w.events[pick.Item]; event {
		case -1:
			a.outliers++
		case 0:
			a.ofLongest++
			fallthrough
		default:
			events[event] = true
		}
		for _, person := range w.people[pick.Item] {
			people[person] = true
		}
		a.lead += w.scores[pick.Item] / float64(len(picks))
	}
	for _, score := range w.scores {
		a.lead -= score / albumItems
	}
	a.events, a.people = len(events), len(people)
	return a
}

func TestAVariedTopCoversEventsAndPeople(t *testing.T) {
	for seed := range uint64(2) {
		w := newAlbumWorld(seed)
		r := SelectRequest{Scores: w.scored, Top: 50, KeepDuplicates: true}
		plain := w.choose(t, r)
		r.Varied = true
		byLooks := w.choose(t, r)
		r.By = []table.Source{w.tables}
		varied := w.choose(t, r)
		r.Top = albumEvents + 2
		tight := w.choose(t, r)
		t.Logf("plain %+v, by looks alone %+v, varied %+v, of %d %+v", plain, byLooks, varied, r.Top, tight)
		if plain.ofLongest < 35 {
			t.Errorf("the plain top is varied already: %+v", plain)
		}
		if varied.ofLongest > 25 {
			t.Errorf("one event has most of the album: %+v", varied)
		}
		for _, a := range []album{varied, tight} {
			if a.events != albumEvents || a.people != albumPeople {
				t.Errorf("not all are covered: %+v", a)
			}
		}
		for _, a := range []album{varied, byLooks} {
			if a.lead < 0.7*plain.lead || a.ofLongest > plain.ofLongest-8 || a.events < albumEvents {
				t.Errorf("got %+v, and the plain top is %+v", a, plain)
			}
		}
	}
}

func TestWithoutScoresVariedIsRepresentative(t *testing.T) {
	w := newAlbumWorld(1)
	for _, top := range []int{albumEvents + 4, 50, 200} {
		a := w.choose(t, SelectRequest{Top: top, Varied: true, KeepDuplicates: true})
		t.Logf("of %d: %+v", top, a)
		if a.events != albumEvents || a.outliers > 0 || 2*a.ofLongest > top {
			t.Errorf("of %d: %+v", top, a)
		}
	}
}

func TestOutliersAreTheMostUnique(t *testing.T) {
	w := newAlbumWorld(1)
	picks := testkit.Must(Select(t.Context(), w.lib, SelectRequest{Where: []string{"uniqueness>0.995"}})).Picks
	events := seq.Map(picks, func(p Pick) int { return w.events[p.Item] })
	if !slices.Equal(events, slices.Repeat([]int{-1}, albumOutliers)) {
		t.Errorf("the most unique are of the events %v", events)
	}
}

// TestSureAllowsForProbabilitiesThatAreALittleOff errs in the logits as much as a fit to 500 labels does.
func TestSureAllowsForProbabilitiesThatAreALittleOff(t *testing.T) {
	const items, labels, draws = 1500, 500, 40
	random := testkit.Random(1)
	ids := seq.Tabulate(items, func(i int) string { return fmt.Sprint("p", i) })
	lib := libraryOf(ids, testkit.Normal[float32](random, items, 2))
	met, recall, stated := 0, 0.0, 0.0
	for range draws {
		offset, slope := 0.13*random.NormFloat64(), 1+0.09*random.NormFloat64()
		isCat := make([]bool, items)
		rows := seq.Tabulate(items, func(i int) []string {
			logit := 3 * random.NormFloat64()
			isCat[i] = random.Float64() < 1/(1+math.Exp(-logit))
			p := 1 / (1 + math.Exp(-offset-slope*logit))
			row := []string{ids[i], classOf(p > 0.5), "", fmt.Sprint(max(p, 1-p)), fmt.Sprint(p), fmt.Sprint(1 - p)}
			if i < labels {
				row[2] = classOf(isCat[i])
			}
			return row
		})
		scores := textTable("scores", []string{"id", "score", "rating", "probability", "p_cat", "p_dog"}, rows)
		selection := testkit.Must(Select(t.Context(), lib, SelectRequest{Scores: scores, Sure: 0.95, KeepDuplicates: true}))
		cats := seq.Filter(selection.Picks, func(p Pick) bool { return p.Set == "cat" })
		right := seq.Filter(cats, func(p Pick) bool { return isCat[p.Item] })
		guessed := seq.Filter(cats, func(p Pick) bool { return p.Item >= labels })
		if len(cats)-len(guessed) != len(seq.Where(labels, func(i int) bool { return isCat[i] })) {
			t.Fatal("a person's label was overruled")
		}
		if 20*(len(cats)-len(right)) <= len(guessed) {
			met++
		}
		recall += float64(len(right)) / float64(len(seq.Where(items, func(i int) bool { return isCat[i] }))) / draws
		stated += selection.Sureness[0].Recall / draws
	}
	if met < draws*8/10 || recall < 0.5 || math.Abs(recall-stated) > 0.02 {
		t.Errorf("the share was met in %d of %d draws, at a recall of %.3f; stated %.3f", met, draws, recall, stated)
	}
}

func classOf(isCat bool) string {
	if isCat {
		return "cat"
	}
	return "dog"
}
