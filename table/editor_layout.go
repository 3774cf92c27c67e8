package table

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/table/internal/sheet"
)

var (
	errNotOneScore = errors.New("scores can be changed only in a table with a column of names and one of scores: choose it with RatingOptions.Columns NAME, or use another file")
	errNotPairs    = errors.New("pairs can be added only to a table with the columns left, right and winner: use another file, and give both to score")
	trialColumns   = []string{"trial", "time", "response_ms"}
)

// editedFile is a ratings file with the answer of each row. A column that is absent is -1.
type editedFile struct {
	*grid                                         // nil for a file that is absent or empty
	header                               []string // with the columns to be added
	id, other, value, rater, fingerprint int
	folders                              string // that the file's names have before the ids
	answers                              []Answer
	options                              RatingOptions
}

// column finds a column by its name, or adds it.
func (f *editedFile) column(name string) int {
	if indexOfName(f.header, name) < 0 {
		f.header = append(f.header, name)
	}
	return indexOfName(f.header, name)
}

func (f *editedFile) newColumns() []string {
	if f.Header == nil {
		return nil
	}
	return f.header[len(f.names):]
}

// holdsOnlyOurs tells whether nobody has typed anything else into a row.
func (f *editedFile) holdsOnlyOurs(row int) bool {
	return f.first(func(j int) bool {
		return !slices.Contains([]int{f.id, f.other, f.value, f.rater, f.fingerprint}, j) && !slices.Contains(trialColumns, f.names[j]) && !sheet.IsGap(f.rows[row].Cell(j))
	}) < 0
}

// open finds the columns to write to, and adds those that the file lacks.
func (e *Editor) open() (*editedFile, error) {
	f := &editedFile{id: -1, other: -1, value: -1, rater: -1, fingerprint: -1, options: e.options}
	g, err := readGrid(e.path, e.options)
	if info, statErr := os.Stat(e.path); err == nil {
		err = e.findColumns(f, g)
	} else if errors.Is(statErr, fs.ErrNotExist) || errors.Is(err, ErrEmpty) || statErr == nil && info.Size() == 0 {
		err = nil
	}
	if err != nil {
		return nil, err
	}
	had := len(f.header)
	if e.kind == PairAnswers {
		f.id, f.other = f.column(LeftWins), f.column(RightWins)
	} else if f.id < 0 {
		f.id = f.column(cmp.Or(e.options.IDColumn, "id"))
	}
	if f.value < 0 {
		f.value = f.column(cmp.Or(strings.Join(e.options.Columns, ""), []string{"rating", "class", "winner"}[e.kind]))
	}
	if e.rater != "" && f.rater < 0 {
		f.rater = f.column(cmp.Or(e.options.RaterColumn, "rater"))
	}
	switch hasHeader := f.grid == nil || f.Header != nil; {
	case !hasHeader && len(f.header) > had:
		return nil, errors.New(`it needs a column more, and so a header: add one as its first line, such as "id,rating"`)
	case hasHeader && e.Items.disk != nil && f.fingerprint < 0 && e.kind != PairAnswers:
		f.fingerprint = f.column(fingerprintColumn)
	}
	if f.grid == nil {
		return f, nil
	}
	if f.options.Columns = []string{fmt.Sprint(f.value + 1)}; !f.isUnnamed(f.value) {
		f.options.Columns = f.header[f.value : f.value+1]
	}
	if e.kind == ClassAnswers {
		f.options.Classes = f.options.Columns
	}
	return f, e.findAnswers(f)
}

