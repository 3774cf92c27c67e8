package ratings

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/table"
)

const tableRows = 24

// madeColumn is a heading, and what fills the rows under it.
type madeColumn struct {
	name string
	cell func(row int) string
}

func madeIDs(format string) []string {
	return seq.Tabulate(tableRows+6, func(i int) string { return fmt.Sprintf(format, i+1) })
}

func oneOf(name string, random *rand.Rand, values ...string) madeColumn {
	cells := seq.Tabulate(tableRows, func(int) string { return values[random.IntN(len(values))] })
	copy(cells, values)
	return madeColumn{name, func(row int) string { return cells[row] }}
}

// readableTables have one reading each.
func readableTables(ids []string, random *rand.Rand) [][]madeColumn {
	score := func(name string) madeColumn { return oneOf(name, random, "1", "2", "3", "4", "5") }
	once := madeColumn{"photo", func(row int) string { return ids[row] }}
	twice := madeColumn{"image", func(row int) string { return ids[row/2] }}
	rater := madeColumn{"rater", func(row int) string { return fmt.Sprint("r", row%2) }}
	next := madeColumn{"right", func(row int) string { return ids[row+1] }}
	survey := []madeColumn{{"rater", func(row int) string { return fmt.Sprint("r", row) }}}
	return [][]madeColumn{
		{once, score("rating")}, {twice, rater, score("Score")},
		{once, score("beauty")}, {once, oneOf("breed", random, "pug", "collie")}, {twice, rater, score("response")},
		{once, score("rater1"), score("rater2"), score("rater3")},
		{once, score("count_1"), score("count_2"), score("count_3")},
		{{"left", once.cell}, next, oneOf("winner", random, "left", "right")},
		append(survey, seq.Map(ids[:5], score)...),
	}
}

func unrelatedColumns(random *rand.Rand) [][]madeColumn {
	hot := oneOf("group_1", random, "0", "1")
	cold := madeColumn{"group_2", func(row int) string { return map[string]string{"0": "1", "1": "0"}[hot.cell(row)] }}
	numbers := func(name string, from int) madeColumn {
		return madeColumn{name, func(row int) string { return fmt.Sprint(from + row*7%tableRows) }}
	}
	return [][]madeColumn{
		{hot, cold}, {numbers("age", 20)}, {numbers("rt", 400)}, {numbers("order", 1)}, {numbers("width", 4000)},
		{oneOf("camera", random, "Nikon", "Sony")}, {oneOf("category", random, "indoors", "outdoors")},
		{oneOf("notes", random, "", "", "blurred?", "ask again")}, {oneOf("comment", random, "", "3", "nice")},
		{oneOf("date", random, "2026-01-02", "2026-01-03")}, {oneOf("lab", random, "north")},
		{oneOf("q1", random, "1", "2", "3"), oneOf("q2", random, "1", "2", "3")}, {oneOf("place", random, "1", "2")},
	}
}

func textOf(columns []madeColumn) string {
	lines := []string{strings.Join(seq.Map(columns, func(c madeColumn) string { return c.name }), ",")}
	for row := range tableRows {
		lines = append(lines, strings.Join(seq.Map(columns, func(c madeColumn) string { return c.cell(row) }), ","))
	}
	return strings.Join(lines, "\n") + "\n"
}

// summaryRow is called a total in the first column of text, and has a number in each that holds numbers.
func summaryRow(columns []madeColumn, label string) string {
	return strings.Join(seq.Map(columns, func(c madeColumn) string {
		if slices.Contains([]string{"photo", "image", "rater", "left"}, c.name) {
			return label
		} else if strings.Trim(c.cell(0), "0123456789") == "" {
			return "71"
		}
		return ""
	}), ",") + "\n"
}

func TestWhatIsUnrelatedChangesNoReading(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.csv")
	rapid.Check(t, func(t *rapid.T) {
		random := testkit.Random(rapid.Uint64().Draw(t, "seed"))
		ids := madeIDs(rapid.SampledFrom([]string{"face%d.jpg", "%d.jpg"}).Draw(t, "ids"))
		read := func(text string, layout Layout) (*Records, string, error) {
			save(path, text)
			records, err := testkit.Must(Open(table.File(path), layout)).Read(NewMatcher(ids))
			if err != nil {
				return nil, "", err
			}
			return records, fmt.Sprint(slices.Sorted(slices.Values(strings.Fields(records.brief())))), nil
		}
		tables := readableTables(ids, random)
		kind := rapid.IntRange(0, len(tables)-1).Draw(t, "table")
		records, want, err := read(textOf(tables[kind]), Layout{})
		if err != nil {
			t.Fatal(err)
		}

		others := unrelatedColumns(random)
		added := rapid.SliceOfNDistinct(rapid.IntRange(0, len(others)-1), 0, 3, rapid.ID).Draw(t, "added")
		columns := slices.Concat(tables[kind], slices.Concat(seq.At(others, added)...))
		columns = seq.At(columns, rapid.Permutation(seq.UpTo(len(columns))).Draw(t, "order"))
		text := rapid.SampledFrom([]string{"", "My ratings\n\n"}).Draw(t, "title") + textOf(columns)
		if label := rapid.SampledFrom([]string{"", "Total", "mean"}).Draw(t, "summary"); label != "" {
			text += summaryRow(columns, label)
		}
		_, got, err := read(text, Layout{})
		if hasTellingName := kind < 2; err == nil && got != want || err != nil && hasTellingName {
			t.Fatalf("%s\ngot  %s, %v\nwant %s", text, got, err, want)
		}
		// The layout that was proposed leaves nothing open.
		if _, got, err := read(text, records.Layout); got != want {
			t.Fatalf("%s\nwith %+v\ngot  %s, %v\nwant %s", text, records.Layout, got, err, want)
		}
	})
}

