package ratings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/table"
)

var (
	errNotPairs = errors.New("pairs can be added only to a table with the columns left, right and winner: " +
		"use another file, and give both to score")
	errNotUTF8 = errors.New("it is in an older encoding, so a name with accents cannot be added: " +
		`save it as UTF-8 (in Excel, "CSV UTF-8")`)
	trialColumns = []string{"trial", "time", "response_ms"}
)

// editedFile is a ratings file with the answer of each row.
type editedFile struct {
	*grid.Grid          // nil for a file that is absent or empty
	header     []string // with the columns to be added
	plan       plan     // of one column of values
	// fingerprints has a column, or -1, for each of the plan's items.
	fingerprints []int
	layout       Layout
	kind         AnswerKind
	folders      string // that the file's names have before the ids
	isLegacy     bool   // it is not in UTF-8

	answers []answer // of each row
	rowsOf  map[Subject][]int
}

// answer is one row's score, class or verdict. Its subject has -1 for an item that is not there.
type answer struct {
	topic
	value   string
	inStudy bool
	isOurs  bool // this editor added the row, so it may take it out again
}

// held returns the answers about a topic, in the file's order.
func (f *editedFile) held(t topic) (values []string) {
	for _, row := range f.rowsOf[t.Subject] {
		if a := f.answers[row]; a.topic == t && a.value != "" {
			values = append(values, a.value)
		}
	}
	return values
}

func (f *editedFile) value() int { return f.plan.values[0] }

// column finds a column by its name, or adds it.
func (f *editedFile) column(name string) int {
	if grid.IndexOfName(f.header, name) < 0 {
		f.header = append(f.header, name)
	}
	return grid.IndexOfName(f.header, name)
}

// open reads the file, and finds the columns to write to.
func (e *Editor) open() (*editedFile, error) {
	f := &editedFile{plan: plan{rater: -1, trait: -1}, layout: e.layout, kind: e.question.Kind}
	f.rowsOf = map[Subject][]int{}
	g, err := grid.Read(e.path, e.layout.Var, e.layout.mentioned()...)
	if err == nil {
		err = f.findColumns(&File{Path: e.path, layout: e.layout, grid: g}, e.findItems(g))
	} else if stampOf(e.path).size <= 0 || errors.Is(err, sheet.ErrEmpty) {
		err = nil
	}
	if err != nil {
		return nil, err
	}
	if err := f.addColumns(e.rater, e.items.disk != nil); err != nil || f.Grid == nil {
		return f, err
	}
	f.layout.Values = []string{f.header[f.value()]}
	if f.kind == ClassAnswers {
		f.layout.Classes = f.layout.Values
	}
	f.isLegacy = slices.ContainsFunc(slices.Concat(f.Titles, f.Body), func(row sheet.Row) bool {
		return slices.ContainsFunc(row.Cells, func(cell string) bool { return !utf8.ValidString(cell) })
	})
	return f, cmp.Or(f.checkText(e.rater), f.findAnswers(e))
}

// checkText refuses what would give the file two encodings.
func (f *editedFile) checkText(text string) error {
	if f.isLegacy && utf8.RuneCountInString(text) < len(text) {
		return errNotUTF8
	}
	return nil
}

// findColumns lets the proposer find the items and the raters. It takes a column for the answers
// only if the user names it, or its name says so.
func (f *editedFile) findColumns(file *File, items *Matcher) error {
	r := file.reading(items)
	f.Grid, f.header = r.Grid, slices.Clone(r.Names)
	isNew := len(r.asked.Values) == 1 && !r.hasColumn(r.asked.Values[0])
	if isNew {
		r.asked.Values = nil
	}
	if f.kind == PairAnswers {
		if !r.hasColumn(LeftWins) || !r.hasColumn(RightWins) {
			return errNotPairs
		}
		r.asked.Items = []string{LeftWins, RightWins}
	}
	if r.First(r.Is(grid.Rating, grid.Class, grid.Fingerprint)) < 0 && r.surveyHeader() != nil {
		return errNotOneScore
	}
	if err := r.findItems(); r.isStudy {
		return errors.New("it holds the answers of a study, which only that adds to: use another file")
	} else if err != nil {
		return err
	} else if f.kind != PairAnswers && len(r.plan.items) != 1 {
		return errNotOneScore
	}
	if f.kind == PairAnswers {
		r.findRater(nil)
	} else {
		r.findRater(r.Cells(r.plan.items[0]))
	}
	f.plan = r.plan
	if j := r.answerColumn(f.kind); f.plan.values == nil && !isNew && j >= 0 {
		f.plan.values = []int{j}
	}
	if r.Header == nil && len(r.Names) == 1 && !isNew { // a bare list of names
		f.plan.values, f.header = []int{1}, append(f.header, "column 2")
	}
	return nil
}

func (r *reading) hasColumn(name string) bool {
	_, err := r.Column(name)
	return err == nil
}