// findColumns takes a column for the answers only if the user names it, or its name says so.
func (e *Editor) findColumns(f *editedFile, g *grid) error {
	r := &reading{asked: e.options, grid: g, items: e.Items, Ratings: &Ratings{Path: e.path}}
	r.findLateHeader()
	r.source, f.grid, f.header = r.grid, r.grid, slices.Clone(r.names)
	if _, err := r.column(strings.Join(r.asked.Columns, "")); err != nil { // it is to be added
		r.asked.Columns = nil
	}
	if err := r.start(); err != nil {
		return err
	}
	if e.kind == PairAnswers {
		if slices.ContainsFunc([]string{LeftWins, RightWins}, func(name string) bool { return indexOfName(r.names, name) < 0 }) {
			return errNotPairs
		}
		r.findRater(nil)
		f.rater = r.plan.rater
		return nil
	}
	plan := r.plan
	isSurvey := r.first(r.is(ratingRole, classRole, fingerprintRole)) < 0 && r.itemsInHeader().fitting > 0
	r.plan = plan
	columns, err := r.itemColumns()
	if len(columns) == 1 {
		r.plan.id = columns[0]
	}
	if err != nil || isSurvey || r.plan.id < 0 {
		return cmp.Or(err, errNotOneScore)
	}
	r.findRater(r.cells(r.plan.id))
	f.id, f.rater, f.fingerprint = r.plan.id, r.plan.rater, r.plan.fingerprint
	named := func(roles ...role) func(int) bool {
		return func(j int) bool { return !r.plan.uses(j) && r.is(roles...)(j) }
	}
	switch {
	case r.plan.values != nil:
		f.value = r.plan.values[0]
	case e.options.Columns != nil:
	case r.Header == nil && len(r.names) == 1: // a bare list of names
		f.value, f.header = 1, append(f.header, "column 2")
	case r.Header == nil && e.kind == ClassAnswers && r.profiles[len(r.names)-1].Numbers > 0: // those are scores
	case r.Header == nil:
		f.value = len(r.names) - 1
		if f.value == f.id {
			f.value--
		}
	case e.kind == ClassAnswers:
		f.value = r.first(named(classRole), named(labelRole))
	default:
		f.value = r.first(func(j int) bool { return key(r.names[j]) == "rating" }, named(ratingRole), func(j int) bool { return named(labelRole)(j) && !r.profiles[j].IsText() })
	}
	return nil
}

// findAnswers matches the rows, and sees how a new one must be spelled to be matched in the same way.
func (e *Editor) findAnswers(f *editedFile) error {
	names := f.cells(f.id)
	if e.kind == PairAnswers {
		names = append(names, f.cells(f.other)...)
	}
	fingerprints := f.optional(f.first(f.is(fingerprintRole)))
	if e.kind == PairAnswers {
		fingerprints = nil
	}
	filled := seq.Where(len(names), func(i int) bool { return strings.TrimSpace(names[i]) != "" })
	found, err := e.Items.match(e.path, References{Names: names, Fingerprints: fingerprints}.at(filled))
	if err != nil {
		return err
	}
	items, spelledAlike := slices.Repeat([]int{-1}, len(names)), found.stem == sameExtension
	for k, item := range found.items {
		if items[filled[k]] = item; item >= 0 {
			folders, alike := leading(strings.ReplaceAll(names[filled[k]], `\`, "/"), e.Items.ids[item])
			if spelledAlike = spelledAlike && (alike || !found.anyFolder); alike {
				f.folders = names[filled[k]][:len(folders)]
			}
		}
	}
	if !spelledAlike && len(filled) > 0 && f.fingerprint < 0 {
		return fmt.Errorf(`its names are like %q and the items like %q, so new rows would not fit the old: add a header, such as "id,rating"`, names[filled[0]], e.Items.ids[0])
	}
	trial := indexOfName(f.names, trialColumns[2])
	f.answers = make([]Answer, len(f.rows))
	for i, row := range f.rows {
		a := Answer{items[i], items[len(items)-len(f.rows)+i], "", strings.EqualFold(strings.TrimSpace(row.Cell(f.rater)), e.rater), row.Cell(trial) != ""}
		if cell := strings.TrimSpace(row.Cell(f.value)); a.Item >= 0 && !sheet.IsGap(cell) {
			if a.Value, err = e.valueOf(f, row, cell); err != nil {
				return err
			}
		}
		f.answers[i] = a
	}
	return nil
}

func (e *Editor) valueOf(f *editedFile, row sheet.Row, cell string) (string, error) {
	switch e.kind {
	case ScoreAnswers:
		value, err := f.number(row, f.value)
		if math.IsNaN(value) {
			return "", err
		}
		return SpellScore(value), nil
	case PairAnswers:
		side := slices.Index([]string{row.Cell(f.id), row.Cell(f.other)}, cell)
		if side < 0 {
			side = lookUpSide(map[string]int{LeftWins: 0, RightWins: 1})(cell)
		}
		return cmp.Or(map[int]string{0: LeftWins, 1: RightWins}[side], cell), nil
	}
	return cell, nil
}