// cellsOf reads a file with no help from the product. A formula stands for itself.
func cellsOf(path string) map[string]string {
	cells := map[string]string{}
	if filepath.Ext(path) == ".csv" {
		for i, line := range strings.Split(strings.ReplaceAll(contentOf(path), "\r", ""), "\n") {
			for j, cell := range strings.Split(line, ";") {
				cells[testkit.Must(excelize.CoordinatesToCellName(j+1, i+1))] = cell
			}
		}
	} else {
		book := testkit.Must(excelize.OpenFile(path))
		defer book.Close()
		for at := range 12 * 16 {
			name := testkit.Must(excelize.CoordinatesToCellName(1+at%12, 1+at/12))
			if cells[name] = testkit.Must(book.GetCellFormula("Sheet1", name)); cells[name] == "" {
				cells[name] = testkit.Must(book.GetCellValue("Sheet1", name))
			}
		}
	}
	maps.DeleteFunc(cells, func(_, cell string) bool { return cell == "" })
	return cells
}

// drawFile writes a table of two photos, with notes and formulas beside and below it.
func drawFile(t *rapid.T, path string) {
	rows := [][]string{{"photo", "rating"}, {"a.jpg", "3"}, {"b.jpg", ""}}
	if rapid.Bool().Draw(t, "unrated") {
		rows = [][]string{{"photo"}, {"a.jpg"}, {"b.jpg"}}
	}
	const width = 6
	rows = seq.Map(append(rows, nil, nil), func(row []string) []string {
		return append(row, make([]string, width-len(row))...)
	})
	for _, at := range rapid.SliceOfN(rapid.IntRange(4, 19), 0, 4).Draw(t, "places") {
		rows[at/4][2+at%4] = rapid.SampledFrom([]string{"look again", "4", "=SUM(B2:B3)", `=IF(TRUE,"","")`}).Draw(t, "cell")
	}
	if filepath.Ext(path) == ".csv" {
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		save(path, strings.Join(seq.Map(rows, func(row []string) string { return strings.Join(row, ";") + ending }), ""))
		return
	}
	book := excelize.NewFile()
	for at, cell := range slices.Concat(rows...) {
		name := testkit.Must(excelize.CoordinatesToCellName(1+at%width, 1+at/width))
		if formula, isFormula := strings.CutPrefix(cell, "="); isFormula {
			testkit.Must(0, book.SetCellFormula("Sheet1", name, formula))
		} else if cell != "" {
			testkit.Must(0, book.SetCellValue("Sheet1", name, cell))
		}
	}
	if rows[0][1] != "" && rapid.Bool().Draw(t, "table") {
		testkit.Must(0, book.AddTable("Sheet1", &excelize.Table{Range: "A1:B3"}))
	}
	testkit.Must(0, book.SaveAs(path))
}

func TestTheEditorChangesOnlyItsOwnCells(t *testing.T) {
	folder, count := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		count++
		path := fmt.Sprint(folder, "/", count, rapid.SampledFrom([]string{".csv", ".xlsx"}).Draw(t, "format"))
		drawFile(t, path)
		before, rater := cellsOf(path), rapid.SampledFrom([]string{"", "ann"}).Draw(t, "rater")
		e, want := editorOf(path, rater), map[int][]float64{}
		for range rapid.IntRange(1, 4).Draw(t, "changes") {
			item := rapid.IntRange(0, 2).Draw(t, "item")
			want[item] = rapid.SliceOfN(rapid.SampledFrom([]float64{1, 2.5}), 0, 2).Draw(t, "values")
			testkit.Must(0, e.set(item, want[item]))
		}
		after := cellsOf(path)
		for name, cell := range before {
			if _, isRated := want[0]; after[name] != cell && (name != "B2" || !isRated || rater != "") {
				t.Fatalf("%s was %q, and is %q", name, cell, after[name])
			}
		}
		reopened := editorOf(path, rater)
		for item, values := range want {
			if got := reopened.Answers(Subject{item, item}); !areSame(got, seq.Map(values, table.SpellScore)) {
				t.Fatalf("item %d has %v, want %v, in %v", item, got, values, after)
			}
		}
	})
}