// answerColumn returns the column that plainly holds answers of a kind, or -1.
func (r *reading) answerColumn(kind AnswerKind) int {
	has := func(role grid.Role) func(int) bool {
		return func(j int) bool { return !r.plan.uses(j) && r.Roles[j] == role }
	}
	last := len(r.Names) - 1
	if r.plan.uses(last) {
		last--
	}
	switch {
	case kind == PairAnswers || r.Header == nil && (last < 0 || kind == ClassAnswers && r.Profiles[last].Numbers > 0):
		return -1
	case r.Header == nil:
		return last
	case kind == ClassAnswers:
		return r.First(has(grid.Class), has(grid.Label))
	}
	return r.First(
		func(j int) bool { return grid.Key(r.Names[j]) == "rating" },
		has(grid.Rating),
		func(j int) bool { return has(grid.Label)(j) && !r.Profiles[j].IsText() },
	)
}

// addColumns adds those that the file lacks, after all that it uses.
func (f *editedFile) addColumns(rater string, arePhotos bool) error {
	had, p := len(f.header), &f.plan
	if p.items == nil && f.kind == PairAnswers {
		p.items = []int{f.column(LeftWins), f.column(RightWins)}
	} else if p.items == nil {
		p.items = []int{f.column(cmp.Or(strings.Join(f.layout.Items, ""), "id"))}
	}
	if p.values == nil {
		usual := map[AnswerKind]string{ScoreAnswers: "rating", ClassAnswers: "class", PairAnswers: "winner"}
		p.values = []int{f.column(cmp.Or(strings.Join(f.layout.Values, ""), usual[f.kind]))}
	}
	if rater != "" && p.rater < 0 {
		p.rater = f.column(cmp.Or(f.layout.Rater, "rater"))
	}
	hasHeader := f.Grid == nil || f.Header != nil
	if !hasHeader && len(f.header) > had {
		return errors.New(`it needs a column more, and so a header: add one as its first line, such as "id,rating"`)
	}
	names := []string{grid.FingerprintColumn}
	if f.kind == PairAnswers {
		names = seq.Map(seq.At(f.header, p.items), fingerprintOf)
	}
	f.fingerprints = seq.Map(names, func(name string) int {
		if hasHeader && arePhotos {
			return f.column(name)
		}
		return grid.IndexOfName(f.header, name)
	})
	return nil
}

// findAnswers matches the rows.
func (f *editedFile) findAnswers(e *Editor) error {
	rows := referencesIn(f.Grid, f.plan.items, f.fingerprints)
	places, err := f.matchRows(e.path, rows, e.items)
	if errors.Is(err, errNoMatch) && e.IsKnownToFit {
		places = slices.Repeat([]int{-1}, len(rows.Names))
	} else if err != nil {
		return err
	}
	trial := grid.IndexOfName(f.Names, trialColumns[2])
	for i, row := range f.Body {
		subject := Subject{places[i], places[len(places)-len(f.Body)+i]}
		a := answer{topic: topicOf(subject, row.Cell(f.plan.rater)), inStudy: row.Cell(trial) != ""}
		if min(subject[0], subject[1]) >= 0 {
			if a.value, err = f.valueIn(row); err != nil {
				return err
			}
			f.rowsOf[subject] = append(f.rowsOf[subject], i)
		}
		f.answers = append(f.answers, a)
	}
	return nil
}

// matchRows also sees how a new name must be spelled to be matched in the same way.
func (f *editedFile) matchRows(path string, rows References, items *Matcher) ([]int, error) {
	filled := seq.Where(len(rows.Names), func(i int) bool { return strings.TrimSpace(rows.Names[i]) != "" })
	found, err := items.match(path, rows.at(filled))
	if err != nil {
		return nil, err
	}
	places, isSpelledAlike := slices.Repeat([]int{-1}, len(rows.Names)), found.stem == sameExtension
	for k, item := range found.items {
		name := rows.Names[filled[k]]
		if places[filled[k]] = item; item < 0 {
			continue
		}
		folders, isAlike := leading(strings.ReplaceAll(name, `\`, "/"), items.ids[item])
		if isAlike {
			f.folders = name[:len(folders)]
		}
		isSpelledAlike = isSpelledAlike && (isAlike || !found.anyFolder)
	}
	if !isSpelledAlike && len(filled) > 0 && f.fingerprints[0] < 0 {
		const format = `its names are like %q and the items like %q, so new rows would not fit the old: ` +
			`add a header, such as "id,rating"`
		return nil, fmt.Errorf(format, rows.Names[filled[0]], items.ids[0])
	}
	return places, nil
}

// valueIn returns a row's answer in its one spelling, or "".
func (f *editedFile) valueIn(row sheet.Row) (string, error) {
	cell := strings.TrimSpace(row.Cell(f.value()))
	switch {
	case sheet.IsGap(cell):
		return "", nil
	case f.kind == ScoreAnswers:
		value, err := f.NumberAt(row, f.value())
		if math.IsNaN(value) {
			return "", err
		}
		return table.SpellScore(value), nil
	case f.kind == PairAnswers && (cell == row.Cell(f.plan.items[0]) || strings.EqualFold(cell, LeftWins)):
		return LeftWins, nil
	case f.kind == PairAnswers && (cell == row.Cell(f.plan.items[1]) || strings.EqualFold(cell, RightWins)):
		return RightWins, nil
	}
	return cell, nil
}

// cellFor is the reverse of [editedFile.valueIn].
func (f *editedFile) cellFor(value string) (any, error) {
	if f.kind != ScoreAnswers {
		return value, f.checkText(value)
	}
	score, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(score) || math.IsInf(score, 0) {
		return nil, errors.New("a score must be a finite number")
	}
	return score, nil
}
